/* How many bytes the fields of a class take, by the rules of HotSpot and of Eclipse MAT. */
#pragma once

#include "lib/model/heap.h"

typedef enum {
    GCS_PACK_TIGHT,    /* JDK 15 and later: a field takes any hole that it fits, so none is left that matters */
    GCS_PACK_BY_CLASS, /* up to JDK 14: each class starts afresh */
    GCS_PACK_MAT,
} GcsPacking;

static inline uint32_t gcs_round_up(uint32_t bytes, uint32_t unit) { return (bytes + unit - 1) / unit * unit; }

/* Where the instance fields of `class` end, given where those of its superclass do. */
uint32_t gcs_instance_fields_end(const GcsHeap *heap, const GcsClass *class, GcsPacking packing, uint32_t start);
/* What its static fields add to its java.lang.Class object. */
uint32_t gcs_static_fields_bytes(const GcsHeap *heap, const GcsClass *class);
