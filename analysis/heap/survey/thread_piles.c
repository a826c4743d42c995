/* Two piles that are no single branch: threads that are alike, and dead objects that wait for the Finalizer thread. */
#include "analysis/heap/survey/piles.h"
#include "analysis/heap/thread_facts.h"

#include <string.h>

enum {
    FEWEST_THREADS = 10,
    MANY_POOLS = 50,
    FEWEST_POOLS = 8,
    STEPS_TO_POOL = 5,
    NO_REAL_MAXIMUM = 1 << 15,
    NEIGHBOURS = 200
};

typedef struct {
    const char *stem;
    uint32_t count, pooled_count, example;
    GcsObject example_pool;
    GHashTable *pools;
    uint64_t bytes;
} Crowd;

static void crowd_free(void *crowd) {
    g_hash_table_unref(((Crowd *)crowd)->pools);
    g_free(crowd);
}

static bool is_pool(const GcsHeap *heap, GcsObject object) {
    static const char *const LIMITS[] = {"maximumPoolSize", "parallelism", "workerNamePrefix", "_maxThreads",
                                         "maxSize"};
    for (size_t i = 0; i < G_N_ELEMENTS(LIMITS); i++)
        if (gcs_heap_find_field(heap, gcs_heap_class_index(heap, object), LIMITS[i]) != GCS_NONE) return true;
    return false;
}

GcsObject gcs_thread_task(const GcsHeap *heap, GcsObject thread) {
    GcsObject holder = gcs_heap_follow_name(heap, thread, "holder");
    return holder == GCS_NO_OBJECT ? gcs_heap_follow_name(heap, thread, "target")
                                   : gcs_heap_follow_name(heap, holder, "task");
}

static GcsObject find_pool(const GcsHeap *heap, GcsObject object) {
    static const char *const WAYS[] = {"pool", "target", "holder", "task", "wrappedRunnable", "runnable", "this$0"};
    for (int step = 0; step < STEPS_TO_POOL; step++) {
        GcsObject next = GCS_NO_OBJECT;
        for (size_t i = 0; i < G_N_ELEMENTS(WAYS) && next == GCS_NO_OBJECT; i++)
            next = gcs_heap_follow_name(heap, object, WAYS[i]);
        if (next == GCS_NO_OBJECT || is_pool(heap, next)) return next;
        object = next;
    }
    return GCS_NO_OBJECT;
}

static GPtrArray *find_crowds(const GcsSurvey *survey) {
    const GcsHeap *heap = survey->heap;
    GPtrArray *crowds = g_ptr_array_new_with_free_func(crowd_free);
    g_autoptr(GHashTable) by_stem = g_hash_table_new(g_str_hash, g_str_equal);
    for (uint32_t i = 0; i < heap->thread_count; i++) {
        GcsThreadFacts facts = gcs_thread_facts(heap, i);
        GcsObject object = heap->threads[i].object;
        if (!facts.name || facts.is_virtual || object == GCS_NO_OBJECT || !g_strcmp0(facts.state, "TERMINATED"))
            continue;
        g_autofree char *stem = gcs_name_dup_stem(facts.name);
        Crowd *crowd = g_hash_table_lookup(by_stem, stem);
        if (!crowd) {
            crowd = g_new(Crowd, 1);
            *crowd = (Crowd){gcs_survey_printf(survey, "%s", stem), .pools = g_hash_table_new(NULL, NULL)};
            g_hash_table_insert(by_stem, (char *)crowd->stem, crowd);
            g_ptr_array_add(crowds, crowd);
        }
        GcsObject pool = find_pool(heap, object);
        if (pool != GCS_NO_OBJECT) g_hash_table_add(crowd->pools, GUINT_TO_POINTER(pool));
        crowd->pooled_count += pool != GCS_NO_OBJECT;
        crowd->count++;
        crowd->bytes += gcs_heap_retained(heap, object);
        crowd->example = i;
        crowd->example_pool = pool;
    }
    return crowds;
}

/* The outermost frame of the application: the run() that the thread was started with. */
static uint32_t find_entry_frame(const GcsHeap *heap, uint32_t thread) {
    const GcsHeapThread *stack = &heap->threads[thread];
    for (uint32_t frame = stack->first_frame + stack->frame_count; frame-- > stack->first_frame;)
        if (gcs_origin_of_name(heap->frames[frame].class_name) == GCS_ORIGIN_APPLICATION &&
            !strstr(heap->frames[frame].class_name, "$$Lambda"))
            return frame;
    return GCS_NONE;
}

/* The application's nearest object that the thread leads to, such as a timer's task or a thread factory. */
static const char *find_own_class(const GcsSurvey *survey, GcsObject thread) {
    const GcsHeap *heap = survey->heap;
    GcsObject near[NEIGHBOURS] = {thread};
    for (unsigned next = 0, count = 1; next < count; next++) {
        uint32_t class_index = gcs_heap_class_index(heap, near[next]);
        if (gcs_origin_of_name(heap->classes[class_index].name) == GCS_ORIGIN_APPLICATION)
            return gcs_survey_class_name(survey, class_index);
        for (uint32_t edge = heap->edge_starts[near[next]];
             edge < heap->edge_starts[near[next] + 1] && count < NEIGHBOURS; edge++) {
            GcsObject target = heap->edge_targets[edge];
            bool is_its_own = survey->paths->parents[target] == near[next] &&
                              gcs_heap_as_class(heap, target) == GCS_NONE &&
                              !gcs_heap_extends(heap, gcs_heap_class_index(heap, target), "java.lang.ClassLoader");
            if (is_its_own) near[count++] = target;
        }
    }
    return NULL;
}

static void name_crowd(GcsSurvey *survey, GcsPile *pile, const Crowd *crowd) {
    GcsObject thread = survey->heap->threads[crowd->example].object;
    uint32_t frame = find_entry_frame(survey->heap, crowd->example);
    bool is_pooled = crowd->example_pool != GCS_NO_OBJECT;
    pile->owner = (GcsOwner){gcs_survey_printf(survey, "threads \"%s\"", crowd->stem), GCS_ORIGIN_LIBRARY};
    const char *own_class = find_own_class(survey, thread);
    if (own_class) pile->owner = (GcsOwner){own_class, GCS_ORIGIN_APPLICATION};
    if (frame != GCS_NONE) pile->owner = gcs_owner_of_frame(survey, frame, 0);
    /* A search from a thread also finds its group, so one of its own frames is the surer name. */
    if (is_pooled || frame == GCS_NONE) gcs_pile_seek_owner(survey, pile, is_pooled ? crowd->example_pool : thread);
    if (!pile->path) pile->path = gcs_survey_path(survey, is_pooled ? crowd->example_pool : thread);
}

/* What threads hold in piles of their own counts there. */
static uint64_t bytes_in_thread_piles(const GcsSurvey *survey) {
    uint64_t bytes = 0;
    for (guint i = 0; i < survey->piles->len; i++) {
        const GcsPile *pile = survey->piles->pdata[i];
        if (!pile->branch || pile->host != pile) continue;
        const GcsBranch *anchor = gcs_survey_anchor(survey, pile->branch);
        if (anchor->heads >= FEWEST_THREADS && (anchor->kind == GCS_BY_FRAME || anchor->kind == GCS_BY_THREAD_LOCAL ||
                                                (anchor->kind == GCS_BY_ROOT && anchor->via == GCS_ROOT_THREAD)))
            bytes += pile->bytes - pile->shared_bytes;
    }
    return bytes;
}

void gcs_survey_add_threads(GcsSurvey *survey) {
    g_autoptr(GPtrArray) crowds = find_crowds(survey);
    for (guint i = 0; i < crowds->len; i++) {
        const Crowd *crowd = crowds->pdata[i];
        uint32_t pools = g_hash_table_size(crowd->pools);
        bool is_unbounded =
            gcs_values_field(survey->values, crowd->example_pool, "maximumPoolSize").integer >= NO_REAL_MAXIMUM &&
            find_entry_frame(survey->heap, crowd->example) != GCS_NONE;
        uint32_t strays = pools >= FEWEST_POOLS || is_unbounded ? crowd->count : crowd->count - crowd->pooled_count;
        if (strays < FEWEST_THREADS) continue;
        uint64_t elsewhere = bytes_in_thread_piles(survey);
        GcsPile *pile = gcs_survey_add_pile(survey, NULL);
        pile->pattern = GCS_PATTERN_THREAD_LEAK;
        pile->count = pile->tally = strays;
        pile->holder_count = 1;
        pile->bytes = crowd->bytes > elsewhere
                          ? crowd->bytes - elsewhere
                          : crowd->count * gcs_heap_shallow(survey->heap, survey->heap->threads[crowd->example].object);
        pile->is_evident = pools >= MANY_POOLS;
        pile->thread = crowd->example;
        pile->what =
            gcs_survey_printf(survey, "%s live threads named \"%s\"", gcs_format_count(strays).text, crowd->stem);
        if (pools >= FEWEST_POOLS)
            gcs_pile_add_detail(pile, "They belong to %s executors that were never shut down.",
                                gcs_format_count(pools).text);
        else if (is_unbounded)
            gcs_pile_add_detail(pile, "Their pool has no maximum, and starts another thread whenever all are busy.");
        name_crowd(survey, pile, crowd);
    }
}

/* The Finalizer thread, when it is inside a finalize() method. */
static uint32_t find_busy_finalizer(const GcsHeap *heap) {
    for (uint32_t thread = 0; thread < heap->thread_count; thread++) {
        const GcsFrame *frames = heap->frames + heap->threads[thread].first_frame;
        for (uint32_t i = 0; i < heap->threads[thread].frame_count; i++)
            if (g_str_equal(frames[i].method, "runFinalizer") &&
                g_str_equal(frames[i].class_name, "java.lang.ref.Finalizer"))
                return thread;
    }
    return GCS_NONE;
}

void gcs_survey_add_finalizer(GcsSurvey *survey) {
    const GcsHeap *heap = survey->heap;
    const GcsBranch *commonest = NULL;
    uint64_t count = 0, bytes = 0;
    GCS_EACH_BRANCH(branch, survey->tree, survey->tree->branches) {
        if (branch->kind != GCS_BY_FINALIZER) continue;
        count += branch->heads;
        bytes += branch->bytes;
        if (!commonest || branch->bytes > commonest->bytes) commonest = branch;
    }
    if (!commonest) return;
    GcsPile *pile = gcs_survey_add_pile(survey, NULL);
    const char *name = gcs_survey_class_name(survey, commonest->class_index);
    pile->pattern = GCS_PATTERN_FINALIZER_BACKLOG;
    pile->owner =
        (GcsOwner){gcs_survey_printf(survey, "%s.finalize", name), MAX(gcs_origin_of_name(name), GCS_ORIGIN_LIBRARY)};
    pile->count = pile->tally = count;
    pile->holder_count = 1;
    pile->bytes = bytes;
    pile->thread = find_busy_finalizer(heap);
    pile->is_evident = bytes >= heap->reachable_bytes / 20 && bytes >= GCS_MIB;
    pile->path = gcs_survey_path(survey, commonest->example);
    pile->what = gcs_survey_printf(survey, "%s dead objects that wait for finalize(), %s of them %s",
                                   gcs_format_count(count).text, gcs_format_count(commonest->heads).text, name);
    pile->has_limit = pile->thread == GCS_NONE;
    if (pile->has_limit) pile->excuse = "the Finalizer thread is idle, so they died only just before the dump";
}
