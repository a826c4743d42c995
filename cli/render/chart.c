#include "cli/render/chart.h"

GcsChartExtent gcs_chart_extent(const GcsNode *chart) {
    GcsChartExtent extent = {INFINITY, -INFINITY, 0};
    for (guint i = 0; i < chart->chart.series->len; i++) {
        const GArray *points = ((const GcsSeries *)chart->chart.series->pdata[i])->points;
        for (guint j = 0; j < points->len; j++) {
            GcsPoint point = g_array_index(points, GcsPoint, j);
            extent.x_least = fmin(extent.x_least, point.x);
            extent.x_most = fmax(extent.x_most, point.x);
            extent.y_most = fmax(extent.y_most, point.y);
        }
    }
    return extent;
}

size_t gcs_chart_slice(GcsChartExtent extent, double x, size_t count) {
    double share = (x - extent.x_least) / (extent.x_most - extent.x_least);
    return share > 0 ? (size_t)fmin(share * (double)count, (double)count - 1) : 0;
}

char *gcs_chart_dup_x(const GcsNode *chart, double x) {
    if (isnan(chart->chart.epoch_ms)) return gcs_value_dup_text(gcs_quantity(chart->chart.x_kind, x));
    GcsShortText time = gcs_format_timestamp(chart->chart.epoch_ms + 1000 * x);
    return g_strdelimit(g_strdup_printf("%.19sZ", time.text), "T", ' ');
}
