/* Works out the JVM that wrote a log: its machine, and the flags that neither the log nor the user states. */
#pragma once

#include "lib/engine/heap_config.h"

typedef struct {
    GcsJvmFlags *stated;   /* by the log or the user */
    GcsJvmFlags *inferred; /* each only where the others would give a heap unlike the log's */
    GcsJvmFlags *flags;    /* both, without those that are not about the heap or the collector */
    GcsMachine machine;
    GcsHeapConfig config;
    bool guesses_max_heap; /* it is the largest capacity seen, and the real limit may be higher */
} GcsSetup;

/* `setup` starts zeroed, and needs clearing whatever the result. `given` may be NULL. */
bool gcs_setup_infer(GcsSetup *setup, const GcsRun *run, const GcsJvmFlags *given,
                     GError **error) G_GNUC_WARN_UNUSED_RESULT;
void gcs_setup_clear(GcsSetup *setup);
void gcs_setup_infer_pause_goal(GcsSetup *setup, double goal_ms);

bool gcs_run_begins_at_launch(const GcsRun *run);
/* The capacity of the survivor space that the pause at `index` copied into, as far as the log shows it; else NaN. */
double gcs_logged_survivor_capacity(const GcsRun *run, size_t index);
