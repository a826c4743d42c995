#include "cli/render/plain.h"

char *gcs_printable_dup(const char *text) {
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GString *out = g_string_new(NULL);
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        GUnicodeType type = g_unichar_type(character);
        if (character == '\t')
            g_string_append_c(out, ' ');
        else if (character == '\n')
            g_string_append(out, "\\n");
        else if (type == G_UNICODE_CONTROL)
            g_string_append_printf(out, "\\x%02x", character);
        else if (type == G_UNICODE_FORMAT || type == G_UNICODE_LINE_SEPARATOR || type == G_UNICODE_PARAGRAPH_SEPARATOR)
            g_string_append_printf(out, "\\u%04x", character);
        else
            g_string_append_unichar(out, character);
    }
    return g_string_free(out, FALSE);
}

char *gcs_printable_value_dup(GcsValue value) {
    return value.kind == GCS_VALUE_TEXT ? gcs_printable_dup(value.text) : gcs_value_dup_text(value);
}

unsigned gcs_printable_width(const char *printable) {
    unsigned width = 0;
    for (const char *at = printable; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        width += character < 0x80 ? 1 : g_unichar_iszerowidth(character) ? 0 : g_unichar_iswide(character) ? 2 : 1;
    }
    return width;
}
