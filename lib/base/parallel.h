/* Runs the shares of one job side by side. */
#pragma once

#include "lib/base/error.h"

enum { GCS_MAX_SHARES = 4 }; /* past this, memory is the bottleneck, and each stack counts against `ulimit -d` */

typedef bool (*GcsShareWork)(void *context, unsigned share, GError **error);

/* How many shares suit this machine. */
unsigned gcs_parallel_shares(void);
/* Calls `work` for each share below `count`, which is at most GCS_MAX_SHARES. Gives the first failure. */
bool gcs_parallel_run(unsigned count, GcsShareWork work, void *context, GError **error);
