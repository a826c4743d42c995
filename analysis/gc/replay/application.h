/* Turns fitted lifetimes and a log's history into the workload that the engine runs. */
#pragma once

#include "analysis/gc/replay/lifetimes.h"

typedef struct {
    GcsWorkload workload; /* borrows the history's requests, and `phases` */
    GcsWorkloadPhase *phases;
    GcsRequest *requests; /* only of a copy under another load */
} GcsApplication;

void gcs_application_build(GcsApplication *application, const GcsHistory *history, const GcsHeapConfig *config,
                           const GcsShape *shape, GcsLives lives);
/* The same length of time with `load` times the allocation. Lifetimes on the clock become `stretch` times as long:
 * with `load` there, they keep their length in seconds. */
void gcs_application_load(GcsApplication *application, const GcsWorkload *workload, double load, double stretch);
void gcs_application_clear(GcsApplication *application);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(GcsApplication, gcs_application_clear)

/* Without humongous objects. */
double gcs_workload_live_set_bytes(const GcsWorkload *workload, double clock);
/* At the mean rate and weight, with no phases or requests. */
GcsWorkload gcs_workload_steady(const GcsWorkload *workload);
