/* Scenario files. docs/simulate.md describes them, and schemas/scenario.schema.json is their schema. */
#pragma once

#include "lib/engine/scenario.h"
#include "parsers/yaml/tree.h"

/* `scenario` starts zeroed, and needs clearing whatever the result. */
bool gcs_scenario_read(const char *path, GcsScenario *scenario, GError **error) G_GNUC_WARN_UNUSED_RESULT;
bool gcs_scenario_from_yaml(const GcsYamlNode *root, GcsScenario *scenario, GError **error) G_GNUC_WARN_UNUSED_RESULT;

/* Writes a file that gcs_scenario_read() takes. The workload has an allocation rate and no phases. Of files that
 * exist, only a scenario written in this way is replaced, so that a slip cannot destroy a log. */
bool gcs_scenario_write(const GcsWorkload *workload, const GcsJvmFlags *flags, const GcsMachine *machine,
                        const char *path, GError **error) G_GNUC_WARN_UNUSED_RESULT;
