#include "tests/lib/model/jdks.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>
#include <glib.h>

char *jdk_start(const char *java, const char *options) {
    g_autofree char *quoted = g_shell_quote(java), *out = NULL, *err = NULL;
    g_autofree char *line = g_strdup_printf("%s -Xint %s -XX:+PrintFlagsFinal -version", quoted, options);
    int status = 0;
    assert_true(g_spawn_command_line_sync(line, &out, &err, &status, NULL));
    return status == 0 ? g_strconcat(out, err, NULL) : NULL;
}

static char *find(const char *text, const char *pattern) {
    g_autoptr(GRegex) regex = g_regex_new(pattern, 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(regex, text, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

char *jdk_flag_value(const char *listing, const char *name) {
    g_autofree char *pattern = g_strdup_printf(" %s +:?= (\\S*)", name);
    return find(listing, pattern);
}

static void on_java(const char *java, JdkTest test) {
    g_autofree char *banner = jdk_start(java, "");
    assert_non_null(banner);
    g_autofree char *version = find(banner, "version \"(?:1\\.)?(\\d+)");
    test(java, (unsigned)g_ascii_strtoull(version, NULL, 10));
}

void on_each_jdk(JdkTest test) {
    g_auto(GStrv) homes = g_strsplit(g_getenv("JAVA_HOMES") ? g_getenv("JAVA_HOMES") : "", ":", -1);
    if (!homes[0]) on_java("java", test);
    for (char **home = homes; *home; home++) {
        g_autofree char *java = g_build_filename(*home, "bin", "java", NULL);
        if (**home) on_java(java, test);
    }
}
