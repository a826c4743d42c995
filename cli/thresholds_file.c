#include "cli/thresholds_file.h"

#include "parsers/yaml/tree.h"

static bool read_value(const GcsYamlNode *node, GcsValueKind unit, double *value, GError **error) {
    uint64_t bytes = 0;
    switch (unit) {
    case GCS_VALUE_PERCENT: return gcs_yaml_percent(node, value, error);
    case GCS_VALUE_MS: return gcs_yaml_duration(node, 1, value, error);
    case GCS_VALUE_SECONDS:
        if (!gcs_yaml_duration(node, 1000, value, error)) return false;
        *value /= 1000;
        return true;
    case GCS_VALUE_BYTES:
        if (!gcs_yaml_size(node, &bytes, error)) return false;
        *value = (double)bytes;
        return true;
    case GCS_VALUE_COUNT:
        return gcs_yaml_number(node, value, error) &&
               ((*value >= 1 && *value <= 1e9 && *value == floor(*value)) ||
                gcs_yaml_fail(node, error, NULL, "'%s' must be a whole number from 1 to a billion", node->key));
    default: return gcs_yaml_number(node, value, error);
    }
}

static bool read_rule(GcsThresholds *thresholds, const GcsRule *rule, const GcsYamlNode *map, GError **error) {
    if (!rule->thresholds) return gcs_yaml_fail(map, error, NULL, "the rule '%s' has no thresholds", rule->id);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (const GcsThreshold *threshold = rule->thresholds; threshold->name; threshold++)
        g_strv_builder_add(builder, threshold->name);
    g_auto(GStrv) names = g_strv_builder_end(builder);
    if (!gcs_yaml_check_keys(map, (const char *const *)names, error)) return false;
    for (const GcsThreshold *threshold = rule->thresholds; threshold->name; threshold++) {
        const GcsYamlNode *node = gcs_yaml_get(map, threshold->name);
        double value = 0;
        if (!node) continue;
        if (!read_value(node, threshold->unit, &value, error)) return false;
        gcs_thresholds_set(thresholds, threshold, value);
    }
    return true;
}

GcsThresholds *gcs_thresholds_read(const char *path, GError **error) {
    g_autoptr(GcsThresholds) thresholds = gcs_thresholds_new();
    if (!path) return g_steal_pointer(&thresholds);
    g_autoptr(GcsYaml) yaml = gcs_yaml_read(path, error);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (const GcsRule *const *rule = gcs_rules; *rule; rule++) g_strv_builder_add(builder, (*rule)->id);
    g_auto(GStrv) ids = g_strv_builder_end(builder);
    if (!yaml || !gcs_yaml_check_keys(gcs_yaml_root(yaml), (const char *const *)ids, error)) return NULL;
    for (const GcsRule *const *rule = gcs_rules; *rule; rule++) {
        const GcsYamlNode *map = gcs_yaml_get(gcs_yaml_root(yaml), (*rule)->id);
        if (map && !read_rule(thresholds, *rule, map, error)) return NULL;
    }
    return g_steal_pointer(&thresholds);
}
