#include "analysis/gc/conformance/fulls.h"

#include "lib/base/units.h"

#define BYTES(bytes) gcs_format_bytes(bytes).text
#define BECAUSE(id, ...) ((GcsFullReason){.reason = (id), .explanation = g_strdup_printf(__VA_ARGS__)})

/* The guarantee is recomputed from rounded figures, and CMS's from sizes that a sweep moves. */
static const double GUARANTEE_SLACK = 1.1;
static const double NEARLY_FULL_SHARE = 0.9;

static double old_free_bytes(const GcsWalk *walk) {
    const GcsOccupancy *old = &walk->pause->space[GCS_SPACE_OLD];

    /* The logged capacity is the one after the collection, which may have changed it. */
    return fmax(isnan(walk->old_capacity) ? old->capacity : walk->old_capacity, old->before) - old->before;
}

static GcsFullReason explain_failure(const GcsWalk *walk, const char *reason, const char *what) {
    double free = old_free_bytes(walk);
    if (isnan(free)) return BECAUSE(reason, "%s", what);
    bool had_room = walk->config.collector == GCS_COLLECTOR_CMS && free > walk->pause->space[GCS_SPACE_YOUNG].before;
    return BECAUSE(reason, "%s, with %s free%s", what, BYTES(free), had_room ? ", so old is fragmented" : "");
}

static GcsFullReason explain_generations(const GcsWalk *walk) {
    const GcsPause *pause = walk->pause, *before = walk->previous;
    if (pause->marks & GCS_MARK_PROMOTION_FAILED ||
        (before && before->kind != GCS_PAUSE_FULL && before->marks & GCS_MARK_PROMOTION_FAILED))
        return explain_failure(walk, "promotion-failure", "a young collection found no room in old");
    if (pause->marks & GCS_MARK_CONCURRENT_MODE_FAILURE)
        return explain_failure(walk, "concurrent-mode-failure", "old filled up before the concurrent cycle ended");
    const GcsOccupancy *old = &pause->space[GCS_SPACE_OLD];
    double free = old_free_bytes(walk),
           usual = gcs_padded_average_value(&walk->promoted, walk->config.promotion_padding);
    if (isnan(free)) return BECAUSE("unexplained", GCS_LACKS_SIZES);
    if (before && before->kind == GCS_PAUSE_FULL && old->before > NEARLY_FULL_SHARE * old->capacity)
        return BECAUSE("old-full", "the full collection before left only %s free in old", BYTES(free));
    bool has_grown = old->capacity > old->before + free && pause->cause_id != GCS_CAUSE_NONE;
    /* Only Parallel leaves old's room to grow out of the guarantee. */
    if (free < GUARANTEE_SLACK * usual && (!has_grown || walk->config.collector == GCS_COLLECTOR_PARALLEL))
        return BECAUSE("promotion-guarantee", "old had %s free, and a young collection may promote %s", BYTES(free),
                       BYTES(usual));
    if (has_grown)
        return BECAUSE("old-full", "old had %s free, and grew to %s afterwards", BYTES(free), BYTES(old->capacity));
    if (old->before > NEARLY_FULL_SHARE * (old->before + free))
        return BECAUSE("old-full", "old had only %s of %s free", BYTES(free), BYTES(old->before + free));
    if (pause->marks & GCS_MARK_CONCURRENT_MODE_INTERRUPTED)
        return BECAUSE("requested", "System.gc() or a tool interrupted the concurrent cycle");
    if (pause->cause_id == GCS_CAUSE_NONE)
        return BECAUSE("unexplained", "old had %s free, which suggests System.gc(); -XX:+PrintGCCause would tell",
                       BYTES(free));
    return BECAUSE("unexplained", "old had %s free; one very large object may not have fitted", BYTES(free));
}

/* In whole regions, where the log counts them. */
static double taken_bytes(const GcsPause *pause) {
    const GcsOccupancy *space = pause->space;
    return space[GCS_SPACE_YOUNG].before + space[GCS_SPACE_OLD].before + fmax(space[GCS_SPACE_HUMONGOUS].before, 0) +
           fmax(space[GCS_SPACE_ARCHIVE].before, 0);
}

static GcsFullReason explain_g1(const GcsWalk *walk) {
    const GcsOccupancy *heap = &walk->pause->space[GCS_SPACE_HEAP];
    const GcsPause *before = walk->previous;
    if (before && before->marks & GCS_MARK_EVACUATION_FAILURE)
        return BECAUSE("evacuation-failure", "the pause before ran out of free regions, and left %s in use",
                       BYTES(heap->before));
    if (before && before->kind == GCS_PAUSE_FULL)
        return BECAUSE("heap-full", "the full collection before freed too little: %s stayed in use",
                       BYTES(heap->before));
    if (walk->pause->cause_id == GCS_CAUSE_HUMONGOUS || (before && before->cause_id == GCS_CAUSE_HUMONGOUS))
        return BECAUSE("humongous-allocation", "no run of free regions fitted a humongous object, with %s in use",
                       BYTES(heap->before));
    if (fmax(heap->before, taken_bytes(walk->pause)) > NEARLY_FULL_SHARE * heap->capacity)
        return BECAUSE("heap-full", "the heap filled up before marking could free any: %s in use", BYTES(heap->before));
    if (walk->has_seen_humongous)
        return BECAUSE("humongous-allocation",
                       "only %s was in use, so a humongous object most likely found no run of free regions",
                       BYTES(heap->before));
    return BECAUSE("unexplained", "only %s of %s was in use", BYTES(heap->before), BYTES(heap->capacity));
}

GcsFullReason gcs_explain_full(const GcsWalk *walk) {
    const GcsPause *pause = walk->pause;
    const GcsOccupancy *classes = &pause->space[GCS_SPACE_METASPACE];
    const char *space = walk->run->info.has_permgen ? "PermGen" : "Metaspace";
    bool is_permgen_full =
        walk->run->info.has_permgen && pause->cause_id == GCS_CAUSE_NONE && classes->before > 0.99 * classes->capacity;
    if (pause->cause_id == GCS_CAUSE_SYSTEM_GC) return BECAUSE("system-gc", "the application called System.gc()");
    if (pause->cause_id == GCS_CAUSE_INSPECTION) return BECAUSE("inspection", "a tool asked for it (%s)", pause->cause);
    if (pause->cause_id == GCS_CAUSE_PERIODIC) return BECAUSE("periodic", "G1PeriodicGCInterval had passed");
    if (pause->cause_id == GCS_CAUSE_LAST_DITCH)
        return BECAUSE("metaspace", "%s was still full, so soft references were cleared as a last resort", space);
    if (pause->cause_id == GCS_CAUSE_METADATA || is_permgen_full)
        return isnan(classes->before)
                   ? BECAUSE("metaspace", "%s reached its trigger", space)
                   : BECAUSE("metaspace", "%s reached its trigger at %s", space, BYTES(classes->before));
    if (pause->cause_id == GCS_CAUSE_OTHER && !(pause->marks & GCS_MARK_BEGAN_AS_YOUNG))
        return BECAUSE("requested", "the JVM asked for it (%s)", pause->cause);
    return walk->config.collector == GCS_COLLECTOR_G1 ? explain_g1(walk) : explain_generations(walk);
}
