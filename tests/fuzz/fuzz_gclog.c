/* Any bytes as one log, and as two rotated files: they are read, or refused with a message. */
#include "parsers/gclog/gclog.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count);

static void describe(G_GNUC_UNUSED GcsSink *sink, const GcsRunInfo *info) { g_assert(info->name); }

static void add(G_GNUC_UNUSED GcsSink *sink, const GcsEvent *event) {
    g_assert(event->type < GCS_EVENT_TYPE_COUNT && !isinf(event->uptime_s) && !isinf(event->epoch_ms));
    if (event->type != GCS_EVENT_PAUSE) return;
    const GcsPause *pause = (const GcsPause *)event;
    g_assert(event->file && pause->duration_ms >= 0 && pause->kind < GCS_PAUSE_KIND_COUNT && strlen(pause->name) > 0);
    for (uint32_t i = 0; i < pause->phase_count; i++)
        g_assert(pause->phases[i].name && pause->phases[i].duration_ms >= 0);
}

static GcsSink *open_piece(G_GNUC_UNUSED GcsLogOutput *output) {
    return g_memdup2(&(GcsSink){describe, add}, sizeof(GcsSink));
}
static void close_piece(G_GNUC_UNUSED GcsLogOutput *output, GcsSink *piece) { g_free(piece); }

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count) {
    g_autoptr(GPtrArray) sources = gcs_sources_new();
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GError) error = NULL;
    size_t cut = count % 2 ? count : count / 2;
    if (!gcs_sources_add_bytes(sources, "gc.log.0", bytes, cut, NULL)) return 0;
    if (cut < count && !gcs_sources_add_bytes(sources, "gc.log.1", bytes + cut, count - cut, NULL)) return 0;
    GcsLogOutput output = {open_piece, close_piece};
    bool is_read = gcs_logs_read(sources, &output, warnings, &error);
    g_assert(is_read == !error);
    return 0;
}
