#include "parsers/gclog/refusal.h"

#include <string.h>

#define LOGGING_FLAGS                                                                                                  \
    "start the JVM with -Xlog:gc*,safepoint:file=gc.log:time,uptime,level,tags (JDK 8: -Xloggc:gc.log "                \
    "-XX:+PrintGCDetails -XX:+PrintGCDateStamps)"

typedef struct {
    const char *pattern; /* in the first bytes */
    const char *what;
    const char *hint;
} Foreign;

static const char *const ONLY_HOTSPOT = "gcsift reads the logs of HotSpot: OpenJDK, Oracle, Temurin, Corretto, Zulu";

/* These could pass for a HotSpot log in places. */
static const Foreign other_jvms[] = {
    {"<verbosegc|<gc-start |<af type=|<exclusive-start |<AF\\[\\d", "an OpenJ9 or IBM JVM's log"},
    {"\\[(?:INFO |DEBUG)\\]\\[(?:memory|gcpause|memdbg) *\\]|^\\[memory ?\\]|JRockit", "a JRockit log"},
    {"\\bGPGC|^GCH? +\\d.*Zing|^ZVM ", "a Zing (Azul Prime) log"},
    {"dalvikvm|GC_(?:CONCURRENT|FOR_ALLOC|FOR_MALLOC|EXPLICIT) freed|(?:copying|sweep|compact) GC freed",
     "an Android log"},
};

static const Foreign other_files[] = {
    {"\\AFLR\\x00", "a JFR recording", LOGGING_FLAGS},
    {"\\A\\x00.portable heap dump", "an OpenJ9 portable heap dump", "gcsift reads HPROF dumps, which HotSpot writes"},
    {"\\A\\x7fELF", "a core file or a program", "get a dump from a core file with 'jhsdb jmap --binaryheap'"},
    {"S0C +S1C|S0 +S1 +E +O", "the output of jstat", LOGGING_FLAGS},
    {"num +#instances +#bytes", "a class histogram", "write a dump with 'jcmd PID GC.heap_dump heap.hprof'"},
    {"^Full thread dump ", "a thread dump", LOGGING_FLAGS},
};

static bool refuse_among(const Foreign *kinds, size_t count, const GcsSource *source, GError **error) {
    for (const Foreign *kind = kinds; kind < kinds + count; kind++) {
        g_autoptr(GRegex) regex = g_regex_new(kind->pattern, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
        if (!g_regex_match_full(regex, source->head, (gssize)source->head_length, 0, 0, NULL, NULL)) continue;
        gcs_set_error(error, GCS_ERROR_INPUT, kind->hint ? kind->hint : ONLY_HOTSPOT, "cannot read '%s': it is %s",
                      source->name, kind->what);
        return true;
    }
    return false;
}

bool gcs_refuse_foreign(const GcsSource *source, GError **error) {
    return refuse_among(other_jvms, G_N_ELEMENTS(other_jvms), source, error);
}

void gcs_refuse_contentless(const GcsSource *source, GError **error) {
    if (!refuse_among(other_files, G_N_ELEMENTS(other_files), source, error))
        gcs_set_error(error, GCS_ERROR_INPUT, LOGGING_FLAGS, "cannot read '%s': it is neither a GC log nor a heap dump",
                      source->name);
}
