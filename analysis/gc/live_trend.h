/* Whether a run's live set keeps growing. The points of a log are few, of mixed quality, and cannot rise past the heap;
 * this makes the best of them for the test in trend.h. */
#pragma once

#include "analysis/gc/trend.h"
#include "lib/model/gc_run.h"

typedef struct {
    size_t least_count;
    double least_growth_bytes;
    double heap_bytes; /* the most that it can be */
    double old_bytes;  /* the same for the old generation, or NaN */
} GcsLiveTrendLimits;

/* Its samples point into `run`. */
GcsTrend gcs_live_trend_of(const GcsRun *run, GcsLiveTrendLimits limits);
