/* Narrows the public views to some runs, dumps and times, for the rest of the connection. */
#pragma once

#include "lib/store/store.h"

#include <stdint.h>

/* The events of a run that start between the bounds, which may be infinite. */
typedef struct {
    int64_t run_id;
    double since_s, until_s; /* as GcsEvent.time_s */
} GcsRunScope;

/* Puts a temporary view in front of each. Call it once. `dump_ids` holds int64_t. */
bool gcs_scope_apply(GcsStore *store, const GArray *runs, const GArray *dump_ids, GError **error);
