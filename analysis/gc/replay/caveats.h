/* What limits a replay's answer, and what would improve it. */
#pragma once

#include "analysis/gc/replay/model.h"
#include "lib/model/document.h"

/* Adds a paragraph to the list `caveats` for each. */
void gcs_replay_add_caveats(GcsNode *caveats, const GcsReplay *replay, const GcsWhatIf *what_if,
                            const GcsPrediction *prediction);
