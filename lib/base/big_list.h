/* A growing list of 32-bit numbers in a big array: the stacks and queues of walks over a heap. */
#pragma once

#include "lib/base/big_array.h"

/* Start one as `g_auto(GcsBigList) stack = {0}`. Failure sticks: later pushes are dropped, and the walk checks once. */
typedef struct {
    uint32_t *items;
    size_t count, capacity;
    GError *failure;
} GcsBigList;

static inline bool gcs_big_list_grow(GcsBigList *list) {
    size_t capacity = MAX(2 * list->capacity, 1024);
    if (list->failure || !gcs_big_reserve(&list->items, capacity, sizeof *list->items, &list->failure)) return false;
    list->capacity = capacity;
    return true;
}
static inline void gcs_big_list_push(GcsBigList *list, uint32_t item) {
    if (G_LIKELY(list->count < list->capacity) || gcs_big_list_grow(list)) list->items[list->count++] = item;
}
static inline uint32_t gcs_big_list_pop(GcsBigList *list) { return list->items[--list->count]; }
static inline bool gcs_big_list_check(const GcsBigList *list, GError **error) {
    if (list->failure) g_propagate_error(error, g_error_copy(list->failure));
    return !list->failure;
}
static inline void gcs_big_list_clear(GcsBigList *list) {
    gcs_big_free(list->items);
    g_clear_error(&list->failure);
    *list = (GcsBigList){0};
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(GcsBigList, gcs_big_list_clear)
