/* Small random heaps, and the slow and plain ways to ask about them. */
#pragma once

#include "lib/engine/trace.h"

enum { GCS_RANDOM_FIELD = GCS_FIRST_DECLARED_FIELD, GCS_RANDOM_FIELD_COUNT = 3 };

/* Objects, edges of every strength, and roots. Seeds differ in size, density and in how far edges reach, so that
 * chains, trees and tangles all occur. */
GcsHeap *gcs_random_heap_new(uint32_t seed, uint32_t most_objects);

typedef struct {
    GcsReach weakest;  /* the weakest edge to follow */
    GcsObject without; /* never entered, or GCS_NO_OBJECT */
    uint32_t cut;      /* a field never followed, or 0 */
} GcsNaiveRules;

/* For each object, whether a root reaches it. */
bool *gcs_naive_dup_reached(const GcsHeap *heap, GcsNaiveRules rules);
