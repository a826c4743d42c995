/* The two containers of the reader. Both lie in big arrays, since a dump decides how long they get. */
#pragma once

#include "lib/base/big_array.h"

#define GCS_VECTOR(Type)                                                                                               \
    struct {                                                                                                           \
        Type *items;                                                                                                   \
        size_t count, room;                                                                                            \
    }

static inline bool gcs_vector_grow(void *items, size_t *room, size_t needed, size_t item_bytes, GError **error) {
    needed += MIN(needed, 65536);
    if (!gcs_big_reserve(items, needed, item_bytes, error)) return false;
    *room = needed;
    return true;
}

/* Makes room for `more` items after the last. */
#define gcs_vector_reserve(vector, more, error)                                                                        \
    (G_LIKELY((vector)->count + (more) <= (vector)->room) ||                                                           \
     gcs_vector_grow(&(vector)->items, &(vector)->room, (vector)->count + (more), sizeof *(vector)->items, error))
#define gcs_vector_push(vector, error, ...)                                                                            \
    (gcs_vector_reserve(vector, 1, error) && ((vector)->items[(vector)->count++] = (__VA_ARGS__), true))

typedef struct {
    uint64_t id, value;
} GcsIdEntry;

/* Filled, sorted once and then searched. No choice of ids makes that slow, as it can a hash table. */
typedef GCS_VECTOR(GcsIdEntry) GcsIdTable;

static inline bool gcs_id_table_add(GcsIdTable *table, uint64_t id, uint64_t value, GError **error) {
    return gcs_vector_push(table, error, (GcsIdEntry){id, value});
}
void gcs_id_table_sort(GcsIdTable *table);
/* The entry of `id` with the least value, or NULL. Any others of that id follow it. */
const GcsIdEntry *gcs_id_table_find(const GcsIdTable *table, uint64_t id);
void gcs_id_table_clear(GcsIdTable *table);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(GcsIdTable, gcs_id_table_clear)
