#include "lib/base/suggest.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

static const char *const NAMES[] = {"pause_p99_ms", "pause_p90_ms", "pause_max_ms", "throughput_percent",
                                    "report",       "replay",       "max",          NULL};

static void the_nearest_name_is_the_one_meant(void **state G_GNUC_UNUSED) {
    static const struct {
        const char *typed, *meant;
    } cases[] = {{"pause_p99", "pause_p99_ms"},
                 {"Pause-P99-MS", "pause_p99_ms"},
                 {"throughput", "throughput_percent"},
                 {"reprot", "report"},
                 {"mxa", "max"},
                 {"maximum", "max"},
                 {"zebra", NULL},
                 {"", NULL}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const char *nearest = gcs_nearest_name(cases[i].typed, NAMES);
        if (g_strcmp0(nearest, cases[i].meant) != 0) fail_msg("'%s' gave '%s'", cases[i].typed, nearest ? nearest : "");
    }
}

static void a_name_like_no_other_gets_the_whole_list(void **state G_GNUC_UNUSED) {
    g_autofree char *typed = g_strnfill(100000, 'z');
    g_autofree char *hint = gcs_suggest_hint(typed, NAMES + 4);
    assert_string_equal(hint, "choose from: report, replay, max");
}

static void names_match_across_case_and_separators(void **state G_GNUC_UNUSED) {
    assert_true(gcs_names_match("Heap_Leak", "heap-leak"));
    assert_false(gcs_names_match("heap", "heap-leak"));
    assert_false(gcs_names_match("heap-leak", "heap"));
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_nearest_name_is_the_one_meant),
                                       cmocka_unit_test(a_name_like_no_other_gets_the_whole_list),
                                       cmocka_unit_test(names_match_across_case_and_separators)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
