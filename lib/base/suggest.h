/* The valid name nearest to a mistyped one, for "did you mean" hints. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Whether two names differ only in letter case and in their choice of '-', '_' or ' '. */
bool gcs_names_match(const char *a, const char *b);

/* The entry of the NULL-terminated `names` that `typed` most likely means, or NULL when none is close. */
const char *gcs_nearest_name(const char *typed, const char *const *names);

/* "did you mean 'x'?", or the list of valid names when none is close. The caller frees it. */
char *gcs_suggest_hint(const char *typed, const char *const *names);
