/* JUnit XML: a test case for each section of the document's list "checks". */
#include "cli/render/plain.h"
#include "cli/render/render.h"

static const GcsNode *find_child(const GcsNode *section, const char *key) {
    for (guint i = 0; i < section->children->len; i++) {
        const GcsNode *child = section->children->pdata[i];
        if (g_strcmp0(child->key, key) == 0) return child;
    }
    return NULL;
}

static const char *text_of(const GcsNode *node) {
    return node && node->value.kind == GCS_VALUE_TEXT ? node->value.text : "";
}

static void write_escaped(FILE *out, const char *before, const char *text, const char *after) {
    g_autofree char *printable = gcs_printable_dup(text);
    g_autoptr(GString) allowed = g_string_new(printable);
    g_string_replace(allowed, "\xef\xbf\xbe", "\\ufffe", 0); /* valid UTF-8, but not XML */
    g_string_replace(allowed, "\xef\xbf\xbf", "\\uffff", 0);
    g_autofree char *escaped = g_markup_escape_text(allowed->str, -1);
    fprintf(out, "%s%s%s", before, escaped, after);
}

/* The element that marks a check as not passed, or NULL. */
static const char *problem_of(const GcsNode *check) {
    const char *status = text_of(find_child(check, "status"));
    return g_str_equal(status, "passed") ? NULL : g_str_equal(status, "failed") ? "failure" : "error";
}

static void write_case(FILE *out, const GcsNode *check) {
    const char *problem = problem_of(check), *summary = text_of(find_child(check, "summary"));
    const char *kind = text_of(find_child(check, "kind"));
    write_escaped(out, "    <testcase classname=\"gcsift.", kind, "\"");
    write_escaped(out, " name=\"", text_of(find_child(check, "title")), "\" time=\"0\">\n");
    fprintf(out, "      <%s", problem ? problem : "system-out");
    if (problem) {
        write_escaped(out, " type=\"", kind, "\"");
        write_escaped(out, " message=\"", summary, "\"");
    }
    write_escaped(out, ">", summary, "");
    const GcsNode *evidence = find_child(check, "evidence");
    for (guint i = 0; evidence && i < evidence->children->len; i++)
        write_escaped(out, "\n", text_of(evidence->children->pdata[i]), "");
    fprintf(out, "</%s>\n    </testcase>\n", problem ? problem : "system-out");
}

bool gcs_render_junit(const GcsDocument *document, const GcsOutput *output, GError **error) {
    const GcsNode *checks = find_child(document->root, "checks");
    if (!checks) return gcs_fail(error, GCS_ERROR_USAGE, "use --format json", "this result holds no checks");
    unsigned failures = 0, errors = 0;
    for (guint i = 0; i < checks->children->len; i++) {
        const char *problem = problem_of(checks->children->pdata[i]);
        failures += g_strcmp0(problem, "failure") == 0;
        errors += g_strcmp0(problem, "error") == 0;
    }
    g_autofree char *totals = g_strdup_printf("name=\"gcsift\" tests=\"%u\" failures=\"%u\" errors=\"%u\" time=\"0\"",
                                              checks->children->len, failures, errors);
    fprintf(output->out,
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites %s>\n  <testsuite %s skipped=\"0\">\n", totals,
            totals);
    for (guint i = 0; i < checks->children->len; i++) write_case(output->out, checks->children->pdata[i]);
    fputs("  </testsuite>\n</testsuites>\n", output->out);
    return true;
}
