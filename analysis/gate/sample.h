/* What the gate keeps of one run, dump or query: named figures. A baseline file holds the same. */
#pragma once

#include "lib/model/gate_policy.h"

/* Where both have a figure, a run's counts. */
typedef enum { GCS_SAMPLE_RUN, GCS_SAMPLE_DUMP, GCS_SAMPLE_QUERY, GCS_SAMPLE_KIND_COUNT } GcsSampleKind;

typedef struct {
    double value; /* NaN when the input cannot give it */
    /* Why it is NaN; or, beside a value, why that may be too low and so can fail a maximum but not pass it. */
    char *lacks;
    char *remedy;        /* may be NULL */
    GPtrArray *evidence; /* lines of text, which it owns */
} GcsReading;

typedef struct {
    GcsSampleKind kind;
    int64_t id;                         /* in its store; 0 when it is from a baseline file */
    char *name;                         /* may be NULL for a query */
    char *collector;                    /* may be NULL */
    bool is_unusable;                   /* a run with nothing to judge: every reading says why */
    bool has_start, has_exit;           /* its log holds the JVM's launch; the summary at its exit */
    bool may_lack_start, may_lack_exit; /* a log like it can show that, and this one does not */
    GHashTable *readings;               /* GcsCheck.figure -> GcsReading */
} GcsSample;

/* An array of GcsSample that owns them. */
GPtrArray *gcs_samples_new(void);
GcsSample *gcs_samples_add(GPtrArray *samples, GcsSampleKind kind, int64_t id, const char *name);
guint gcs_samples_count(const GPtrArray *samples, GcsSampleKind kind);
/* The values of `figure` in the samples of that kind that give it in full: an array of double. */
GArray *gcs_samples_dup_values(const GPtrArray *samples, GcsSampleKind kind, const char *figure);

GcsReading *gcs_sample_set(GcsSample *sample, const char *figure, double value);
static inline GcsReading *gcs_sample_get(const GcsSample *sample, const char *figure) {
    return g_hash_table_lookup(sample->readings, figure);
}

void gcs_reading_set_lack(GcsReading *reading, const char *lacks, const char *remedy);
void gcs_reading_cite(GcsReading *reading, const char *format, ...) G_GNUC_PRINTF(2, 3);
