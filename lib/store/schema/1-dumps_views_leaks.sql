-- docs/sql-dumps.md describes each column. Suspects are those of one dump, at the default limits.
CREATE VIEW _holders AS
SELECT f.dump_id, f.name AS list, j.key + 1 AS rank, json_extract(j.value, '$.pattern') AS pattern,
       json_extract(j.value, '$.owner') AS owner, json_extract(j.value, '$.retained_bytes') AS retained_bytes,
       json_extract(j.value, '$.shared_bytes') AS shared_bytes, json_extract(j.value, '$.native_bytes') AS native_bytes,
       json_extract(j.value, '$.count') AS item_count, json_extract(j.value, '$.address') AS address,
       json_extract(j.value, '$.what') AS what
FROM _dump_facts f JOIN json_each(f.json) j
WHERE f.name IN ('suspects', 'holders');

CREATE VIEW suspects AS
SELECT dump_id, rank, pattern, owner, retained_bytes, shared_bytes, native_bytes, item_count, address, what
FROM _holders WHERE list = 'suspects';

CREATE VIEW holders AS
SELECT dump_id, rank, pattern, owner, retained_bytes, shared_bytes, native_bytes, item_count, address, what
FROM _holders WHERE list = 'holders';

CREATE VIEW waste AS
SELECT f.dump_id, json_extract(j.value, '$.pattern') AS pattern, json_extract(j.value, '$.owner') AS owner,
       json_extract(j.value, '$.objects') AS object_count, json_extract(j.value, '$.wasted_bytes') AS wasted_bytes,
       json_extract(j.value, '$.most_copies') AS most_copies
FROM _dump_facts f JOIN json_each(f.json, '$.rows') j
WHERE f.name = 'waste';

CREATE VIEW direct_buffers AS
SELECT dump_id, json_extract(json, '$.live_count') AS live_count, json_extract(json, '$.live_bytes') AS live_bytes,
       json_extract(json, '$.dead_count') AS dead_count, json_extract(json, '$.dead_bytes') AS dead_bytes,
       json_extract(json, '$.mapped_count') AS mapped_count, json_extract(json, '$.mapped_bytes') AS mapped_bytes,
       json_extract(json, '$.reserved_bytes') AS reserved_bytes
FROM _dump_facts
WHERE name = 'direct_buffers';
