#include "lib/store/dumps.h"

int64_t gcs_dump_find(GcsStore *store, GcsDumpKey key, GError **error) {
    g_autoptr(sqlite3_stmt) query = gcs_store_prepare(
        store, "SELECT dump_id FROM _dump WHERE fingerprint = ? AND size_model = ? AND snapshot = ? AND dump_id > 0", error);
    if (!query) return -1;
    sqlite3_bind_text(query, 1, key.fingerprint, -1, SQLITE_STATIC);
    sqlite3_bind_int(query, 2, (int)key.sizes);
    sqlite3_bind_int64(query, 3, key.snapshot);
    int status = gcs_store_step(store, query, error);
    return status > 0 ? sqlite3_column_int64(query, 0) : status;
}
