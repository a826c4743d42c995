/* Starts each JDK with every value that the search can give every knob, under every collector that it tunes. */
#include "analysis/gc/tune/knobs.h"
#include "lib/base/units.h"
#include "lib/model/jvm_options.h"
#include "tests/lib/model/jdks.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

enum { LAST_JDK_WITH_CMS = 13 };

static void start_with(const char *java, unsigned jdk, const GcsJvmFlags *today, const GcsHeapConfig *config,
                       const GcsSettings *settings) {
    g_autoptr(GcsJvmFlags) flags = gcs_jvm_flags_dup(today), changes = gcs_settings_changes(settings, config);
    gcs_jvm_flags_merge(flags, changes);
    g_auto(GStrv) wanted = gcs_jvm_flags_options(flags),
                  options = gcs_jvm_options_for_jdk((const char *const *)wanted, jdk);
    for (char **option = wanted; *option; option++)
        if (!g_strv_contains((const char *const *)options, *option)) fail_msg("JDK %u does not take %s", jdk, *option);
    g_autofree char *line = g_strjoinv(" ", options), *output = jdk_start(java, line);
    if (!output) fail_msg("JDK %u does not start with %s", jdk, line);
    if (g_regex_match_simple("warning\\b(?!.*UseConcMarkSweepGC was deprecated)", output, 0, 0))
        fail_msg("JDK %u warns of %s", jdk, line);
}

/* Gives a bit for each knob that was turned. */
static unsigned turn_all(const char *java, unsigned jdk, const char *own_flags) {
    static const GcsAgeTable AGES = {{0}};
    /* A run with everything that makes the search offer more. */
    GcsPause pauses[] = {gcs_pause_blank(), gcs_pause_blank(), gcs_pause_blank()};
    pauses[0].cause_id = GCS_CAUSE_HUMONGOUS;
    pauses[0].ages = &AGES;
    pauses[1].cause_id = GCS_CAUSE_METADATA;
    pauses[1].space[GCS_SPACE_METASPACE].before = 50.0 * GCS_MIB;
    pauses[2].cause_id = GCS_CAUSE_SYSTEM_GC;
    pauses[2].kind = GCS_PAUSE_FULL;
    GcsRun run = {.info = gcs_run_info_blank(GCS_LOG_UNIFIED), .pauses = pauses, .pause_count = G_N_ELEMENTS(pauses)};
    g_autofree char *line = g_strconcat(own_flags, " -Xms32m -Xmx768m", NULL);
    g_autoptr(GcsJvmFlags) today = gcs_jvm_flags_parse(line, NULL);
    GcsHeapConfig config;
    assert_true(gcs_heap_config_from_flags(&config, today, &(GcsMachine){.jdk = jdk}, NULL));
    GcsKnobs knobs = gcs_knobs_of(&run, &config, true);
    gcs_knobs_offer(&knobs, GCS_KNOB_HEAP, 1.0 * GCS_GIB);
    unsigned turned = 0;
    GcsSettings settings = {0};
    for (size_t i = 0; i < GCS_KNOB_MAX_VALUES; i++) {
        for (GcsKnob knob = 0; knob < GCS_KNOB_COUNT; knob++) {
            settings.of[knob] = knobs.values[knob][i];
            turned |= (unsigned)(settings.of[knob] > 0) << knob;
        }
        if (gcs_settings_count(&settings) > 0) start_with(java, jdk, today, &config, &settings);
    }
    settings = gcs_settings_for_g1(&settings, &knobs);
    settings.of[GCS_KNOB_PAUSE_GOAL] = knobs.values[GCS_KNOB_PAUSE_GOAL][0];
    start_with(java, jdk, today, &config, &settings);
    return turned | 1U << GCS_KNOB_MOVE_TO_G1;
}

static void check_knobs(const char *java, unsigned jdk) {
    unsigned turned =
        turn_all(java, jdk, "-XX:+UseSerialGC -XX:NewRatio=9") |
        turn_all(java, jdk, jdk == 8 ? "-XX:+UseParallelGC -XX:+UseParallelOldGC" : "-XX:+UseParallelGC") |
        turn_all(java, jdk, "-XX:+UseG1GC -Xmn16m -XX:MaxGCPauseMillis=5");
    if (jdk <= LAST_JDK_WITH_CMS)
        turn_all(java, jdk, jdk == 8 ? "-XX:+UseConcMarkSweepGC -XX:+UseParNewGC" : "-XX:+UseConcMarkSweepGC");
    assert_int_equal(turned, (1U << GCS_KNOB_COUNT) - 1);
}

static void every_jdk_starts_without_a_warning(void **state G_GNUC_UNUSED) { on_each_jdk(check_knobs); }

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_jdk_starts_without_a_warning)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
