/* Works out, once for each dump and while its values can be read, all that later analyses need. Results are kept
 * on the heap (lib/model/heap_derived.h), so they reach the database. */
#pragma once

#include "lib/model/heap_values.h"

/* `heap` has its objects and edges; this adds dominators, retained sizes and what each step derives. */
bool gcs_heap_derive(GcsHeap *heap, GcsHeapValues *values, GError **error);
