/* Which JDK accepts which option.
 *
 * An option is one word of a command line, such as "-XX:+UseZGC" or "-Xmn64m", or just a flag's name. `jdk` is a
 * feature release (8, 17), or 0 when unknown. A test starts every JDK at hand with the options listed here. */
#pragma once

#include "lib/model/gc_run.h"

#include <stdbool.h>
#include <stddef.h>

typedef enum {
    GCS_FLAG_SWITCH,
    GCS_FLAG_BYTES,
    GCS_FLAG_INTEGER,
    GCS_FLAG_PERCENT, /* a whole number up to 100 */
    GCS_FLAG_DECIMAL,
    GCS_FLAG_WORD,
} GcsFlagType;

typedef struct {
    const char *name;
    GcsFlagType type;
    bool is_gc;             /* about the heap or the collector, rather than logging or the compiler */
    GcsCollector collector; /* the only collector that reads it, or GCS_COLLECTOR_UNKNOWN */
    /* The releases in which each stage of the flag's life begins; 0 for "always" (since) or "never" (the others). */
    unsigned since, deprecated, ignored, removed;
    unsigned experimental_until; /* releases before this one need -XX:+UnlockExperimentalVMOptions */
    bool is_diagnostic;
} GcsFlagInfo;

typedef enum {
    GCS_OPTION_ACCEPTED,
    GCS_OPTION_DEPRECATED, /* works, with a warning */
    GCS_OPTION_IGNORED,    /* no effect, with a warning */
    GCS_OPTION_REFUSED,    /* the JVM does not start */
    GCS_OPTION_UNLISTED,   /* not in the table */
} GcsOptionSupport;

const GcsFlagInfo *gcs_jvm_flag_table(size_t *count);
const GcsFlagInfo *gcs_jvm_flag_info(const char *option);        /* NULL if unlisted */
const GcsFlagInfo *gcs_jvm_flag_info_any_case(const char *name); /* for naming a typing mistake */
GcsCollector gcs_jvm_flag_collector(const char *name); /* as in the table, but also for unlisted G1* and so on */
char *gcs_jvm_option_name(const char *option);         /* "NewRatio" of "-XX:NewRatio=2"; free it */

/* With `jdk` unknown, a listed option counts as accepted: print gcs_jvm_option_versions() beside it. */
GcsOptionSupport gcs_jvm_option_support(const char *option, unsigned jdk);
/* The option that must come before it, or NULL. With `jdk` unknown, the one that any release needs. */
const char *gcs_jvm_option_unlock(const char *option, unsigned jdk);
/* "JDK 12 and later", "JDK 13 and earlier"; NULL if it works on all from 8. Free it. */
char *gcs_jvm_option_versions(const char *option);
/* `options` (NULL-terminated) without those that `jdk` refuses or ignores, each unlock option standing once before the
 * first that needs it. Free with g_strfreev(). */
char **gcs_jvm_options_for_jdk(const char *const *options, unsigned jdk);
