-- Objects, classes, fields, threads and frames are numbered from 0 within a dump; NULL stands for none.
CREATE TABLE _dump (
    dump_id INTEGER PRIMARY KEY,
    snapshot INTEGER NOT NULL,
    fingerprint TEXT NOT NULL,
    name TEXT NOT NULL,
    path TEXT,
    jdk_version TEXT,
    file_bytes INTEGER NOT NULL,
    taken_epoch_ms INTEGER NOT NULL,
    size_model INTEGER NOT NULL,
    id_bytes INTEGER NOT NULL,
    reference_bytes INTEGER NOT NULL,
    header_bytes INTEGER NOT NULL,
    alignment_bytes INTEGER NOT NULL,
    is_truncated INTEGER NOT NULL,
    has_inferred_roots INTEGER NOT NULL,
    dangling_count INTEGER NOT NULL,
    object_count INTEGER NOT NULL,
    edge_count INTEGER NOT NULL,
    reachable_count INTEGER NOT NULL,
    total_bytes INTEGER NOT NULL,
    reachable_bytes INTEGER NOT NULL,
    class_count INTEGER NOT NULL,
    field_count INTEGER NOT NULL,
    root_count INTEGER NOT NULL,
    thread_count INTEGER NOT NULL,
    frame_count INTEGER NOT NULL,
    large_count INTEGER NOT NULL,
    class_class INTEGER NOT NULL,
    address_shift INTEGER NOT NULL,
    address_zones INTEGER NOT NULL,
    address_words INTEGER NOT NULL,
    checksum INTEGER NOT NULL, -- of this row, those in the five tables below, and how many facts and warnings
    UNIQUE (fingerprint, size_model, snapshot)
);

CREATE TABLE _class (
    dump_id INTEGER NOT NULL,
    number INTEGER NOT NULL,
    name TEXT NOT NULL,
    object INTEGER,
    address INTEGER,
    loader INTEGER,
    loader_address INTEGER,
    super INTEGER,
    first_field INTEGER NOT NULL,
    field_count INTEGER NOT NULL,
    element_type INTEGER NOT NULL,
    strength INTEGER NOT NULL,
    base_bytes INTEGER NOT NULL,
    element_bytes INTEGER NOT NULL,
    is_size_estimated INTEGER NOT NULL,
    instance_count INTEGER NOT NULL,
    shallow_bytes INTEGER NOT NULL,
    PRIMARY KEY (dump_id, number)
) WITHOUT ROWID;

CREATE TABLE _field (
    dump_id INTEGER NOT NULL,
    number INTEGER NOT NULL,
    name TEXT NOT NULL,
    owner INTEGER,
    type INTEGER NOT NULL,
    strength INTEGER NOT NULL,
    is_static INTEGER NOT NULL,
    is_pseudo INTEGER NOT NULL,
    from_end INTEGER NOT NULL,
    PRIMARY KEY (dump_id, number)
) WITHOUT ROWID;

CREATE TABLE _root (
    dump_id INTEGER NOT NULL,
    number INTEGER NOT NULL,
    object INTEGER NOT NULL,
    address INTEGER NOT NULL,
    kind INTEGER NOT NULL,
    thread INTEGER,
    frame INTEGER,
    is_edge INTEGER NOT NULL,
    PRIMARY KEY (dump_id, number)
) WITHOUT ROWID;

CREATE TABLE _thread (
    dump_id INTEGER NOT NULL,
    number INTEGER NOT NULL,
    object INTEGER,
    address INTEGER,
    serial INTEGER,
    first_frame INTEGER NOT NULL,
    frame_count INTEGER NOT NULL,
    PRIMARY KEY (dump_id, number)
) WITHOUT ROWID;

CREATE TABLE _frame (
    dump_id INTEGER NOT NULL,
    number INTEGER NOT NULL,
    class_name TEXT NOT NULL,
    method TEXT NOT NULL,
    source_file TEXT,
    line INTEGER NOT NULL,
    PRIMARY KEY (dump_id, number)
) WITHOUT ROWID;

CREATE TABLE _dump_facts (
    dump_id INTEGER NOT NULL,
    name TEXT NOT NULL,
    json TEXT NOT NULL,
    checksum INTEGER NOT NULL,
    PRIMARY KEY (dump_id, name)
);

CREATE TABLE _dump_warning (
    dump_id INTEGER NOT NULL,
    text TEXT NOT NULL
);

-- A column of packed integers in the machine's byte order, cut into chunks.
CREATE TABLE _column (
    column_id INTEGER PRIMARY KEY,
    dump_id INTEGER NOT NULL,
    name TEXT NOT NULL,
    bytes INTEGER NOT NULL,
    UNIQUE (dump_id, name)
);

CREATE TABLE _chunk (
    chunk_id INTEGER PRIMARY KEY, -- column_id << 32 | the chunk's number
    checksum INTEGER NOT NULL,
    data BLOB NOT NULL
);
