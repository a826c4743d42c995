/* All that the reference collector needs for one run: a JVM and an application. */
#pragma once

#include "lib/engine/heap_config.h"
#include "lib/engine/workload.h"

typedef struct {
    char *name;
    GcsJvmFlags *flags;
    GcsMachine machine;
    GcsWorkload workload; /* without phases or requests */
} GcsScenario;

static inline void gcs_scenario_clear(GcsScenario *scenario) {
    g_free(scenario->name);
    gcs_jvm_flags_free(scenario->flags);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(GcsScenario, gcs_scenario_clear)
