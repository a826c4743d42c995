#include "cli/render/chart.h"
#include "cli/render/render.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static char *draw(const GcsDocument *document, GcsRenderer render) {
    char *text = NULL;
    size_t length = 0;
    GcsOutput output = {.out = open_memstream(&text, &length), .width = 80};
    assert_true(render(document, &output, NULL));
    fclose(output.out);
    return text;
}

static void text_lines_up_facts_and_columns(void **state G_GNUC_UNUSED) {
    g_autoptr(GcsDocument) document = gcs_document_new("Title");
    GcsNode *section = gcs_add_section(document->root, "run", "Run");
    gcs_add_fact(section, "a", "Pauses", gcs_count(1234));
    gcs_node_set_remark(gcs_add_fact(gcs_add_section(section, "more", NULL), "b", "Throughput", gcs_null()),
                        "no times");
    GcsNode *table = GCS_ADD_TABLE(section, "tree", NULL, {"bytes", "Size"}, {"name", "Name"}, {"id", NULL});
    GCS_ADD_ROW(table, gcs_bytes(2048), gcs_text("\033[2Jtop"), gcs_id(1));
    GCS_ADD_ROW(table, gcs_bytes(16), gcs_text("child"), gcs_id(2))->depth = 1;
    g_autofree char *text = draw(document, gcs_render_text);
    assert_string_equal(text, "Title\n\nRun\n  Pauses      1,234\n  Throughput  - (no times)\n\n"
                              "     Size  Name\n  2.00 KB  \\x1b[2Jtop\n     16 B    child\n");
}

/* A million low points, and a spike in every thousand. */
static GcsSeries *add_spiky_series(GcsNode *chart, guint32 seed) {
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    GcsSeries *series = gcs_chart_add_series(chart, "pauses", GCS_SERIES_POINTS);
    for (int i = 0; i < 1000000; i++)
        gcs_series_add_point(series, i * 1.237, g_rand_double(random) + (g_rand_int_range(random, 0, 1000) ? 0 : 50));
    return series;
}

static size_t count_spikes(const GArray *points) {
    size_t count = 0;
    for (guint i = 0; i < points->len; i++) count += g_array_index(points, GcsPoint, i).y >= 50;
    return count;
}

static void thinning_keeps_every_spike(void **state G_GNUC_UNUSED) {
    g_autoptr(GcsDocument) document = gcs_document_new(NULL);
    GcsNode *chart = gcs_add_chart(document->root, "Pauses", "uptime", GCS_VALUE_SECONDS, GCS_VALUE_MS);
    const GcsSeries *series = add_spiky_series(chart, 1);
    g_autoptr(GArray) kept = gcs_series_thin(series, gcs_chart_extent(chart), 9000);
    assert_in_range(kept->len, 3000, 9000);
    assert_in_range(count_spikes(kept), 900, 1100);
    assert_int_equal(count_spikes(kept), count_spikes(series->points));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_lines_up_facts_and_columns),
        cmocka_unit_test(thinning_keeps_every_spike),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
