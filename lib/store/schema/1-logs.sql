-- A piece is an unbroken stretch of one JVM's log; a run is one or more pieces. The `id` of an event is
-- piece_id << 32 | its place in the piece, counted across all tables. Kinds and marks are the numbers of
-- lib/model/gc_event.h.
CREATE TABLE _piece (
    piece_id INTEGER PRIMARY KEY, run_id INTEGER NOT NULL, from_launch INTEGER, series TEXT,
    first_uptime_s REAL, last_uptime_s REAL, first_epoch_ms INTEGER, last_epoch_ms INTEGER,
    first_gc_id INTEGER, last_gc_id INTEGER, first_old_bytes INTEGER, last_old_bytes INTEGER,
    opening_hash INTEGER, first_line INTEGER, is_seamless INTEGER, has_collections INTEGER,
    line_count INTEGER, longest_quiet_s REAL,
    utc_offset_s INTEGER, dates_are_inferred INTEGER,
    format INTEGER, collector INTEGER, is_generational INTEGER, has_permgen INTEGER, has_header INTEGER,
    has_exit INTEGER, name TEXT, jdk_version TEXT, jdk_min INTEGER, jdk_max INTEGER,
    cpus INTEGER, memory_bytes INTEGER, parallel_workers INTEGER, concurrent_workers INTEGER,
    heap_min_bytes INTEGER, heap_initial_bytes INTEGER, heap_max_bytes INTEGER, region_bytes INTEGER,
    compressed_oops INTEGER, exit_sizes TEXT, flags TEXT
);
CREATE INDEX _piece_by_run ON _piece (run_id);
CREATE INDEX _piece_by_opening ON _piece (opening_hash, series, has_collections);
CREATE INDEX _piece_by_date ON _piece (first_epoch_ms, opening_hash);
CREATE INDEX _piece_by_series ON _piece (series);
CREATE INDEX _piece_by_launch ON _piece (first_epoch_ms - 1000 * first_uptime_s);
CREATE INDEX _piece_by_end ON _piece (coalesce(last_uptime_s, last_epoch_ms, 1e99)) WHERE NOT from_launch;

CREATE VIEW _run AS
SELECT run_id, max(from_launch) AS from_launch, min(series) AS series,
       min(first_uptime_s) AS first_uptime_s, max(last_uptime_s) AS last_uptime_s,
       min(first_epoch_ms) AS first_epoch_ms, max(last_epoch_ms) AS last_epoch_ms,
       min(first_gc_id) AS first_gc_id, max(last_gc_id) AS last_gc_id, NULL AS first_old_bytes, NULL AS last_old_bytes,
       0 AS opening_hash, sum(line_count) AS line_count, max(longest_quiet_s) AS longest_quiet_s,
       max(utc_offset_s) AS utc_offset_s, max(dates_are_inferred) AS dates_are_inferred,
       max(format) AS format, max(collector) AS collector, max(is_generational) AS is_generational,
       max(has_permgen) AS has_permgen, max(has_header) AS has_header, max(has_exit) AS has_exit,
       (SELECT name FROM _piece f WHERE f.run_id = p.run_id
        ORDER BY from_launch DESC, first_uptime_s, first_epoch_ms, first_gc_id, piece_id LIMIT 1) AS name,
       max(jdk_version) AS jdk_version, max(jdk_min) AS jdk_min, min(nullif(jdk_max, 0)) AS jdk_max,
       max(cpus) AS cpus, max(memory_bytes) AS memory_bytes, max(parallel_workers) AS parallel_workers,
       max(concurrent_workers) AS concurrent_workers, max(heap_min_bytes) AS heap_min_bytes,
       max(heap_initial_bytes) AS heap_initial_bytes, max(heap_max_bytes) AS heap_max_bytes,
       max(region_bytes) AS region_bytes, max(compressed_oops) AS compressed_oops, max(exit_sizes) AS exit_sizes,
       coalesce(max(CASE WHEN from_launch THEN flags END), max(flags)) AS flags
FROM _piece p GROUP BY run_id;

-- Names of files, and lists of phases as JSON: [[name, depth], ...].
CREATE TABLE _text (text_id INTEGER PRIMARY KEY, text TEXT NOT NULL UNIQUE);

-- `print` tells the same collection in another reading of the log. The last four columns are JSON arrays of numbers.
CREATE TABLE _pause (
    id INTEGER PRIMARY KEY, print INTEGER, uptime_s REAL, epoch_ms INTEGER, file_id INTEGER, line INTEGER,
    gc_id INTEGER, kind INTEGER, marks INTEGER, name TEXT, cause TEXT,
    duration_ms REAL, user_ms REAL, sys_ms REAL, real_ms REAL, workers INTEGER,
    heap_before INTEGER, heap_after INTEGER, heap_capacity INTEGER,
    young_before INTEGER, young_after INTEGER, young_capacity INTEGER,
    eden_before INTEGER, eden_after INTEGER, eden_capacity INTEGER,
    survivor_before INTEGER, survivor_after INTEGER, survivor_capacity INTEGER,
    old_before INTEGER, old_after INTEGER, old_capacity INTEGER,
    humongous_before INTEGER, humongous_after INTEGER, humongous_capacity INTEGER,
    archive_before INTEGER, archive_after INTEGER, archive_capacity INTEGER,
    metaspace_before INTEGER, metaspace_after INTEGER, metaspace_capacity INTEGER,
    allocated_bytes INTEGER, interval_s REAL, promoted_bytes INTEGER, tenuring_threshold INTEGER,
    max_tenuring_threshold INTEGER, desired_survivor_bytes INTEGER, reference_ms REAL,
    phase_names INTEGER, phase_ms TEXT, ages TEXT, refs TEXT, tlab TEXT
);
CREATE INDEX _pause_by_print ON _pause (print);

CREATE TABLE _cycle (
    id INTEGER PRIMARY KEY, print INTEGER, uptime_s REAL, epoch_ms INTEGER, file_id INTEGER, line INTEGER,
    gc_id INTEGER, kind INTEGER, is_aborted INTEGER, cause TEXT, duration_ms REAL,
    heap_before INTEGER, heap_after INTEGER, heap_capacity INTEGER,
    old_before INTEGER, old_after INTEGER, old_capacity INTEGER,
    metaspace_before INTEGER, metaspace_after INTEGER, metaspace_capacity INTEGER,
    live_bytes INTEGER, reclaimed_bytes INTEGER, allocated_bytes INTEGER, interval_s REAL, promoted_bytes INTEGER,
    refs TEXT
);
CREATE INDEX _cycle_by_print ON _cycle (print);

-- The first two collections of each piece, with a date only if the JVM wrote it.
CREATE TABLE _opening (id INTEGER PRIMARY KEY, print INTEGER, uptime_s REAL, epoch_ms INTEGER);
CREATE INDEX _opening_by_uptime ON _opening (print, uptime_s);
CREATE INDEX _opening_by_date ON _opening (print, epoch_ms);

CREATE TABLE _concurrent_phase (
    id INTEGER PRIMARY KEY, uptime_s REAL, epoch_ms INTEGER, file_id INTEGER, line INTEGER,
    gc_id INTEGER, name TEXT, duration_ms REAL
);
CREATE TABLE _stall (
    id INTEGER PRIMARY KEY, uptime_s REAL, epoch_ms INTEGER, file_id INTEGER, line INTEGER,
    is_relocation INTEGER, thread TEXT, duration_ms REAL
);
CREATE TABLE _safepoint (
    id INTEGER PRIMARY KEY, uptime_s REAL, epoch_ms INTEGER, file_id INTEGER, line INTEGER,
    operation TEXT, is_gc INTEGER, reach_ms REAL, total_ms REAL
);
CREATE TABLE _live_point (
    id INTEGER PRIMARY KEY, uptime_s REAL, epoch_ms INTEGER, file_id INTEGER, line INTEGER,
    source INTEGER, bytes INTEGER
);
CREATE TABLE _decision (
    id INTEGER PRIMARY KEY, uptime_s REAL, epoch_ms INTEGER, file_id INTEGER, line INTEGER, topic TEXT, text TEXT
);
CREATE TABLE _notice (
    id INTEGER PRIMARY KEY, uptime_s REAL, epoch_ms INTEGER, file_id INTEGER, line INTEGER,
    kind INTEGER, text TEXT, count INTEGER
);
-- A gap lies between two pieces, and is the first event of the later one.
CREATE TABLE _gap (
    id INTEGER PRIMARY KEY, uptime_s REAL, epoch_ms INTEGER, file_id INTEGER, line INTEGER,
    gc_id INTEGER, duration_s REAL, missing_collections INTEGER
);
CREATE TABLE _unread_line (
    id INTEGER PRIMARY KEY, uptime_s REAL, epoch_ms INTEGER, file_id INTEGER, line INTEGER, text TEXT
);
