#include "lib/engine/simulation.h"

#include "lib/engine/cohort.h"

double gcs_simulation_uptime_s(const GcsSimulation *simulation) {
    const GcsWorkload *workload = simulation->workload;
    return workload->start.uptime_s + gcs_workload_seconds_at(workload, simulation->clock) + simulation->paused_s;
}

static double loaded_bytes(const GcsSimulation *simulation) {
    double rate = simulation->workload->metaspace_bytes_per_s;
    return rate > 0 ? rate * gcs_workload_seconds_at(simulation->workload, fmax(simulation->clock, 0)) : 0;
}

double gcs_simulation_metaspace_bytes(const GcsSimulation *simulation) {
    return simulation->workload->metaspace_start_bytes + loaded_bytes(simulation) -
           simulation->metaspace_unloaded_bytes;
}

void gcs_simulation_unload_classes(GcsSimulation *simulation) {
    simulation->metaspace_unloaded_bytes = simulation->workload->metaspace_dying_share * loaded_bytes(simulation);
    simulation->metaspace_trigger_bytes = gcs_metaspace_trigger(
        simulation->config, (uint64_t)gcs_simulation_metaspace_bytes(simulation), simulation->metaspace_trigger_bytes);
}

uint64_t gcs_simulation_start_heap_bytes(const GcsSimulation *simulation) {
    const GcsHeapConfig *config = simulation->config;
    uint64_t grown = gcs_align_down((uint64_t)simulation->workload->start.heap_bytes, config->alignment_bytes);
    return CLAMP(grown, config->initial_heap_bytes, config->max_heap_bytes);
}

double gcs_simulation_cycle_end(const GcsSimulation *simulation, double live_bytes) {
    if (simulation->options.habits.cycle_bytes > 0) return simulation->clock + simulation->options.habits.cycle_bytes;
    const GcsWorkload *workload = simulation->workload;
    double seconds = gcs_workload_seconds_at(workload, workload->total_bytes);
    double ms = simulation->costs.cycle_fixed_ms + simulation->costs.cycle_ms_per_live_byte * live_bytes;
    return simulation->clock + (seconds > 0 ? workload->total_bytes / seconds * ms / 1000 : live_bytes);
}

void gcs_simulation_register(GcsSimulation *simulation, GcsCell cell) {
    if (simulation->options.verifies) gcs_cells_add(&simulation->ledger, cell);
}

void gcs_simulation_fill_eden(GcsSimulation *simulation) {
    GcsSpace *eden = &simulation->eden;
    GcsCohort cohort = {.from = simulation->cohort_start,
                        .to = simulation->clock,
                        .share = simulation->small_share,
                        .most_bytes = fmin(simulation->cohort_fill, (double)gcs_space_free_bytes(eden)),
                        .serial = simulation->cohort_count++};
    size_t first = eden->cells.count;
    gcs_cohort_cut(simulation->workload, &cohort, &eden->cells);
    for (size_t i = first; i < eden->cells.count; i++) {
        GcsCell *cell = &eden->cells.at[i];
        cell->address = eden->base + eden->used;
        eden->used += cell->bytes;
        gcs_simulation_register(simulation, *cell);
    }
    simulation->cohort_start = simulation->clock;
    simulation->cohort_fill = 0;
}

void gcs_simulation_eden_moved(GcsSimulation *simulation) { simulation->eden_fill = (double)simulation->eden.used; }

GcsScavenge gcs_simulation_scavenge(GcsSimulation *simulation, uint64_t capacity_bytes) {
    gcs_simulation_fill_eden(simulation);
    double usable = (double)capacity_bytes * (1 - simulation->options.habits.survivor_unused_share);
    GcsScavenge scavenge = {
        .now = simulation->clock, .threshold = simulation->threshold, .survivor_limit_bytes = gcs_cell_align(usable)};
    GcsSpace to = simulation->spare;
    to.capacity = capacity_bytes;
    gcs_space_scavenge(&scavenge, &simulation->eden, &simulation->survivor, &to, &simulation->moving);
    simulation->spare = simulation->survivor;
    simulation->survivor = to;
    gcs_simulation_eden_moved(simulation);
    return scavenge;
}

void gcs_simulation_drain_young(GcsSimulation *simulation) {
    gcs_simulation_fill_eden(simulation);
    gcs_cells_add_live(&simulation->moving, &simulation->survivor.cells, simulation->clock);
    gcs_cells_add_live(&simulation->moving, &simulation->eden.cells, simulation->clock);
    gcs_space_empty(&simulation->survivor);
    gcs_space_empty(&simulation->eden);
    gcs_simulation_eden_moved(simulation);
}

static GcsHeapSizes measure(const GcsSimulation *simulation) {
    GcsHeapSizes sizes;
    for (size_t id = 0; id < GCS_SPACE_COUNT; id++) sizes.used[id] = sizes.capacity[id] = NAN;
    simulation->ops->measure(simulation, &sizes);
    double metaspace = floor(gcs_simulation_metaspace_bytes(simulation));
    if (metaspace > 0) sizes.used[GCS_SPACE_METASPACE] = sizes.capacity[GCS_SPACE_METASPACE] = metaspace;
    return sizes;
}

static void emit(const GcsSimulation *simulation, const GcsEvent *event) {
    GcsSink *sink = simulation->options.sink;
    if (sink && !simulation->is_warming_up) sink->add(sink, event);
}

static const char *find_fault(GcsSimulation *simulation) {
    const GcsSpace *young[] = {&simulation->eden, &simulation->survivor, &simulation->spare};
    uint64_t live = simulation->ops->old_live_bytes(simulation);
    live += gcs_cells_live_bytes(&simulation->moving, simulation->clock);
    for (size_t i = 0; i < G_N_ELEMENTS(young); i++) {
        const char *fault = gcs_space_check(young[i]);
        if (fault) return fault;
        live += gcs_cells_live_bytes(&young[i]->cells, simulation->clock);
    }
    g_auto(GcsCells) all = simulation->ledger;
    simulation->ledger = (GcsCells){0};
    gcs_cells_add_live(&simulation->ledger, &all, simulation->clock);
    if (live < simulation->ledger.bytes) return "a live cell was lost";
    if (live > simulation->ledger.bytes) return "the heap holds live bytes that were never allocated";
    return simulation->ops->check(simulation);
}

GcsPause gcs_simulation_begin_pause(GcsSimulation *simulation, GcsPauseKind kind, const char *name, const char *cause) {
    GcsPause pause = gcs_pause_blank();
    pause.kind = kind;
    pause.name = name;
    pause.cause = cause;
    pause.at.uptime_s = gcs_simulation_uptime_s(simulation);
    if (kind == GCS_PAUSE_YOUNG || kind == GCS_PAUSE_MIXED || kind == GCS_PAUSE_FULL)
        pause.gc_id = (double)simulation->next_gc_id++;
    GcsHeapSizes sizes = measure(simulation);
    for (size_t id = 0; id < GCS_SPACE_COUNT; id++) pause.space[id].before = sizes.used[id];
    return pause;
}

void gcs_simulation_end_pause(GcsSimulation *simulation, GcsPause *pause, double duration_ms,
                              const GcsScavenge *scavenge) {
    GcsHeapSizes sizes = measure(simulation);
    for (size_t id = 0; id < GCS_SPACE_COUNT; id++) {
        pause->space[id].after = sizes.used[id];
        pause->space[id].capacity = sizes.capacity[id];
    }
    GcsAgeTable ages = {0};
    for (size_t age = 1; scavenge && age <= GCS_CELL_MAX_AGE; age++) ages.bytes[age] = (double)scavenge->age_bytes[age];
    pause->ages = scavenge ? &ages : NULL;
    pause->duration_ms = duration_ms;
    pause->workers = simulation->config->parallel_threads;
    emit(simulation, &pause->at);
    pause->ages = NULL;
    simulation->paused_s += duration_ms / 1000;
    if (simulation->options.verifies && !simulation->result.fault) simulation->result.fault = find_fault(simulation);
    if (++simulation->pause_count >= simulation->options.max_pauses)
        gcs_simulation_stop(simulation, GCS_ENGINE_TOO_MANY_PAUSES);
}

GcsCycle gcs_simulation_begin_cycle(GcsSimulation *simulation, const char *cause) {
    GcsCycle cycle = gcs_cycle_blank();
    cycle.cause = cause;
    cycle.gc_id = (double)simulation->next_gc_id++;
    cycle.at.uptime_s = gcs_simulation_uptime_s(simulation);
    return cycle;
}

void gcs_simulation_end_cycle(GcsSimulation *simulation, GcsCycle *cycle) {
    cycle->duration_ms = 1000 * (gcs_simulation_uptime_s(simulation) - cycle->at.uptime_s);
    simulation->alarm = INFINITY;
    emit(simulation, &cycle->at);
}

void gcs_simulation_stop(GcsSimulation *simulation, GcsEngineEnd end) {
    if (!gcs_simulation_runs(simulation)) return;
    simulation->result.end = end;
    if (end == GCS_ENGINE_TOO_MANY_PAUSES) return;
    GcsNotice notice = {.at = gcs_event_blank(GCS_EVENT_NOTICE), .kind = GCS_NOTICE_OUT_OF_MEMORY_ERROR, .count = NAN};
    notice.at.uptime_s = gcs_simulation_uptime_s(simulation);
    notice.text = end == GCS_ENGINE_OUT_OF_HEAP      ? "Java heap space"
                  : end == GCS_ENGINE_OVERHEAD_LIMIT ? "GC overhead limit exceeded"
                  : simulation->config->jdk < 8      ? "PermGen space"
                                                     : "Metaspace";
    emit(simulation, &notice.at);
}

void gcs_simulation_describe(const GcsSimulation *simulation, bool has_ended) {
    const GcsHeapConfig *config = simulation->config;
    GcsSink *sink = simulation->options.sink;
    if (!sink) return;
    GcsRunInfo info = gcs_run_info_blank(GCS_LOG_SIMULATED);
    info.collector = config->collector;
    info.is_generational = true;
    info.has_permgen = config->jdk < 8;
    info.name = simulation->options.name;
    info.jdk_min = info.jdk_max = (int)config->jdk;
    info.parallel_workers = config->parallel_threads;
    info.heap_min_bytes = (double)config->min_heap_bytes;
    info.heap_initial_bytes = (double)config->initial_heap_bytes;
    info.heap_max_bytes = (double)config->max_heap_bytes;
    if (config->collector == GCS_COLLECTOR_G1) info.region_bytes = (double)config->g1.region_bytes;
    info.first_uptime_s = simulation->workload->start.uptime_s;
    info.has_header = simulation->workload->start.history_bytes <= 0;
    info.has_exit = has_ended;
    if (has_ended) {
        GcsHeapSizes sizes = measure(simulation);
        for (size_t id = 0; id < GCS_SPACE_COUNT; id++)
            info.exit[id] = (GcsOccupancy){NAN, sizes.used[id], sizes.capacity[id]};
        info.last_uptime_s = gcs_simulation_uptime_s(simulation);
    }
    sink->describe(sink, &info);
}
