/* A chart in the terminal: one row of bars for each series, all on the chart's scale. */
#include "cli/render/chart.h"
#include "cli/render/text_private.h"

enum { MOST_COLUMNS = 60, LEAST_COLUMNS = 20, PEAK_COLUMNS = 18, GUTTER = 2 };

/* Each column gets its highest point, so no spike is lost. A line is carried across the columns between points. */
static double fill_columns(const GcsSeries *series, GcsChartExtent extent, double *heights, size_t count) {
    for (size_t i = 0; i < count; i++) heights[i] = NAN;
    double peak = NAN, previous_y = NAN;
    size_t previous = 0;
    for (guint i = 0; i < series->points->len; i++) {
        GcsPoint point = g_array_index(series->points, GcsPoint, i);
        size_t column = gcs_chart_slice(extent, point.x, count);
        for (size_t j = previous + 1; series->style == GCS_SERIES_LINE && j < column; j++)
            heights[j] = previous_y + (point.y - previous_y) * (double)(j - previous) / (double)(column - previous);
        heights[column] = fmax(heights[column], point.y);
        peak = fmax(peak, point.y);
        previous = column;
        previous_y = point.y;
    }
    return peak;
}

static void draw_bars(const GcsOutput *output, const double *heights, size_t count, double top) {
    static const char *const bars[] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    g_autoptr(GString) row = g_string_new(NULL);
    for (size_t i = 0; i < count; i++) {
        double level = top > 0 ? fmax(0, ceil(heights[i] / top * G_N_ELEMENTS(bars)) - 1) : 0;
        g_string_append(row, isnan(heights[i]) ? " " : bars[MIN((size_t)level, G_N_ELEMENTS(bars) - 1)]);
    }
    gcs_text_paint(output, row->str, GCS_TONE_INFO, GCS_WEIGHT_NORMAL);
}

void gcs_text_chart(const GcsOutput *output, const GcsNode *chart, unsigned indent) {
    const GPtrArray *all = chart->chart.series;
    GcsChartExtent extent = gcs_chart_extent(chart);
    unsigned label_width = 0;
    for (guint i = 0; i < all->len; i++) {
        g_autofree char *label = gcs_printable_dup(((const GcsSeries *)all->pdata[i])->label);
        label_width = MAX(label_width, gcs_printable_width(label) + GUTTER);
    }
    int room = (int)output->width - (int)(indent + label_width) - PEAK_COLUMNS;
    size_t count = (size_t)CLAMP(room, LEAST_COLUMNS, MOST_COLUMNS);
    for (guint i = 0; i < all->len; i++) {
        const GcsSeries *series = all->pdata[i];
        double heights[MOST_COLUMNS], peak = fill_columns(series, extent, heights, count);
        if (isnan(peak)) continue;
        g_autofree char *label = gcs_printable_dup(series->label);
        g_autofree char *peak_text = gcs_value_dup_text(gcs_quantity(chart->chart.y_kind, peak));
        fprintf(output->out, "%*s%s%*s", (int)indent, "", label, (int)(label_width - gcs_printable_width(label)), "");
        draw_bars(output, heights, count, extent.y_most);
        fprintf(output->out, "  peak %s\n", peak_text);
    }
    g_autofree char *from = gcs_chart_dup_x(chart, extent.x_least), *to = gcs_chart_dup_x(chart, extent.x_most);
    g_autofree char *axis = g_strdup_printf("%s %*s", from, (int)count - (int)gcs_printable_width(from) - 1, to);
    gcs_text_pad(output, indent + label_width);
    gcs_text_paint(output, axis, GCS_TONE_MUTED, GCS_WEIGHT_NORMAL);
    fputc('\n', output->out);
}
