/* The dumps among a command's inputs. */
#pragma once

#include "cli/inputs.h"

#include <string.h>

typedef struct {
    int64_t id; /* dump_id: the store's, or the next free one for a dump that is not saved */
    char *name;
} GcsDumpInput;

void gcs_dump_input_free(void *dump);

static inline bool gcs_source_is_dump(const GcsSource *source) {
    return g_str_has_prefix(source->head, "JAVA PROFILE");
}

/* Appends the dumps in `source` to `dumps`, and saves them if the inputs `keeps`. When `told` is not NULL, that list
 * gets a section for each, with what was added. */
bool gcs_inputs_add_dump(GcsInputs *inputs, const GcsSource *source, GcsNode *told, GError **error);
/* Appends all of the store's dumps to `dumps`, without loading them. */
bool gcs_inputs_list_dumps(GcsInputs *inputs, GError **error);
/* Makes the dumps' views and virtual tables answer SQL on the store, saved or not. Call it before a user's query. */
bool gcs_inputs_expose_dumps(GcsInputs *inputs, GError **error);
