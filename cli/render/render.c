#include "cli/render/render.h"

const GcsFormat gcs_formats[] = {
    {"text", gcs_render_text, true},
    {"json", gcs_render_json, true},
    {NULL, NULL, false},
};
