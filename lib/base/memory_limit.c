#include "lib/base/memory_limit.h"

#include <glib.h>
#include <string.h>
#include <sys/resource.h>

typedef struct {
    const char *controller; /* as /proc/self/cgroup spells it */
    const char *mount, *limit_file, *usage_file, *cache_key;
} CgroupVersion;

static const CgroupVersion CGROUP_VERSIONS[] = {
    {"0::", "sys/fs/cgroup", "memory.max", "memory.current", "\ninactive_file "},
    {":memory:", "sys/fs/cgroup/memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "\ntotal_inactive_file "},
};

static char *read_text(const char *folder, const char *name) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autofree char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) ? g_steal_pointer(&text) : NULL;
}

/* The number after `key` in a file, or `otherwise` when there is none, as in a limit of "max". */
static uint64_t read_number(const char *folder, const char *name, const char *key, uint64_t otherwise) {
    g_autofree char *text = read_text(folder, name);
    const char *found = text ? strstr(text, key) : NULL;
    if (!found) return otherwise;
    char *end;
    uint64_t number = g_ascii_strtoull(found + strlen(key), &end, 10);
    return end == found + strlen(key) ? otherwise : number;
}

/* The JVM whose dump is read often lives in the same container, so its use counts; idle file cache does not. */
static uint64_t room_in(const char *folder, const CgroupVersion *version) {
    uint64_t limit = read_number(folder, version->limit_file, "", UINT64_MAX);
    uint64_t usage = read_number(folder, version->usage_file, "", 0);
    uint64_t cache = read_number(folder, "memory.stat", version->cache_key, 0);
    return limit - MIN(limit, usage - MIN(usage, cache));
}

static uint64_t room_in_cgroups(const char *root, const CgroupVersion *version) {
    g_autofree char *memberships = read_text(root, "proc/self/cgroup");
    char *group = memberships ? strstr(memberships, version->controller) : NULL;
    if (!group) return UINT64_MAX;
    group += strlen(version->controller);
    group[strcspn(group, "\n")] = '\0';
    uint64_t room = UINT64_MAX;
    for (char *end = group + strlen(group); end; end = strrchr(group, '/')) {
        *end = '\0';
        g_autofree char *folder = g_build_filename(root, version->mount, group, NULL);
        uint64_t here = room_in(folder, version);
        room = MIN(room, here);
    }
    return room;
}

uint64_t gcs_memory_available(const char *root) {
    uint64_t bytes = read_number(root, "proc/meminfo", "MemAvailable:", UINT64_MAX / 1024) * 1024;
    for (size_t i = 0; i < G_N_ELEMENTS(CGROUP_VERSIONS); i++) {
        uint64_t room = room_in_cgroups(root, &CGROUP_VERSIONS[i]);
        bytes = MIN(bytes, room);
    }
    struct rlimit data;
    return getrlimit(RLIMIT_DATA, &data) == 0 ? MIN(bytes, data.rlim_cur) : bytes;
}
