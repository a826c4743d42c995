/* Turns the inputs on a command line (logs, dumps, a database, or a mix) into a store, its runs and its dumps.
 * inputs_logs.h loads a run from them and inputs_dumps.h a heap. */
#pragma once

#include "analysis/heap/derive.h"
#include "cli/command.h"
#include "lib/base/input.h"
#include "lib/store/store.h"

typedef struct {
    const GcsInvocation *call;
    GPtrArray *sources; /* GcsSource: every file that the paths led to */
    GcsStore *store;    /* --db, the database among the inputs, or a temporary one; committed once open */
    bool keeps;         /* the logs and dumps go into --db, so dumps are saved too */
    /* What the command is about, after --run and --dump: the files named, and all of a database that is an input or
     * that --db names alone. */
    GArray *run_ids;  /* int64_t, each once */
    GPtrArray *dumps; /* GcsDumpInput, in the order given */
    bool has_exposed_dumps;
    GcsDeriveSkips skips; /* for the dumps that are read from now on; those that go into --db have been read */
} GcsInputs;

/* `paths` ends with NULL. `call` must outlive the result. A second set of inputs, such as a baseline, is opened with a
 * copy of `call` that has no `db`, `labels`, `runs` or `dumps`. */
GcsInputs *gcs_inputs_open(const GcsInvocation *call, char *const *paths, GError **error);
/* Also says what was added: a section for each run in the list `runs`, and for each dump in `dumps`. */
GcsInputs *gcs_inputs_open_telling(const GcsInvocation *call, char *const *paths, GcsNode *runs, GcsNode *dumps,
                                   GError **error);
/* A temporary store with nothing in it. */
GcsInputs *gcs_inputs_open_empty(const GcsInvocation *call, GError **error);
void gcs_inputs_free(GcsInputs *inputs);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GcsInputs, gcs_inputs_free)

static inline int64_t gcs_inputs_run_id(const GcsInputs *inputs, guint index) {
    return g_array_index(inputs->run_ids, int64_t, index);
}

/* Each fails with exit 3 when there is none. With `only_one`, several fail with exit 2 and the option that picks. */
bool gcs_inputs_need_runs(const GcsInputs *inputs, bool only_one, GError **error);
bool gcs_inputs_need_dumps(const GcsInputs *inputs, bool only_one, GError **error);
