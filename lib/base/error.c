#include "lib/base/error.h"

typedef struct {
    char *hint;
} GcsErrorPrivate;

static void gcs_error_private_init(GcsErrorPrivate *details) { details->hint = NULL; }
static void gcs_error_private_copy(const GcsErrorPrivate *from, GcsErrorPrivate *to) {
    to->hint = g_strdup(from->hint);
}
static void gcs_error_private_clear(GcsErrorPrivate *details) { g_free(details->hint); }

G_DEFINE_EXTENDED_ERROR(GcsError, gcs_error)

void gcs_set_error(GError **error, GcsErrorCode code, const char *hint, const char *format, ...) {
    if (!error || *error) return; /* the first failure is the cause */
    va_list arguments;
    va_start(arguments, format);
    *error = g_error_new_valist(GCS_ERROR, (int)code, format, arguments);
    va_end(arguments);
    GcsErrorPrivate *details = gcs_error_get_private(*error);
    if (details) details->hint = g_strdup(hint);
}

const char *gcs_error_hint(const GError *error) {
    const GcsErrorPrivate *details = error->domain == GCS_ERROR ? gcs_error_get_private(error) : NULL;
    return details ? details->hint : NULL;
}
