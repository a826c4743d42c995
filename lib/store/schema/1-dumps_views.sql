-- docs/sql-dumps.md describes each column. `objects`, `refs` and `path` are virtual tables of the program.
CREATE VIEW dumps AS
SELECT dump_id, name, path, jdk_version, file_bytes, taken_epoch_ms,
       CASE size_model WHEN 1 THEN 'mat' ELSE 'jvm' END AS sizes,
       id_bytes, reference_bytes, header_bytes, alignment_bytes, object_count, edge_count AS ref_count,
       reachable_count, total_bytes, reachable_bytes, dangling_count, is_truncated, has_inferred_roots
FROM _dump;

CREATE VIEW classes AS
SELECT c.dump_id, c.address, c.name AS class_name, s.address AS super_address, s.name AS super_name, c.loader_address,
       c.instance_count, c.shallow_bytes,
       CASE c.element_type WHEN 0 THEN (c.base_bytes + d.alignment_bytes - 1) & -d.alignment_bytes END AS instance_bytes,
       c.is_size_estimated
FROM _class c JOIN _dump d ON d.dump_id = c.dump_id LEFT JOIN _class s ON s.dump_id = c.dump_id AND s.number = c.super;

CREATE VIEW fields AS
SELECT f.dump_id, c.address AS class_address, c.name AS class_name, f.name AS field,
       json_extract('[0,0,"reference",0,"boolean","char","float","double","byte","short","int","long"]',
                    '$[' || f.type || ']') AS type,
       f.is_static
FROM _field f JOIN _class c ON c.dump_id = f.dump_id AND c.number = f.owner
WHERE f.strength = 0 AND NOT f.is_pseudo;

CREATE VIEW roots AS
SELECT r.dump_id, r.address,
       json_extract('["unknown","jni-global","jni-local","java-frame","native-stack","system-class","thread-block",'
                    || '"monitor","thread","inferred"]', '$[' || r.kind || ']') AS kind,
       r.thread AS thread_number, r.frame - t.first_frame AS depth
FROM _root r LEFT JOIN _thread t ON t.dump_id = r.dump_id AND t.number = r.thread;

CREATE VIEW threads AS
SELECT f.dump_id, j.key AS thread_number, coalesce(t.address, json_extract(j.value, '$.address')) AS address,
       json_extract(j.value, '$.name') AS name, json_extract(j.value, '$.state') AS state,
       json_extract(j.value, '$.is_daemon') AS is_daemon, json_extract(j.value, '$.is_virtual') AS is_virtual,
       t.frame_count,
       EXISTS (SELECT 1 FROM _frame top WHERE top.dump_id = t.dump_id AND top.number = t.first_frame AND t.frame_count
               AND top.class_name = 'java.lang.OutOfMemoryError' AND top.method = '<init>') AS ran_out_of_memory
FROM _dump_facts f JOIN json_each(f.json) j LEFT JOIN _thread t ON t.dump_id = f.dump_id AND t.number = j.key
WHERE f.name = 'threads';

CREATE VIEW frames AS
SELECT t.dump_id, t.number AS thread_number, f.number - t.first_frame AS depth, f.class_name, f.method, f.source_file,
       CASE WHEN f.line > 0 THEN f.line END AS line, f.line = -3 AS is_native
FROM _thread t JOIN _frame f
ON f.dump_id = t.dump_id AND f.number >= t.first_frame AND f.number < t.first_frame + t.frame_count;

CREATE VIEW reachability AS
SELECT f.dump_id, json_extract(j.value, '$.strength') AS strength,
       sum(json_extract(j.value, '$.objects')) AS object_count, sum(json_extract(j.value, '$.bytes')) AS shallow_bytes
FROM _dump_facts f JOIN json_each(f.json) j
WHERE f.name = 'strengths'
GROUP BY 1, 2;
