#include "analysis/gate/query_needs.h"
#include "cli/inputs_dumps.h"
#include "cli/inputs_logs.h"
#include "cli/window.h"
#include "lib/store/query.h"

static gboolean schema;

/* Private tables start with an underscore; the table-valued functions of dumps are modules. */
static const char SCHEMA_QUERY[] =
    "SELECT name, (SELECT group_concat(name, ', ') FROM pragma_table_info(t.name)) AS columns "
    "FROM (SELECT name FROM sqlite_schema WHERE type IN ('table', 'view') "
    "      UNION SELECT name FROM sqlite_temp_schema WHERE type IN ('table', 'view') UNION SELECT 'path') AS t "
    "WHERE name NOT GLOB '_*' AND name NOT GLOB 'sqlite_*' ORDER BY name";

/* An empty view must not be taken for an answer. A query that is wrong has been refused already. */
static void warn_of_empty_views(const GcsInputs *inputs, const char *query) {
    GcsQueryNeeds needs;
    if (!gcs_query_find_needs(inputs->store, query, &needs, NULL)) return;
    if (needs.reads[GCS_SAMPLE_DUMP] && !inputs->dumps->len)
        gcs_invocation_warn(inputs->call, "the query reads a view of heap dumps, and the inputs hold none");
    else if (needs.lacks)
        gcs_invocation_warn(inputs->call, "%s: %s", needs.lacks, needs.remedy);
}

static GcsDocument *run_sql(const GcsInvocation *call, GError **error) {
    if (!schema && !call->arguments[0]) return gcs_usage_fail(call, error, "sql needs a query");
    const char *query = schema ? SCHEMA_QUERY : call->arguments[0];
    if (g_file_test(query, G_FILE_TEST_EXISTS))
        return gcs_usage_fail(call, error, "the query comes first, and '%s' is a file", query);
    GcsInputs *inputs = schema ? gcs_inputs_open_empty(call, error) : gcs_inputs_open(call, call->arguments + 1, error);
    bool is_narrowed = call->runs || call->dumps || gcs_window_is_given(call);
    if (!inputs || (!is_narrowed && !gcs_inputs_list_dumps(inputs, error)) || !gcs_inputs_expose_dumps(inputs, error) ||
        (is_narrowed && !gcs_inputs_narrow_views(inputs, error))) {
        gcs_inputs_free(inputs);
        return NULL;
    }
    g_autoptr(GcsDocument) document = gcs_document_new(NULL);
    document->bare_table = gcs_query_add_table(document->root, "rows", inputs->store, query, inputs,
                                               (GDestroyNotify)gcs_inputs_free, error);
    if (!document->bare_table) return NULL;
    if (!schema) warn_of_empty_views(inputs, query);
    return g_steal_pointer(&document);
}

const GcsCommand gcs_command_sql = {
    .name = "sql",
    .usage = "QUERY INPUT...",
    .summary = "ask anything in SQL",
    .description = "The query is one read-only statement of SQLite. It sees every run and dump of the inputs and "
                   "of --db, unless --run, --dump or a time narrows the views.",
    .examples =
        "gcsift sql --schema\n"
        "gcsift sql 'SELECT cause, count(*), max(duration_ms) FROM pauses GROUP BY 1' gc.log\n"
        "gcsift sql 'SELECT address, class_name, retained_bytes FROM objects ORDER BY 3 DESC LIMIT 5' heap.hprof",
    .takes = GCS_TAKES_LOGS | GCS_TAKES_DUMPS,
    .options = (const GOptionEntry[]){{"schema", 0, 0, G_OPTION_ARG_NONE, &schema, "list the views and their columns"},
                                      G_OPTION_ENTRY_NULL},
    .more_formats = "csv jsonl",
    .run = run_sql,
};
