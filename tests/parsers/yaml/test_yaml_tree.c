#include "parsers/yaml/tree.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

static bool read_heap(const char *text, size_t length, uint64_t *bytes, GError **error) {
    g_autoptr(GcsYaml) yaml = gcs_yaml_parse("f.yaml", text, length, error);
    return yaml && gcs_yaml_check_keys(gcs_yaml_root(yaml), GCS_NAMES("max_heap", "base"), error) &&
           gcs_yaml_size(gcs_yaml_get(gcs_yaml_root(yaml), "max_heap"), bytes, error);
}

static void assert_refused(const char *text, const char *message, const char *hint) {
    g_autoptr(GError) error = NULL;
    uint64_t bytes = 0;
    assert_false(read_heap(text, strlen(text), &bytes, &error));
    const char *given_hint = gcs_error_hint(error) ? gcs_error_hint(error) : "";
    if (!strstr(error->message, message) || !strstr(given_hint, hint))
        fail_msg("'%.60s' gave '%s' (%s)", text, error->message, given_hint);
}

static void a_file_means_the_same_however_it_is_saved(void **state G_GNUC_UNUSED) {
    static const char *const texts[] = {"max_heap: 1536",
                                        "\xef\xbb\xbf# note\r\n\r\nmax_heap: 1536\r\n",
                                        "base:\rmax_heap: 1536\r",
                                        "Max-Heap: '1536'",
                                        "{\"max_heap\": \" 1.5K \"}",
                                        "max_heap: 1,5 kB",
                                        "---\nmax_heap: 1536\n---\n",
                                        "base: &size 1536\nmax_heap: *size",
                                        "base: &b {max_heap: 1536}\n<<: *b",
                                        "base: &b {max_heap: 1}\n<<: *b\nmax_heap: 1536"};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        uint64_t bytes = 0;
        if (!read_heap(texts[i], strlen(texts[i]), &bytes, NULL) || bytes != 1536) fail_msg("'%s'", texts[i]);
    }
    size_t length = 0;
    uint64_t bytes = 0;
    g_autofree char *wide = g_convert("max_heap: 1536\r\n", -1, "UTF-16", "UTF-8", NULL, &length, NULL);
    assert_true(read_heap(wide, length, &bytes, NULL));
    assert_int_equal(bytes, 1536);
}

static void a_mistake_is_named_with_its_line(void **state G_GNUC_UNUSED) {
    static const char *const cases[][3] = {
        {"base: 1\n\nmax_haep: 1", "f.yaml:3: unknown key 'max_haep'", "did you mean 'max_heap'?"},
        {"max_heap: 1\nmax_heap: 2", "f.yaml:2: 'max_heap' is given twice", ""},
        {"max_heap: 1\nMAX-HEAP: 2", "f.yaml:2: 'MAX-HEAP' is given twice", ""},
        {"base:\nmax_heap: big", "f.yaml:2: max_heap: 'big' is not a size", "512m"},
        {"max_heap:", "f.yaml:1: max_heap: expected one value, found nothing", ""},
        {"{max_heap:1}", "unknown key", "space after the colon"},
        {"{max_heap: 1,5}", "unknown key '5'", "decimals with a point"},
        {"base:\n\tx: 1", "f.yaml:2: not valid YAML", "tabs"},
        {"base: 1\n---\nmax_heap: 1", "f.yaml:3: a second YAML document", "---"},
        {"base: &a [*a]", "no complete anchor", ""},
        {"base: 1\n\x01", "f.yaml:2: not text", "UTF-8"},
        {"max_heap: \"1\\0g\"", "NUL", ""},
        {"- max_heap: 1", "found a list", "'-'"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) assert_refused(cases[i][0], cases[i][1], cases[i][2]);
}

static void files_past_a_limit_are_refused(void **state G_GNUC_UNUSED) {
    g_autofree char *deep = g_strnfill(GCS_YAML_MAX_BYTES, '[');
    assert_refused(deep, "levels deep", "");
    g_autofree char *large = g_strnfill(GCS_YAML_MAX_BYTES + 1, '#');
    assert_refused(large, "larger than 1 MB", "");

    g_autoptr(GString) wide = g_string_new("a0: &a0 [x]\n");
    g_autoptr(GString) chain = g_string_new("a0: &a0 [x]\n");
    for (int i = 0; i < 40; i++) {
        g_string_append_printf(wide, "a%d: &a%d [*a%d, *a%d]\n", i + 1, i + 1, i, i);
        g_string_append_printf(chain, "a%d: &a%d [*a%d]\n", i + 1, i + 1, i);
    }
    assert_refused(wide->str, "once aliases are expanded", "");
    assert_refused(chain->str, "levels deep", "");

    g_autoptr(GString) long_text = g_string_new(NULL);
    g_string_printf(long_text, "- &a %0100000d\n", 0);
    for (int i = 0; i < 200; i++) g_string_append(long_text, "- *a\n");
    assert_refused(long_text->str, "once aliases are expanded", "");
}

static void rates_take_any_period(void **state G_GNUC_UNUSED) {
    static const char text[] = "[2k, 2 KB/s, 120k / min, 2k/, 2k/5s, '']";
    g_autoptr(GcsYaml) yaml = gcs_yaml_parse("f.yaml", text, strlen(text), NULL);
    for (size_t i = 0; i < gcs_yaml_root(yaml)->count; i++) {
        double rate = 0;
        assert_int_equal(gcs_yaml_rate(&gcs_yaml_root(yaml)->items[i], &rate, NULL), i < 3);
        assert_int_equal((int)rate, i < 3 ? 2048 : 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_file_means_the_same_however_it_is_saved), cmocka_unit_test(a_mistake_is_named_with_its_line),
        cmocka_unit_test(files_past_a_limit_are_refused), cmocka_unit_test(rates_take_any_period)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
