#include "analysis/gate/query_sample.h"

#include "lib/store/query.h"

enum { CITED_ROWS = 5 };

static const char *const id_columns[] = {[GCS_SAMPLE_RUN] = "run_id", [GCS_SAMPLE_DUMP] = "dump_id"};

static int note_table(void *tables, int action, const char *table, const char *column G_GNUC_UNUSED,
                      const char *database G_GNUC_UNUSED, const char *view) {
    if (action == SQLITE_READ && table) g_hash_table_add(tables, g_strdup(table));
    if (view) g_hash_table_add(tables, g_strdup(view));
    return SQLITE_OK;
}

/* Sets `reads[kind]` when the query reads a table that only runs, or only dumps, fill. Without such an input it would
 * find no rows, and pass. */
static bool find_needs(GcsStore *store, const char *sql, bool reads[static GCS_SAMPLE_QUERY], GError **error) {
    g_autoptr(GHashTable) tables = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    sqlite3_set_authorizer(gcs_store_db(store), note_table, tables);
    g_autoptr(sqlite3_stmt) probe = gcs_store_prepare(store, sql, error);
    sqlite3_set_authorizer(gcs_store_db(store), NULL, NULL);
    if (!probe) return false;
    g_autoptr(sqlite3_stmt) ids = gcs_store_prepare(
        store, "SELECT sum(name = 'run_id'), sum(name = 'dump_id') FROM pragma_table_xinfo(?)", error);
    if (!ids) return false;
    g_autoptr(GList) names = g_hash_table_get_keys(tables);
    for (const GList *name = names; name; name = name->next) {
        sqlite3_bind_text(ids, 1, name->data, -1, SQLITE_STATIC);
        if (gcs_store_step(store, ids, error) < 0) return false;
        bool of_runs = sqlite3_column_int(ids, 0), of_dumps = sqlite3_column_int(ids, 1);
        if (of_runs != of_dumps) reads[of_runs ? GCS_SAMPLE_RUN : GCS_SAMPLE_DUMP] = true;
        sqlite3_reset(ids);
    }
    return true;
}

/* A parameter left unbound is NULL, which matches no row. */
static bool bind_parameters(sqlite3_stmt *query, double warmup_s, GcsSampleKind *each, GError **error) {
    *each = GCS_SAMPLE_QUERY;
    for (int i = 1; i <= sqlite3_bind_parameter_count(query); i++) {
        const char *name = sqlite3_bind_parameter_name(query, i);
        if (g_strcmp0(name, ":warmup_s") == 0)
            sqlite3_bind_double(query, i, warmup_s);
        else if (name && *name == ':' && g_str_equal(name + 1, "run_id") && *each == GCS_SAMPLE_QUERY)
            *each = GCS_SAMPLE_RUN;
        else if (name && *name == ':' && g_str_equal(name + 1, "dump_id") && *each == GCS_SAMPLE_QUERY)
            *each = GCS_SAMPLE_DUMP;
        else
            return gcs_fail(error, GCS_ERROR_INPUT, "a query can use :warmup_s, and one of :run_id and :dump_id",
                            "cannot give the parameter '%s' a value", name ? name : "?");
    }
    return true;
}

static void cite_row(GcsReading *reading, sqlite3_stmt *query) {
    g_autoptr(GString) line = g_string_new(NULL);
    for (int i = 0; i < sqlite3_column_count(query); i++) {
        g_autofree char *value = gcs_value_dup_text(gcs_query_value(query, i));
        g_string_append_printf(line, "%s%s = %s", i ? ", " : "", sqlite3_column_name(query, i), value);
    }
    gcs_reading_cite(reading, "%s", line->str);
}

static bool read_result(GcsStore *store, sqlite3_stmt *query, const GcsCheck *check, GcsSample *sample,
                        GError **error) {
    static const char HINT[] = "with 'max' or 'min' a query gives one row that starts with a number; without them, "
                               "any row that it gives fails the check";
    GcsReading *reading = gcs_sample_set(sample, check->figure, NAN);
    int64_t rows = 0;
    int status = 0;
    while ((status = gcs_query_step(store, query, error)) > 0) {
        int type = sqlite3_column_type(query, 0);
        if (++rows <= CITED_ROWS) cite_row(reading, query);
        if (check->counts_rows) continue;
        if (rows > 1) return gcs_fail(error, GCS_ERROR_INPUT, HINT, "the query gives more than one row");
        if (type == SQLITE_TEXT || type == SQLITE_BLOB)
            return gcs_fail(error, GCS_ERROR_INPUT, HINT, "the query's first column is not a number");
        if (type != SQLITE_NULL) reading->value = sqlite3_column_double(query, 0);
    }
    sqlite3_reset(query);
    if (check->counts_rows) reading->value = (double)rows;
    if (!isfinite(reading->value))
        gcs_reading_set_lack(reading, rows ? "the query gives NULL" : "the query gives no row",
                             "where that means zero, write coalesce(..., 0)");
    return status == 0;
}

static bool sample_query(GPtrArray *samples, GcsStore *store, const GcsCheck *check, double warmup_s, GError **error) {
    g_autoptr(sqlite3_stmt) query = gcs_query_prepare(store, check->query, error);
    bool reads[GCS_SAMPLE_KIND_COUNT] = {false};
    GcsSampleKind each = GCS_SAMPLE_QUERY;
    if (!query || !find_needs(store, check->query, reads, error) || !bind_parameters(query, warmup_s, &each, error))
        return false;
    reads[each] = true;
    for (GcsSampleKind kind = GCS_SAMPLE_RUN; kind < GCS_SAMPLE_QUERY; kind++) {
        if (!reads[kind] || gcs_samples_count(samples, kind)) continue;
        GcsSample *sample = gcs_samples_add(samples, GCS_SAMPLE_QUERY, 0, NULL);
        gcs_reading_set_lack(gcs_sample_set(sample, check->figure, NAN),
                             kind == GCS_SAMPLE_RUN ? "the inputs hold no GC log" : "the inputs hold no heap dump",
                             NULL);
        return true;
    }
    for (guint i = 0; reads[GCS_SAMPLE_RUN] && i < samples->len; i++) {
        const GcsSample *run = samples->pdata[i];
        const GcsReading *pauses = gcs_sample_get(run, "pause_count");
        if (!run->is_unusable) continue;
        GcsSample *sample = gcs_samples_add(samples, GCS_SAMPLE_QUERY, run->id, run->name);
        gcs_reading_set_lack(gcs_sample_set(sample, check->figure, NAN), pauses->lacks, pauses->remedy);
    }
    if (each == GCS_SAMPLE_QUERY)
        return read_result(store, query, check, gcs_samples_add(samples, GCS_SAMPLE_QUERY, 0, NULL), error);
    g_autofree char *parameter = g_strconcat(":", id_columns[each], NULL);
    for (guint i = 0; i < samples->len; i++) {
        const GcsSample *subject = samples->pdata[i];
        if (subject->kind != each) continue;
        sqlite3_bind_int64(query, sqlite3_bind_parameter_index(query, parameter), subject->id);
        GcsSample *sample = gcs_samples_add(samples, GCS_SAMPLE_QUERY, subject->id, subject->name);
        if (!read_result(store, query, check, sample, error)) return false;
    }
    return true;
}

bool gcs_sample_queries(GPtrArray *samples, GcsStore *store, const GcsGatePolicy *policy, GError **error) {
    for (guint i = 0; i < policy->checks->len; i++) {
        const GcsCheck *check = gcs_gate_policy_check(policy, i);
        bool is_second_bound = i > 0 && g_str_equal(check[-1].figure, check->figure);
        if (check->kind != GCS_CHECK_SQL || is_second_bound) continue;
        if (sample_query(samples, store, check, policy->warmup_s, error)) continue;
        g_prefix_error(error, "%s:%u: ", policy->file, check->line);
        return false;
    }
    return true;
}
