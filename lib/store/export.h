/* The public views, for other programs: as queries, and as plain tables in a file of their own. */
#pragma once

#include "lib/store/store.h"

/* Which views to export, and the constant columns to put before each row. */
typedef struct {
    unsigned subjects; /* GcsViewSubject */
    char *const *tags; /* "column=value"; may be NULL */
} GcsExportScope;

typedef enum { GCS_VIEW_OF_RUNS = 1 << 0, GCS_VIEW_OF_DUMPS = 1 << 1 } GcsViewSubject;

/* In order of name; NULL on failure. */
GStrv gcs_export_dup_views(GcsStore *store, GError **error);
/* The SELECT for the view's rows, or NULL. `subjects` gets GcsViewSubject flags. */
char *gcs_export_dup_query(GcsStore *store, const char *view, char *const *tags, unsigned *subjects, GError **error);

typedef void (*GcsTableWritten)(void *data, const char *name, double rows);

/* Makes `path`, which must not exist, with a table for each view in `scope`. It leaves no file
 * when it fails. */
bool gcs_export_tables(GcsStore *store, const GcsExportScope *scope, const char *path, GcsTableWritten written,
                       void *data, GError **error);
