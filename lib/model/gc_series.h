/* Whether two logs that do not overlap are one JVM's. Rotated files in one command and a file added to a database
 * later are both judged here. */
#pragma once

#include "lib/model/gc_event.h"

typedef enum { GCS_UNRELATED, GCS_FOLLOWS_AFTER_GAP, GCS_FOLLOWS_SEAMLESSLY } GcsSuccession;

/* `path` without what rotation and compression add to a name: "logs/gc.log.3.current.gz" gives "logs/gc". */
char *gcs_series_of(const char *path);

/* The date of the JVM's start by the log's first stamps; NaN unless the JVM wrote both uptime and dates. */
double gcs_launch_epoch_ms(const GcsRunInfo *info);

/* False when the formats, collectors, versions or flags differ. */
bool gcs_runs_could_be_one(const GcsRunInfo *one, const GcsRunInfo *other);
GcsSuccession gcs_succession(const GcsRunInfo *earlier, const GcsRunInfo *later);

/* Whether something is missing between two places of a run. Either figure may be NaN. */
bool gcs_is_gap(const GcsRunInfo *info, double missing_collections, double seconds);
