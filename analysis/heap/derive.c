#include "analysis/heap/derive.h"
#include "analysis/heap/dominator_tree.h"
#include "analysis/heap/strengths.h"
#include "analysis/heap/thread_facts.h"
#include "lib/base/progress.h"

typedef bool (*Step)(GcsHeap *heap, GcsHeapValues *values, GError **error);

/* These run in order while another core finds the dominators. They may read objects, edges and values, but not
 * dominators, retained sizes or the reachable totals. */
static const Step STEPS_BESIDE_TREE[] = {
    gcs_strengths_derive,
    gcs_thread_facts_derive,
    NULL,
};

/* These run in order afterwards, and may read everything. */
static const Step STEPS_AFTER_TREE[] = {
    NULL,
};

static bool run_steps(const Step *steps, GcsHeap *heap, GcsHeapValues *values, GError **error) {
    for (; *steps; steps++)
        if (!(*steps)(heap, values, error) || !gcs_values_check(values, error) || !gcs_check_interrupt(error))
            return false;
    return true;
}

static void *build_tree(void *heap) {
    GError *failure = NULL;
    gcs_dominator_tree_build(heap, &failure);
    return failure;
}

bool gcs_heap_derive(GcsHeap *heap, GcsHeapValues *values, GError **error) {
    gcs_progress_begin("finding what holds what", heap->object_count);
    GThread *builder = g_thread_try_new("dominators", build_tree, heap, NULL);
    bool derived = run_steps(STEPS_BESIDE_TREE, heap, values, error);
    GError *failure = builder ? g_thread_join(builder) : build_tree(heap);
    if (failure) g_propagate_error(derived ? error : NULL, failure);
    if (failure || !derived) return false;
    heap->parts |= GCS_HEAP_DOMINATORS | GCS_HEAP_RETAINED;
    derived = run_steps(STEPS_AFTER_TREE, heap, values, error);
    gcs_progress_end();
    return derived;
}
