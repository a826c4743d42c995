/* Between input.c, which finds sources, and stream.c, which reads one. */
#pragma once

#include "lib/base/input.h"

struct archive;

/* Like gcs_stream_open, but finds out by itself whether the bytes are compressed or an archive. */
GcsStream *gcs_stream_probe(const GcsSource *source, GError **error);
bool gcs_stream_is_compressed(const GcsStream *stream);
bool gcs_stream_is_archive(const GcsStream *stream);
/* The name of the archive's current member, or NULL when it is no regular file. gcs_stream_read reads it. */
const char *gcs_stream_member_name(const GcsStream *stream);
/* 1: moved to the next member; 0: there is none; -1: failed. */
int gcs_stream_next_member(GcsStream *stream, GError **error);
