/* What the parts of the terminal renderer share. */
#pragma once

#include "cli/render/plain.h"
#include "cli/render/render.h"

typedef enum { GCS_WEIGHT_NORMAL, GCS_WEIGHT_BOLD } GcsWeight;

/* Writes printable text in the tone's colour. */
void gcs_text_paint(const GcsOutput *output, const char *printable, GcsTone tone, GcsWeight weight);
static inline void gcs_text_pad(const GcsOutput *output, unsigned columns) {
    fprintf(output->out, "%*s", (int)columns, "");
}

bool gcs_text_table(const GcsOutput *output, const GcsNode *table, unsigned indent, GError **error);
void gcs_text_chart(const GcsOutput *output, const GcsNode *chart, unsigned indent);
