#include "lib/store/log_links.h"
#include "lib/model/gc_series.h"

/* A rough and quick form of gcs_succession, for the earlier piece `e` and the later `l`. */
#define MAY_FOLLOW                                                                                                     \
    " AND e.run_id <> l.run_id AND NOT l.from_launch"                                                                  \
    " AND coalesce(l.first_uptime_s - e.last_uptime_s, (l.first_epoch_ms - e.last_epoch_ms) / 1e3, 0) > -1"            \
    " AND (e.series = l.series OR l.first_gc_id - e.last_gc_id BETWEEN -2 AND 2"                                       \
    "  OR e.last_old_bytes = l.first_old_bytes OR l.first_uptime_s - e.last_uptime_s < 1"                              \
    "  OR abs(l.first_epoch_ms - e.last_epoch_ms - 1e3 * ifnull(l.first_uptime_s - e.last_uptime_s, 0))"               \
    "     < 1e3 + ifnull(l.first_uptime_s - e.last_uptime_s, 0))"

/* One JVM has one launch and one exit, and is never in two places at once. */
static bool runs_clash(GcsLogDb *db, int64_t one, int64_t other) {
    const char *sql = "SELECT 1 FROM _piece a JOIN _piece b ON a.run_id = ? AND b.run_id = ?"
                      " WHERE a.from_launch AND b.from_launch OR a.has_exit AND b.has_exit OR coalesce("
                      "  min(a.last_uptime_s, b.last_uptime_s) - max(a.first_uptime_s, b.first_uptime_s) > 0.01,"
                      "  min(a.last_epoch_ms, b.last_epoch_ms) - max(a.first_epoch_ms, b.first_epoch_ms) > 10,"
                      "  min(a.last_gc_id, b.last_gc_id) - max(a.first_gc_id, b.first_gc_id) > 2)";
    return gcs_log_db_integer(db, GCS_LOG_QUERY(db, sql, one, other));
}

int64_t gcs_links_find_run(GcsLogDb *db, const GcsStoredPiece *piece, bool is_after) {
    if (!is_after && piece->info.from_launch) return 0;
    const char *sql = is_after ? "SELECT l.piece_id FROM _piece e CROSS JOIN _piece l INDEXED BY _piece_continuing"
                                 " WHERE e.piece_id = ?" MAY_FOLLOW " ORDER BY e.series = l.series DESC, 1 DESC"
                               : "SELECT e.piece_id FROM _piece l CROSS JOIN _piece e"
                                 " WHERE l.piece_id = ?" MAY_FOLLOW " ORDER BY e.series = l.series DESC, 1 DESC";
    sqlite3_stmt *row = GCS_LOG_QUERY(db, sql, piece->id);
    GcsSuccession best = GCS_UNRELATED;
    int64_t run_id = 0;
    while (best != GCS_FOLLOWS_SEAMLESSLY && gcs_log_db_step(db, row)) {
        g_autoptr(GcsStoredPiece) other = gcs_stored_piece_load(db, sqlite3_column_int64(row, 0));
        GcsSuccession succession =
            is_after ? gcs_succession(&piece->info, &other->info) : gcs_succession(&other->info, &piece->info);
        if (succession <= best || runs_clash(db, piece->run_id, other->run_id)) continue;
        best = succession;
        run_id = other->run_id;
    }
    sqlite3_reset(row);
    return run_id;
}

void gcs_links_merge_runs(GcsLogDb *db, int64_t from, int64_t into) {
    GCS_LOG_EXEC(db, "UPDATE _piece SET run_id = ?2 WHERE run_id = ?1", from, into);
    GCS_LOG_EXEC(db, "UPDATE OR IGNORE _label SET id = ?2 WHERE kind = 'run' AND id = ?1", from, into);
    GCS_LOG_EXEC(db, "DELETE FROM _label WHERE kind = 'run' AND id = ?", from);
}

static void write_gap(GcsEventRows *rows, const GcsRunInfo *earlier, const GcsStoredPiece *piece) {
    const GcsRunInfo *later = &piece->info;
    GcsGap gap = {
        .at = {GCS_EVENT_GAP, 0, NAN, later->first_uptime_s, later->first_epoch_ms, later->name, piece->first_line},
        .duration_s = later->first_uptime_s - earlier->last_uptime_s,
        .gc_id = later->first_gc_id,
        .missing_collections = later->first_gc_id - earlier->last_gc_id - 1};
    if (isnan(gap.duration_s)) gap.duration_s = (later->first_epoch_ms - earlier->last_epoch_ms) / 1000;
    GcsSuccession succession = gcs_succession(earlier, later);
    if (succession == GCS_UNRELATED ? gcs_is_gap(earlier, gap.missing_collections, gap.duration_s)
                                    : succession == GCS_FOLLOWS_AFTER_GAP)
        gcs_event_rows_insert(rows, gcs_first_id(piece->id), &gap.at);
}

void gcs_links_write_gaps(GcsLogDb *db, GcsEventRows *rows, int64_t run_id) {
    g_autoptr(GArray) ids = gcs_stored_piece_list(db, run_id);
    g_autoptr(GcsStoredPiece) earlier = NULL, whole = ids->len > 1 ? gcs_stored_piece_load_whole(db, run_id) : NULL;
    for (guint i = 0; i < ids->len; i++) {
        GcsStoredPiece *piece = gcs_stored_piece_load(db, g_array_index(ids, int64_t, i));
        GCS_LOG_EXEC(db, "DELETE FROM _gap WHERE id = ?", gcs_first_id(piece->id));
        if (whole) piece->info.longest_quiet_s = whole->info.longest_quiet_s;
        if (earlier && !piece->is_seamless) write_gap(rows, &earlier->info, piece);
        gcs_stored_piece_free(earlier);
        earlier = piece;
    }
}
