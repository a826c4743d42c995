-- docs/sql.md describes each column.
CREATE VIEW runs AS
SELECT run_id, name,
       CASE collector WHEN 1 THEN 'serial' WHEN 2 THEN 'parallel' WHEN 3 THEN 'cms' WHEN 4 THEN 'g1'
            WHEN 5 THEN 'zgc' WHEN 6 THEN 'shenandoah' WHEN 7 THEN 'epsilon' END AS collector,
       is_generational, jdk_version, nullif(jdk_min, 0) AS jdk_min, jdk_max,
       CASE format WHEN 0 THEN 'unified' WHEN 1 THEN 'legacy' WHEN 2 THEN 'simulated' END AS format,
       flags, cpus, memory_bytes, parallel_workers, concurrent_workers, heap_min_bytes, heap_initial_bytes,
       heap_max_bytes, region_bytes, compressed_oops, has_permgen, first_uptime_s, last_uptime_s, first_epoch_ms,
       last_epoch_ms, utc_offset_s, dates_are_inferred, from_launch, has_exit, line_count
FROM _run;

-- Each join below is stated twice, so that SQLite can begin at either table.
CREATE VIEW pauses AS
SELECT run_id, id AS pause_id,
       uptime_s, epoch_ms, strftime('%Y-%m-%dT%H:%M:%fZ', epoch_ms / 1000.0, 'unixepoch') AS time,
       gc_id,
       CASE kind WHEN 0 THEN 'young' WHEN 1 THEN 'mixed' WHEN 2 THEN 'full' WHEN 3 THEN 'initial-mark'
            WHEN 4 THEN 'remark' WHEN 5 THEN 'cleanup' WHEN 6 THEN 'relocate' WHEN 7 THEN 'degenerated'
            WHEN 8 THEN 'other' END AS kind,
       e.name, cause, duration_ms, kind = 2 AS is_full, user_ms, sys_ms, real_ms, workers,
       marks & 1 AS promotion_failed, marks >> 1 & 1 AS concurrent_mode_failure,
       marks >> 2 & 1 AS concurrent_mode_interrupted, marks >> 3 & 1 AS evacuation_failure,
       marks >> 5 & 1 AS clears_soft_references, marks >> 6 & 1 AS starts_cycle,
       heap_before AS heap_before_bytes, heap_after AS heap_after_bytes, heap_capacity AS heap_capacity_bytes,
       young_before AS young_before_bytes, young_after AS young_after_bytes, young_capacity AS young_capacity_bytes,
       eden_before AS eden_before_bytes, eden_after AS eden_after_bytes, eden_capacity AS eden_capacity_bytes,
       survivor_before AS survivor_before_bytes, survivor_after AS survivor_after_bytes,
       survivor_capacity AS survivor_capacity_bytes,
       old_before AS old_before_bytes, old_after AS old_after_bytes, old_capacity AS old_capacity_bytes,
       humongous_before AS humongous_before_bytes, humongous_after AS humongous_after_bytes,
       archive_before AS archive_before_bytes, archive_after AS archive_after_bytes,
       metaspace_before AS metaspace_before_bytes, metaspace_after AS metaspace_after_bytes,
       metaspace_capacity AS metaspace_capacity_bytes,
       allocated_bytes, interval_s, promoted_bytes, tenuring_threshold, max_tenuring_threshold,
       desired_survivor_bytes, reference_ms,
       (SELECT t.text FROM _text t WHERE text_id = file_id) AS file, nullif(line, 0) AS line
FROM _piece JOIN _pause e ON piece_id = id >> 32 AND id BETWEEN piece_id << 32 AND (piece_id + 1 << 32) - 1;

CREATE VIEW cycles AS
SELECT run_id, id AS cycle_id,
       uptime_s, epoch_ms, strftime('%Y-%m-%dT%H:%M:%fZ', epoch_ms / 1000.0, 'unixepoch') AS time,
       gc_id, CASE kind WHEN 0 THEN 'whole' WHEN 1 THEN 'young' WHEN 2 THEN 'undo' END AS kind,
       cause, duration_ms, is_aborted,
       heap_before AS heap_before_bytes, heap_after AS heap_after_bytes, heap_capacity AS heap_capacity_bytes,
       old_before AS old_before_bytes, old_after AS old_after_bytes, old_capacity AS old_capacity_bytes,
       metaspace_before AS metaspace_before_bytes, metaspace_after AS metaspace_after_bytes,
       metaspace_capacity AS metaspace_capacity_bytes,
       live_bytes, reclaimed_bytes, allocated_bytes, interval_s, promoted_bytes,
       (SELECT t.text FROM _text t WHERE text_id = file_id) AS file, nullif(line, 0) AS line
FROM _piece JOIN _cycle e ON piece_id = id >> 32 AND id BETWEEN piece_id << 32 AND (piece_id + 1 << 32) - 1;

CREATE VIEW concurrent_phases AS
SELECT run_id, uptime_s, epoch_ms, strftime('%Y-%m-%dT%H:%M:%fZ', epoch_ms / 1000.0, 'unixepoch') AS time,
       gc_id, e.name, duration_ms,
       (SELECT t.text FROM _text t WHERE text_id = file_id) AS file, nullif(line, 0) AS line
FROM _piece JOIN _concurrent_phase e ON piece_id = id >> 32 AND id BETWEEN piece_id << 32 AND (piece_id + 1 << 32) - 1;

CREATE VIEW stalls AS
SELECT run_id, uptime_s, epoch_ms, strftime('%Y-%m-%dT%H:%M:%fZ', epoch_ms / 1000.0, 'unixepoch') AS time,
       CASE WHEN is_relocation THEN 'relocation' ELSE 'allocation' END AS kind, thread, duration_ms,
       (SELECT t.text FROM _text t WHERE text_id = file_id) AS file, nullif(line, 0) AS line
FROM _piece JOIN _stall e ON piece_id = id >> 32 AND id BETWEEN piece_id << 32 AND (piece_id + 1 << 32) - 1;

CREATE VIEW safepoints AS
SELECT run_id, uptime_s, epoch_ms, strftime('%Y-%m-%dT%H:%M:%fZ', epoch_ms / 1000.0, 'unixepoch') AS time,
       operation, is_gc, reach_ms, total_ms,
       (SELECT t.text FROM _text t WHERE text_id = file_id) AS file, nullif(line, 0) AS line
FROM _piece JOIN _safepoint e ON piece_id = id >> 32 AND id BETWEEN piece_id << 32 AND (piece_id + 1 << 32) - 1;

CREATE VIEW live_set AS
SELECT run_id, uptime_s, epoch_ms, strftime('%Y-%m-%dT%H:%M:%fZ', epoch_ms / 1000.0, 'unixepoch') AS time,
       CASE source WHEN 0 THEN 'full' WHEN 1 THEN 'mixed' WHEN 2 THEN 'sweep' WHEN 3 THEN 'cycle' END AS source,
       bytes AS live_bytes,
       (SELECT t.text FROM _text t WHERE text_id = file_id) AS file, nullif(line, 0) AS line
FROM _piece JOIN _live_point e ON piece_id = id >> 32 AND id BETWEEN piece_id << 32 AND (piece_id + 1 << 32) - 1;

CREATE VIEW decisions AS
SELECT run_id, uptime_s, epoch_ms, strftime('%Y-%m-%dT%H:%M:%fZ', epoch_ms / 1000.0, 'unixepoch') AS time,
       topic, text,
       (SELECT t.text FROM _text t WHERE text_id = file_id) AS file, nullif(line, 0) AS line
FROM _piece JOIN _decision e ON piece_id = id >> 32 AND id BETWEEN piece_id << 32 AND (piece_id + 1 << 32) - 1;

CREATE VIEW notices AS
SELECT run_id, uptime_s, epoch_ms, strftime('%Y-%m-%dT%H:%M:%fZ', epoch_ms / 1000.0, 'unixepoch') AS time,
       CASE kind WHEN 0 THEN 'out-of-memory-error' WHEN 1 THEN 'out-of-memory'
            WHEN 2 THEN 'gclocker-retry' WHEN 3 THEN 'overhead-limit' WHEN 4 THEN 'mark-abort'
            WHEN 5 THEN 'mark-overflow' WHEN 6 THEN 'cycle-cancelled' WHEN 7 THEN 'messages-dropped'
            WHEN 8 THEN 'heap-dump' END AS kind,
       text, count,
       (SELECT t.text FROM _text t WHERE text_id = file_id) AS file, nullif(line, 0) AS line
FROM _piece JOIN _notice e ON piece_id = id >> 32 AND id BETWEEN piece_id << 32 AND (piece_id + 1 << 32) - 1;

CREATE VIEW gaps AS
SELECT run_id, uptime_s, epoch_ms, strftime('%Y-%m-%dT%H:%M:%fZ', epoch_ms / 1000.0, 'unixepoch') AS time,
       duration_s, gc_id, missing_collections,
       (SELECT t.text FROM _text t WHERE text_id = file_id) AS file, nullif(line, 0) AS line
FROM _piece JOIN _gap e ON piece_id = id >> 32 AND id BETWEEN piece_id << 32 AND (piece_id + 1 << 32) - 1;

CREATE VIEW unread_lines AS
SELECT run_id, uptime_s, epoch_ms, strftime('%Y-%m-%dT%H:%M:%fZ', epoch_ms / 1000.0, 'unixepoch') AS time,
       text,
       (SELECT t.text FROM _text t WHERE text_id = file_id) AS file, nullif(line, 0) AS line
FROM _piece JOIN _unread_line e ON piece_id = id >> 32 AND id BETWEEN piece_id << 32 AND (piece_id + 1 << 32) - 1;

CREATE VIEW _pause_detail AS
SELECT run_id, id AS pause_id, uptime_s, epoch_ms, gc_id, marks, phase_names, phase_ms, ages, refs, tlab
FROM _piece JOIN _pause ON piece_id = id >> 32 AND id BETWEEN piece_id << 32 AND (piece_id + 1 << 32) - 1;

CREATE VIEW phases AS
SELECT run_id, pause_id, uptime_s, epoch_ms, gc_id, n.key + 1 AS position, json_extract(n.value, '$[0]') AS name,
       json_extract(n.value, '$[1]') AS depth,
       CAST(json_extract(phase_ms, '$[' || n.key || ']') AS REAL) AS duration_ms
FROM _pause_detail JOIN _text ON text_id = phase_names, json_each(text) n;

CREATE VIEW ages AS
SELECT run_id, pause_id, uptime_s, epoch_ms, gc_id, a.key + 0 AS age, CAST(a.value AS INTEGER) AS size_bytes,
       marks >> 13 & 1 AS is_previous
FROM _pause_detail, json_each(ages) a WHERE a.value > 0;

CREATE VIEW reference_counts AS
SELECT run_id, pause_id, cycle_id, uptime_s, epoch_ms, gc_id, k.value AS kind,
       CAST(json_extract(refs, '$[' || k.key || ']') AS INTEGER) AS count,
       CAST(json_extract(refs, '$[' || (k.key + 4) || ']') AS REAL) AS duration_ms
FROM (SELECT run_id, pause_id, NULL AS cycle_id, uptime_s, epoch_ms, gc_id, refs FROM _pause_detail
      UNION ALL SELECT run_id, NULL, id, uptime_s, epoch_ms, gc_id, refs
      FROM _cycle JOIN _piece ON piece_id = id >> 32),
     json_each('["soft","weak","final","phantom"]') k
WHERE count IS NOT NULL OR duration_ms IS NOT NULL;

CREATE VIEW tlabs AS
SELECT run_id, pause_id, uptime_s, epoch_ms, gc_id,
       json_extract(tlab, '$[0]') AS threads, json_extract(tlab, '$[1]') AS refills,
       json_extract(tlab, '$[2]') AS slow_allocations, CAST(json_extract(tlab, '$[3]') AS REAL) AS waste_percent,
       json_extract(tlab, '$[4]') AS waste_bytes
FROM _pause_detail WHERE tlab IS NOT NULL;
