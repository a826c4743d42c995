/* One full collection of a dump's real objects, with references processed in HotSpot's order. */
#pragma once

#include "lib/engine/trace.h"

typedef struct {
    uint64_t objects, bytes;
} GcsAmount;

typedef struct {
    GcsCuts cuts;
    bool clears_soft; /* as before an OutOfMemoryError */
} GcsCollectionPlan;

typedef struct {
    /* GCS_REACH_NONE is freed. GCS_REACH_FINAL waits for finalizers, and goes in the next collection. */
    GcsTrace *trace;
    GcsAmount live, freed;
    uint64_t cleared[GCS_REF_COUNT], enqueued[GCS_REF_COUNT]; /* references, by strength */
    GcsBigList finalizable;                                   /* the objects whose finalizers are due */
    bool keeps_phantoms;                                      /* before 8u351, a phantom reference is not cleared */
} GcsCollection;

/* `heap` has its edges, and outlives the result, as the plan's cuts do. */
GcsCollection *gcs_collection_run(const GcsHeap *heap, GcsCollectionPlan plan, GError **error);
void gcs_collection_free(GcsCollection *collection);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GcsCollection, gcs_collection_free)

/* The freed objects that reference counting would keep: those in cycles, and all that these hold. */
bool gcs_collection_count_cyclic(const GcsCollection *collection, GcsAmount *cyclic, GError **error);
