/* Files that the build compiles into the binary: SQL schemas, and the HTML report's style and scripts. */
#pragma once

typedef struct {
    const char *name;
    const char *text;
} GcsEmbeddedFile;

/* In path order; ends with a NULL name. */
extern const GcsEmbeddedFile gcs_embedded_files[];

/* The text of the file with this base name, which must exist. */
const char *gcs_embedded(const char *name);
