/* `check --init`: a policy that good runs pass, with room for the noise of a shared CI machine. */
#pragma once

#include "analysis/gate/sample.h"

/* The policy to take the good runs' samples with. */
GcsGatePolicy *gcs_starter_probe_new(void);

/* The commented YAML. Its regressions are commented out unless it `has_baseline`. */
char *gcs_starter_dup_text(const GcsGatePolicy *probe, const GPtrArray *samples, bool has_baseline);
