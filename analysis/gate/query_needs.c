#include "analysis/gate/query_needs.h"

#define OPTIONAL(view, what, unified, legacy)                                                                          \
    {                                                                                                                  \
        view, "SELECT 1 FROM " view " LIMIT 1", "the log has no " what,                                                \
            "start the JVM with " unified ", or on JDK 8 with " legacy                                                 \
    }

static const struct {
    const char *name, *any_row, *lacks, *remedy;
} optional_views[] = {
    OPTIONAL("safepoints", "safepoints", "-Xlog:safepoint", "-XX:+PrintGCApplicationStoppedTime"),
    OPTIONAL("ages", "age tables", "-Xlog:gc+age=trace", "-XX:+PrintTenuringDistribution"),
    OPTIONAL("phases", "phases of pauses", "-Xlog:gc*", "-XX:+PrintGCDetails"),
    OPTIONAL("tlabs", "TLAB statistics", "-Xlog:gc+tlab=debug", "-XX:+PrintTLAB"),
    OPTIONAL("reference_counts", "counts of references", "-Xlog:gc+ref=debug,gc+phases+ref=debug",
             "-XX:+PrintReferenceGC"),
    OPTIONAL("decisions", "sizing decisions", "-Xlog:gc+ergo*=debug", "-XX:+PrintAdaptiveSizePolicy"),
};

static int note_table(void *tables, int action, const char *table, const char *column G_GNUC_UNUSED,
                      const char *database G_GNUC_UNUSED, const char *view) {
    if (action == SQLITE_READ && table) g_hash_table_add(tables, g_ascii_strdown(table, -1));
    if (view) g_hash_table_add(tables, g_ascii_strdown(view, -1));
    return SQLITE_OK;
}

static bool find_empty_view(GcsStore *store, GHashTable *tables, GcsQueryNeeds *needs, GError **error) {
    for (size_t i = 0; i < G_N_ELEMENTS(optional_views); i++) {
        if (!g_hash_table_contains(tables, optional_views[i].name)) continue;
        g_autoptr(sqlite3_stmt) any_row = gcs_store_prepare(store, optional_views[i].any_row, error);
        int status = any_row ? gcs_store_step(store, any_row, error) : -1;
        if (status < 0) return false;
        if (status > 0) continue;
        needs->lacks = optional_views[i].lacks;
        needs->remedy = optional_views[i].remedy;
    }
    return true;
}

bool gcs_query_find_needs(GcsStore *store, const char *sql, GcsQueryNeeds *needs, GError **error) {
    *needs = (GcsQueryNeeds){0};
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
        if (of_runs != of_dumps) needs->reads[of_runs ? GCS_SAMPLE_RUN : GCS_SAMPLE_DUMP] = true;
        sqlite3_reset(ids);
    }
    return find_empty_view(store, tables, needs, error);
}
