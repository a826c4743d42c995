/* Lengauer and Tarjan's algorithm, run only on the joins: the objects that more than one edge leads to. Any other
 * object, and that is most of a heap, is dominated by its one referrer, and its semidominator never beats that of an
 * object above it. So the depth-first walk settles those at once, and links each join to the nearest join above it,
 * its anchor. SEMI-NCA is not used: it is quadratic on a long list whose items are also held elsewhere. */
#include "analysis/heap/dominator_tree.h"
#include "lib/base/progress.h"

#include <string.h>

enum { REPORT_EVERY = 1 << 20, PREFETCH_AHEAD = 16 };

/* Visits count from 1; 0 is the top, which refers to every root. Joins count from 1 in order of visit. */
typedef struct {
    uint32_t visit;
    uint32_t semi;   /* the visit of its semidominator */
    uint32_t anchor; /* shortened as paths are compressed */
    union {
        uint32_t semi_depth; /* during the walk: where `semi` was on the stack */
        uint32_t least;      /* then: the join with the least `semi` from here up to, but without, `anchor` */
    };
    union {
        uint32_t first_link;   /* until its `semi` is final */
        uint32_t next_waiting; /* then, while it is in a bucket */
        uint32_t same_as;      /* then: the join whose dominator it shares, or 0 when that is `semi` */
    };
    union {
        uint32_t last_linked;   /* during the walk: saves repeated links */
        uint32_t first_waiting; /* then: its bucket */
    };
} Join;

/* An edge into a join from below the later join `from`. */
typedef struct {
    uint32_t from, next;
} Link;

typedef struct {
    GcsObject object;
    uint32_t visit, anchor, next_edge;
} Step;

typedef struct {
    GcsHeap *heap;
    uint64_t *is_join, *is_root;
    Join *joins;
    Link *links;
    Step *stack;
    uint32_t visit_count, join_count, link_count, link_room, stack_room;
    GError **error;
} Walk;

static bool find_joins(Walk *walk) {
    const GcsHeap *heap = walk->heap;
    gcs_autobig uint64_t *is_seen = gcs_bits_new(heap->object_count, walk->error);
    if (!is_seen || !(walk->is_join = gcs_bits_new(heap->object_count, walk->error)) ||
        !(walk->is_root = gcs_bits_new(heap->object_count, walk->error)))
        return false;
    for (uint32_t edge = 0; edge < heap->edge_count; edge++) {
        GcsObject target = heap->edge_targets[edge];
        uint64_t bit = UINT64_C(1) << target % 64;
        walk->is_join[target / 64] |= is_seen[target / 64] & bit;
        is_seen[target / 64] |= bit;
    }
    for (uint32_t i = 0; i < heap->class_count; i++)
        if (heap->classes[i].object != GCS_NO_OBJECT) gcs_bits_add(walk->is_join, heap->classes[i].object);
    size_t count = 1;
    for (uint32_t i = 0; i < heap->root_count; i++) {
        if (heap->roots[i].is_edge) continue;
        gcs_bits_add(walk->is_root, heap->roots[i].object);
        gcs_bits_add(walk->is_join, heap->roots[i].object);
    }
    for (size_t i = 0; i <= heap->object_count / 64; i++) count += __builtin_popcountll(walk->is_join[i]);
    return (walk->joins = gcs_big_new(Join, count, walk->error)) != NULL;
}

/* An edge from the top of the stack to a join that was visited before. */
static inline bool note_edge(Walk *walk, uint32_t depth, uint32_t number) {
    Join *join = &walk->joins[number];
    const Step *stack = walk->stack;
    if (join->semi == 0) return true;
    if (join->semi_depth > depth || stack[join->semi_depth].visit > join->visit) {
        uint32_t common = 0; /* the deepest step that is above both ends */
        for (uint32_t left = MIN(join->semi_depth, depth + 1); left > 1; left -= left / 2)
            common += stack[common + left / 2].visit < join->visit ? left / 2 : 0;
        join->semi_depth = common;
        join->semi = stack[common].visit;
    }
    uint32_t from = stack[depth].anchor;
    if (from <= number || from == join->last_linked) return true;
    if (++walk->link_count >= walk->link_room) {
        walk->link_room = walk->link_count + MIN(walk->link_count, REPORT_EVERY);
        if (!gcs_big_reserve(&walk->links, walk->link_room, sizeof(Link), walk->error)) return false;
    }
    walk->links[walk->link_count] = (Link){from, join->first_link};
    join->first_link = walk->link_count;
    join->last_linked = from;
    return true;
}

/* Pushes `object` as step `depth`. Until the end of the walk, a join's place in `dominators` holds its number. */
static inline bool enter(Walk *walk, uint32_t depth, GcsObject object, bool is_join) {
    GcsHeap *heap = walk->heap;
    if (depth >= walk->stack_room) {
        walk->stack_room = depth + MIN(depth, REPORT_EVERY);
        if (!gcs_big_reserve(&walk->stack, walk->stack_room, sizeof(Step), walk->error)) return false;
    }
    const Step *parent = &walk->stack[depth - 1];
    heap->top_down[walk->visit_count++] = object;
    if (is_join)
        walk->joins[++walk->join_count] = (Join){walk->visit_count, parent->visit, parent->anchor, {depth - 1}};
    heap->dominators[object] = is_join ? walk->join_count : parent->object;
    walk->stack[depth] =
        (Step){object, walk->visit_count, is_join ? walk->join_count : parent->anchor, heap->edge_starts[object]};
    if (walk->visit_count % REPORT_EVERY) return true;
    gcs_progress_advance(REPORT_EVERY);
    return gcs_check_interrupt(walk->error);
}

/* Edges into roots change no dominator, and are skipped. */
static bool walk_from(Walk *walk, GcsObject root) {
    const GcsHeap *heap = walk->heap;
    if (!enter(walk, 1, root, true)) return false;
    for (uint32_t depth = 1; depth > 0;) {
        Step *step = &walk->stack[depth];
        uint32_t edge = step->next_edge++, end = heap->edge_starts[step->object + 1];
        if (edge > end) {
            depth--;
            continue;
        }
        GcsObject target = edge < end ? heap->edge_targets[edge] : gcs_heap_class_object(heap, step->object);
        if (edge + PREFETCH_AHEAD < end) {
            GcsObject later = heap->edge_targets[edge + PREFETCH_AHEAD];
            __builtin_prefetch(&heap->edge_starts[later]);
            __builtin_prefetch(&heap->shapes[later]);
            __builtin_prefetch(&heap->dominators[later]);
        }
        if (target == GCS_NO_OBJECT) continue;
        bool is_join = gcs_bits_has(walk->is_join, target);
        if (is_join && gcs_bits_has(walk->is_root, target)) continue;
        bool is_new = !is_join || heap->dominators[target] == GCS_UNREACHABLE;
        if (!(is_new ? enter(walk, ++depth, target, is_join) : note_edge(walk, depth, heap->dominators[target])))
            return false;
    }
    return true;
}

/* The join with the least `semi` on the way up from `number`, among those from `lowest` on. Compresses the path:
 * up with the anchors turned round, then down again. */
static uint32_t find_least(Join *joins, uint32_t number, uint32_t lowest) {
    uint32_t below = 0;
    while (joins[number].anchor >= lowest) {
        uint32_t above = joins[number].anchor;
        joins[number].anchor = below;
        below = number;
        number = above;
    }
    while (below) {
        Join *join = &joins[below], *above = &joins[number];
        number = below;
        below = join->anchor;
        join->anchor = above->anchor;
        if (joins[above->least].semi < joins[join->least].semi) join->least = above->least;
    }
    return joins[number].least;
}

/* The first join that was visited after the semidominator of `number`. */
static uint32_t first_below_semi(const Join *joins, uint32_t number) {
    uint32_t semi = joins[number].semi, stride = 1;
    for (; stride < number && joins[number - stride].visit > semi; stride *= 2) number -= stride;
    while (stride /= 2)
        if (stride < number && joins[number - stride].visit > semi) number -= stride;
    return number;
}

static void find_semidominators(Walk *walk) {
    Join *joins = walk->joins;
    for (uint32_t number = 1; number <= walk->join_count; number++) {
        joins[number].least = number;
        joins[number].first_waiting = 0;
    }
    for (uint32_t number = walk->join_count; number > 0; number--) {
        Join *join = &joins[number];
        for (uint32_t link = join->first_link; link && join->semi; link = walk->links[link].next) {
            uint32_t semi = joins[find_least(joins, walk->links[link].from, number + 1)].semi;
            join->semi = MIN(join->semi, semi);
        }
        join->same_as = 0;
        if (join->semi && joins[join->anchor].visit > join->semi) {
            Join *bucket = &joins[first_below_semi(joins, number)];
            join->next_waiting = bucket->first_waiting;
            bucket->first_waiting = number;
        }
        for (uint32_t waiting = join->first_waiting, next; waiting; waiting = next) {
            next = joins[waiting].next_waiting;
            uint32_t least = find_least(joins, waiting, number);
            joins[waiting].same_as = joins[least].semi < joins[waiting].semi ? least : 0;
        }
    }
}

static void settle_joins(Walk *walk) {
    GcsHeap *heap = walk->heap;
    for (Join *join = walk->joins + 1; join <= walk->joins + walk->join_count; join++) {
        if (join->same_as) join->semi = walk->joins[join->same_as].semi;
        heap->dominators[heap->top_down[join->visit - 1]] = join->semi ? heap->top_down[join->semi - 1] : GCS_HEAP_TOP;
    }
}

static bool find_dominators(Walk *walk) {
    GcsHeap *heap = walk->heap;
    if (!(heap->dominators = gcs_big_new(GcsObject, heap->object_count, walk->error)) ||
        !(heap->top_down = gcs_big_new(GcsObject, heap->object_count, walk->error)) ||
        !(walk->stack = gcs_big_new(Step, 1, walk->error)) || !find_joins(walk))
        return false;
    memset(heap->dominators, 0xFF, heap->object_count * sizeof(GcsObject));
    for (const GcsRoot *root = heap->roots; root < heap->roots + heap->root_count; root++)
        if (!root->is_edge && heap->dominators[root->object] == GCS_UNREACHABLE && !walk_from(walk, root->object))
            return false;
    gcs_big_clear(&walk->stack);
    find_semidominators(walk);
    settle_joins(walk);
    heap->reachable_count = walk->visit_count;
    return true;
}

static inline void add_retained(GcsHeap *heap, GcsObject object, uint64_t bytes) {
    uint64_t units = (gcs_heap_retained(heap, object) + bytes) / 8;
    heap->retained_low[object] = (uint32_t)units;
    if (heap->retained_high) heap->retained_high[object] = (uint32_t)(units >> 32);
}

static bool sum_retained(GcsHeap *heap, GError **error) {
    if (!(heap->retained_low = gcs_big_new(uint32_t, heap->object_count, error))) return false;
    if (heap->total_bytes / 8 > UINT32_MAX && !(heap->retained_high = gcs_big_new(uint32_t, heap->object_count, error)))
        return false;
    uint64_t reachable_bytes = 0;
    for (uint32_t i = heap->reachable_count; i-- > 0;) {
        GcsObject later = heap->top_down[i - MIN(i, 2 * PREFETCH_AHEAD)];
        __builtin_prefetch(&heap->shapes[later]);
        __builtin_prefetch(&heap->dominators[later]);
        __builtin_prefetch(&heap->retained_low[later]);
        GcsObject object = heap->top_down[i], dominator = heap->dominators[object];
        uint64_t shallow = gcs_heap_shallow(heap, object);
        reachable_bytes += shallow;
        add_retained(heap, object, shallow);
        if (dominator != GCS_HEAP_TOP) add_retained(heap, dominator, gcs_heap_retained(heap, object));
    }
    heap->reachable_bytes = reachable_bytes;
    return true;
}

bool gcs_dominator_tree_build(GcsHeap *heap, GError **error) {
    Walk walk = {heap, .error = error};
    bool found = find_dominators(&walk);
    void *scratch[] = {walk.is_join, walk.is_root, walk.joins, walk.links, walk.stack};
    for (size_t i = 0; i < G_N_ELEMENTS(scratch); i++) gcs_big_free(scratch[i]);
    return found && sum_retained(heap, error);
}
