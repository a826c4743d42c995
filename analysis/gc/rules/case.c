#include "analysis/gc/rules/case.h"

#include "analysis/gc/thresholds.h"

enum { FIRST_UNIFIED_JDK = 9, LAST_CMS_JDK = 13, NEWEST_JDK = 25 };

static const double COSTLY_PAUSED_PERCENT = 1;
static const double UNFORCED_FILL = 0.6; /* a full GC with no cause, in a space emptier than this, was asked for */

static void find_jdks(GcsCase *of) {
    const GcsRunInfo *info = &of->run->info;
    bool is_legacy = info->format == GCS_LOG_LEGACY;
    unsigned newest = is_legacy                            ? FIRST_UNIFIED_JDK - 1
                      : of->collector == GCS_COLLECTOR_CMS ? LAST_CMS_JDK
                                                           : NEWEST_JDK;
    of->newest_jdk = info->jdk_max ? (unsigned)info->jdk_max : MAX(newest, (unsigned)info->jdk_min);
    of->oldest_jdk = info->jdk_min ? (unsigned)info->jdk_min : is_legacy ? 6 : FIRST_UNIFIED_JDK;
    of->oldest_jdk = MIN(of->oldest_jdk, of->newest_jdk);
}

GcsCase gcs_case_of(const GcsRun *run, const GcsDiagnosis *diagnosis, const GcsJvmFlags *flags) {
    static const GcsPause no_pauses[1];
    GcsCase of = {.run = run, .diagnosis = diagnosis, .first = run->pause_count ? run->pauses : no_pauses};
    of.end = of.first + run->pause_count;
    of.warm = of.first + gcs_first_warm_pause(run);
    of.warm_s = gcs_warm_up_end_s(run);
    of.flags = gcs_jvm_flags_parse(run->info.flags, NULL);
    if (!of.flags) of.flags = gcs_jvm_flags_new();
    gcs_jvm_flags_merge(of.flags, flags);
    of.knows_flags = gcs_jvm_flags_count(of.flags) > 0;
    of.collector = run->info.collector ? run->info.collector : gcs_jvm_flags_collector(of.flags);
    find_jdks(&of);
    uint64_t flagged = gcs_jvm_flags_bytes(of.flags, "MaxHeapSize", 0);
    of.max_bytes = run->info.heap_max_bytes > 0 ? run->info.heap_max_bytes : flagged ? (double)flagged : NAN;
    of.ceiling_bytes = fmax(of.max_bytes, gcs_metric(&of, GCS_METRIC_HEAP_COMMITTED_PEAK_BYTES));
    of.is_costly = !(100 - gcs_metric(&of, GCS_METRIC_THROUGHPUT_PERCENT) < COSTLY_PAUSED_PERCENT);
    return of;
}

void gcs_case_clear(GcsCase *of) { g_clear_pointer(&of->flags, gcs_jvm_flags_free); }

double gcs_limit(const GcsCase *of, const char *name) {
    const GcsThreshold *threshold = of->rule->thresholds;
    while (threshold->name && !g_str_equal(threshold->name, name)) threshold++;
    g_assert(threshold->name);
    return gcs_thresholds_get(of->thresholds, threshold);
}

bool gcs_case_has_fault(const GcsCase *of, const char *id) {
    return gcs_finding_is_fault(gcs_diagnosis_outcome(of->diagnosis, id));
}

bool gcs_is_after_warm_up(const GcsCase *of, const GcsEvent *at) {
    if (isfinite(at->time_s)) return !(at->time_s < of->warm_s);
    return of->warm == of->first || of->warm == of->end || !gcs_is_before(at, &of->warm->at);
}

const GcsNotice *gcs_find_notice(const GcsCase *of, GcsNoticeKind kind, size_t *count) {
    const GcsNotice *last = NULL;
    size_t seen = 0;
    for (size_t i = 0; i < of->run->notice_count; i++) {
        if (of->run->notices[i].kind != kind) continue;
        last = &of->run->notices[i];
        seen++;
    }
    if (count) *count = seen;
    return last;
}

bool gcs_is_forced_full(const GcsPause *pause) {
    if (pause->kind != GCS_PAUSE_FULL) return false;
    switch (pause->cause_id) {
    case GCS_CAUSE_SYSTEM_GC:
    case GCS_CAUSE_INSPECTION:
    case GCS_CAUSE_METADATA:
    case GCS_CAUSE_LAST_DITCH:
    case GCS_CAUSE_PERIODIC: return false;
    case GCS_CAUSE_NONE: break;
    default: return true;
    }
    if (pause->marks & GCS_MARK_CONCURRENT_MODE_INTERRUPTED) return false;
    if (gcs_pause_failed(pause) || pause->marks & (GCS_MARK_BEGAN_AS_YOUNG | GCS_MARK_UPGRADED_TO_FULL)) return true;
    const GcsOccupancy *old = &pause->space[GCS_SPACE_OLD], *heap = &pause->space[GCS_SPACE_HEAP];
    return !(fmax(old->before / old->capacity, heap->before / heap->capacity) < UNFORCED_FILL);
}

double gcs_freed_percent(const GcsCase *of, const GcsPause *pause) {
    return 100 * (pause->space[GCS_SPACE_HEAP].before - pause->space[GCS_SPACE_HEAP].after) / of->ceiling_bytes;
}

double gcs_peak_capacity(const GcsCase *of, GcsSpaceId space) {
    double peak = NAN;
    for (const GcsPause *pause = of->first; pause < of->end; pause++) peak = fmax(peak, pause->space[space].capacity);
    return peak;
}

void gcs_tally_add(GcsTally *tally, const GcsPause *pause) {
    tally->count++;
    tally->total_ms += pause->duration_ms;
    if (!tally->first) tally->first = pause;
    if (!tally->longest || pause->duration_ms > tally->longest->duration_ms) tally->longest = pause;
    tally->last = pause;
}

GcsTally gcs_tally_where(const GcsCase *of, const GcsPause *from, bool (*test)(const GcsPause *pause)) {
    GcsTally tally = {0};
    for (const GcsPause *pause = from; pause < of->end; pause++)
        if (test(pause)) gcs_tally_add(&tally, pause);
    return tally;
}

GcsTally gcs_tally_marked(const GcsCase *of, uint32_t marks) {
    GcsTally tally = {0};
    for (const GcsPause *pause = of->first; pause < of->end; pause++)
        if (pause->marks & marks) gcs_tally_add(&tally, pause);
    return tally;
}

GcsTally gcs_tally_caused(const GcsCase *of, const GcsPause *from, GcsCause cause) {
    GcsTally tally = {0};
    for (const GcsPause *pause = from; pause < of->end; pause++)
        if (pause->cause_id == cause) gcs_tally_add(&tally, pause);
    return tally;
}
