/* Names as the JVM keeps them become names as people write them. */
#include "parsers/hprof/reader.h"

/* Modified UTF-8 writes a character past U+FFFF as two surrogates of three bytes each. */
static char *dup_name(const GcsHprofSymbols *symbols, uint64_t name_id) {
    const GcsIdEntry *entry = gcs_id_table_find(&symbols->names, name_id);
    if (!entry) return NULL;
    g_autoptr(GString) name = g_string_new(NULL);
    for (const uint8_t *at = (const uint8_t *)symbols->text.items + entry->value; *at; at++) {
        if (at[0] == 0xED && at[1] >> 4 == 0xA && at[2] && at[3] == 0xED && at[4] >> 4 == 0xB && at[5]) {
            g_string_append_unichar(
                name, 0x10000 + ((at[1] & 0xFU) << 16 | (at[2] & 0x3FU) << 10 | (at[4] & 0xFU) << 6 | (at[5] & 0x3FU)));
            at += 5;
        } else {
            g_string_append_c(name, (char)*at);
        }
    }
    return g_utf8_make_valid(name->str, (gssize)name->len);
}

const char *gcs_hprof_name(GcsHprofReader *reader, uint64_t name_id) {
    g_autofree char *name = dup_name(&reader->survey.symbols, name_id);
    return gcs_heap_intern(reader->heap, name);
}

const char *gcs_hprof_class_name(GcsHprofReader *reader, uint64_t name_id) {
    g_autofree char *internal = dup_name(&reader->survey.symbols, name_id);
    g_autofree char *name = internal ? gcs_class_dup_source_name(internal) : NULL;
    return gcs_heap_intern(reader->heap, name);
}
