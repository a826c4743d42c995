/* Each of HotSpot's behaviours, provoked by a small application. */
#include "lib/base/units.h"
#include "tests/lib/engine/simulated.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#define MB ((double)GCS_MIB)
#define APPLICATION .total_bytes = 2000 * MB, .allocation_bytes_per_s = 100 * MB
#define LIVES(shape, share, mean_mb) .lifetimes = {{GCS_LIFE_##shape, share, (mean_mb)*MB}}, .lifetime_count = 1
#define HEAP " -Xms128m -Xmx128m -Xmn40m "
#define SERIAL "-XX:+UseSerialGC" HEAP
#define PARALLEL "-XX:+UseParallelGC" HEAP
#define CMS "-XX:+UseConcMarkSweepGC" HEAP
#define G1 "-XX:+UseG1GC" HEAP

static const GcsWorkload CALM = {APPLICATION, LIVES(EXPONENTIAL, 0.01, 20)};
static const GcsWorkload SESSIONS = {APPLICATION, LIVES(EXPONENTIAL, 0.2, 150)};
static const GcsWorkload RUSH = {
    .total_bytes = 2000 * MB, .allocation_bytes_per_s = 8000 * MB, LIVES(EXPONENTIAL, 0.2, 150)};
static const GcsWorkload QUEUE = {APPLICATION, LIVES(FIXED, 0.45, 150)};
static const GcsWorkload LEAK = {APPLICATION, LIVES(IMMORTAL, 0.2, 0)};
static const GcsWorkload CALLS_GC = {APPLICATION, .system_gc_interval_s = 3};
static const GcsWorkload LOADS_CLASSES = {APPLICATION, .metaspace_bytes_per_s = 10 * MB};
static const GcsWorkload BUFFERS = {APPLICATION, .sizes = {{2 * MB, 0.5}}, .size_count = 1};
static const GcsWorkload LARGE_START = {APPLICATION, .startup_bytes = 100 * MB};

static size_t count_pauses(const GcsRun *run, GcsPauseKind kind, uint32_t marks, GcsCause cause) {
    size_t count = 0;
    for (const GcsPause *pause = run->pauses; pause < run->pauses + run->pause_count; pause++)
        count += pause->kind == kind && (pause->marks & marks) == marks && (!cause || pause->cause_id == cause);
    return count;
}

static void each_trigger_gives_its_collection(void **state G_GNUC_UNUSED) {
    static const struct {
        const char *flags;
        const GcsWorkload *workload;
        unsigned jdk;
        bool happens;
        GcsPauseKind kind;
        GcsCause cause;
        uint32_t marks;
    } cases[] = {
        {SERIAL, &CALM, 17, false, GCS_PAUSE_FULL},
        {SERIAL, &SESSIONS, 17, true, GCS_PAUSE_FULL, GCS_CAUSE_ALLOCATION},
        {PARALLEL, &SESSIONS, 17, true, GCS_PAUSE_FULL, GCS_CAUSE_ERGONOMICS},
        {SERIAL, &CALLS_GC, 17, true, GCS_PAUSE_FULL, GCS_CAUSE_SYSTEM_GC},
        {SERIAL "-XX:+DisableExplicitGC", &CALLS_GC, 17, false, GCS_PAUSE_FULL},
        {G1 "-XX:+ExplicitGCInvokesConcurrent", &CALLS_GC, 17, false, GCS_PAUSE_FULL},
        {G1 "-XX:+ExplicitGCInvokesConcurrent", &CALLS_GC, 17, true, GCS_PAUSE_REMARK},
        {PARALLEL, &LOADS_CLASSES, 8, true, GCS_PAUSE_FULL, GCS_CAUSE_METADATA},
        {PARALLEL "-XX:MetaspaceSize=1g", &LOADS_CLASSES, 8, false, GCS_PAUSE_FULL},
        {CMS, &LOADS_CLASSES, 7, true, GCS_PAUSE_FULL, GCS_CAUSE_METADATA},
        {G1, &LOADS_CLASSES, 17, true, GCS_PAUSE_YOUNG, GCS_CAUSE_METADATA, GCS_MARK_CONCURRENT_START},
        {SERIAL, &LARGE_START, 17, true, GCS_PAUSE_FULL, GCS_CAUSE_ALLOCATION},
        {SERIAL "-Xmn104m", &QUEUE, 17, true, GCS_PAUSE_YOUNG, 0, GCS_MARK_PROMOTION_FAILED},
        {CMS, &SESSIONS, 8, true, GCS_PAUSE_INITIAL_MARK},
        {CMS, &SESSIONS, 8, true, GCS_PAUSE_REMARK},
        {CMS, &SESSIONS, 8, false, GCS_PAUSE_FULL},
        {CMS "-XX:CMSInitiatingOccupancyFraction=99 -XX:+UseCMSInitiatingOccupancyOnly", &SESSIONS, 8, true,
         GCS_PAUSE_FULL, 0, GCS_MARK_BEGAN_AS_YOUNG},
        {CMS, &RUSH, 8, true, GCS_PAUSE_FULL, 0, GCS_MARK_CONCURRENT_MODE_FAILURE},
        {SERIAL, &BUFFERS, 17, false, GCS_PAUSE_FULL},
        {SERIAL "-XX:PretenureSizeThreshold=1m", &BUFFERS, 17, true, GCS_PAUSE_FULL},
        {G1, &SESSIONS, 21, true, GCS_PAUSE_MIXED},
        {G1, &SESSIONS, 21, false, GCS_PAUSE_FULL},
        {G1, &QUEUE, 21, true, GCS_PAUSE_YOUNG, 0, GCS_MARK_EVACUATION_FAILURE},
        {G1 "-Xmn70m", &BUFFERS, 21, true, GCS_PAUSE_YOUNG, GCS_CAUSE_HUMONGOUS},
        {G1 "-Xmn70m -XX:G1HeapRegionSize=8m", &BUFFERS, 21, false, GCS_PAUSE_YOUNG, GCS_CAUSE_HUMONGOUS},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GcsRun) run =
            simulate_checked(cases[i].flags, (GcsMachine){.jdk = cases[i].jdk}, cases[i].workload, NULL);
        size_t count = count_pauses(run, cases[i].kind, cases[i].marks, cases[i].cause);
        if ((count > 0) != cases[i].happens) fail_msg("row %zu, %s: %zu such pauses", i, cases[i].flags, count);
    }
}

static void a_leak_ends_in_out_of_memory_when_the_heap_is_full(void **state G_GNUC_UNUSED) {
    static const char *const COLLECTORS[] = {SERIAL, PARALLEL, CMS, G1};
    for (size_t i = 0; i < G_N_ELEMENTS(COLLECTORS); i++) {
        GcsEngineResult result;
        g_autoptr(GcsRun) run = simulate_checked(COLLECTORS[i], (GcsMachine){.jdk = 11}, &LEAK, &result);
        assert_true(result.end == GCS_ENGINE_OUT_OF_HEAP || result.end == GCS_ENGINE_OVERHEAD_LIMIT);
        assert_in_range(0.2 * result.reached_bytes / MB, 100, 128);
        assert_int_equal(run->notices[0].kind, GCS_NOTICE_OUT_OF_MEMORY_ERROR);
    }
}

static void classes_that_stay_fill_metaspace_or_permgen(void **state G_GNUC_UNUSED) {
    for (unsigned jdk = 7; jdk <= 8; jdk++) {
        GcsEngineResult result;
        g_autoptr(GcsRun) run =
            simulate_checked(jdk < 8 ? SERIAL "-XX:MaxPermSize=100m" : SERIAL "-XX:MaxMetaspaceSize=100m",
                             (GcsMachine){.jdk = jdk}, &LOADS_CLASSES, &result);
        assert_int_equal(result.end, GCS_ENGINE_OUT_OF_METASPACE);
        assert_float_equal(result.reached_bytes / MB, 1000, 1);
        assert_string_equal(run->notices[0].text, jdk < 8 ? "PermGen space" : "Metaspace");
    }
}

static void the_threshold_falls_when_survivors_crowd_their_space(void **state G_GNUC_UNUSED) {
    g_autoptr(GcsRun) calm = simulate_checked(SERIAL, (GcsMachine){0}, &CALM, NULL);
    assert_int_equal(calm->pauses[10].tenuring_threshold, 15);
    assert_int_equal(calm->pauses[10].promoted_bytes, 0);
    g_autoptr(GcsRun) busy = simulate_checked(SERIAL, (GcsMachine){0}, &SESSIONS, NULL);
    assert_int_equal(busy->pauses[0].tenuring_threshold, 1);
    assert_int_equal(busy->pauses[0].space[GCS_SPACE_SURVIVOR].after, 4 * MB);
    /* Of 32 MB, 0.2 * 150 * (1 - exp(-32 / 150)) are live, and 4 MB fit. */
    assert_float_equal(busy->pauses[0].promoted_bytes / MB, 1.763, 0.01);
}

static void before_6u24_the_guarantee_can_demand_room_for_all_of_young(void **state G_GNUC_UNUSED) {
    GcsWorkload workload = {APPLICATION, .startup_bytes = 65 * MB};
    size_t fulls[2];
    for (unsigned update = 23; update <= 24; update++) {
        g_autoptr(GcsRun) run = simulate_checked(SERIAL "-XX:-HandlePromotionFailure -Xmn24m -Xms104m -Xmx104m",
                                                 (GcsMachine){.jdk = 6, .jdk_update = update}, &workload, NULL);
        fulls[update - 23] = count_pauses(run, GCS_PAUSE_FULL, 0, 0);
    }
    assert_true(fulls[0] > 90 && fulls[1] < 20);
}

static void a_small_initial_heap_grows_to_hold_the_live_data(void **state G_GNUC_UNUSED) {
    static const char *const COLLECTORS[] = {"Serial", "Parallel", "ConcMarkSweep", "G1"};
    for (size_t i = 0; i < G_N_ELEMENTS(COLLECTORS); i++) {
        g_autofree char *flags = g_strdup_printf("-XX:+Use%sGC -Xms16m -Xmx4g", COLLECTORS[i]);
        GcsEngineResult result;
        g_autoptr(GcsRun) run = simulate_checked(flags, (GcsMachine){.jdk = 11}, &LARGE_START, &result);
        assert_int_equal(result.end, GCS_ENGINE_FINISHED);
        assert_true(run->pauses[0].space[GCS_SPACE_HEAP].capacity < 40 * MB);
        assert_in_range(run->info.exit[GCS_SPACE_HEAP].capacity / MB, 110, 2048);
    }
}

static void tlabs_waste_more_with_more_threads_of_a_fixed_size(void **state G_GNUC_UNUSED) {
    GcsWorkload workload = {APPLICATION, .threads = 16};
    GcsEngineResult result;
    gcs_run_free(simulate_checked(SERIAL "-XX:TLABSize=1m", (GcsMachine){0}, &workload, &result));
    assert_float_equal(result.tlab_waste_bytes / result.allocated_bytes, 0.25, 0.01);
    gcs_run_free(simulate_checked(SERIAL, (GcsMachine){0}, &workload, &result));
    assert_float_equal(result.tlab_waste_bytes / result.allocated_bytes, 0.01, 0.002);
    gcs_run_free(simulate_checked(SERIAL "-XX:-UseTLAB", (GcsMachine){0}, &workload, &result));
    assert_float_equal(result.allocated_bytes / MB, 2000, 0.01);
}

static void g1_shrinks_eden_to_meet_its_pause_goal(void **state G_GNUC_UNUSED) {
    GcsWorkload workload = SESSIONS;
    workload.total_bytes *= 10;
    g_autoptr(GcsRun) relaxed = simulate_checked("-XX:+UseG1GC -Xms1g -Xmx1g", (GcsMachine){0}, &workload, NULL);
    g_autoptr(GcsRun) strict =
        simulate_checked("-XX:+UseG1GC -Xms1g -Xmx1g -XX:MaxGCPauseMillis=20", (GcsMachine){0}, &workload, NULL);
    assert_true(strict->pause_count > 3 * relaxed->pause_count);
    assert_true(strict->pauses[50].duration_ms < 20 && relaxed->pauses[20].duration_ms > 20);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_trigger_gives_its_collection),
        cmocka_unit_test(a_leak_ends_in_out_of_memory_when_the_heap_is_full),
        cmocka_unit_test(classes_that_stay_fill_metaspace_or_permgen),
        cmocka_unit_test(the_threshold_falls_when_survivors_crowd_their_space),
        cmocka_unit_test(before_6u24_the_guarantee_can_demand_room_for_all_of_young),
        cmocka_unit_test(a_small_initial_heap_grows_to_hold_the_live_data),
        cmocka_unit_test(tlabs_waste_more_with_more_threads_of_a_fixed_size),
        cmocka_unit_test(g1_shrinks_eden_to_meet_its_pause_goal),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
