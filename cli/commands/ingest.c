#include "cli/inputs.h"

static GcsDocument *run_ingest(const GcsInvocation *call, GError **error) {
    if (!call->db) return gcs_usage_fail(call, error, "ingest needs --db FILE");
    if (!call->arguments[0]) return gcs_usage_fail(call, error, "ingest needs an input; '-' reads standard input");
    g_autofree char *title = g_strdup_printf("Ingested into %s", call->db);
    g_autoptr(GcsDocument) document = gcs_document_new(title);
    gcs_add_fact(document->root, "database", NULL, gcs_text(call->db));
    GcsNode *runs = gcs_add_list(document->root, "runs", NULL), *dumps = gcs_add_list(document->root, "dumps", NULL);
    g_autoptr(GcsInputs) inputs = gcs_inputs_open_telling(call, call->arguments, runs, dumps, error);
    if (!inputs) return NULL;
    if (!inputs->keeps) return gcs_usage_fail(call, error, "ingest needs a GC log or a heap dump");
    return g_steal_pointer(&document);
}

const GcsCommand gcs_command_ingest = {
    .name = "ingest",
    .usage = "INPUT... --db FILE [--label KEY=VALUE]...",
    .summary = "add logs and dumps to a database",
    .description = "Every command then reads the database in place of the files, and faster. What it already holds is "
                   "not added again, so a growing log can be ingested at any time. If an ingest fails, the database "
                   "stays as it was.",
    .examples = "gcsift ingest gc.log* heap.hprof --db shop.db\n"
                "gcsift ingest logs.zip --db fleet.db --label service=checkout --label version=1.4\n"
                "kubectl logs shop-0 | gcsift ingest - --db fleet.db",
    .takes = GCS_TAKES_LOGS | GCS_TAKES_DUMPS | GCS_TAKES_ALL,
    .run = run_ingest,
};
