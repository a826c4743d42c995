/* Finds the lifetimes that best explain a log. docs/replay.md describes the model. */
#pragma once

#include "analysis/gc/replay/survival.h"

/* The best fit, and those on either side of it that the log cannot rule out. */
typedef enum { GCS_LIVES_LIKELY, GCS_LIVES_SHORTER, GCS_LIVES_LONGER, GCS_LIVES_COUNT } GcsLives;

void gcs_lifetimes_fit(const GcsHistory *history, const GcsHeapConfig *config, GcsShape shapes[GCS_LIVES_COUNT]);
