/* A sink that works out what a collector does not state, and passes the events on: sizes that follow from others,
 * causes, bytes allocated and promoted, and points of the live set. Logged and simulated runs both go through it.
 * It needs pauses, cycles and gaps in the order in which they ended. */
#pragma once

#include "lib/model/gc_event.h"

typedef struct GcsDeriver GcsDeriver;

GcsDeriver *gcs_deriver_new(GcsSink *next);
GcsSink *gcs_deriver_sink(GcsDeriver *deriver);
void gcs_deriver_free(GcsDeriver *deriver);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GcsDeriver, gcs_deriver_free)
