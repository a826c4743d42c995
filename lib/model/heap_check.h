/* The invariants that code which reads a heap relies on. A heap from a database is checked before use. */
#pragma once

#include "lib/model/heap.h"

/* Totals, classes, fields, roots and threads. */
bool gcs_heap_check_rows(const GcsHeap *heap, GError **error);
/* One part, given that the rows and the parts that it implies are sound. */
bool gcs_heap_check_part(const GcsHeap *heap, GcsHeapPart part, GError **error);
