/* Reads the policy of `check`. docs/ci.md describes the file. */
#pragma once

#include "lib/model/gate_policy.h"
#include "parsers/yaml/tree.h"

enum { GCS_POLICY_MAX_CHECKS = 1000 };

/* `words` are the names that the policy may use. */
GcsGatePolicy *gcs_gate_policy_from_yaml(const GcsYamlNode *root, const GcsPolicyWords *words, GError **error);
