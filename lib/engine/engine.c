/* The application's side of a run: it allocates, loads classes and asks for collections. */
#include "lib/base/progress.h"
#include "lib/base/units.h"
#include "lib/engine/cohort.h"
#include "lib/engine/simulation.h"

/* Smaller objects are slices of a cohort. If they bypass eden, they do so in batches of this size. */
static const uint64_t LARGE_OBJECT_BYTES = 256 * GCS_KIB;
static const double MIN_TLAB_BYTES = 2048, MAX_TLAB_WASTE_SHARE = 0.5;
static const double SMALL_OBJECT_BYTES = 64;
static const double TLAB_REFILL_WASTE_SHARE = 1.0 / 64; /* TLABRefillWasteFraction: a larger rest keeps the TLAB */
static const double WARM_UP_EDENS = 20;                 /* enough to fill every age */
/* Each space has its own range of addresses; old starts at 0. */
static const uint64_t SPACE_RANGE_BYTES = UINT64_C(1) << 48;

typedef struct {
    uint64_t object_bytes, unit_bytes;
    double spacing, due; /* on the clock */
    uint64_t serial;
} ObjectStream;

typedef struct {
    GcsSimulation simulation;
    double eden_per_clock; /* small objects that are really allocated */
    ObjectStream streams[GCS_MAX_OBJECT_SIZES];
    size_t stream_count;
    size_t next_request;
    double system_gc_due;
    /* The phases' humongous objects: the next one's birth, and the phases that its birth and death were found in. */
    double humongous_total, humongous_due;
    size_t birth_phase, death_phase;
} Mutator;

/* The clock at which a running total of the phases reaches `total`. `*index` only moves forward. */
static double clock_of_total(const GcsWorkload *workload, size_t *index, bool of_freed, double total) {
    for (; *index < workload->phase_count; ++*index) {
        GcsWorkloadPhase phase = workload->phases[*index],
                         before = *index ? workload->phases[*index - 1] : (GcsWorkloadPhase){0};
        double from = of_freed ? before.humongous_freed_bytes : before.humongous_allocated_bytes;
        double to = of_freed ? phase.humongous_freed_bytes : phase.humongous_allocated_bytes;
        if (to >= total) return before.end_bytes + (phase.end_bytes - before.end_bytes) * (total - from) / (to - from);
    }
    return INFINITY;
}

static void plan_humongous(Mutator *mutator) {
    const GcsWorkload *workload = mutator->simulation.workload;
    double unit = workload->humongous_unit_bytes;
    mutator->humongous_due =
        unit > 0 ? clock_of_total(workload, &mutator->birth_phase, false, mutator->humongous_total + unit / 2)
                 : INFINITY;
}

static void plan_streams(Mutator *mutator) {
    GcsSimulation *simulation = &mutator->simulation;
    const GcsWorkload *workload = simulation->workload;
    simulation->small_share = 1;
    for (size_t i = 0; i < workload->size_count; i++) {
        uint64_t bytes = gcs_cell_align(workload->sizes[i].bytes);
        double share = fmin(workload->sizes[i].share, simulation->small_share);
        if (share <= 0 || !bytes || (bytes < LARGE_OBJECT_BYTES && !simulation->ops->bypasses_eden(simulation, bytes)))
            continue;
        uint64_t unit = MAX(bytes, LARGE_OBJECT_BYTES);
        double spacing = (double)unit / share;
        mutator->streams[mutator->stream_count++] = (ObjectStream){bytes, unit, spacing, spacing / 2, 0};
        simulation->small_share -= share;
    }
    double removed = simulation->config->escape_analysis ? workload->escape_share : 0;
    mutator->eden_per_clock = fmax(simulation->small_share - removed, 0);
}

/* The share of eden that TLABs leave unused: each thread's last one is half empty at a pause, and every other is
 * retired with a rest too small for the next object. */
static double tlab_waste_share(const GcsSimulation *simulation) {
    const GcsHeapConfig *config = simulation->config;
    const GcsWorkload *workload = simulation->workload;
    double eden = (double)simulation->eden.capacity;
    if (!workload->threads || !config->uses_tlabs || eden <= 0) return 0;
    double refills = 100.0 / (2 * config->tlab_waste_percent);
    double tlab =
        fmax(config->tlab_bytes ? (double)config->tlab_bytes : eden / workload->threads / refills, MIN_TLAB_BYTES);
    if (config->collector == GCS_COLLECTOR_G1) tlab = fmin(tlab, (double)config->g1.region_bytes / 2);
    double rest = SMALL_OBJECT_BYTES / 2;
    for (size_t i = 0; i < workload->size_count; i++)
        rest += workload->sizes[i].share * fmin(workload->sizes[i].bytes, tlab * TLAB_REFILL_WASTE_SHARE) / 2;
    return fmin(workload->threads * tlab / 2 / eden + rest / tlab, MAX_TLAB_WASTE_SHARE);
}

static double eden_room(const GcsSimulation *simulation) {
    double capacity = (double)simulation->eden.capacity;
    return capacity - fmin(simulation->options.habits.eden_unused_bytes, capacity / 4) - simulation->eden_fill;
}

static void allocate_object(GcsSimulation *simulation, uint64_t object_bytes, GcsCell cell) {
    if (!simulation->ops->bypasses_eden(simulation, object_bytes) &&
        (double)cell.bytes > (double)simulation->eden.capacity - simulation->eden_fill)
        simulation->ops->collect_young(simulation);
    if (!gcs_simulation_runs(simulation)) return;
    simulation->result.allocated_bytes += (double)cell.bytes;
    if (simulation->ops->bypasses_eden(simulation, object_bytes) ||
        (double)cell.bytes > (double)simulation->eden.capacity - simulation->eden_fill) {
        simulation->ops->allocate_old(simulation, cell);
        return;
    }
    gcs_simulation_register(simulation, cell);
    simulation->eden_fill += (double)cell.bytes;
    gcs_space_place(&simulation->eden, &cell);
}

static void allocate_from_stream(GcsSimulation *simulation, ObjectStream *stream) {
    GcsCell cell = {.bytes = stream->unit_bytes,
                    .death = gcs_object_death(simulation->workload, simulation->clock, stream->serial++),
                    .is_object = stream->unit_bytes == stream->object_bytes};
    stream->due += stream->spacing;
    allocate_object(simulation, stream->object_bytes, cell);
}

static void allocate_humongous(Mutator *mutator) {
    const GcsWorkload *workload = mutator->simulation.workload;
    double middle = mutator->humongous_total + workload->humongous_unit_bytes / 2;
    GcsCell cell = {.bytes = gcs_cell_align(workload->humongous_object_bytes),
                    .death = clock_of_total(workload, &mutator->death_phase, true, middle),
                    .is_object = true};
    mutator->humongous_total += workload->humongous_unit_bytes;
    plan_humongous(mutator);
    if (cell.bytes) allocate_object(&mutator->simulation, cell.bytes, cell);
}

static void collect_for_metaspace(GcsSimulation *simulation) {
    const GcsCollectorOps *ops = simulation->ops;
    const char *cause = simulation->config->jdk < 8 ? "Permanent Generation Full" : "Metadata GC Threshold";
    (ops->start_cycle && simulation->config->jdk >= 8 ? ops->start_cycle : ops->collect_full)(simulation, cause);
}

static void serve_request(GcsSimulation *simulation, const GcsRequest *request) {
    const GcsHeapConfig *config = simulation->config;
    const GcsCollectorOps *ops = simulation->ops;
    switch (request->kind) {
    case GCS_REQUEST_SYSTEM_GC:
        if (!config->explicit_gc_disabled)
            (config->explicit_gc_concurrent && ops->start_cycle ? ops->start_cycle : ops->collect_full)(simulation,
                                                                                                        "System.gc()");
        break;
    case GCS_REQUEST_INSPECTION: ops->collect_full(simulation, "Heap Inspection Initiated GC"); break;
    case GCS_REQUEST_METASPACE:
        if ((double)config->metaspace_trigger_bytes <= request->metaspace_bytes) collect_for_metaspace(simulation);
        break;
    case GCS_REQUEST_CODE_CACHE:
        (ops->start_cycle ? ops->start_cycle : ops->collect_full)(simulation, "CodeCache GC Threshold");
        break;
    case GCS_REQUEST_CYCLE:
        if (ops->start_cycle)
            ops->start_cycle(simulation, config->collector == GCS_COLLECTOR_G1 ? "G1 Periodic Collection" : NULL);
        break;
    }
}

static double clock_per_second(const GcsWorkload *workload) {
    double seconds = gcs_workload_seconds_at(workload, workload->total_bytes);
    return seconds > 0 ? workload->total_bytes / seconds : INFINITY;
}

static double metaspace_due(const GcsSimulation *simulation) {
    const GcsWorkload *workload = simulation->workload;
    if (workload->phase_count || (workload->metaspace_bytes_per_s <= 0 && workload->metaspace_start_bytes <= 0))
        return INFINITY;
    double room = (double)simulation->metaspace_trigger_bytes - gcs_simulation_metaspace_bytes(simulation);
    if (room < 1) return fmax(simulation->clock, 0);
    if (workload->metaspace_bytes_per_s <= 0) return INFINITY;
    return fmax(simulation->clock, 0) + fmax(room / workload->metaspace_bytes_per_s * clock_per_second(workload), 1);
}

static void fill_metaspace(GcsSimulation *simulation) {
    uint64_t limit = simulation->config->max_metaspace_bytes;
    if (simulation->metaspace_trigger_bytes < limit) {
        collect_for_metaspace(simulation);
        /* Metaspace grows while a concurrent cycle runs. */
        uint64_t used = (uint64_t)gcs_simulation_metaspace_bytes(simulation);
        simulation->metaspace_trigger_bytes =
            gcs_metaspace_trigger(simulation->config, used, simulation->metaspace_trigger_bytes);
        return;
    }
    simulation->ops->collect_full(simulation,
                                  simulation->config->jdk < 8 ? "Permanent Generation Full" : "Metadata GC Threshold");
    if (gcs_simulation_metaspace_bytes(simulation) + (double)(64 * GCS_KIB) < (double)limit) return;
    simulation->ops->collect_full(simulation, "Metadata GC Clear Soft References");
    gcs_simulation_stop(simulation, GCS_ENGINE_OUT_OF_METASPACE);
}

/* Allocates small objects up to the next thing that happens, and makes it happen. */
static void step(Mutator *mutator, double end) {
    GcsSimulation *simulation = &mutator->simulation;
    const GcsWorkload *workload = simulation->workload;
    double waste = tlab_waste_share(simulation), fill_rate = mutator->eden_per_clock / (1 - waste);
    double eden_full = fill_rate > 0 ? simulation->clock + fmax(eden_room(simulation), 0) / fill_rate : INFINITY;
    const GcsRequest *request =
        mutator->next_request < workload->request_count ? &workload->requests[mutator->next_request] : NULL;
    ObjectStream *stream = NULL;
    for (size_t i = 0; i < mutator->stream_count; i++)
        if (!stream || mutator->streams[i].due < stream->due) stream = &mutator->streams[i];
    double request_due = request ? request->at_bytes : INFINITY, stream_due = stream ? stream->due : INFINITY;
    double metaspace_full = metaspace_due(simulation);
    const double dues[] = {eden_full,      simulation->alarm,      request_due,           stream_due,
                           metaspace_full, mutator->system_gc_due, mutator->humongous_due};
    double next = end;
    for (size_t i = 0; i < G_N_ELEMENTS(dues); i++) next = MIN(next, dues[i]);
    next = MAX(next, simulation->clock);

    double filled = (next - simulation->clock) * fill_rate;
    simulation->eden_fill += filled;
    simulation->cohort_fill += filled;
    simulation->result.allocated_bytes += filled;
    simulation->result.tlab_waste_bytes += filled * waste;
    simulation->clock = next;

    if (simulation->alarm <= next) {
        simulation->ops->wake(simulation);
    } else if (request && request_due <= next) {
        mutator->next_request++;
        serve_request(simulation, request);
    } else if (mutator->system_gc_due <= next) {
        mutator->system_gc_due += workload->system_gc_interval_s * clock_per_second(workload);
        serve_request(simulation, &(GcsRequest){.kind = GCS_REQUEST_SYSTEM_GC});
    } else if (metaspace_full <= next) {
        fill_metaspace(simulation);
    } else if (stream && stream_due <= next) {
        allocate_from_stream(simulation, stream);
    } else if (mutator->humongous_due <= next) {
        allocate_humongous(mutator);
    } else if (eden_full <= next) {
        simulation->ops->collect_young(simulation);
    }
}

static bool run_until(Mutator *mutator, double end, GError **error) {
    for (unsigned steps = 1; mutator->simulation.clock < end && gcs_simulation_runs(&mutator->simulation); steps++) {
        step(mutator, end);
        if (steps % 4096 == 0 && !gcs_check_interrupt(error)) return false;
    }
    return true;
}

/* Brings the heap to where a log that begins mid-run finds it. */
static bool warm_up(Mutator *mutator, GError **error) {
    GcsSimulation *simulation = &mutator->simulation;
    const GcsWorkload *workload = simulation->workload;
    const GcsHeapConfig *config = simulation->config;
    double young = config->max_young_bytes ? (double)config->max_young_bytes : (double)config->max_heap_bytes / 2;
    simulation->is_warming_up = true;
    simulation->clock = simulation->cohort_start = -fmin(workload->start.history_bytes, WARM_UP_EDENS * young);
    g_auto(GcsCells) cells = {0};
    GcsCell resident = {.bytes = gcs_cell_align(workload->start.resident_bytes), .death = INFINITY};
    if (resident.bytes) gcs_cells_add(&cells, resident);
    GcsCohort past = {
        .from = -workload->start.history_bytes, .to = simulation->clock, .share = 1, .most_bytes = INFINITY};
    gcs_cohort_cut(workload, &past, &cells);
    for (size_t i = 0; i < cells.count; i++) gcs_simulation_register(simulation, cells.at[i]);
    simulation->ops->preload(simulation, &cells, 0);
    if (!run_until(mutator, 0, error)) return false;
    if (gcs_simulation_runs(simulation) && simulation->eden_fill > 0) simulation->ops->collect_young(simulation);
    if (gcs_simulation_runs(simulation)) simulation->ops->preload(simulation, &cells, workload->start.old_bytes);
    simulation->is_warming_up = false;
    simulation->paused_s = simulation->result.allocated_bytes = simulation->result.tlab_waste_bytes = 0;
    simulation->next_gc_id = 0;
    return true;
}

static const GcsCollectorOps *const OPS[GCS_COLLECTOR_COUNT] = {[GCS_COLLECTOR_SERIAL] = &gcs_serial_ops,
                                                                [GCS_COLLECTOR_PARALLEL] = &gcs_parallel_ops,
                                                                [GCS_COLLECTOR_CMS] = &gcs_cms_ops,
                                                                [GCS_COLLECTOR_G1] = &gcs_g1_ops};

bool gcs_engine_run(const GcsHeapConfig *config, const GcsWorkload *workload, const GcsEngineOptions *options,
                    GcsEngineResult *result, GError **error) {
    if (!OPS[config->collector])
        return gcs_fail(error, GCS_ERROR_LACKING,
                        "choose -XX:+UseSerialGC, UseParallelGC, UseConcMarkSweepGC or UseG1GC",
                        "the reference collector has no model of %s", gcs_collector_names[config->collector]);
    Mutator mutator = {.simulation = {.config = config,
                                      .workload = workload,
                                      .options = options ? *options : (GcsEngineOptions){0},
                                      .costs = options && options->costs ? *options->costs : gcs_costs_default(config),
                                      .ops = OPS[config->collector],
                                      .alarm = INFINITY,
                                      .eden.base = SPACE_RANGE_BYTES,
                                      .survivor.base = 2 * SPACE_RANGE_BYTES,
                                      .spare.base = 3 * SPACE_RANGE_BYTES,
                                      .threshold = config->initial_tenuring_threshold,
                                      .metaspace_trigger_bytes = config->metaspace_trigger_bytes}};
    GcsSimulation *simulation = &mutator.simulation;
    if (!simulation->options.max_pauses) simulation->options.max_pauses = GCS_ENGINE_DEFAULT_MAX_PAUSES;
    bool calls_system_gc = workload->system_gc_interval_s > 0 && !config->explicit_gc_disabled;
    mutator.system_gc_due = calls_system_gc ? workload->system_gc_interval_s * clock_per_second(workload) : INFINITY;
    simulation->ops->start(simulation);
    plan_streams(&mutator);
    plan_humongous(&mutator);
    gcs_simulation_describe(simulation, false);

    bool begins_mid_run = workload->start.history_bytes > 0 || workload->start.resident_bytes > 0;
    bool is_done = (!begins_mid_run || warm_up(&mutator, error)) && run_until(&mutator, workload->total_bytes, error);
    gcs_simulation_describe(simulation, true);
    *result = simulation->result;
    result->reached_bytes = fmax(simulation->clock, 0);
    result->elapsed_s = gcs_workload_seconds_at(workload, result->reached_bytes) + simulation->paused_s;

    simulation->ops->finish(simulation);
    gcs_space_clear(&simulation->eden);
    gcs_space_clear(&simulation->survivor);
    gcs_space_clear(&simulation->spare);
    gcs_cells_clear(&simulation->moving);
    gcs_cells_clear(&simulation->ledger);
    return is_done;
}
