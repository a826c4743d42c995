#include "lib/engine/cohort.h"

/* A fixed lifetime is spread evenly between these multiples of its mean. */
static const double FIXED_FROM = 0.8, FIXED_SPREAD = 0.4;
static const double GOLDEN_RATIO = 0.6180339887498949;
/* A cohort's cells, shared among its lifetimes by their bytes. Few when nearly all will be dead by the next pause. */
enum { COARSE_CELLS = 20, FINE_CELLS = 40 };

/* The survival curve integrated from age 0. */
static inline double integral(const GcsLifetime *lifetime, double age_bytes) {
    if (lifetime->shape == GCS_LIFE_IMMORTAL) return age_bytes;
    if (lifetime->mean_bytes <= 0) return 0;
    double x = age_bytes / lifetime->mean_bytes;
    if (lifetime->shape == GCS_LIFE_EXPONENTIAL) return -lifetime->mean_bytes * expm1(-x);
    double dying = CLAMP(x - FIXED_FROM, 0, FIXED_SPREAD);
    return lifetime->mean_bytes * (MIN(x, FIXED_FROM) + dying - dying * dying / (2 * FIXED_SPREAD));
}

double gcs_lifetime_live(const GcsLifetime *lifetime, double from, double to, double now) {
    return integral(lifetime, now - from) - (now > to ? integral(lifetime, now - to) : 0);
}

static double survival(const GcsLifetime *lifetime, double age_bytes) {
    if (lifetime->shape == GCS_LIFE_IMMORTAL) return 1;
    if (lifetime->mean_bytes <= 0) return 0;
    double x = age_bytes / lifetime->mean_bytes;
    return lifetime->shape == GCS_LIFE_EXPONENTIAL ? exp(-x) : 1 - CLAMP((x - FIXED_FROM) / FIXED_SPREAD, 0, 1);
}

static double share_at(const GcsLifetime *lifetime, double weight) {
    return lifetime->share * (lifetime->follows_phase ? weight : 1);
}

double gcs_workload_survival(const GcsWorkload *workload, double weight, double age_bytes) {
    double share = 0;
    for (size_t i = 0; i < workload->lifetime_count; i++)
        share += share_at(&workload->lifetimes[i], weight) * survival(&workload->lifetimes[i], age_bytes);
    return MIN(share, 1);
}

size_t gcs_workload_phase_at(const GcsWorkload *workload, double clock) {
    size_t low = 0, high = workload->phase_count - 1;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (workload->phases[middle].end_bytes > clock)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

double gcs_workload_seconds_at(const GcsWorkload *workload, double clock) {
    if (!workload->phase_count)
        return workload->allocation_bytes_per_s > 0 ? clock / workload->allocation_bytes_per_s : 0;
    const GcsWorkloadPhase *last = &workload->phases[workload->phase_count - 1];
    if (clock < 0) return clock * last->end_s / last->end_bytes;
    size_t index = gcs_workload_phase_at(workload, clock);
    GcsWorkloadPhase before = index ? workload->phases[index - 1] : (GcsWorkloadPhase){0},
                     phase = workload->phases[index];
    double length = phase.end_bytes - before.end_bytes;
    return length > 0 ? before.end_s + (phase.end_s - before.end_s) * (clock - before.end_bytes) / length : phase.end_s;
}

/* Walks a cohort in parts that each lie in one phase, leaving out the start-up data. */
typedef struct {
    const GcsWorkload *workload;
    double end;
    double from, to, weight, lasting_share; /* the part */
} Parts;

static Parts parts_of(const GcsWorkload *workload, double from, double to) {
    return (Parts){.workload = workload, .end = to, .to = from};
}

static bool next_part(Parts *parts) {
    const GcsWorkload *workload = parts->workload;
    parts->from = parts->to < 0 ? parts->to : MAX(parts->to, workload->startup_bytes);
    if (parts->from >= parts->end) return false;
    parts->to = parts->end;
    parts->weight = 1;
    parts->lasting_share = 0;
    if (parts->from < 0) {
        parts->to = MIN(parts->end, 0);
        if (workload->phase_count) parts->weight = workload->start.history_weight;
    } else if (workload->phase_count) {
        const GcsWorkloadPhase *phase = &workload->phases[gcs_workload_phase_at(workload, parts->from)];
        if (phase->end_bytes > parts->from) parts->to = MIN(parts->end, phase->end_bytes);
        parts->weight = phase->weight;
        parts->lasting_share = phase->lasting_share;
    }
    return true;
}

/* A cohort's live bytes: those that never die, and each mortal lifetime's. */
typedef struct {
    double lasting, mortal[GCS_MAX_LIFETIMES], total;
} Census;

static Census take_census(const GcsWorkload *workload, double from, double to, double now) {
    Census census = {.lasting = fmax(0, MIN(to, workload->startup_bytes) - MAX(from, 0))};
    for (Parts parts = parts_of(workload, from, to); next_part(&parts);) {
        census.lasting += parts.lasting_share * (parts.to - parts.from);
        for (size_t i = 0; i < workload->lifetime_count; i++) {
            const GcsLifetime *lifetime = &workload->lifetimes[i];
            double bytes = share_at(lifetime, parts.weight) * gcs_lifetime_live(lifetime, parts.from, parts.to, now);
            if (lifetime->shape != GCS_LIFE_IMMORTAL)
                census.mortal[i] += bytes;
            else if (parts.from >= 0) /* what history left for good is in `start.resident_bytes` */
                census.lasting += bytes;
        }
    }
    census.total = census.lasting;
    for (size_t i = 0; i < workload->lifetime_count; i++) census.total += census.mortal[i];
    return census;
}

double gcs_workload_live_bytes(const GcsWorkload *workload, double from, double to, double now) {
    return fmin(take_census(workload, from, to, now).total, to - from);
}

/* Evenly spread over [0, 1) as `serial` counts up, with no two neighbours alike. */
static double evenly(uint64_t serial, double step) {
    double place = ((double)(serial % (1U << 24)) + 0.5) * step;
    return place - floor(place);
}

static void add_cell(GcsCells *cells, double bytes, double death) {
    GcsCell cell = {.bytes = gcs_cell_align(bytes), .death = death};
    if (cell.bytes) gcs_cells_add(cells, cell);
}

/* What is left of an exponential lifetime does not depend on the age. */
static void cut_exponential(const GcsLifetime *lifetime, const GcsCohort *cohort, double bytes, unsigned count,
                            GcsCells *cells) {
    double offset = evenly(cohort->serial, GOLDEN_RATIO);
    for (unsigned i = 0; i < count; i++)
        add_cell(cells, bytes / count, cohort->to - lifetime->mean_bytes * log(1 - (i + offset) / count));
}

static void cut_fixed(const GcsLifetime *lifetime, const GcsCohort *cohort, double bytes, unsigned count,
                      GcsCells *cells) {
    double first = fmax(cohort->to, cohort->from + FIXED_FROM * lifetime->mean_bytes);
    double step = (cohort->to + (FIXED_FROM + FIXED_SPREAD) * lifetime->mean_bytes - first) / count;
    double live = gcs_lifetime_live(lifetime, cohort->from, cohort->to, first), scale = bytes / live;
    double offset = evenly(cohort->serial, GOLDEN_RATIO);
    for (unsigned i = 0; i < count && live > 0; i++) {
        double later = gcs_lifetime_live(lifetime, cohort->from, cohort->to, first + (i + 1) * step);
        add_cell(cells, scale * (live - later), first + (i + offset) * step);
        live = later;
    }
}

void gcs_cohort_cut(const GcsWorkload *workload, const GcsCohort *cohort, GcsCells *cells) {
    Census census = take_census(workload, cohort->from, cohort->to, cohort->to);
    if (census.total <= 0) return;
    double scale = fmin(cohort->share, cohort->most_bytes / census.total);
    add_cell(cells, scale * census.lasting, INFINITY);
    for (size_t i = 0; i < workload->lifetime_count; i++) {
        const GcsLifetime *lifetime = &workload->lifetimes[i];
        if (census.mortal[i] <= 0) continue;
        unsigned most = lifetime->mean_bytes < (cohort->to - cohort->from) / 2 ? COARSE_CELLS : FINE_CELLS;
        unsigned count = (unsigned)ceil(most * census.mortal[i] / census.total);
        (lifetime->shape == GCS_LIFE_FIXED ? cut_fixed : cut_exponential)(lifetime, cohort, scale * census.mortal[i],
                                                                          count, cells);
    }
}

double gcs_object_death(const GcsWorkload *workload, double birth, uint64_t serial) {
    Parts parts = parts_of(workload, birth, birth + 1);
    if (!next_part(&parts)) return INFINITY;
    double pick = evenly(serial, GOLDEN_RATIO) - parts.lasting_share, quantile = evenly(serial, G_SQRT2);
    if (pick < 0) return INFINITY;
    for (size_t i = 0; i < workload->lifetime_count; i++) {
        const GcsLifetime *lifetime = &workload->lifetimes[i];
        pick -= share_at(lifetime, parts.weight);
        if (pick >= 0) continue;
        if (lifetime->shape == GCS_LIFE_IMMORTAL) return INFINITY;
        bool is_fixed = lifetime->shape == GCS_LIFE_FIXED;
        return birth + lifetime->mean_bytes * (is_fixed ? FIXED_FROM + FIXED_SPREAD * quantile : -log(1 - quantile));
    }
    return birth;
}
