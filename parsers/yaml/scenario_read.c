#include "parsers/yaml/scenario.h"

#include "lib/base/units.h"
#include "parsers/yaml/tree.h"

#include <math.h>

enum { MAX_THREADS = 1000000, MAX_CPUS = 4096, OLDEST_JDK = 5, NEWEST_JDK = 99 };
/* The engine takes a step for each large object and each call of System.gc(). */
static const double MAX_TOTAL_BYTES = 1024.0 * 1024 * GCS_GIB, MAX_STEPS = 1e8, STEP_BYTES = 256 * GCS_KIB;
static const double SHARE_ROUNDING = 1e-6;

static bool require(const GcsYamlNode *map, const char *key, const char *example, GError **error) {
    if (gcs_yaml_get(map, key)) return true;
    g_autofree char *hint = g_strdup_printf("add it, as in '%s: %s'", key, example);
    return gcs_yaml_fail(map, error, hint, "'%s' is missing", key);
}

static bool read_whole(const GcsYamlNode *node, unsigned least, unsigned most, unsigned *whole, GError **error) {
    double number = 0;
    if (!node) return true;
    if (!gcs_yaml_number(node, &number, error)) return false;
    if (number != floor(number) || number < least || number > most)
        return gcs_yaml_fail(node, error, NULL, "'%s' must be a whole number from %u to %u", node->key, least, most);
    *whole = (unsigned)number;
    return true;
}

static bool read_size(const GcsYamlNode *node, double *bytes, GError **error) {
    uint64_t whole = 0;
    if (!gcs_yaml_size(node, &whole, error)) return false;
    *bytes = (double)whole;
    return true;
}

static bool read_seconds(const GcsYamlNode *node, double *seconds, GError **error) {
    double ms = 0;
    if (!gcs_yaml_duration(node, 0, &ms, error)) return false;
    *seconds = ms / 1000;
    return !node || ms > 0 || gcs_yaml_fail(node, error, NULL, "'%s' must be longer than 0", node->key);
}

static bool read_share(const GcsYamlNode *node, double *share, GError **error) {
    double percent = 0;
    if (!gcs_yaml_percent(node, &percent, error)) return false;
    if (percent > 100) return gcs_yaml_fail(node, error, NULL, "'%s' must be at most 100%%", node->key);
    if (percent > 0 && percent <= 1 && !strchr(node->text, '%'))
        return gcs_yaml_fail(node, error, "write it with a percent sign, as in 5%",
                             "'%s' could be a fraction or a percentage", node->text);
    *share = percent / 100;
    return true;
}

/* "17", "17.0.15", "1.8", "8u472", "1.6.0_20". */
static bool read_jdk(const GcsYamlNode *node, GcsMachine *machine, GError **error) {
    const char *text = NULL;
    if (!node) return true;
    if (!gcs_yaml_text(node, &text, error)) return false;
    if (g_str_has_prefix(text, "1.")) text += 2;
    guint64 release = g_ascii_strtoull(text, NULL, 10);
    if (release < OLDEST_JDK || release > NEWEST_JDK)
        return gcs_yaml_fail(node, error, "give a release such as 8, 17 or 6u20", "'%s' is no JDK", node->text);
    const char *update = strpbrk(text, "u_");
    machine->jdk = (unsigned)release;
    machine->jdk_update = update ? (unsigned)g_ascii_strtoull(update + 1, NULL, 10) : G_MAXUINT;
    return true;
}

static bool read_jvm(const GcsYamlNode *root, GcsScenario *scenario, GError **error) {
    const GcsYamlNode *flags = gcs_yaml_get(root, "flags");
    size_t count = 0;
    const GcsYamlNode *items = gcs_yaml_as_list(flags, &count);
    g_autoptr(GString) line = g_string_new(NULL);
    for (size_t i = 0; i < count; i++) {
        const char *text = NULL;
        if (!gcs_yaml_text(&items[i], &text, error)) return false;
        g_string_append_printf(line, "%s\n", text);
    }
    scenario->flags = gcs_jvm_flags_parse(line->str, error);
    if (!scenario->flags) return gcs_yaml_blame(flags, error);
    return read_jdk(gcs_yaml_get(root, "jdk"), &scenario->machine, error) &&
           read_whole(gcs_yaml_get(root, "cpus"), 1, MAX_CPUS, &scenario->machine.cpus, error) &&
           gcs_yaml_size(gcs_yaml_get(root, "memory"), &scenario->machine.memory_bytes, error);
}

static bool read_pace(const GcsYamlNode *root, GcsWorkload *workload, GError **error) {
    const GcsYamlNode *rate = gcs_yaml_get(root, "allocation_rate"), *calls = gcs_yaml_get(root, "system_gc_interval");
    double seconds = 0;
    if (!require(root, "duration", "10m", error) || !require(root, "allocation_rate", "50m/s", error) ||
        !read_seconds(gcs_yaml_get(root, "duration"), &seconds, error) ||
        !gcs_yaml_rate(rate, &workload->allocation_bytes_per_s, error) ||
        !read_seconds(calls, &workload->system_gc_interval_s, error))
        return false;
    if (workload->allocation_bytes_per_s < GCS_KIB)
        return gcs_yaml_fail(rate, error, "give it a unit, as in 50m/s", "'allocation_rate' must be at least 1k/s");
    workload->total_bytes = seconds * workload->allocation_bytes_per_s;
    if (workload->total_bytes > MAX_TOTAL_BYTES)
        return gcs_yaml_fail(rate, error, "shorten 'duration'",
                             "the run would allocate more than the limit of 1,024 TB");
    if (calls && seconds / workload->system_gc_interval_s > MAX_STEPS)
        return gcs_yaml_fail(calls, error, "shorten 'duration'",
                             "the run would call System.gc() more than the limit of 100 million times");
    workload->threads = 1;
    return read_whole(gcs_yaml_get(root, "threads"), 0, MAX_THREADS, &workload->threads, error) &&
           read_size(gcs_yaml_get(root, "startup_data"), &workload->startup_bytes, error);
}

static bool read_lifetime(const GcsYamlNode *item, double rate, GcsLifetime *lifetime, GError **error) {
    const GcsYamlNode *shape = gcs_yaml_get(item, "shape");
    double seconds = 0;
    if (!gcs_yaml_check_keys(item, GCS_NAMES("share", "mean", "shape"), error) ||
        !require(item, "share", "5%", error) || !require(item, "mean", "30s", error) ||
        !read_share(gcs_yaml_get(item, "share"), &lifetime->share, error) ||
        !read_seconds(gcs_yaml_get(item, "mean"), &seconds, error))
        return false;
    int chosen = shape ? gcs_yaml_find_name(shape, shape->text, "shape", GCS_NAMES("exponential", "fixed"), error) : 0;
    lifetime->shape = chosen == 1 ? GCS_LIFE_FIXED : GCS_LIFE_EXPONENTIAL;
    lifetime->mean_bytes = seconds * rate;
    return chosen >= 0;
}

static bool read_lifetimes(const GcsYamlNode *root, GcsWorkload *workload, GError **error) {
    const GcsYamlNode *list = gcs_yaml_get(root, "lifetimes"), *leak = gcs_yaml_get(root, "leak_rate");
    const GcsYamlNode *items = gcs_yaml_as_list(list, &workload->lifetime_count);
    if (workload->lifetime_count >= GCS_MAX_LIFETIMES)
        return gcs_yaml_fail(list, error, "merge those with similar means",
                             "there are more than the limit of %d lifetimes", GCS_MAX_LIFETIMES - 1);
    for (size_t i = 0; i < workload->lifetime_count; i++)
        if (!read_lifetime(&items[i], workload->allocation_bytes_per_s, &workload->lifetimes[i], error)) return false;
    double leaked = 0;
    if (!gcs_yaml_rate(leak, &leaked, error) ||
        !read_share(gcs_yaml_get(root, "non_escaping"), &workload->escape_share, error))
        return false;
    if (leaked > 0)
        workload->lifetimes[workload->lifetime_count++] =
            (GcsLifetime){GCS_LIFE_IMMORTAL, leaked / workload->allocation_bytes_per_s};
    double total = workload->escape_share;
    for (size_t i = 0; i < workload->lifetime_count; i++) total += workload->lifetimes[i].share;
    return total <= 1 + SHARE_ROUNDING ||
           gcs_yaml_fail(list ? list : root, error, "each is a share of 'allocation_rate'",
                         "the lifetimes, the leak and 'non_escaping' add up to %s",
                         gcs_format_percent(100 * total).text);
}

static bool read_sizes(const GcsYamlNode *list, GcsWorkload *workload, GError **error) {
    const GcsYamlNode *items = gcs_yaml_as_list(list, &workload->size_count);
    if (workload->size_count > GCS_MAX_OBJECT_SIZES)
        return gcs_yaml_fail(list, error, "merge similar ones", "there are more than the limit of %d object sizes",
                             GCS_MAX_OBJECT_SIZES);
    double total = workload->escape_share, steps = 0;
    for (size_t i = 0; i < workload->size_count; i++) {
        const GcsYamlNode *item = &items[i];
        GcsObjectSize *size = &workload->sizes[i];
        if (!gcs_yaml_check_keys(item, GCS_NAMES("size", "share"), error) || !require(item, "size", "2m", error) ||
            !require(item, "share", "5%", error) || !read_size(gcs_yaml_get(item, "size"), &size->bytes, error) ||
            !read_share(gcs_yaml_get(item, "share"), &size->share, error))
            return false;
        if (size->bytes < 8 || size->bytes > 16.0 * GCS_GIB)
            return gcs_yaml_fail(item, error, "a size without k, m or g is in bytes",
                                 "an object takes from 8 bytes to 16 GB");
        total += size->share;
        steps += workload->total_bytes * size->share / fmax(size->bytes, STEP_BYTES);
    }
    if (steps > MAX_STEPS)
        return gcs_yaml_fail(list, error, "shorten 'duration'",
                             "the run would place more than the limit of 100 million large objects");
    return total <= 1 + SHARE_ROUNDING ||
           gcs_yaml_fail(list, error, "each is a share of 'allocation_rate'",
                         "the object sizes and 'non_escaping' add up to %s", gcs_format_percent(100 * total).text);
}

static bool read_classes(const GcsYamlNode *map, GcsWorkload *workload, GError **error) {
    return gcs_yaml_check_keys(map, GCS_NAMES("at_start", "load_rate", "unloadable"), error) &&
           read_size(gcs_yaml_get(map, "at_start"), &workload->metaspace_start_bytes, error) &&
           gcs_yaml_rate(gcs_yaml_get(map, "load_rate"), &workload->metaspace_bytes_per_s, error) &&
           read_share(gcs_yaml_get(map, "unloadable"), &workload->metaspace_dying_share, error);
}

bool gcs_scenario_from_yaml(const GcsYamlNode *root, GcsScenario *scenario, GError **error) {
    const char *name = root->file;
    GcsWorkload *workload = &scenario->workload;
    if (!gcs_yaml_check_keys(root,
                             GCS_NAMES("name", "flags", "jdk", "cpus", "memory", "duration", "threads",
                                       "allocation_rate", "non_escaping", "startup_data", "lifetimes", "leak_rate",
                                       "object_sizes", "classes", "system_gc_interval"),
                             error) ||
        !gcs_yaml_text(gcs_yaml_get(root, "name"), &name, error))
        return false;
    scenario->name = g_strdup(name);
    return read_jvm(root, scenario, error) && read_pace(root, workload, error) &&
           read_lifetimes(root, workload, error) && read_sizes(gcs_yaml_get(root, "object_sizes"), workload, error) &&
           read_classes(gcs_yaml_get(root, "classes"), workload, error);
}

bool gcs_scenario_read(const char *path, GcsScenario *scenario, GError **error) {
    g_autoptr(GcsYaml) yaml = gcs_yaml_read(path, error);
    return yaml && gcs_scenario_from_yaml(gcs_yaml_root(yaml), scenario, error);
}
