/* Why a full collection ran. */
#pragma once

#include "analysis/gc/conformance/walk.h"

typedef struct {
    const char *reason; /* a literal that names the kind: "promotion-guarantee" */
    char *explanation;  /* with this collection's figures; the caller frees it */
} GcsFullReason;

/* For the full pause at which `walk` stands. */
GcsFullReason gcs_explain_full(const GcsWalk *walk);
