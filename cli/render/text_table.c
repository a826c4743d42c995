#include "cli/render/text_private.h"

/* Columns are measured a page of rows at a time, so a query of any length needs little memory. */
enum { PAGE_ROWS = 2000, GUTTER = 2, WIDEST_PADDING = 72, DEEPEST_INDENT = 40 };

typedef struct {
    GStrv cells;
    GcsTone tone;
} Line;

typedef struct {
    size_t index;
    unsigned width;
    bool is_quantity, has_value;
} Column;

static void line_clear(void *line) { g_strfreev(((Line *)line)->cells); }

static void add_line(GArray *lines, GArray *columns, GStrv cells, GcsTone tone) {
    for (guint i = 0; i < columns->len; i++) {
        Column *column = &g_array_index(columns, Column, i);
        unsigned width = gcs_printable_width(cells[i]);
        column->width = MAX(column->width, MIN(width, WIDEST_PADDING));
    }
    g_array_append_val(lines, ((Line){cells, tone}));
}

static void add_header(GArray *lines, GArray *columns, const GcsNode *table) {
    GStrv cells = g_new0(char *, columns->len + 1);
    for (guint i = 0; i < columns->len; i++)
        cells[i] = gcs_printable_dup(table->table.columns[g_array_index(columns, Column, i).index].label);
    add_line(lines, columns, cells, GCS_TONE_MUTED);
}

static void add_row(GArray *lines, GArray *columns, const GcsRow *row, bool is_path) {
    GStrv cells = g_new0(char *, columns->len + 1);
    bool is_indented = !row->depth;
    for (guint i = 0; i < columns->len; i++) {
        Column *column = &g_array_index(columns, Column, i);
        GcsValue value = row->cells[column->index];
        column->is_quantity |= gcs_value_is_quantity(value);
        cells[i] = is_path && value.kind == GCS_VALUE_NULL ? g_strdup("") : gcs_printable_value_dup(value);
        column->has_value |= cells[i][0] != '\0';
        if (is_indented || value.kind != GCS_VALUE_TEXT) continue;
        g_autofree char *text = cells[i];
        cells[i] = g_strdup_printf("%*s%s", 2 * (int)MIN(row->depth, DEEPEST_INDENT), "", text);
        is_indented = true;
    }
    add_line(lines, columns, cells, row->tone);
}

static void draw_line(const GcsOutput *output, const GArray *columns, const Line *line, bool is_path) {
    g_autoptr(GString) text = g_string_new(NULL);
    int owed = 0; /* blanks not yet written; below zero after a cell wider than its column */
    for (guint i = 0; i < columns->len; i++) {
        const Column *column = &g_array_index(columns, Column, i);
        if (is_path && !column->has_value) continue;
        int spare = (int)column->width - (int)gcs_printable_width(line->cells[i]);
        if (column->is_quantity) owed += spare;
        int blanks = MAX(owed, text->len ? GUTTER : 0);
        g_string_append_printf(text, "%*s%s", blanks, "", line->cells[i]);
        owed += GUTTER - blanks + (column->is_quantity ? 0 : spare);
    }
    gcs_text_paint(output, g_strchomp(text->str), line->tone, GCS_WEIGHT_NORMAL);
    fputc('\n', output->out);
}

bool gcs_text_table(const GcsOutput *output, const GcsNode *table, unsigned indent, GError **error) {
    bool is_path = table->table.style == GCS_TABLE_PATH, is_first = true;
    g_autoptr(GArray) columns = g_array_new(FALSE, FALSE, sizeof(Column));
    for (size_t i = 0; i < table->table.column_count; i++)
        if (table->table.columns[i].label) g_array_append_val(columns, ((Column){.index = i}));
    g_autoptr(GArray) lines = g_array_new(FALSE, FALSE, sizeof(Line));
    g_array_set_clear_func(lines, line_clear);
    if (!is_path) add_header(lines, columns, table);
    g_auto(GcsRowCursor) rows = {.table = table};
    const GcsRow *row = NULL;
    do {
        while (lines->len < PAGE_ROWS && (row = gcs_row_cursor_next(&rows, error)))
            add_row(lines, columns, row, is_path);
        for (guint i = 0; i < lines->len; i++, is_first = false) {
            gcs_text_pad(output, indent);
            if (is_path) gcs_text_paint(output, is_first ? "   " : "-> ", GCS_TONE_MUTED, GCS_WEIGHT_NORMAL);
            draw_line(output, columns, &g_array_index(lines, Line, i), is_path);
        }
        g_array_set_size(lines, 0);
    } while (row && !ferror(output->out));
    return !rows.failed;
}
