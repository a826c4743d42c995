/* A growing list of measurements, for taking their median or another percentile. */
#pragma once

#include "lib/base/stats.h"

#include <glib.h>
#include <math.h>

static inline GArray *gcs_samples_new(void) { return g_array_new(FALSE, FALSE, sizeof(double)); }

/* Leaves out what the log did not state. */
static inline void gcs_samples_add(GArray *samples, double value) {
    if (isfinite(value)) g_array_append_val(samples, value);
}

static inline double gcs_samples_percentile(GArray *samples, double percent, double when_empty) {
    if (!samples->len) return when_empty;
    double *values = (double *)(void *)samples->data;
    gcs_sort_doubles(values, samples->len);
    return gcs_percentile_of_sorted(values, samples->len, percent);
}

static inline double gcs_samples_median(GArray *samples, double when_empty) {
    return gcs_samples_percentile(samples, 50, when_empty);
}
