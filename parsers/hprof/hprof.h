/* Reads the heap dumps of HotSpot, JDK 5 and later, into the heap model. docs/dumps.md tells what is made of them. */
#pragma once

#include "lib/base/input.h"
#include "lib/model/heap_values.h"

typedef struct {
    GcsSizeModel sizes;
    unsigned snapshot; /* which dump of a file with several, from 1; 0 is the last whole one */
} GcsHprofOptions;

/* Whether it starts like a heap dump. Those of other virtual machines count, so that reading refuses them by name. */
bool gcs_hprof_recognise(const GcsSource *source);
/* The file's size and a hash of blocks sampled across it. */
char *gcs_hprof_dup_fingerprint(const GcsSource *source, GError **error);

/* A heap with its objects and edges, and in `values` a reader of its field values. Free that one first. */
GcsHeap *gcs_hprof_read(const GcsSource *source, GcsHprofOptions options, GcsHeapValues **values, GError **error);
/* The values of a heap that was read from `source` earlier, and stored. */
GcsHeapValues *gcs_hprof_open_values(const GcsSource *source, GcsHeap *heap, GError **error);
