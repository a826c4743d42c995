#include "lib/model/jvm_options.h"

#include "lib/base/units.h"

#include <glib.h>
#include <string.h>

enum { ALWAYS = 1000, LARGE_REGIONS_SINCE = 18, ANY_COLLECTOR_DEDUPLICATES_SINCE = 18 };

#define GC(flag, kind) .name = (flag), .type = GCS_FLAG_##kind, .is_gc = true
#define ONLY(owner, flag, kind) GC(flag, kind), .collector = GCS_COLLECTOR_##owner
#define CMS(flag, kind) ONLY(CMS, flag, kind), .ignored = 14, .removed = 15
#define OTHER(flag, kind) .name = (flag), .type = GCS_FLAG_##kind
#define LEGACY_LOGGING(flag, kind) OTHER(flag, kind), .removed = 9

static const GcsFlagInfo FLAGS[] = {
    {ONLY(SERIAL, "UseSerialGC", SWITCH)},
    {ONLY(PARALLEL, "UseParallelGC", SWITCH)},
    {ONLY(PARALLEL, "UseParallelOldGC", SWITCH), .deprecated = 14, .ignored = 15, .removed = 16},
    {CMS("UseConcMarkSweepGC", SWITCH), .deprecated = 9},
    {ONLY(CMS, "UseParNewGC", SWITCH), .deprecated = 9, .removed = 10},
    {ONLY(G1, "UseG1GC", SWITCH)},
    {ONLY(ZGC, "UseZGC", SWITCH), .since = 11, .experimental_until = 15},
    {ONLY(SHENANDOAH, "UseShenandoahGC", SWITCH), .since = 12, .experimental_until = 15},
    {ONLY(EPSILON, "UseEpsilonGC", SWITCH), .since = 11, .experimental_until = ALWAYS},

    {GC("MaxHeapSize", BYTES)},
    {GC("InitialHeapSize", BYTES)},
    {GC("MinHeapSize", BYTES), .since = 13},
    {GC("SoftMaxHeapSize", BYTES), .since = 13},
    {GC("NewSize", BYTES)},
    {GC("MaxNewSize", BYTES)},
    {GC("OldSize", BYTES), .deprecated = 23, .ignored = 24, .removed = 25},
    {GC("NewRatio", INTEGER)},
    {GC("MaxRAM", BYTES)},
    {GC("MaxRAMPercentage", DECIMAL)},
    {GC("MinRAMPercentage", DECIMAL)},
    {GC("InitialRAMPercentage", DECIMAL)},
    {GC("MaxRAMFraction", INTEGER), .deprecated = 10, .ignored = 23, .removed = 24},
    {GC("MinHeapFreeRatio", PERCENT)},
    {GC("MaxHeapFreeRatio", PERCENT)},
    {GC("MetaspaceSize", BYTES), .since = 8},
    {GC("MaxMetaspaceSize", BYTES), .since = 8},
    {GC("CompressedClassSpaceSize", BYTES), .since = 8},
    {GC("PermSize", BYTES), .ignored = 8, .removed = 17},
    {GC("MaxPermSize", BYTES), .ignored = 8, .removed = 17},
    {GC("MaxDirectMemorySize", BYTES)},

    {GC("SurvivorRatio", INTEGER)},
    {GC("TargetSurvivorRatio", PERCENT)},
    {GC("MaxTenuringThreshold", INTEGER)},
    {GC("InitialTenuringThreshold", INTEGER)},
    {GC("AlwaysTenure", SWITCH)},
    {GC("NeverTenure", SWITCH)},
    {GC("PretenureSizeThreshold", BYTES)},
    {GC("HandlePromotionFailure", SWITCH), .removed = 8},
    {GC("PromotedPadding", INTEGER)},
    {GC("MarkSweepDeadRatio", PERCENT)},
    {GC("MaxGCPauseMillis", INTEGER)},
    {GC("GCTimeRatio", INTEGER)},
    {GC("UseGCOverheadLimit", SWITCH)},
    {GC("ParallelGCThreads", INTEGER)},
    {GC("ConcGCThreads", INTEGER)},
    {GC("ActiveProcessorCount", INTEGER), .since = 8},
    {GC("ParallelRefProcEnabled", SWITCH)},
    {GC("SoftRefLRUPolicyMSPerMB", INTEGER)},
    {GC("ExplicitGCInvokesConcurrent", SWITCH)},
    {GC("DisableExplicitGC", SWITCH)},
    {GC("ScavengeBeforeFullGC", SWITCH), .ignored = 23, .removed = 24},
    {GC("GCLockerRetryAllocationCount", INTEGER), .removed = 25, .is_diagnostic = true},
    {GC("AlwaysPreTouch", SWITCH)},
    {GC("UseTransparentHugePages", SWITCH)},
    {GC("UseLargePages", SWITCH)},
    {GC("UseNUMA", SWITCH)},
    {GC("UseCompressedOops", SWITCH)},
    {GC("ObjectAlignmentInBytes", INTEGER)},
    {GC("UseCompactObjectHeaders", SWITCH), .since = 24, .experimental_until = 25},
    {GC("UseStringDeduplication", SWITCH), .since = 8},
    {GC("UseTLAB", SWITCH)},
    {GC("ResizeTLAB", SWITCH)},
    {GC("TLABSize", BYTES)},
    {GC("MinTLABSize", BYTES)},
    {GC("TLABWasteTargetPercent", PERCENT)},

    {ONLY(PARALLEL, "UseAdaptiveSizePolicy", SWITCH)},
    {ONLY(PARALLEL, "InitialSurvivorRatio", INTEGER)},
    {ONLY(PARALLEL, "MinSurvivorRatio", INTEGER)},
    {ONLY(PARALLEL, "AdaptiveSizePolicyWeight", PERCENT)},

    {CMS("CMSInitiatingOccupancyFraction", INTEGER)},
    {CMS("UseCMSInitiatingOccupancyOnly", SWITCH)},
    {CMS("CMSTriggerRatio", PERCENT)},
    {CMS("CMSScavengeBeforeRemark", SWITCH)},
    {CMS("CMSClassUnloadingEnabled", SWITCH)},
    {CMS("CMSParallelRemarkEnabled", SWITCH)},
    {CMS("CMSParallelInitialMarkEnabled", SWITCH)},
    {CMS("CMSMaxAbortablePrecleanTime", INTEGER)},
    {ONLY(CMS, "CMSIncrementalMode", SWITCH), .deprecated = 8, .removed = 9},
    {ONLY(CMS, "ExplicitGCInvokesConcurrentAndUnloadsClasses", SWITCH), .deprecated = 9, .removed = 10},

    {ONLY(G1, "G1HeapRegionSize", BYTES)},
    {ONLY(G1, "G1ReservePercent", PERCENT)},
    {ONLY(G1, "InitiatingHeapOccupancyPercent", PERCENT)},
    {ONLY(G1, "G1UseAdaptiveIHOP", SWITCH), .since = 9},
    {ONLY(G1, "G1NewSizePercent", PERCENT), .experimental_until = ALWAYS},
    {ONLY(G1, "G1MaxNewSizePercent", PERCENT), .experimental_until = ALWAYS},
    {ONLY(G1, "G1MixedGCLiveThresholdPercent", PERCENT), .experimental_until = ALWAYS},
    {ONLY(G1, "G1OldCSetRegionThresholdPercent", PERCENT), .experimental_until = ALWAYS},
    {ONLY(G1, "G1HeapWastePercent", PERCENT)},
    {ONLY(G1, "G1MixedGCCountTarget", INTEGER)},
    {ONLY(G1, "G1RSetUpdatingPauseTimePercent", PERCENT)},
    {ONLY(G1, "G1PeriodicGCInterval", INTEGER), .since = 12},
    {ONLY(G1, "G1UsePreventiveGC", SWITCH), .since = 17, .ignored = 21, .removed = 22, .is_diagnostic = true},

    {ONLY(ZGC, "ZGenerational", SWITCH), .since = 21, .deprecated = 23, .ignored = 24},
    {ONLY(ZGC, "ZAllocationSpikeTolerance", DECIMAL), .since = 11},
    {ONLY(ZGC, "ZCollectionInterval", DECIMAL), .since = 11},
    {ONLY(SHENANDOAH, "ShenandoahGCMode", WORD), .since = 14},
    {ONLY(SHENANDOAH, "ShenandoahGCHeuristics", WORD), .since = 12},
    {ONLY(SHENANDOAH, "ShenandoahMinFreeThreshold", PERCENT), .since = 12, .experimental_until = ALWAYS},
    {ONLY(SHENANDOAH, "ShenandoahAllocSpikeFactor", PERCENT), .since = 12, .experimental_until = ALWAYS},

    {OTHER("UnlockExperimentalVMOptions", SWITCH)},
    {OTHER("UnlockDiagnosticVMOptions", SWITCH)},
    {OTHER("DoEscapeAnalysis", SWITCH)},
    {OTHER("EliminateAllocations", SWITCH)},
    {OTHER("EliminateLocks", SWITCH)},
    {OTHER("UseBiasedLocking", SWITCH), .deprecated = 15, .ignored = 18, .removed = 19},
    {OTHER("UseCountedLoopSafepoints", SWITCH), .since = 8},
    {OTHER("SafepointTimeout", SWITCH)},
    {OTHER("SafepointTimeoutDelay", DECIMAL)},
    {OTHER("PerfDisableSharedMem", SWITCH)},
    {OTHER("NativeMemoryTracking", WORD)},
    {OTHER("HeapDumpOnOutOfMemoryError", SWITCH)},
    {OTHER("HeapDumpPath", WORD)},
    {OTHER("HeapDumpGzipLevel", INTEGER), .since = 17},
    {OTHER("ExitOnOutOfMemoryError", SWITCH), .since = 8},

    {OTHER("-Xlog", WORD), .since = 9},
    {OTHER("-Xloggc", WORD), .deprecated = 9},
    {OTHER("PrintGC", SWITCH), .deprecated = 9},
    {OTHER("PrintGCDetails", SWITCH), .deprecated = 9},
    {LEGACY_LOGGING("PrintGCCause", SWITCH)},
    {LEGACY_LOGGING("PrintGCDateStamps", SWITCH)},
    {LEGACY_LOGGING("PrintGCTimeStamps", SWITCH)},
    {LEGACY_LOGGING("PrintTenuringDistribution", SWITCH)},
    {LEGACY_LOGGING("PrintGCApplicationStoppedTime", SWITCH)},
    {LEGACY_LOGGING("PrintReferenceGC", SWITCH)},
    {LEGACY_LOGGING("PrintAdaptiveSizePolicy", SWITCH)},
    {LEGACY_LOGGING("PrintHeapAtGC", SWITCH)},
    {LEGACY_LOGGING("PrintTLAB", SWITCH)},
    {LEGACY_LOGGING("UseGCLogFileRotation", SWITCH)},
    {LEGACY_LOGGING("NumberOfGCLogFiles", INTEGER)},
    {LEGACY_LOGGING("GCLogFileSize", BYTES)},
};

const GcsFlagInfo *gcs_jvm_flag_table(size_t *count) {
    *count = G_N_ELEMENTS(FLAGS);
    return FLAGS;
}

char *gcs_jvm_option_name(const char *option) {
    if (g_str_has_prefix(option, "-Xmx")) return g_strdup("MaxHeapSize");
    if (g_str_has_prefix(option, "-Xms")) return g_strdup("InitialHeapSize");
    if (g_str_has_prefix(option, "-Xmn")) return g_strdup("NewSize");
    if (g_str_has_prefix(option, "-XX:")) option += strlen("-XX:");
    if (*option == '+' || (*option == '-' && option[1] != 'X')) option++;
    return g_strndup(option, strcspn(option, "=:"));
}

static const GcsFlagInfo *find(const char *name, int (*compare)(const char *, const char *)) {
    for (size_t i = 0; i < G_N_ELEMENTS(FLAGS); i++)
        if (compare(FLAGS[i].name, name) == 0) return &FLAGS[i];
    return NULL;
}

const GcsFlagInfo *gcs_jvm_flag_info(const char *option) {
    g_autofree char *name = gcs_jvm_option_name(option);
    return find(name, strcmp);
}

const GcsFlagInfo *gcs_jvm_flag_info_any_case(const char *name) { return find(name, g_ascii_strcasecmp); }

GcsCollector gcs_jvm_flag_collector(const char *name) {
    const GcsFlagInfo *info = find(name, strcmp);
    if (info) return info->collector;
    if (g_str_has_prefix(name, "G1")) return GCS_COLLECTOR_G1;
    if (g_str_has_prefix(name, "CMS") || g_str_has_prefix(name, "UseCMS")) return GCS_COLLECTOR_CMS;
    if (g_str_has_prefix(name, "Shenandoah")) return GCS_COLLECTOR_SHENANDOAH;
    if (name[0] == 'Z' && g_ascii_isupper(name[1])) return GCS_COLLECTOR_ZGC;
    return GCS_COLLECTOR_UNKNOWN;
}

/* Some values arrived later than their flag. */
static unsigned first_release(const GcsFlagInfo *info, const char *option) {
    static const char REGION_SIZE[] = "-XX:G1HeapRegionSize=";
    uint64_t bytes = 0;
    if (strcmp(option, "-Xlog:async") == 0) return 17;
    if (strcmp(option, "-XX:ShenandoahGCMode=generational") == 0) return 25;
    if (g_str_has_prefix(option, REGION_SIZE) && gcs_parse_size(option + strlen(REGION_SIZE), &bytes, NULL) &&
        bytes > 32 << 20)
        return LARGE_REGIONS_SINCE;
    return info->since;
}

static bool has_reached(unsigned jdk, unsigned stage) { return stage != 0 && jdk >= stage; }

GcsOptionSupport gcs_jvm_option_support(const char *option, unsigned jdk) {
    const GcsFlagInfo *info = gcs_jvm_flag_info(option);
    if (!info) return GCS_OPTION_UNLISTED;
    if (jdk == 0) return GCS_OPTION_ACCEPTED;
    if (jdk < first_release(info, option) || has_reached(jdk, info->removed)) return GCS_OPTION_REFUSED;
    if (has_reached(jdk, info->ignored)) return GCS_OPTION_IGNORED;
    return has_reached(jdk, info->deprecated) ? GCS_OPTION_DEPRECATED : GCS_OPTION_ACCEPTED;
}

const char *gcs_jvm_option_unlock(const char *option, unsigned jdk) {
    const GcsFlagInfo *info = gcs_jvm_flag_info(option);
    if (!info) return NULL;
    if (jdk < info->experimental_until) return "-XX:+UnlockExperimentalVMOptions";
    return info->is_diagnostic ? "-XX:+UnlockDiagnosticVMOptions" : NULL;
}

char *gcs_jvm_option_versions(const char *option) {
    const GcsFlagInfo *info = gcs_jvm_flag_info(option);
    if (!info) return NULL;
    unsigned first = first_release(info, option), end = info->ignored ? info->ignored : info->removed;
    if (first > 8)
        return end ? g_strdup_printf("JDK %u to %u", first, end - 1) : g_strdup_printf("JDK %u and later", first);
    return end ? g_strdup_printf("JDK %u and earlier", end - 1) : NULL;
}

static bool has_no_effect(const char *option, const char *const *options, unsigned jdk) {
    GcsOptionSupport support = gcs_jvm_option_support(option, jdk);
    if (support == GCS_OPTION_REFUSED || support == GCS_OPTION_IGNORED) return true;
    return jdk != 0 && jdk < ANY_COLLECTOR_DEDUPLICATES_SINCE && strcmp(option, "-XX:+UseStringDeduplication") == 0 &&
           (g_strv_contains(options, "-XX:+UseParallelGC") || g_strv_contains(options, "-XX:+UseSerialGC"));
}

static void add_once(GPtrArray *options, const char *option) {
    if (option && !g_ptr_array_find_with_equal_func(options, option, g_str_equal, NULL))
        g_ptr_array_add(options, g_strdup(option));
}

char **gcs_jvm_options_for_jdk(const char *const *options, unsigned jdk) {
    GPtrArray *kept = g_ptr_array_new();
    for (const char *const *option = options; *option; option++) {
        if (has_no_effect(*option, options, jdk)) continue;
        add_once(kept, gcs_jvm_option_unlock(*option, jdk));
        add_once(kept, *option);
    }
    g_ptr_array_add(kept, NULL);
    return (char **)g_ptr_array_free(kept, FALSE);
}
