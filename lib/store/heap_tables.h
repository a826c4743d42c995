/* The object graph in SQL: the virtual tables `objects` and `refs`, and table-valued functions of one object. */
#pragma once

#include "lib/model/heap_derived.h"
#include "lib/store/store.h"

/* Where the tables get their heaps. */
typedef struct {
    unsigned count;
    int64_t (*id)(void *context, unsigned index);
    GcsHeap *(*heap)(void *context, unsigned index, unsigned parts, GError **error);
    void *context; /* must outlive the store's queries */
} GcsHeapCatalog;

/* `SELECT * FROM name(address)`, in each dump that has an object there. A column `dump_id` comes before its own. */
typedef struct {
    const char *name;
    const char *columns; /* "step INTEGER, address INTEGER, field TEXT" */
    unsigned parts;      /* GcsHeapPart */
    /* Appends to `rows` an array of integers, strings, booleans and nulls for each row. `cache` starts as NULL and is
     * kept for each heap until the store closes: a join calls this once a row. */
    bool (*list_rows)(GcsHeap *heap, GcsObject object, void **cache, json_t *rows, GError **error);
    GDestroyNotify free_cache;
} GcsObjectFunction;

/* `functions` ends with NULL. */
bool gcs_heap_tables_register(GcsStore *store, const GcsHeapCatalog *catalog, const GcsObjectFunction *const *functions,
                              GError **error);
