/* The first stage: a source's bytes become lines, without line ends, byte-order marks and leading NULs. */
#pragma once

#include "lib/base/input.h"

enum {
    GCS_MAX_LINE_BYTES = 256 * 1024, /* a longer line is read as several */
};

typedef struct GcsLines GcsLines;

GcsLines *gcs_lines_open(const GcsSource *source, GError **error);
void gcs_lines_free(GcsLines *lines);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GcsLines, gcs_lines_free)

/* 1: `*text` is the next line, which ends with a NUL and may be changed; 0: the end; -1: failed. */
int gcs_lines_next(GcsLines *lines, char **text, size_t *length, GError **error);
const GcsStream *gcs_lines_stream(const GcsLines *lines);
