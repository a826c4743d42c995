#include "parsers/hprof/locator.h"

static const char SPANS[] = "hprof.spans", RUN_STARTS[] = "hprof.run_starts", RUN_SPANS[] = "hprof.run_spans";

static size_t word_count_of(const GcsHeap *heap) { return heap->object_count / 32 + 1; }

/* The last run that starts at or before `object`. */
static uint32_t run_of(const GcsAddressWord *run_starts, GcsObject object) {
    return gcs_words_count_through(run_starts, object) - 1;
}

bool gcs_hprof_locator_build(GcsHprofReader *reader, const GcsHprofRuns *const *lists, size_t list_count,
                             GError **error) {
    GcsHeap *heap = reader->heap;
    GcsHprofContents *dump = &reader->survey.dump;
    GcsAddressWord *starts = gcs_big_new(GcsAddressWord, word_count_of(heap), error);
    if (!starts) return false;
    gcs_heap_set_column(heap, RUN_STARTS, starts, word_count_of(heap) * sizeof *starts);
    for (size_t list = 0; list < list_count; list++)
        for (size_t i = 0; i < lists[list]->count; i++) gcs_words_add(starts, lists[list]->items[i].first);
    uint32_t run_count = gcs_words_rank(starts, word_count_of(heap));
    uint32_t *spans = gcs_big_new(uint32_t, run_count, error);
    if (!spans) return false;
    gcs_heap_set_column(heap, RUN_SPANS, spans, run_count * sizeof *spans);
    for (size_t list = 0; list < list_count; list++)
        for (size_t i = 0; i < lists[list]->count; i++)
            spans[run_of(starts, lists[list]->items[i].first)] = lists[list]->items[i].span;
    gcs_heap_set_column(heap, SPANS, g_steal_pointer(&dump->spans.items), dump->spans.count * sizeof(GcsHprofSpan));
    return true;
}

bool gcs_hprof_locator_load(GcsHprofLocator *locator, GcsHeap *heap, GError **error) {
    const GcsHeapColumn *spans, *starts, *runs, *statics;
    if (!(spans = gcs_heap_column(heap, SPANS, error)) || !(starts = gcs_heap_column(heap, RUN_STARTS, error)) ||
        !(runs = gcs_heap_column(heap, RUN_SPANS, error)) ||
        !(statics = gcs_heap_column(heap, GCS_HPROF_STATICS_COLUMN, error)))
        return false;
    *locator = (GcsHprofLocator){spans->items,
                                 starts->items,
                                 runs->items,
                                 statics->items,
                                 spans->bytes / sizeof(GcsHprofSpan),
                                 runs->bytes / sizeof(uint32_t)};
    bool is_sound = starts->bytes == word_count_of(heap) * sizeof(GcsAddressWord) &&
                    statics->bytes == heap->field_count * sizeof(uint64_t);
    for (size_t i = 0; i < locator->span_count; i++) is_sound &= locator->spans[i].position <= INT64_MAX;
    return is_sound || gcs_heap_fail_damaged(heap, "places of records", error);
}

const GcsHprofSpan *gcs_hprof_locate(const GcsHprofLocator *locator, GcsObject object) {
    uint32_t run = run_of(locator->run_starts, object);
    uint32_t span = run < locator->run_count ? locator->run_spans[run] : GCS_NONE;
    return span < locator->span_count ? &locator->spans[span] : NULL;
}
