/* Reads big-endian numbers from bytes in memory. Failure sticks, so a parser reads a whole record and tests once. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

static inline uint32_t gcs_load_u4(const uint8_t *bytes) {
    uint32_t number;
    memcpy(&number, bytes, sizeof number);
    return GUINT32_FROM_BE(number);
}

static inline uint64_t gcs_load_u8(const uint8_t *bytes) {
    uint64_t number;
    memcpy(&number, bytes, sizeof number);
    return GUINT64_FROM_BE(number);
}

/* `width` is 1, 2, 4 or 8; any other gives 0. */
static inline uint64_t gcs_load(const uint8_t *bytes, uint32_t width) {
    if (G_LIKELY(width == 8)) return gcs_load_u8(bytes);
    if (width == 4) return gcs_load_u4(bytes);
    return width == 2 ? (uint64_t)bytes[0] << 8 | bytes[1] : width == 1 ? bytes[0] : 0;
}

typedef struct {
    const uint8_t *next;
    size_t left;
    bool overrun;
} GcsCursor;

static inline const uint8_t *gcs_cursor_take(GcsCursor *cursor, uint64_t count) {
    cursor->overrun |= count > cursor->left;
    if (cursor->overrun) return NULL;
    const uint8_t *start = cursor->next;
    cursor->next += count;
    cursor->left -= count;
    return start;
}

/* 0 past the end. */
static inline uint64_t gcs_cursor_number(GcsCursor *cursor, uint32_t width) {
    const uint8_t *bytes = gcs_cursor_take(cursor, width);
    return bytes ? gcs_load(bytes, width) : 0;
}
