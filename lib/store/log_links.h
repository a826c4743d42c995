/* Joins pieces that do not overlap into runs, and finds the gaps between them. */
#pragma once

#include "lib/store/log_events.h"
#include "lib/store/log_pieces.h"

/* Another run that the stored `piece` continues or, with `is_after`, that continues it; 0 when there is none. */
int64_t gcs_links_find_run(GcsLogDb *db, const GcsStoredPiece *piece, bool is_after);
/* Moves the pieces and labels of one run to another. */
void gcs_links_merge_runs(GcsLogDb *db, int64_t from, int64_t into);
void gcs_links_write_gaps(GcsLogDb *db, GcsEventRows *rows, int64_t run_id);
