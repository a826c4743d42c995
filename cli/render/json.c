#include "cli/render/json.h"

static json_t *json_text(const char *text) {
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_string_nocheck(valid);
}

static json_t *json_quantity(GcsValueKind kind, double number) {
    if (kind == GCS_VALUE_TIMESTAMP) return json_string(gcs_format_timestamp(number).text);
    if ((kind == GCS_VALUE_COUNT || kind == GCS_VALUE_BYTES) && fabs(number) < 0x1p62)
        return json_integer(llround(number));
    bool keeps_all_digits = kind == GCS_VALUE_EXACT_NUMBER || kind == GCS_VALUE_NUMBER || fabs(number) > 1e9;
    return json_real(keeps_all_digits ? number : round(number * 1e6) / 1e6);
}

static json_t *json_value(GcsValue value) {
    switch (value.kind) {
    case GCS_VALUE_NULL: return json_null();
    case GCS_VALUE_TEXT: return json_text(value.text);
    case GCS_VALUE_BOOL: return json_boolean(value.integer);
    case GCS_VALUE_ID:
    case GCS_VALUE_ADDRESS: return json_integer(value.integer);
    default: return json_quantity(value.kind, value.number);
    }
}

static void set_value(json_t *object, const char *key, GcsValue value) {
    g_autofree char *valid_key = g_utf8_make_valid(key, -1);
    json_object_set_new_nocheck(object, valid_key, json_value(value));
    if (!value.has_range) return;
    g_autofree char *range_key = g_strconcat(valid_key, "_range", NULL);
    json_object_set_new(object, range_key,
                        json_pack("[oo]", json_quantity(value.kind, value.low), json_quantity(value.kind, value.high)));
}

json_t *gcs_json_row(const GcsNode *table, const GcsRow *row) {
    json_t *object = json_object();
    for (size_t i = 0; i < table->table.column_count; i++)
        if (table->table.columns[i].key) set_value(object, table->table.columns[i].key, row->cells[i]);
    return object;
}

static json_t *json_table(const GcsNode *table, GError **error) {
    g_autoptr(json_t) top = json_array();
    g_autoptr(GPtrArray) ancestors = g_ptr_array_new();
    g_auto(GcsRowCursor) rows = {.table = table};
    for (const GcsRow *row; (row = gcs_row_cursor_next(&rows, error));) {
        g_ptr_array_set_size(ancestors, (int)MIN(row->depth, ancestors->len));
        json_t *parent = ancestors->len ? ancestors->pdata[ancestors->len - 1] : NULL;
        if (parent && !json_object_get(parent, "children")) json_object_set_new(parent, "children", json_array());
        json_t *object = gcs_json_row(table, row);
        json_array_append_new(parent ? json_object_get(parent, "children") : top, object);
        g_ptr_array_add(ancestors, object);
    }
    return rows.failed ? NULL : g_steal_pointer(&top);
}

static json_t *json_node(const GcsNode *node, GError **error);

static bool is_data(const GcsNode *node) { return node->visibility != GCS_SHOW_PEOPLE && node->kind != GCS_NODE_CHART; }

static bool add_members(json_t *object, const GcsNode *section, GError **error) {
    for (guint i = 0; i < section->children->len; i++) {
        const GcsNode *child = section->children->pdata[i];
        if (!is_data(child)) continue;
        if (!child->key) {
            if (child->kind == GCS_NODE_SECTION && !add_members(object, child, error)) return false;
        } else if (child->kind == GCS_NODE_FACT) {
            set_value(object, child->key, child->value);
        } else {
            json_t *member = json_node(child, error);
            if (!member) return false;
            json_object_set_new(object, child->key, member);
        }
    }
    return true;
}

static json_t *json_list(const GcsNode *list, GError **error) {
    g_autoptr(json_t) array = json_array();
    for (guint i = 0; i < list->children->len; i++) {
        if (!is_data(list->children->pdata[i])) continue;
        json_t *item = json_node(list->children->pdata[i], error);
        if (!item) return NULL;
        json_array_append_new(array, item);
    }
    return g_steal_pointer(&array);
}

static json_t *json_node(const GcsNode *node, GError **error) {
    if (node->kind == GCS_NODE_TABLE) return json_table(node, error);
    if (node->kind == GCS_NODE_LIST) return json_list(node, error);
    if (node->kind != GCS_NODE_SECTION) return json_value(node->value);
    g_autoptr(json_t) object = json_object();
    return add_members(object, node, error) ? g_steal_pointer(&object) : NULL;
}

void gcs_json_write(const json_t *json, size_t flags, FILE *out) {
    json_dumpf(json, out, flags | JSON_REAL_PRECISION(15));
}

/* A row at a time, since a query can give more rows than memory holds. */
static bool stream_table(const GcsNode *table, FILE *out, GError **error) {
    g_auto(GcsRowCursor) rows = {.table = table};
    bool is_first = true;
    fputc('[', out);
    for (const GcsRow *row; !ferror(out) && (row = gcs_row_cursor_next(&rows, error)); is_first = false) {
        g_autoptr(json_t) object = gcs_json_row(table, row);
        fputs(is_first ? "\n  " : ",\n  ", out);
        gcs_json_write(object, 0, out);
    }
    if (!rows.failed) fputs(is_first ? "]\n" : "\n]\n", out);
    return !rows.failed;
}

bool gcs_render_json(const GcsDocument *document, const GcsOutput *output, GError **error) {
    if (document->bare_table) return stream_table(document->bare_table, output->out, error);
    g_autoptr(json_t) root = json_node(document->root, error);
    if (!root) return false;
    json_t *warnings = json_array();
    for (guint i = 0; i < document->warnings->len; i++)
        json_array_append_new(warnings, json_text(document->warnings->pdata[i]));
    json_object_set_new(root, "warnings", warnings);
    gcs_json_write(root, JSON_INDENT(2), output->out);
    fputc('\n', output->out);
    return true;
}
