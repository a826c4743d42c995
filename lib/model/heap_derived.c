#include "lib/model/heap_derived.h"

void gcs_heap_set_fact(GcsHeap *heap, const char *name, json_t *owned) {
    g_hash_table_replace(heap->facts, g_strdup(name), owned);
}

json_t *gcs_heap_fact(const GcsHeap *heap, const char *name) { return g_hash_table_lookup(heap->facts, name); }

uint32_t gcs_heap_fact_index(const json_t *number, uint32_t count) {
    json_int_t index = json_is_integer(number) ? json_integer_value(number) : -1;
    return index >= 0 && index < count ? (uint32_t)index : GCS_NONE;
}

GcsObject gcs_heap_fact_object(const GcsHeap *heap, const json_t *number) {
    return gcs_heap_fact_index(number, heap->object_count);
}

void gcs_heap_set_column(GcsHeap *heap, const char *name, void *items, size_t bytes) {
    GcsHeapColumn column = {items, bytes};
    g_hash_table_replace(heap->columns, g_strdup(name), g_memdup2(&column, sizeof column));
}

const GcsHeapColumn *gcs_heap_column(GcsHeap *heap, const char *name, GError **error) {
    if (!g_hash_table_contains(heap->columns, name) &&
        !(heap->loader ? heap->loader->load_column(heap->loader, heap, name, error)
                       : gcs_heap_fail_damaged(heap, name, error)))
        return NULL;
    return g_hash_table_lookup(heap->columns, name);
}

bool gcs_heap_fail_damaged(const GcsHeap *heap, const char *what, GError **error) {
    return gcs_fail(error, GCS_ERROR_INPUT, "ingest the dump again into a new database",
                    "cannot read the stored dump '%s': the database is damaged (%s)", heap->name, what);
}
