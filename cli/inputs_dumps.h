/* The dumps among a command's inputs. */
#pragma once

#include "cli/inputs.h"
#include "lib/model/heap_values.h"

#include <string.h>

typedef struct {
    int64_t id; /* dump_id: the store's, or the next free one for a dump that is not saved */
    char *name;
    /* The rest is private. */
    const GcsSource *source; /* NULL when only the database was given */
    char *fingerprint;
    bool is_stored, has_warned;
    GcsHeap *heap;
    GcsHeapValues *values;
} GcsDumpInput;

void gcs_dump_input_free(void *data);

/* Also true for the dumps of other virtual machines, which are then refused by name. */
bool gcs_source_is_dump(const GcsSource *source);

/* Appends the dump in `source` to `dumps`, and saves it if the inputs `keeps`. When `told` is not NULL, that list
 * gets a section with what was added. */
bool gcs_inputs_add_dump(GcsInputs *inputs, const GcsSource *source, GcsNode *told, GError **error);
/* Appends those of the store's dumps that `dumps` lacks, without loading them. */
bool gcs_inputs_list_dumps(GcsInputs *inputs, GError **error);
/* Makes the dumps' views and virtual tables answer SQL on the store, saved or not. Call it before a user's query. */
bool gcs_inputs_expose_dumps(GcsInputs *inputs, GError **error);

/* The heap at `index` of `dumps`, with at least these GcsHeapPart flags. The first call reads it and passes its
 * warnings on to the invocation. The inputs own it. */
GcsHeap *gcs_inputs_heap(const GcsInputs *inputs, guint index, unsigned parts, GError **error);
/* Its field values, which the inputs own. Fails with GCS_ERROR_LACKING when the dump has moved since its ingest. */
GcsHeapValues *gcs_inputs_values(const GcsInputs *inputs, guint index, GError **error);
/* Frees both, to make room for the next dump. Asking again reads them again. */
void gcs_inputs_release_heap(const GcsInputs *inputs, guint index);
