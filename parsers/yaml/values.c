/* Reads keys and typed values from the tree, and says where the file is wrong. */
#include "lib/base/suggest.h"
#include "lib/base/units.h"
#include "parsers/yaml/tree.h"

#include <string.h>

void gcs_yaml_set_error(const GcsYamlNode *node, GError **error, const char *hint, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    gcs_set_error(error, GCS_ERROR_INPUT, hint, "%s:%u: %s", node->file, node->line, message);
}

bool gcs_yaml_blame(const GcsYamlNode *node, GError **error) {
    if (node->key) g_prefix_error(error, "%s: ", node->key);
    g_prefix_error(error, "%s:%u: ", node->file, node->line);
    if (error && *error) (*error)->code = GCS_ERROR_INPUT;
    return false;
}

static bool refuse_kind(const GcsYamlNode *node, const char *wanted, const char *hint, GError **error) {
    static const char *const kinds[] = {"nothing", NULL, "a list", "'key: value' pairs"};
    if (node->kind == GCS_YAML_SCALAR) {
        g_autofree char *start = g_utf8_substring(node->text, 0, MIN(60, g_utf8_strlen(node->text, -1)));
        gcs_set_error(error, GCS_ERROR_INPUT, hint, "expected %s, found '%s'", wanted, start);
    } else {
        gcs_set_error(error, GCS_ERROR_INPUT, hint, "expected %s, found %s", wanted, kinds[node->kind]);
    }
    return gcs_yaml_blame(node, error);
}

bool gcs_yaml_check_map(const GcsYamlNode *node, GError **error) {
    if (!node || node->kind == GCS_YAML_NULL || node->kind == GCS_YAML_MAP) return true;
    const char *hint = node->kind == GCS_YAML_LIST ? "leave out the '-' or the square brackets"
                                                   : "write 'key: value', with a space after the colon";
    return refuse_kind(node, "'key: value' pairs", hint, error);
}

static int index_of_name(const char *typed, const char *const *names) {
    for (int i = 0; names[i]; i++)
        if (gcs_names_match(typed, names[i])) return i;
    return -1;
}

int gcs_yaml_find_name(const GcsYamlNode *node, const char *typed, const char *what, const char *const *names,
                       GError **error) {
    int index = index_of_name(typed, names);
    if (index >= 0) return index;
    /* In braces, "{max:5}" is one key and "{max: 99,5}" is two. */
    bool is_bare_key = node->key == typed && node->kind == GCS_YAML_NULL;
    g_autofree char *hint = is_bare_key && strchr(typed, ':') ? g_strdup("put a space after the colon")
                            : is_bare_key && g_ascii_isdigit(*typed)
                                ? g_strdup("a comma ends a value inside braces: write decimals with a point, and "
                                           "leave out thousands separators")
                                : gcs_suggest_hint(typed, names);
    gcs_yaml_set_error(node, error, hint, "unknown %s '%s'", what, typed);
    return -1;
}

bool gcs_yaml_check_keys(const GcsYamlNode *map, const char *const *keys, GError **error) {
    if (!gcs_yaml_check_map(map, error)) return false;
    for (size_t i = 0; map && i < map->count; i++) {
        const GcsYamlNode *item = &map->items[i];
        if (gcs_yaml_find_name(item, item->key, "key", keys, error) < 0) return false;
        if (gcs_yaml_get(map, item->key) != item)
            return gcs_yaml_fail(item, error, "join the two, or remove one", "'%s' is given twice", item->key);
    }
    return true;
}

const GcsYamlNode *gcs_yaml_get(const GcsYamlNode *map, const char *key) {
    for (size_t i = 0; map && map->kind == GCS_YAML_MAP && i < map->count; i++)
        if (gcs_names_match(map->items[i].key, key)) return &map->items[i];
    return NULL;
}

const GcsYamlNode *gcs_yaml_as_list(const GcsYamlNode *node, size_t *count) {
    bool is_list = node && node->kind == GCS_YAML_LIST;
    *count = is_list ? node->count : node && node->kind != GCS_YAML_NULL;
    return is_list ? node->items : node;
}

static bool check_scalar(const GcsYamlNode *node, GError **error) {
    return node->kind == GCS_YAML_SCALAR || refuse_kind(node, "one value", NULL, error);
}

bool gcs_yaml_text(const GcsYamlNode *node, const char **text, GError **error) {
    if (!node) return true;
    *text = node->text;
    return check_scalar(node, error);
}

bool gcs_yaml_bool(const GcsYamlNode *node, bool *truth, GError **error) {
    if (!node) return true;
    int index = index_of_name(node->text, GCS_NAMES("false", "true", "no", "yes", "off", "on", "0", "1"));
    *truth = index % 2 == 1;
    return index >= 0 || refuse_kind(node, "true or false", NULL, error);
}

bool gcs_yaml_number(const GcsYamlNode *node, double *number, GError **error) {
    return !node ||
           (check_scalar(node, error) && (gcs_parse_number(node->text, number, error) || gcs_yaml_blame(node, error)));
}

bool gcs_yaml_size(const GcsYamlNode *node, uint64_t *bytes, GError **error) {
    return !node ||
           (check_scalar(node, error) && (gcs_parse_size(node->text, bytes, error) || gcs_yaml_blame(node, error)));
}

bool gcs_yaml_rate(const GcsYamlNode *node, double *bytes_per_s, GError **error) {
    if (!node) return true;
    if (!check_scalar(node, error)) return false;
    g_auto(GStrv) parts = g_strsplit(node->text, "/", 2);
    g_autofree char *period = g_strconcat("1", parts[0] && parts[1] ? parts[1] : "s", NULL);
    uint64_t bytes = 0;
    double ms = 0;
    if (!gcs_parse_size(parts[0] ? parts[0] : "", &bytes, error)) return gcs_yaml_blame(node, error);
    if (!g_ascii_isalpha(*g_strchug(period + 1)) || !gcs_parse_duration(period, 0, &ms, NULL))
        return refuse_kind(node, "a rate", "write it like 50m/s or 2g/h", error);
    *bytes_per_s = (double)bytes * 1000 / ms;
    return true;
}

bool gcs_yaml_duration(const GcsYamlNode *node, double bare_unit_ms, double *ms, GError **error) {
    return !node || (check_scalar(node, error) &&
                     (gcs_parse_duration(node->text, bare_unit_ms, ms, error) || gcs_yaml_blame(node, error)));
}

bool gcs_yaml_percent(const GcsYamlNode *node, double *percent, GError **error) {
    return !node || (check_scalar(node, error) &&
                     (gcs_parse_percent(node->text, percent, error) || gcs_yaml_blame(node, error)));
}
