/* CSV and JSON Lines: a document's main table, a row at a time. */
#include "cli/render/json.h"

#include <inttypes.h>
#include <string.h>

static const GcsNode *find_table(const GcsNode *node) {
    if (node->visibility == GCS_SHOW_PEOPLE) return NULL;
    if (node->kind == GCS_NODE_TABLE) return node->key ? node : NULL;
    const GcsNode *table = NULL;
    for (guint i = 0; !table && node->children && i < node->children->len; i++)
        table = find_table(node->children->pdata[i]);
    return table;
}

const GcsNode *gcs_main_table(const GcsDocument *document, GError **error) {
    const GcsNode *table = document->bare_table ? document->bare_table : find_table(document->root);
    if (!table) gcs_set_error(error, GCS_ERROR_USAGE, "use --format json", "this result is not a table");
    return table;
}

static bool is_tree(const GcsNode *table) {
    for (guint i = 0; i < table->table.rows->len; i++)
        if (g_array_index(table->table.rows, GcsRow, i).depth) return true;
    return false;
}

/* A spreadsheet runs a cell that starts like a formula, quoted or not; an apostrophe makes it text. */
static bool looks_like_formula(const char *text) {
    const char *start = text + strspn(text, " \t\r\n");
    return *text == '\t' || *text == '\r' || (*start && strchr("=+-@", *start));
}

static void append_text(GString *line, const char *text) {
    g_autofree char *repaired = g_utf8_validate(text, -1, NULL) ? NULL : g_utf8_make_valid(text, -1);
    if (repaired) text = repaired;
    /* Empty text is quoted to tell it from NULL; ';' and tabs separate cells in some spreadsheets. */
    bool guarded = looks_like_formula(text), quoted = guarded || !*text || strpbrk(text, "\"',;\t\r\n\\");
    if (quoted) g_string_append(line, guarded ? "\"'" : "\"");
    for (; *text; text++) {
        if (*text == '"') g_string_append_c(line, '"');
        /* Tab, LF and CR are data; other control characters could drive the terminal that shows the file. */
        if (g_ascii_iscntrl(*text) && !strchr("\t\n\r", *text))
            g_string_append_printf(line, "\\x%02x", *text);
        else
            g_string_append_c(line, *text);
    }
    if (quoted) g_string_append_c(line, '"');
}

static void append_cell(GString *line, GcsValue value) {
    char digits[G_ASCII_DTOSTR_BUF_SIZE] = "";
    switch (value.kind) {
    case GCS_VALUE_NULL: break;
    case GCS_VALUE_TEXT: append_text(line, value.text); break;
    case GCS_VALUE_BOOL: g_string_append(line, value.integer ? "true" : "false"); break;
    case GCS_VALUE_TIMESTAMP: g_string_append(line, gcs_format_timestamp(value.number).text); break;
    case GCS_VALUE_ID:
    case GCS_VALUE_ADDRESS: g_snprintf(digits, sizeof digits, "%" PRId64, value.integer); break;
    case GCS_VALUE_COUNT:
    case GCS_VALUE_BYTES: g_ascii_formatd(digits, sizeof digits, "%.0f", value.number); break;
    default:
        g_ascii_formatd(digits, sizeof digits, "%.15g", value.number);
        /* Loaders guess a column's type from its first rows. */
        if (!strpbrk(digits, ".e")) g_strlcat(digits, ".0", sizeof digits);
    }
    g_string_append(line, digits);
}

/* Without a row, the header. */
static void write_csv_line(GString *line, const GcsNode *table, const GcsRow *row, bool with_depth, FILE *out) {
    g_string_truncate(line, 0);
    if (with_depth) append_cell(line, row ? gcs_id(row->depth) : gcs_text("depth"));
    bool is_first = !with_depth;
    for (size_t i = 0; i < table->table.column_count; i++) {
        if (!table->table.columns[i].key) continue;
        if (!is_first) g_string_append_c(line, ',');
        append_cell(line, row ? row->cells[i] : gcs_text(table->table.columns[i].key));
        is_first = false;
    }
    g_string_append_c(line, '\n');
    fwrite(line->str, 1, line->len, out);
}

bool gcs_render_csv(const GcsDocument *document, const GcsOutput *output, GError **error) {
    const GcsNode *table = gcs_main_table(document, error);
    if (!table) return false;
    bool with_depth = is_tree(table);
    g_autoptr(GString) line = g_string_new(NULL);
    write_csv_line(line, table, NULL, with_depth, output->out);
    g_auto(GcsRowCursor) rows = {.table = table};
    for (const GcsRow *row; !ferror(output->out) && (row = gcs_row_cursor_next(&rows, error));)
        write_csv_line(line, table, row, with_depth, output->out);
    return !rows.failed;
}

bool gcs_render_jsonl(const GcsDocument *document, const GcsOutput *output, GError **error) {
    const GcsNode *table = gcs_main_table(document, error);
    if (!table) return false;
    bool with_depth = is_tree(table);
    g_auto(GcsRowCursor) rows = {.table = table};
    for (const GcsRow *row; !ferror(output->out) && (row = gcs_row_cursor_next(&rows, error));) {
        g_autoptr(json_t) object = gcs_json_row(table, row);
        if (with_depth) json_object_set_new(object, "depth", json_integer(row->depth));
        gcs_json_write(object, JSON_COMPACT, output->out);
        fputc('\n', output->out);
    }
    return !rows.failed;
}
