#include "lib/base/units.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

static void sizes_read_as_people_spell_them(void **state G_GNUC_UNUSED) {
    static const struct {
        const char *text;
        bool valid;
        uint64_t bytes;
    } cases[] = {{"512m", true, 512 * GCS_MIB},
                 {" 4G ", true, 4 * GCS_GIB},
                 {"1,5 GB", true, 1536 * GCS_MIB},
                 {"64KiB", true, 65536},
                 {"512Mi", true, 512 * GCS_MIB},
                 {"1024", true, 1024},
                 {"", false},
                 {"-1m", false},
                 {"1,000m", false},
                 {"12 parsecs", false},
                 {"99999999999t", false},
                 {"1e999", false}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        uint64_t bytes = 0;
        bool valid = gcs_parse_size(cases[i].text, &bytes, NULL);
        if (valid != cases[i].valid || bytes != cases[i].bytes) fail_msg("'%s'", cases[i].text);
    }
}

static void durations_read_as_people_spell_them(void **state G_GNUC_UNUSED) {
    static const struct {
        const char *text;
        double bare_unit_ms, ms; /* negative: refused */
    } cases[] = {{"200ms", 0, 200}, {"0,2 S", 0, 200}, {"1h30m", 0, 54e5}, {"7d", 0, 6048e5},
                 {"30", 1000, 3e4}, {"30", 0, -1},     {"ms", 1, -1},      {"5 weeks", 1, -1}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        double ms = 0;
        bool valid = gcs_parse_duration(cases[i].text, cases[i].bare_unit_ms, &ms, NULL);
        if (valid ? fabs(ms - cases[i].ms) > 1e-9 : cases[i].ms >= 0) fail_msg("'%s': %g", cases[i].text, ms);
    }
}

static void an_ambiguous_comma_is_named_as_the_cause(void **state G_GNUC_UNUSED) {
    g_autoptr(GError) error = NULL;
    double number = 0;
    assert_false(gcs_parse_number("1,000", &number, &error));
    assert_non_null(strstr(error->message, "comma"));
}

static void rounding_carries_into_the_next_unit(void **state G_GNUC_UNUSED) {
    assert_string_equal(gcs_format_bytes(1023.9 * 1024).text, "1.00 MB");
    assert_string_equal(gcs_format_ms(999.9).text, "1.00 s");
    assert_string_equal(gcs_format_ms(179900).text, "3m 00s");
    assert_string_equal(gcs_format_count(-1234567).text, "-1,234,567");
    assert_string_equal(gcs_format_percent(99.95).text, "99.95%");
    assert_string_equal(gcs_format_timestamp(1767607200123).text, "2026-01-05T10:00:00.123Z");
    assert_string_equal(gcs_format_bytes(NAN).text, "-");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sizes_read_as_people_spell_them),
        cmocka_unit_test(durations_read_as_people_spell_them),
        cmocka_unit_test(an_ambiguous_comma_is_named_as_the_cause),
        cmocka_unit_test(rounding_carries_into_the_next_unit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
