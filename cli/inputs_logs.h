/* The logs among a command's inputs. */
#pragma once

#include "cli/inputs.h"
#include "lib/model/gc_run.h"

/* Reads `sources`, which are neither dumps nor databases, into the store, and appends the runs they belong to to
 * `run_ids`. A source with no GC content is refused, or skipped if it `is_member`. When `told` is not NULL, that list
 * gets a section for each run, with what was added. */
bool gcs_inputs_add_logs(GcsInputs *inputs, GPtrArray *sources, GcsNode *told, GError **error);
/* Appends all of the store's runs to `run_ids`. */
bool gcs_inputs_list_runs(GcsInputs *inputs, GError **error);

/* The run at `index` of `run_ids`, narrowed by --since, --until and --last. */
GcsRun *gcs_inputs_load_run(const GcsInputs *inputs, guint index, GError **error);
/* For going through many runs one at a time. 1: loaded; 0: it lies outside the window; -1: failed. The caller frees
 * `*run` in each case. */
int gcs_inputs_load_run_in_window(const GcsInputs *inputs, guint index, GcsRun **run, GError **error);
/* Calls `visit` with each run in the window, one at a time, until it gives false. Fails when there are runs, and none
 * lies in the window. `visit` may take the run by setting the pointer to NULL. */
typedef bool (*GcsRunVisitor)(void *data, GcsRun **run, GError **error);
bool gcs_inputs_visit_runs(const GcsInputs *inputs, GcsRunVisitor visit, void *data, GError **error);

/* Makes the SQL views show only these inputs' runs and dumps, in the window. Call it once, after
 * gcs_inputs_expose_dumps. */
bool gcs_inputs_narrow_views(const GcsInputs *inputs, GError **error);
