#include "analysis/heap/thread_facts.h"
#include "lib/model/heap_derived.h"

static const char FACT[] = "threads", STACKLESS_FACT[] = "threads_without_stack";
static const char VIRTUAL_THREAD[] = "java.lang.VirtualThread";

enum { LONGEST_NAME = 200 };

/* The bits of JVMTI's thread state, which Thread.threadStatus holds. */
static const char *platform_state(int64_t status) {
    static const struct {
        int bit;
        const char *name;
    } STATES[] = {{0x4, "RUNNABLE"},       {0x400, "BLOCKED"},  {0x10, "WAITING"},
                  {0x20, "TIMED_WAITING"}, {0x2, "TERMINATED"}, {0x1, "RUNNABLE"}};
    for (size_t i = 0; i < G_N_ELEMENTS(STATES); i++)
        if (status & STATES[i].bit) return STATES[i].name;
    return "NEW";
}

/* VirtualThread's state numbers change between releases, but the dump has its constants. */
static const char *virtual_state(GcsHeapValues *values, GcsObject thread) {
    static const struct {
        const char *constant, *name;
    } STATES[] = {{"NEW", "NEW"},
                  {"PARKED", "WAITING"},
                  {"PINNED", "WAITING"},
                  {"WAIT", "WAITING"},
                  {"TIMED_PARKED", "TIMED_WAITING"},
                  {"TIMED_PINNED", "TIMED_WAITING"},
                  {"TIMED_WAIT", "TIMED_WAITING"},
                  {"BLOCKED", "BLOCKED"},
                  {"TERMINATED", "TERMINATED"}};
    const GcsHeap *heap = values->heap;
    GcsJavaValue state = gcs_values_field(values, thread, "state");
    if (state.type != GCS_TYPE_INT) return NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(STATES); i++) {
        uint32_t field = gcs_heap_find_field(heap, gcs_heap_class_index(heap, thread), STATES[i].constant);
        if (field != GCS_NONE && gcs_values_static(values, field).integer == state.integer) return STATES[i].name;
    }
    return "RUNNABLE";
}

/* A subclass may have a field of the same name, so the search starts in `class_index`. */
static GcsJavaValue read_field(GcsHeapValues *values, GcsObject object, uint32_t class_index, const char *name) {
    GcsRecord record;
    uint32_t field = gcs_heap_find_field(values->heap, class_index, name);
    return gcs_values_read(values, object, &record) ? gcs_record_field(values->heap, &record, field)
                                                    : (GcsJavaValue){0};
}

static uint32_t thread_class_of(const GcsHeap *heap, GcsObject object) {
    uint32_t index = object == GCS_NO_OBJECT ? GCS_NONE : gcs_heap_class_index(heap, object);
    while (index != GCS_NONE && !g_str_equal(heap->classes[index].name, "java.lang.Thread"))
        index = heap->classes[index].super;
    return index;
}

static bool is_virtual(const GcsHeap *heap, GcsObject object) {
    return object != GCS_NO_OBJECT && g_str_equal(gcs_heap_class_name(heap, object), VIRTUAL_THREAD);
}

static json_t *describe(GcsHeap *heap, GcsHeapValues *values, GcsObject object) {
    uint32_t class_index = thread_class_of(heap, object);
    if (class_index == GCS_NONE) return json_null();
    GcsObject name_object = gcs_heap_follow(heap, object, gcs_heap_find_field(heap, class_index, "name"));
    g_autofree char *name = gcs_values_dup_string(values, name_object, LONGEST_NAME);
    if (is_virtual(heap, object))
        return json_pack("{ss?ss?sb}", "name", name, "state", virtual_state(values, object), "is_daemon", true);
    GcsObject holder = gcs_heap_follow(heap, object, gcs_heap_find_field(heap, class_index, "holder"));
    if (holder != GCS_NO_OBJECT) class_index = gcs_heap_class_index(heap, object = holder);
    GcsJavaValue status = read_field(values, object, class_index, "threadStatus");
    return json_pack("{ss?ss?sb}", "name", name, "state", status.type ? platform_state(status.integer) : NULL,
                     "is_daemon", read_field(values, object, class_index, "daemon").integer != 0);
}

/* One that is parked or waits for a carrier has a continuation with frames. */
static uint64_t count_without_stack(const GcsHeap *heap, uint64_t *listed) {
    uint32_t class_index = gcs_heap_find_class(heap, VIRTUAL_THREAD);
    if (class_index == GCS_NONE || !heap->classes[class_index].instance_count) return 0;
    for (uint32_t i = 0; i < heap->thread_count; i++)
        if (heap->threads[i].object != GCS_NO_OBJECT) gcs_bits_add(listed, heap->threads[i].object);
    uint32_t continuation = gcs_heap_find_field(heap, class_index, "cont");
    uint32_t tail = gcs_heap_find_field(heap, gcs_heap_find_class(heap, "jdk.internal.vm.Continuation"), "tail");
    uint64_t count = 0;
    for (GcsObject object = 0; object < heap->object_count; object++)
        if (gcs_heap_class_index(heap, object) == class_index && !gcs_bits_has(listed, object))
            count += gcs_heap_follow(heap, gcs_heap_follow(heap, object, continuation), tail) != GCS_NO_OBJECT;
    return count;
}

bool gcs_thread_facts_derive(GcsHeap *heap, GcsHeapValues *values, GError **error) {
    gcs_autobig uint64_t *listed = gcs_bits_new(heap->object_count, error);
    if (!listed) return false;
    json_t *threads = json_array();
    uint32_t virtual_count = 0;
    for (uint32_t i = 0; i < heap->thread_count; i++) {
        GcsObject object = heap->threads[i].object;
        bool is_past_limit = is_virtual(heap, object) && ++virtual_count > GCS_MAX_NAMED_VIRTUAL_THREADS;
        json_array_append_new(threads, is_past_limit ? json_null() : describe(heap, values, object));
    }
    gcs_heap_set_fact(heap, FACT, threads);
    gcs_heap_set_fact(heap, STACKLESS_FACT, json_integer((json_int_t)count_without_stack(heap, listed)));
    return true;
}

GcsThreadFacts gcs_thread_facts(const GcsHeap *heap, uint32_t thread) {
    const json_t *facts = json_array_get(gcs_heap_fact(heap, FACT), thread);
    bool virtual = is_virtual(heap, heap->threads[thread].object);
    return (GcsThreadFacts){.name = json_string_value(json_object_get(facts, "name")),
                            .state = json_string_value(json_object_get(facts, "state")),
                            .is_daemon = virtual || json_is_true(json_object_get(facts, "is_daemon")),
                            .is_virtual = virtual};
}

/* HotSpot puts this frame, which never ran, on top of that thread's stack. */
bool gcs_thread_ran_out_of_memory(const GcsHeap *heap, uint32_t thread) {
    if (!heap->threads[thread].frame_count) return false;
    const GcsFrame *top = &heap->frames[heap->threads[thread].first_frame];
    return g_str_equal(top->class_name, "java.lang.OutOfMemoryError") && g_str_equal(top->method, "<init>");
}

char *gcs_thread_dup_title(const GcsHeap *heap, uint32_t thread) {
    const char *name = json_string_value(json_object_get(json_array_get(gcs_heap_fact(heap, FACT), thread), "name"));
    return name && *name ? g_strdup_printf("\"%s\"", name) : g_strdup_printf("#%u", heap->threads[thread].serial);
}

uint64_t gcs_threads_without_stack(const GcsHeap *heap) {
    return (uint64_t)json_integer_value(gcs_heap_fact(heap, STACKLESS_FACT));
}
