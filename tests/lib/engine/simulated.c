#include "tests/lib/engine/simulated.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { MOST_PAUSES = 3000 };

GcsRun *simulate_checked(const char *flags, GcsMachine machine, const GcsWorkload *workload, GcsEngineResult *result) {
    g_autoptr(GError) error = NULL;
    g_autoptr(GcsJvmFlags) parsed = gcs_jvm_flags_parse(flags, &error);
    GcsRun *run = gcs_run_new();
    GcsEngineOptions options = {.sink = gcs_run_sink(run), .name = "test", .max_pauses = MOST_PAUSES, .verifies = true};
    GcsHeapConfig config;
    GcsEngineResult own = {0};
    if (!parsed || !gcs_heap_config_from_flags(&config, parsed, &machine, &error) ||
        !gcs_engine_run(&config, workload, &options, &own, &error))
        fail_msg("%s: %s", flags, error->message);
    if (own.fault) fail_msg("JDK %u, %s: %s", machine.jdk, flags, own.fault);
    gcs_run_finish(run);
    if (result) *result = own;
    return run;
}
