/* Text from an input, made safe to show. */
#pragma once

#include "lib/model/value.h"

/* Valid UTF-8 on one line: control characters, and those that reorder text, are spelled out as \x1b or \u202e. */
char *gcs_printable_dup(const char *text);
/* The same for a value as people read it. */
char *gcs_printable_value_dup(GcsValue value);
/* How many columns of a terminal printable text takes. */
unsigned gcs_printable_width(const char *printable);
/* Whether a column of such values lines up on the right. */
static inline bool gcs_value_is_quantity(GcsValue value) {
    return value.kind == GCS_VALUE_ID || (value.kind >= GCS_VALUE_COUNT && value.kind != GCS_VALUE_TIMESTAMP);
}
