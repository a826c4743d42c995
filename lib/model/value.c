#include "lib/model/value.h"

#include <inttypes.h>
#include <stdlib.h>

static void append_quantity(GString *out, GcsValueKind kind, double number) {
    switch (kind) {
    case GCS_VALUE_COUNT: g_string_append_printf(out, "%s", gcs_format_count(number).text); break;
    case GCS_VALUE_BYTES: g_string_append_printf(out, "%s", gcs_format_bytes(number).text); break;
    case GCS_VALUE_BYTES_PER_S: g_string_append_printf(out, "%s/s", gcs_format_bytes(number).text); break;
    case GCS_VALUE_MS: g_string_append_printf(out, "%s", gcs_format_ms(number).text); break;
    case GCS_VALUE_SECONDS: g_string_append_printf(out, "%s", gcs_format_ms(number * 1000).text); break;
    case GCS_VALUE_PERCENT: g_string_append_printf(out, "%s", gcs_format_percent(number).text); break;
    case GCS_VALUE_TIMESTAMP: g_string_append_printf(out, "%s", gcs_format_timestamp(number).text); break;
    case GCS_VALUE_EXACT_NUMBER: g_string_append_printf(out, "%.14g", number); break;
    default: g_string_append_printf(out, "%s", gcs_format_number(number).text); break;
    }
}

char *gcs_value_dup_text(GcsValue value) {
    switch (value.kind) {
    case GCS_VALUE_NULL: return g_strdup("-");
    case GCS_VALUE_TEXT: return g_strdup(value.text);
    case GCS_VALUE_BOOL: return g_strdup(value.integer ? "yes" : "no");
    case GCS_VALUE_ID: return g_strdup_printf("%" PRId64, value.integer);
    case GCS_VALUE_ADDRESS: return g_strdup_printf("0x%" PRIx64, (uint64_t)value.integer);
    default: break;
    }
    GString *out = g_string_new(value.is_rough ? "~" : "");
    if (value.is_change && value.number > 0) g_string_append_c(out, '+');
    append_quantity(out, value.kind, value.number);
    if (value.has_range && value.low != value.high) {
        g_string_append(out, " (");
        append_quantity(out, value.kind, value.low);
        g_string_append(out, " to ");
        append_quantity(out, value.kind, value.high);
        g_string_append_c(out, ')');
    }
    return g_string_free(out, FALSE);
}
