/* A run's figures for the gate. */
#pragma once

#include "analysis/gate/sample.h"
#include "analysis/gc/diagnosis.h"

/* Cuts the policy's warm-up off `run`, and appends a sample with every metric and with the rules that the policy
 * forbids. `thresholds` may be NULL. `warnings` gets strings to own. */
void gcs_sample_run(GPtrArray *samples, GcsRun *run, const GcsGatePolicy *policy, const GcsThresholds *thresholds,
                    GPtrArray *warnings);
