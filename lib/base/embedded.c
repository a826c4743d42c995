#include "lib/base/embedded.h"

#include <glib.h>

const char *gcs_embedded(const char *name) {
    for (const GcsEmbeddedFile *file = gcs_embedded_files; file->name; file++)
        if (g_str_equal(file->name, name)) return file->text;
    g_error("the build did not embed %s", name);
}
