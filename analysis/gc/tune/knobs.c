#include "analysis/gc/tune/knobs.h"

#include "lib/base/units.h"

enum { ON = 1, OFF = 2 };
enum { G1_LEAST_YOUNG_PERCENT = 5, G1_MOST_YOUNG_PERCENT = 60, G1_LEAST_REGIONS = 24 };
#define SHORT_PAUSE_GOALS 100, 50, 25, 10
static const double METASPACE_HEADROOM = 1.25;

uint64_t gcs_round_size(double bytes) {
    uint64_t megabytes = (uint64_t)fmax(bytes / GCS_MIB, 1);
    unsigned bits = g_bit_storage(megabytes);
    return gcs_align_down(megabytes, bits > 5 ? UINT64_C(1) << (bits - 5) : 1) * GCS_MIB;
}

void gcs_knobs_offer(GcsKnobs *knobs, GcsKnob knob, double value) {
    double *values = knobs->values[knob];
    size_t count = 0;
    while (values[count] != 0 && values[count] != value) count++;
    if (count < GCS_KNOB_MAX_VALUES) values[count] = value;
}

static void offer_all(GcsKnobs *knobs, GcsKnob knob, const double *values) {
    for (; *values != 0; values++) gcs_knobs_offer(knobs, knob, *values);
}
#define OFFER(knobs, knob, ...) offer_all(knobs, GCS_KNOB_##knob, (const double[]){__VA_ARGS__, 0})

static void offer_for_g1(GcsKnobs *knobs, bool has_humongous, bool shortens_pauses) {
    const GcsHeapConfig *today = knobs->today;
    OFFER(knobs, YOUNG, G1_LEAST_YOUNG_PERCENT, 20, 35, 50, G1_MOST_YOUNG_PERCENT);
    knobs->defaults[GCS_KNOB_YOUNG] = G1_LEAST_YOUNG_PERCENT;

    if (today->pause_goal_ms < 200) OFFER(knobs, PAUSE_GOAL, 200);
    if (today->pause_goal_ms < 200) knobs->defaults[GCS_KNOB_PAUSE_GOAL] = 200;
    if (shortens_pauses) OFFER(knobs, PAUSE_GOAL, SHORT_PAUSE_GOALS);
    uint64_t largest = MIN(32 * GCS_MIB, today->max_heap_bytes / G1_LEAST_REGIONS);
    for (uint64_t bytes = 2 * today->g1.region_bytes; has_humongous && bytes <= largest; bytes *= 2)
        gcs_knobs_offer(knobs, GCS_KNOB_REGION, (double)bytes);
}

static void offer_for_generations(GcsKnobs *knobs, bool shortens_pauses) {
    /* The quickest to simulate come first. */
    OFFER(knobs, YOUNG, 75, 66.7, 58, 50, 42, 33.4, 25, 12.5);
    if (shortens_pauses) OFFER(knobs, YOUNG, 6.25, 3.125);
    if (knobs->today->collector == GCS_COLLECTOR_PARALLEL)
        OFFER(knobs, ADAPTIVE, knobs->today->parallel.adaptive ? OFF : ON);
}

/* A JVM whose cycles have come too late is never told to start them later. */
static void offer_initiation(GcsKnobs *knobs, bool has_failures) {
    static const double G1[] = {30, 45, 60, 0}, CMS[] = {50, 60, 70, 80, 0};
    const GcsHeapConfig *today = knobs->today;
    bool is_g1 = today->collector == GCS_COLLECTOR_G1;
    if (!is_g1 && today->collector != GCS_COLLECTOR_CMS) return;
    double now = is_g1 ? today->g1.initiating_percent : today->cms.initiating_percent;
    for (const double *percent = is_g1 ? G1 : CMS; *percent != 0; percent++)
        if (!has_failures || *percent < now) gcs_knobs_offer(knobs, GCS_KNOB_INITIATION, *percent);
    if (is_g1 && (!has_failures || now > 45)) knobs->defaults[GCS_KNOB_INITIATION] = 45;
}

GcsKnobs gcs_knobs_of(const GcsRun *run, const GcsHeapConfig *today, bool shortens_pauses) {
    GcsKnobs knobs = {.today = today};
    bool has_humongous = false, has_class_pauses = false, has_explicit_fulls = false, has_ages = false,
         has_failures = false;
    double metaspace = 0;
    for (const GcsPause *pause = run->pauses; pause < run->pauses + run->pause_count; pause++) {
        has_humongous |= pause->cause_id == GCS_CAUSE_HUMONGOUS || pause->space[GCS_SPACE_HUMONGOUS].before > 0;
        has_ages |= pause->ages != NULL;
        has_failures |=
            pause->marks & (GCS_MARK_PROMOTION_FAILED | GCS_MARK_CONCURRENT_MODE_FAILURE | GCS_MARK_EVACUATION_FAILURE);
        has_class_pauses |= pause->cause_id == GCS_CAUSE_METADATA;
        has_explicit_fulls |= pause->cause_id == GCS_CAUSE_SYSTEM_GC && pause->kind == GCS_PAUSE_FULL;
        metaspace = fmax(metaspace, pause->space[GCS_SPACE_METASPACE].before);
    }
    metaspace = fmax(metaspace, run->info.exit[GCS_SPACE_METASPACE].after);

    if (today->collector == GCS_COLLECTOR_G1)
        offer_for_g1(&knobs, has_humongous, shortens_pauses);
    else
        offer_for_generations(&knobs, shortens_pauses);
    offer_initiation(&knobs, has_failures);
    OFFER(&knobs, SURVIVOR_RATIO, 1, 2, 4, 8);
    OFFER(&knobs, TENURING, 15);
    /* Early tenuring pays only if what survives lives on, which takes age tables or a reading of old to show. */
    if ((has_ages || run->live_point_count) && today->max_tenuring_threshold >= 3) OFFER(&knobs, TENURING, 3, 1);
    if (!today->parallel.adaptive || today->survivor_ratio > 8) knobs.defaults[GCS_KNOB_SURVIVOR_RATIO] = 8;
    if (today->collector != GCS_COLLECTOR_CMS) knobs.defaults[GCS_KNOB_TENURING] = 15;
    if (today->initial_heap_bytes < today->max_heap_bytes) OFFER(&knobs, INITIAL_HEAP, 100, 50, 25);
    if (has_class_pauses && metaspace > 0 && METASPACE_HEADROOM * metaspace < (double)today->max_metaspace_bytes)
        OFFER(&knobs, METASPACE, (double)gcs_align_up((uint64_t)(METASPACE_HEADROOM * metaspace), 16 * GCS_MIB));
    if (has_explicit_fulls && (today->collector == GCS_COLLECTOR_G1 || today->collector == GCS_COLLECTOR_CMS))
        OFFER(&knobs, EXPLICIT_GC, ON);
    return knobs;
}

GcsSettings gcs_settings_for_g1(const GcsSettings *settings, GcsKnobs *knobs) {
    OFFER(knobs, PAUSE_GOAL, SHORT_PAUSE_GOALS);
    return (GcsSettings){{[GCS_KNOB_HEAP] = settings->of[GCS_KNOB_HEAP],
                          [GCS_KNOB_YOUNG] = G1_LEAST_YOUNG_PERCENT,
                          [GCS_KNOB_INITIAL_HEAP] = settings->of[GCS_KNOB_INITIAL_HEAP],
                          [GCS_KNOB_SURVIVOR_RATIO] = 8,
                          [GCS_KNOB_TENURING] = 15,
                          [GCS_KNOB_METASPACE] = settings->of[GCS_KNOB_METASPACE],
                          [GCS_KNOB_MOVE_TO_G1] = ON}};
}

/* -Xmn would switch off G1's pause goal, so its bounds are moved instead. */
static void size_g1_young(GcsJvmFlags *changes, double percent) {
    if (percent == 0) return;
    gcs_jvm_flags_set_number(changes, "G1NewSizePercent", percent);
    gcs_jvm_flags_set_number(changes, "G1MaxNewSizePercent", G1_MOST_YOUNG_PERCENT);
}

static void size_heap(GcsJvmFlags *changes, const double *of, const GcsHeapConfig *today) {
    uint64_t heap = of[GCS_KNOB_HEAP] > 0 ? (uint64_t)of[GCS_KNOB_HEAP] : today->max_heap_bytes;
    uint64_t initial = today->initial_heap_bytes == today->max_heap_bytes ? heap : MIN(today->initial_heap_bytes, heap);
    if (of[GCS_KNOB_HEAP] > 0) gcs_jvm_flags_set_bytes(changes, "MaxHeapSize", heap);
    if (of[GCS_KNOB_INITIAL_HEAP] == 100)
        initial = heap;
    else if (of[GCS_KNOB_INITIAL_HEAP] > 0)
        initial = MAX(initial, gcs_round_size((double)heap * of[GCS_KNOB_INITIAL_HEAP] / 100));
    if (today->collector == GCS_COLLECTOR_G1 || of[GCS_KNOB_MOVE_TO_G1] > 0) {
        size_g1_young(changes, of[GCS_KNOB_YOUNG]);
    } else if (of[GCS_KNOB_YOUNG] > 0) {
        uint64_t young = gcs_round_size((double)heap * of[GCS_KNOB_YOUNG] / 100);
        gcs_jvm_flags_set_bytes(changes, "NewSize", young);
        gcs_jvm_flags_set_bytes(changes, "MaxNewSize", young);
        /* The JVM cuts a young generation that does not fit in the initial heap. */
        initial = MAX(initial, MIN(2 * young, heap));
    }
    if (initial > today->initial_heap_bytes && initial > heap - heap / 8) initial = heap;
    if (initial != today->initial_heap_bytes) gcs_jvm_flags_set_bytes(changes, "InitialHeapSize", initial);
}

static void set_if_turned(GcsJvmFlags *changes, const char *name, double value) {
    if (value > 0) gcs_jvm_flags_set_number(changes, name, value);
}

GcsJvmFlags *gcs_settings_changes(const GcsSettings *settings, const GcsHeapConfig *today) {
    GcsJvmFlags *changes = gcs_jvm_flags_new();
    const double *of = settings->of;
    bool is_cms = today->collector == GCS_COLLECTOR_CMS;
    if (of[GCS_KNOB_MOVE_TO_G1] > 0) gcs_jvm_flags_set_collector(changes, GCS_COLLECTOR_G1);
    size_heap(changes, of, today);
    /* A larger eden leaves more survivors than a log of a small one shows, so flags that starve them go with it. */
    bool starves_survivors = of[GCS_KNOB_YOUNG] > 0 && of[GCS_KNOB_SURVIVOR_RATIO] == 0 && today->survivor_ratio > 16;
    bool rushes_survivors = of[GCS_KNOB_YOUNG] > 0 && of[GCS_KNOB_TENURING] == 0 && today->max_tenuring_threshold < 3;
    set_if_turned(changes, "SurvivorRatio", starves_survivors ? 8 : of[GCS_KNOB_SURVIVOR_RATIO]);
    set_if_turned(changes, "MaxTenuringThreshold", rushes_survivors ? 15 : of[GCS_KNOB_TENURING]);
    /* A large least young generation would void a short pause goal, and leave it there to mislead. */
    bool voids_goal = today->collector == GCS_COLLECTOR_G1 && of[GCS_KNOB_YOUNG] > G1_LEAST_YOUNG_PERCENT &&
                      today->pause_goal_ms < 200;
    set_if_turned(changes, "MaxGCPauseMillis", voids_goal ? 200 : of[GCS_KNOB_PAUSE_GOAL]);
    set_if_turned(changes, is_cms ? "CMSInitiatingOccupancyFraction" : "InitiatingHeapOccupancyPercent",
                  of[GCS_KNOB_INITIATION]);
    if (is_cms && of[GCS_KNOB_INITIATION] > 0) gcs_jvm_flags_set_bool(changes, "UseCMSInitiatingOccupancyOnly", true);
    if (of[GCS_KNOB_ADAPTIVE] > 0)
        gcs_jvm_flags_set_bool(changes, "UseAdaptiveSizePolicy", of[GCS_KNOB_ADAPTIVE] == ON);
    if (of[GCS_KNOB_REGION] > 0) gcs_jvm_flags_set_bytes(changes, "G1HeapRegionSize", (uint64_t)of[GCS_KNOB_REGION]);
    if (of[GCS_KNOB_METASPACE] > 0)
        gcs_jvm_flags_set_bytes(changes, today->jdk < 8 ? "PermSize" : "MetaspaceSize",
                                (uint64_t)of[GCS_KNOB_METASPACE]);
    if (of[GCS_KNOB_EXPLICIT_GC] > 0) gcs_jvm_flags_set_bool(changes, "ExplicitGCInvokesConcurrent", true);
    return changes;
}

GcsJvmFlags *gcs_settings_flags(const GcsSettings *settings, const GcsReplay *replay) {
    static const struct {
        const char *name, *value;
    } DEFAULTS[] = {{"G1NewSizePercent", "5"},
                    {"G1MaxNewSizePercent", "60"},
                    {"InitiatingHeapOccupancyPercent", "45"},
                    {"MaxGCPauseMillis", "200"},
                    {"UseAdaptiveSizePolicy", "+"}};
    g_autoptr(GcsJvmFlags) changes = gcs_settings_changes(settings, gcs_replay_config(replay));
    GcsJvmFlags *flags = gcs_jvm_flags_dup(gcs_replay_flags(replay));
    gcs_jvm_flags_merge(flags, changes);
    for (size_t i = 0; i < G_N_ELEMENTS(DEFAULTS); i++)
        if (g_strcmp0(gcs_jvm_flags_text(changes, DEFAULTS[i].name), DEFAULTS[i].value) == 0)
            gcs_jvm_flags_remove(flags, DEFAULTS[i].name);
    /* Parallel and CMS take the mere presence of these as a hint. */
    GcsCollector collector = gcs_jvm_flags_collector(flags);
    if (gcs_jvm_flags_number(changes, "SurvivorRatio", 0) == 8 &&
        (collector == GCS_COLLECTOR_SERIAL || collector == GCS_COLLECTOR_G1))
        gcs_jvm_flags_remove(flags, "SurvivorRatio");
    if (gcs_jvm_flags_number(changes, "MaxTenuringThreshold", 0) == 15 && collector != GCS_COLLECTOR_CMS)
        gcs_jvm_flags_remove(flags, "MaxTenuringThreshold");
    return flags;
}

unsigned gcs_settings_count(const GcsSettings *settings) {
    unsigned count = 0;
    for (GcsKnob knob = 0; knob < GCS_KNOB_COUNT; knob++) count += settings->of[knob] > 0;
    return count;
}
