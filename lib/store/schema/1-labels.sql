CREATE TABLE _label (
    kind TEXT NOT NULL CHECK (kind IN ('run', 'dump')),
    id INTEGER NOT NULL,
    key TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (kind, id, key)
) WITHOUT ROWID;

-- What `ingest --label` attached to a run or a dump.
CREATE VIEW labels AS
SELECT CASE kind WHEN 'run' THEN id END AS run_id, CASE kind WHEN 'dump' THEN id END AS dump_id, key, value
FROM _label;
