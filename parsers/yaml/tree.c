/* Builds the tree from libyaml's events, so that each limit stops the reading where it is passed. */
#include "parsers/yaml/tree.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <yaml.h>

struct GcsYaml {
    GcsYamlNode root;
    GStringChunk *strings;
    GPtrArray *item_arrays;
};

/* What a node would take if its aliases were copies. */
typedef struct {
    size_t values, bytes;
} Weight;

typedef struct {
    GcsYamlNode node;
    Weight weight;
    unsigned height;
} Anchored;

typedef struct {
    GcsYaml *yaml;
    const char *file, *bytes;
    size_t count;
    yaml_parser_t parser;
    yaml_event_t event;
    GHashTable *anchors; /* name -> Anchored, once complete: an alias cannot lie inside its own anchor */
    Weight weight;
    unsigned deepest;
} Reader;

static const char LIMIT_HINT[] =
    "a policy, scenario or thresholds file needs far less; check that this is the file meant";

static GcsYamlNode node_at(const Reader *reader, size_t line_index) {
    return (GcsYamlNode){.file = reader->file, .line = (unsigned)line_index + 1, .text = ""};
}

static bool refuse_syntax(const Reader *reader, GError **error) {
    const yaml_parser_t *parser = &reader->parser;
    GcsYamlNode place = node_at(reader, parser->problem_mark.line);
    const char *problem = parser->problem ? parser->problem : "out of memory";
    if (parser->error == YAML_READER_ERROR) {
        for (size_t i = 0; i < MIN(parser->problem_offset, reader->count); i++) place.line += reader->bytes[i] == '\n';
        return gcs_yaml_fail(&place, error, "give a YAML file, saved as UTF-8", "not text: %s", problem);
    }
    const char *hint =
        memchr(reader->bytes, '\t', reader->count)
            ? "indent with spaces: YAML does not allow tabs there"
            : "check the indentation and the brackets, and quote text that starts with a sign or holds ': '";
    if (parser->context && parser->context_mark.line != parser->problem_mark.line)
        return gcs_yaml_fail(&place, error, hint, "not valid YAML: %s, %s from line %zu", problem, parser->context,
                             parser->context_mark.line + 1);
    return gcs_yaml_fail(&place, error, hint, "not valid YAML: %s", problem);
}

static bool advance(Reader *reader, GError **error) {
    yaml_event_delete(&reader->event);
    return yaml_parser_parse(&reader->parser, &reader->event) || refuse_syntax(reader, error);
}

static bool charge(Reader *reader, const GcsYamlNode *node, Weight weight, unsigned depth, GError **error) {
    reader->weight.values += weight.values;
    reader->weight.bytes += weight.bytes;
    reader->deepest = MAX(reader->deepest, depth);
    if (depth > GCS_YAML_MAX_DEPTH)
        return gcs_yaml_fail(node, error, LIMIT_HINT, "nested more than %d levels deep", GCS_YAML_MAX_DEPTH);
    if (reader->weight.values > GCS_YAML_MAX_VALUES || reader->weight.bytes > GCS_YAML_MAX_EXPANDED_BYTES)
        return gcs_yaml_fail(node, error, LIMIT_HINT, "more than %d values or %d MB once aliases are expanded",
                             GCS_YAML_MAX_VALUES, GCS_YAML_MAX_EXPANDED_BYTES >> 20);
    return true;
}

static bool read_scalar(Reader *reader, GcsYamlNode *node, GError **error) {
    const char *text = (const char *)reader->event.data.scalar.value;
    if (strlen(text) != reader->event.data.scalar.length)
        return gcs_yaml_fail(node, error, "remove the \\0", "the text holds a NUL character");
    bool is_null = !*text || strcmp(text, "~") == 0 || g_ascii_strcasecmp(text, "null") == 0;
    if (is_null && reader->event.data.scalar.style == YAML_PLAIN_SCALAR_STYLE) return true;
    node->kind = GCS_YAML_SCALAR;
    node->text = g_strstrip(g_string_chunk_insert(reader->yaml->strings, text));
    return true;
}

static bool read_alias(Reader *reader, GcsYamlNode *node, unsigned depth, GError **error) {
    const char *name = (const char *)reader->event.data.alias.anchor;
    const Anchored *anchored = g_hash_table_lookup(reader->anchors, name);
    if (!anchored)
        return gcs_yaml_fail(node, error, "put text that starts with '*' in quotes",
                             "the alias '*%s' has no complete anchor before it", name);
    unsigned line = node->line;
    *node = anchored->node;
    node->line = line;
    return charge(reader, node, anchored->weight, depth + anchored->height, error);
}

/* "<<: *base" lends the keys that the map does not have itself. */
static bool merge_maps(GArray *items, GHashTable *keys, const GcsYamlNode *merged, GError **error) {
    size_t count = 0;
    const GcsYamlNode *maps = gcs_yaml_as_list(merged, &count);
    for (size_t i = 0; i < count; i++) {
        if (!gcs_yaml_check_map(&maps[i], error)) return false;
        for (size_t j = 0; j < maps[i].count; j++)
            if (g_hash_table_add(keys, (gpointer)maps[i].items[j].key)) g_array_append_val(items, maps[i].items[j]);
    }
    return true;
}

static bool read_node(Reader *reader, GcsYamlNode *node, unsigned depth, GError **error);

// NOLINTBEGIN(misc-no-recursion): bounded by GCS_YAML_MAX_DEPTH
static bool read_list(Reader *reader, GArray *items, unsigned depth, GError **error) {
    while (advance(reader, error)) {
        if (reader->event.type == YAML_SEQUENCE_END_EVENT) return true;
        GcsYamlNode item;
        if (!read_node(reader, &item, depth + 1, error)) return false;
        g_array_append_val(items, item);
    }
    return false;
}

static bool read_map(Reader *reader, GArray *items, unsigned depth, GError **error) {
    g_autoptr(GHashTable) keys = g_hash_table_new(g_str_hash, g_str_equal);
    GcsYamlNode merged = {0};
    while (advance(reader, error)) {
        if (reader->event.type == YAML_MAPPING_END_EVENT) return merge_maps(items, keys, &merged, error);
        GcsYamlNode key, item;
        if (!read_node(reader, &key, depth + 1, error)) return false;
        if (key.kind != GCS_YAML_SCALAR)
            return gcs_yaml_fail(&key, error, "put a key that holds brackets in quotes", "a key must be a name");
        if (!g_hash_table_add(keys, (gpointer)key.text))
            return gcs_yaml_fail(&key, error, "join the two, or remove one", "'%s' is given twice", key.text);
        if (!advance(reader, error) || !read_node(reader, &item, depth + 1, error)) return false;
        item.key = key.text;
        item.line = key.line;
        if (strcmp(key.text, "<<") == 0)
            merged = item;
        else
            g_array_append_val(items, item);
    }
    return false;
}

static bool read_collection(Reader *reader, GcsYamlNode *node, unsigned depth, GError **error) {
    g_autoptr(GArray) items = g_array_new(FALSE, FALSE, sizeof(GcsYamlNode));
    node->kind = reader->event.type == YAML_MAPPING_START_EVENT ? GCS_YAML_MAP : GCS_YAML_LIST;
    if (!(node->kind == GCS_YAML_MAP ? read_map : read_list)(reader, items, depth, error)) return false;
    GcsYamlNode *kept = g_array_steal(items, &node->count);
    g_ptr_array_add(reader->yaml->item_arrays, kept);
    node->items = kept;
    return true;
}

/* Reads the node that starts at the current event, and stops at its last. */
static bool read_node(Reader *reader, GcsYamlNode *node, unsigned depth, GError **error) {
    const yaml_event_t *event = &reader->event;
    *node = node_at(reader, event->start_mark.line);
    if (event->type == YAML_ALIAS_EVENT) return read_alias(reader, node, depth, error);

    bool is_scalar = event->type == YAML_SCALAR_EVENT;
    const yaml_char_t *name = is_scalar                                 ? event->data.scalar.anchor
                              : event->type == YAML_MAPPING_START_EVENT ? event->data.mapping_start.anchor
                                                                        : event->data.sequence_start.anchor;
    g_autofree char *anchor = g_strdup((const char *)name);
    Weight before = reader->weight;
    unsigned deepest_before = reader->deepest;
    reader->deepest = 0;
    if (!charge(reader, node, (Weight){1, is_scalar ? event->data.scalar.length : 0}, depth, error)) return false;
    if (!(is_scalar ? read_scalar(reader, node, error) : read_collection(reader, node, depth, error))) return false;
    if (anchor) {
        Weight weight = {reader->weight.values - before.values, reader->weight.bytes - before.bytes};
        Anchored anchored = {*node, weight, reader->deepest - depth};
        g_hash_table_insert(reader->anchors, g_steal_pointer(&anchor), g_memdup2(&anchored, sizeof anchored));
    }
    reader->deepest = MAX(reader->deepest, deepest_before);
    return true;
}
// NOLINTEND(misc-no-recursion)

static bool read_documents(Reader *reader, GError **error) {
    while (advance(reader, error)) {
        if (reader->event.type == YAML_STREAM_END_EVENT) return true;
        if (reader->event.type != YAML_DOCUMENT_START_EVENT) continue;
        GcsYamlNode root;
        if (!advance(reader, error) || !read_node(reader, &root, 0, error)) return false;
        if (root.kind == GCS_YAML_NULL) continue;
        if (reader->yaml->root.kind != GCS_YAML_NULL)
            return gcs_yaml_fail(&root, error, "remove the '---' line before it", "a second YAML document starts here");
        reader->yaml->root = root;
    }
    return false;
}

GcsYaml *gcs_yaml_parse(const char *name, const char *bytes, size_t count, GError **error) {
    if (count > GCS_YAML_MAX_BYTES) {
        gcs_set_error(error, GCS_ERROR_INPUT, LIMIT_HINT, "%s: larger than %d MB", name, GCS_YAML_MAX_BYTES >> 20);
        return NULL;
    }
    g_autoptr(GcsYaml) yaml = g_new0(GcsYaml, 1);
    yaml->strings = g_string_chunk_new(1024);
    yaml->item_arrays = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) anchors = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    Reader reader = {.yaml = yaml, .bytes = bytes, .count = count, .anchors = anchors};
    reader.file = g_string_chunk_insert(yaml->strings, name);
    yaml->root = node_at(&reader, 0);

    if (!yaml_parser_initialize(&reader.parser)) g_error("out of memory");
    yaml_parser_set_input_string(&reader.parser, (const unsigned char *)bytes, count);
    bool ok = read_documents(&reader, error);
    yaml_event_delete(&reader.event);
    yaml_parser_delete(&reader.parser);
    return ok ? g_steal_pointer(&yaml) : NULL;
}

GcsYaml *gcs_yaml_read(const char *path, GError **error) {
    g_autofree char *bytes = g_malloc(GCS_YAML_MAX_BYTES + 1);
    FILE *file = fopen(path, "rbe");
    size_t count = file ? fread(bytes, 1, GCS_YAML_MAX_BYTES + 1, file) : 0;
    bool failed = !file || ferror(file);
    if (failed) gcs_set_error(error, GCS_ERROR_INPUT, NULL, "cannot read '%s': %s", path, g_strerror(errno));
    if (file) (void)fclose(file);
    return failed ? NULL : gcs_yaml_parse(path, bytes, count, error);
}

const GcsYamlNode *gcs_yaml_root(const GcsYaml *yaml) { return &yaml->root; }

void gcs_yaml_free(GcsYaml *yaml) {
    if (!yaml) return;
    g_string_chunk_free(yaml->strings);
    g_ptr_array_unref(yaml->item_arrays);
    g_free(yaml);
}
