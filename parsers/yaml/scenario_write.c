#include "parsers/yaml/scenario.h"

#include "lib/base/units.h"

#include <jansson.h>
#include <math.h>
#include <stdio.h>

static const char FIRST_LINE[] = "# A scenario for `gcsift simulate`, inferred from a GC log.\n";

/* Four significant digits or more, and never an exponent. */
static GcsShortText quantity(double number, const char *unit) {
    GcsShortText result;
    int decimals = number > 0 ? (int)CLAMP(3 - floor(log10(number)), 0, 12) : 0;
    char format[8], digits[32];
    g_snprintf(format, sizeof format, "%%.%df", decimals);
    g_snprintf(result.text, sizeof result.text, "%s%s", g_ascii_formatd(digits, sizeof digits, format, number), unit);
    return result;
}

static GcsShortText size(double bytes) {
    return bytes < GCS_MIB ? quantity(bytes / GCS_KIB, "k") : quantity(bytes / GCS_MIB, "m");
}

/* Rounded down, so that the shares never add up to more than they did. */
static GcsShortText share(double fraction) { return quantity(100 * fraction * (1 - 5e-4), "%"); }

static void write_jvm(GString *text, const GcsJvmFlags *flags, const GcsMachine *machine) {
    g_autofree char *line = gcs_jvm_flags_format(flags);
    g_autofree char *valid = g_utf8_make_valid(line, -1);
    json_t *string = json_string(valid);
    char *quoted = json_dumps(string, JSON_ENCODE_ANY); /* a JSON string is a YAML one */
    g_string_append_printf(text, "flags: %s\n", quoted);
    free(quoted);
    json_decref(string);
    if (machine->jdk) g_string_append_printf(text, "jdk: %u\n", machine->jdk);
    if (machine->cpus) g_string_append_printf(text, "cpus: %u\n", machine->cpus);
    if (machine->memory_bytes) g_string_append_printf(text, "memory: %s\n", size((double)machine->memory_bytes).text);
}

static void write_lifetimes(GString *text, const GcsWorkload *workload) {
    double rate = workload->allocation_bytes_per_s, leaked = 0;
    const char *heading = "lifetimes:  # the rest dies at once\n";
    for (size_t i = 0; i < workload->lifetime_count; i++) {
        const GcsLifetime *lifetime = &workload->lifetimes[i];
        if (lifetime->shape == GCS_LIFE_IMMORTAL) leaked += lifetime->share * rate;
        if (lifetime->shape == GCS_LIFE_IMMORTAL || lifetime->share <= 0 || lifetime->mean_bytes <= 0) continue;
        g_string_append_printf(text, "%s  - {share: %s, mean: %s, shape: %s}\n", heading, share(lifetime->share).text,
                               quantity(lifetime->mean_bytes / rate, "s").text,
                               lifetime->shape == GCS_LIFE_FIXED ? "fixed" : "exponential");
        heading = "";
    }
    if (leaked >= 1)
        g_string_append_printf(text, "leak_rate: %s/s  # data that outlived the log; not always a leak\n",
                               size(leaked).text);
}

static void write_application(GString *text, const GcsWorkload *workload) {
    double rate = workload->allocation_bytes_per_s;
    g_string_append_printf(text, "\nduration: %s\nallocation_rate: %s/s\n",
                           quantity(workload->total_bytes / rate, "s").text, size(rate).text);
    g_string_append_printf(text, "threads: %u%s\n", workload->threads,
                           workload->threads ? "" : "  # the rate includes TLAB waste");
    g_string_append_printf(text, "startup_data: %s\n",
                           size(workload->startup_bytes + workload->start.resident_bytes).text);
    write_lifetimes(text, workload);
    for (size_t i = 0; i < workload->size_count; i++)
        g_string_append_printf(text, "%s  - {size: %s, share: %s}\n", i ? "" : "object_sizes:\n",
                               size(workload->sizes[i].bytes).text, share(workload->sizes[i].share).text);
    if (workload->metaspace_start_bytes + workload->metaspace_bytes_per_s > 0)
        g_string_append_printf(text, "classes: {at_start: %s, load_rate: %s/s, unloadable: %s}\n",
                               size(workload->metaspace_start_bytes).text, size(workload->metaspace_bytes_per_s).text,
                               share(workload->metaspace_dying_share).text);
    if (workload->system_gc_interval_s > 0)
        g_string_append_printf(text, "system_gc_interval: %s\n", quantity(workload->system_gc_interval_s, "s").text);
}

static bool may_replace(const char *path) {
    if (!g_file_test(path, G_FILE_TEST_EXISTS)) return true;
    FILE *file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? fopen(path, "r") : NULL;
    if (!file) return false;
    char line[sizeof FIRST_LINE];
    bool is_ours = !fgets(line, sizeof line, file) || g_str_equal(line, FIRST_LINE);
    (void)fclose(file);
    return is_ours;
}

bool gcs_scenario_write(const GcsWorkload *workload, const GcsJvmFlags *flags, const GcsMachine *machine,
                        const char *path, GError **error) {
    if (!(workload->allocation_bytes_per_s > 0))
        return gcs_fail(error, GCS_ERROR_LACKING, "log with time stamps",
                        "cannot write '%s': the allocation rate is unknown", path);
    if (!may_replace(path))
        return gcs_fail(error, GCS_ERROR_USAGE, "choose another name, or remove the file",
                        "cannot write '%s': it exists, and is not a scenario that gcsift wrote", path);
    g_autoptr(GString) text = g_string_new(FIRST_LINE);
    write_jvm(text, flags, machine);
    write_application(text, workload);
    g_autoptr(GError) failure = NULL;
    return g_file_set_contents(path, text->str, (gssize)text->len, &failure) ||
           gcs_fail(error, GCS_ERROR_SYSTEM, "check that the folder exists and can be written", "cannot write '%s': %s",
                    path, failure->message);
}
