/* A YAML file as a small tree that remembers its lines. Every scalar is text, so a quoted number is a number.
 *
 *     g_autoptr(GcsYaml) yaml = gcs_yaml_read(path, error);
 *     if (!yaml || !gcs_yaml_check_keys(gcs_yaml_root(yaml), GCS_NAMES("heap", "duration"), error)) return false;
 *     const GcsYamlNode *heap = gcs_yaml_get(gcs_yaml_root(yaml), "heap");
 *     if (!gcs_yaml_size(heap, &bytes, error)) return false;
 *
 * Every error starts with "FILE:LINE: ". */
#pragma once

#include "lib/base/error.h"

#include <stdint.h>

enum {
    GCS_YAML_MAX_BYTES = 1 << 20,
    GCS_YAML_MAX_DEPTH = 32,
    GCS_YAML_MAX_VALUES = 200000,         /* with every alias counted as a copy */
    GCS_YAML_MAX_EXPANDED_BYTES = 1 << 24 /* likewise */
};

typedef enum { GCS_YAML_NULL, GCS_YAML_SCALAR, GCS_YAML_LIST, GCS_YAML_MAP } GcsYamlKind;

typedef struct GcsYaml GcsYaml;
typedef struct GcsYamlNode GcsYamlNode;

struct GcsYamlNode {
    GcsYamlKind kind;
    const char *file;
    unsigned line;    /* in a map, the line of its key */
    const char *key;  /* in a map; else NULL */
    const char *text; /* a scalar, without surrounding blanks; else "" */
    size_t count;     /* of a list's or a map's items, which are in the file's order */
    const GcsYamlNode *items;
};

GcsYaml *gcs_yaml_read(const char *path, GError **error);
/* `name` stands for the file in messages. */
GcsYaml *gcs_yaml_parse(const char *name, const char *bytes, size_t count, GError **error);
/* An empty file's root is a GCS_YAML_NULL. Nodes live as long as `yaml`. */
const GcsYamlNode *gcs_yaml_root(const GcsYaml *yaml);
void gcs_yaml_free(GcsYaml *yaml);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GcsYaml, gcs_yaml_free)

/* Like gcs_fail, at the node's place. */
void gcs_yaml_set_error(const GcsYamlNode *node, GError **error, const char *hint, const char *format, ...)
    G_GNUC_PRINTF(4, 5);
#define gcs_yaml_fail(...) (gcs_yaml_set_error(__VA_ARGS__), gcs_false())
/* Puts the node's place and key before an error that is already set, and gives false. */
bool gcs_yaml_blame(const GcsYamlNode *node, GError **error);

/* Keys and choices match whatever their letter case and their use of '-' or '_'. Lists of names end with NULL. */
#define GCS_NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Passes a map, or nothing: a NULL `node` or a key without a value. */
bool gcs_yaml_check_map(const GcsYamlNode *node, GError **error);
/* The same, and refuses a key that is not among `keys` or is there twice. */
bool gcs_yaml_check_keys(const GcsYamlNode *map, const char *const *keys, GError **error);
/* The index of `typed` in `names`; or -1 and the error "unknown WHAT 'typed'" with the nearest name. */
int gcs_yaml_find_name(const GcsYamlNode *node, const char *typed, const char *what, const char *const *names,
                       GError **error);
/* NULL when `map` is NULL or has no such key. */
const GcsYamlNode *gcs_yaml_get(const GcsYamlNode *map, const char *key);
/* The items of a list. Any other value is a list of one, and nothing is a list of none. */
const GcsYamlNode *gcs_yaml_as_list(const GcsYamlNode *node, size_t *count);

/* With a NULL `node` each succeeds and leaves the result as it is, which makes that the default.
 * Quantities are spelled as in lib/base/units.h. */
bool gcs_yaml_text(const GcsYamlNode *node, const char **text, GError **error);
bool gcs_yaml_bool(const GcsYamlNode *node, bool *truth, GError **error);
bool gcs_yaml_number(const GcsYamlNode *node, double *number, GError **error);
bool gcs_yaml_size(const GcsYamlNode *node, uint64_t *bytes, GError **error);
/* "50m/s", "50 MB/s" or "50m". */
bool gcs_yaml_rate(const GcsYamlNode *node, double *bytes_per_s, GError **error);
bool gcs_yaml_duration(const GcsYamlNode *node, double bare_unit_ms, double *ms, GError **error);
bool gcs_yaml_percent(const GcsYamlNode *node, double *percent, GError **error);
