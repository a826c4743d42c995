/* Says what a file with no GC content is, and what to do. */
#pragma once

#include "lib/base/input.h"

/* Whether its first bytes show another JVM's log or another kind of file. Sets `error` if so. */
bool gcs_refuse_foreign(const GcsSource *source, GError **error);
void gcs_refuse_contentless(const GcsSource *source, GError **error);
