/* What analyses work out while the dump is at hand (analysis/heap/derive.h), kept with the heap. The store saves
 * and loads all of it by name. A database may be shared where its dump cannot: keep no string contents here. */
#pragma once

#include "lib/model/heap.h"

#include <jansson.h>

/* Facts are JSON, for up to some thousands of rows. The heap takes `owned`. SQL views read them from
 * _dump_facts(dump_id, name, json) with json_each. Like any input, they may be damaged: Jansson's getters take NULL
 * and wrong types, and the two functions below check numbers. */
void gcs_heap_set_fact(GcsHeap *heap, const char *name, json_t *owned);
json_t *gcs_heap_fact(const GcsHeap *heap, const char *name);              /* borrowed, or NULL */
GcsObject gcs_heap_fact_object(const GcsHeap *heap, const json_t *number); /* or GCS_NO_OBJECT */
uint32_t gcs_heap_fact_index(const json_t *number, uint32_t count);        /* below `count`, or GCS_NONE */

/* Columns are big arrays, for something about each of millions of objects. */
typedef struct {
    void *items;
    size_t bytes;
} GcsHeapColumn;

/* The heap takes `items`, which came from gcs_big_new. */
void gcs_heap_set_column(GcsHeap *heap, const char *name, void *items, size_t bytes);
/* Loads it if need be. Fails when it is missing or fails its checksum. Check its size and any index in it yourself,
 * and on a fault call gcs_heap_fail_damaged. */
const GcsHeapColumn *gcs_heap_column(GcsHeap *heap, const char *name, GError **error);
bool gcs_heap_fail_damaged(const GcsHeap *heap, const char *what, GError **error);
