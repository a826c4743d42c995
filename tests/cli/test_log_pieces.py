"""However a log is cut into files, and in whatever order they arrive, its events are stored once and in one run."""
import gzip
import random
import re

import pytest

from support import FIXTURES, SHOP_LOG, gcsift, gcsift_json, sql, write_serial_log

EVENTS = """SELECT 'pause', uptime_s, duration_ms FROM pauses UNION ALL SELECT 'cycle', gc_id, 0 FROM cycles
            UNION ALL SELECT 'phase', gc_id, duration_ms FROM concurrent_phases ORDER BY 1, 2, 3"""
PAUSES = "SELECT gc_id, duration_ms, heap_after_bytes FROM pauses ORDER BY uptime_s, 1, 2"
SHAPE = "SELECT (SELECT count(*) FROM runs), (SELECT count(*) FROM pauses), (SELECT count(*) FROM gaps)"
REAL = ["leak-g1-21", "leak-parallel-8", "leak-cms-8", "leak-zgc-25"]


def real_lines(name):
    return gzip.decompress((FIXTURES / "diagnosis" / f"{name}.log.gz").read_bytes()).splitlines(keepends=True)


def write(path, lines):
    path.write_bytes(b"".join(lines))
    return path


@pytest.fixture
def db(tmp_path):
    return tmp_path / "gc.db"


@pytest.fixture
def plain(tmp_path):
    """The header and 100 pauses, so that line N is the pause at N seconds."""
    log = write_serial_log(tmp_path / "whole.log", 100, ms=lambda i: 1 + i / 100)
    return log.read_bytes().splitlines(keepends=True)


def ingest(db, *words):
    runs = gcsift_json("ingest", *words, "--db", db)["runs"]
    return [(run["run_id"], run["is_new"], run["added_pauses"]) for run in runs]


def test_a_log_that_has_grown_adds_what_is_new_and_keeps_its_labels(tmp_path, db, plain):
    log = tmp_path / "gc.log"
    assert ingest(db, write(log, plain[:1]), "--label", "pod=a") == [(1, True, 0)]
    assert ingest(db, log) == [(1, False, 0)]
    assert ingest(db, write(log, plain[:31])) == [(1, False, 30)]
    assert ingest(db, write(log, plain)) == [(1, False, 70)]
    assert ingest(db, write(log, plain[:50])) == [(1, False, 0)]
    assert sql(SHAPE, db) == [(1, 100, 0)] and sql("SELECT run_id, value FROM labels", db) == [(1, "a")]


@pytest.mark.parametrize("name", REAL)
def test_a_real_log_ingested_as_it_grows_ends_as_the_whole(tmp_path, db, name):
    whole, log = b"".join(real_lines(name)), tmp_path / "gc.log"
    for size in [*sorted(random.Random(name).sample(range(2000, len(whole)), 6)), len(whole)]:
        ingest(db, write(log, [whole[:size]]))
    assert sql(EVENTS, db) == sql(EVENTS, log) and sql(SHAPE, db) == sql(SHAPE, log)
    assert gcsift_json("export", "metrics", db) == gcsift_json("export", "metrics", log)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("name", REAL)
def test_overlapping_excerpts_in_any_order_make_the_whole(tmp_path, db, name, seed):
    lines, rng = real_lines(name), random.Random(seed)
    fifth = len(lines) // 5
    starts = [0, *(i * fifth + rng.randrange(fifth // 4) for i in range(1, 4))]
    parts = [write(tmp_path / f"part{'abcd'[i]}.log", lines[start:start + 2 * fifth if i < 3 else None])
             for i, start in enumerate(starts)]
    whole = write(tmp_path / "whole.log", lines)
    rng.shuffle(parts)
    for part in parts + parts:
        ingest(db, part)
    assert sql(PAUSES, db) == sql(PAUSES, *parts) == sql(PAUSES, whole)
    assert sql(SHAPE, db) == sql(SHAPE, *parts) == sql(SHAPE, whole)


@pytest.mark.parametrize("first, second", [(slice(0, 51), slice(50, None)), (slice(50, None), slice(0, 51)),
                                           (slice(0, 51), slice(51, None)), (slice(51, None), slice(0, 51)),
                                           (slice(40, 41), slice(None)), (slice(None), slice(40, 41))])
def test_the_least_overlap_and_none(tmp_path, db, plain, first, second):
    added = [ingest(db, write(tmp_path / "gc.log", plain[part]))[0][2] for part in (first, second)]
    assert sql(SHAPE, db) == [(1, 100, 0)] and sum(added) == 100


def test_a_missing_file_is_a_gap_until_it_arrives(tmp_path, db, plain):
    files = [write(tmp_path / f"gc.log.{i}", part) for i, part in enumerate([plain[:31], plain[31:61], plain[61:]])]
    assert ingest(db, files[2], files[0]) == [(1, True, 70)]
    (start_s, duration_s, missing, file), = sql("SELECT uptime_s, duration_s, missing_collections, file FROM gaps", db)
    assert (round(start_s), round(duration_s), missing, file) == (61, 31, 30, str(files[2]))
    gapped, whole = (gcsift_json("export", "metrics", each)[0] for each in (db, tmp_path / "whole.log"))
    assert gapped["allocation_bytes_per_s"] == pytest.approx(whole["allocation_bytes_per_s"], rel=0.02)
    assert ingest(db, files[1]) == [(1, False, 30)]
    assert sql(SHAPE, db) == [(1, 100, 0)]


def test_a_file_that_joins_two_runs_leaves_one_with_the_labels_of_both(tmp_path, db, plain):
    ingest(db, write(tmp_path / "monday.log", plain[:31]), "--label", "a=1")
    assert ingest(db, write(tmp_path / "friday.log", plain[61:]), "--label", "b=2") == [(2, True, 40)]
    assert ingest(db, write(tmp_path / "between.log", plain[20:70])) == [(1, False, 30)]
    assert sql(SHAPE, db) == [(1, 100, 0)] and sql("SELECT run_id, key FROM labels", db) == [(1, "a"), (1, "b")]


def test_a_restart_begins_a_new_run_even_if_it_begins_alike(tmp_path, db, plain):
    other = write_serial_log(tmp_path / "other.log", 20, ms=lambda i: 1 + i / 100 if i < 5 else 7).read_bytes()
    assert ingest(db, write(tmp_path / "gc.log", plain)) == [(1, True, 100)]
    assert ingest(db, write(tmp_path / "gc.log", [*plain, other])) == [(1, False, 0), (2, True, 20)]


def test_a_plain_and_a_detailed_log_of_one_jvm_make_one_detailed_run(tmp_path):
    detailed = SHOP_LOG
    plain = write(tmp_path / "plain.log", re.findall(rb".*\[gc *\].*\n", SHOP_LOG.read_bytes()))
    query = "SELECT count(DISTINCT run_id), count(*), count(user_ms) FROM pauses"
    assert sql(query, plain) == [(1, 137, 0)]
    assert sql(query, plain, detailed) == sql(query, detailed, plain) == [(1, 137, 137)]


def test_the_same_figures_at_other_times_are_another_run(tmp_path):
    logs = [write_serial_log(tmp_path / f"pod{i}.log", 10, start_s=i / 1000) for i in range(3)]
    assert sql(SHAPE, *logs) == [(3, 30, 0)]


def test_a_log_without_stamps_counts_once(tmp_path, db):
    log = write(tmp_path / "gc.log", [b"[GC 8128K->1024K(30000K), 0.0012340 secs]\n"] * 3000)
    assert ingest(db, log) == [(1, True, 3000)] and ingest(db, log) == [(1, False, 0)]


def write_dated(path, hours, pauses=60):
    """A pause each minute, from each of `hours` on, by a new JVM, in a zone two hours ahead of UTC."""
    path.write_text("".join(f"[2026-01-05T{hour:02}:{i:02}:30.000+0200][{60 * i + 30}.000s][info][gc] GC({i}) "
                            "Pause Young (Allocation Failure) 70M->5M(247M) 0.000ms\n"
                            for hour in hours for i in range(pauses)))
    return path


@pytest.mark.parametrize("words, counts", [
    (["--since", "30m"], [30, 30]), (["--until", "90"], [2, 2]), (["--since", "10m", "--until", "20m"], [10, 10]),
    (["--since", "2026-01-05T12:45"], [15]), (["--since", "2026-01-05 08:50Z"], [10, 60]),
    (["--until", "2026-01-05T10:10:00+02:00"], [10]), (["--since", "2026-01-05"], [60, 60]),
    (["--last", "9.5m"], [10]), (["--last", "5m", "--until", "2026-01-05T10:30", "--run", "1"], [5])], ids=str)
def test_a_window_narrows_metrics_and_views_alike(tmp_path, words, counts):
    log = write_dated(tmp_path / "gc.log", [10, 12])
    assert [run["pause_count"] for run in gcsift_json("export", "metrics", log, *words)] == counts
    assert [count for count, in sql("SELECT count(*) FROM pauses GROUP BY run_id", log, *words)] == counts
    assert len(gcsift_json("export", "pauses", log, *words)) == sum(counts)


@pytest.mark.parametrize("words, status, said", [
    (["--since", "noon"], 2, "neither a date nor an uptime"), (["--since", "2026-13-01"], 2, "neither"),
    (["--since", "9s", "--until", "3s"], 2, "is after"), (["--last", "5"], 2, "'5'"),
    (["--since", "1h"], 3, "covers the uptimes"), (["--since", "2026-01-05"], 3, "PrintGCDateStamps")], ids=str)
def test_a_window_that_cannot_apply_says_why(tmp_path, words, status, said):
    assert said in gcsift("export", "metrics", write_serial_log(tmp_path / "gc.log", 10), *words, status=status).stderr


def test_earlier_runs_of_a_folder_keep_their_labels(tmp_path, db):
    logs = [write_serial_log(tmp_path / f"{i}.log", 5, ms=lambda _: i) for i in (1, 2)]
    for count, version in (1, "typo"), (1, "1.3"), (2, "1.4"), (2, "1.4"):
        ingest(db, *logs[:count], "--label", f"version={version}")
    assert sql("SELECT run_id, value FROM labels ORDER BY 1", db) == [(1, "1.3"), (2, "1.4")]


@pytest.mark.parametrize("order", [1, -1])
def test_a_plain_and_a_detailed_log_of_zgc_make_one_run(tmp_path, db, order):
    lines = real_lines("leak-zgc-25")
    detailed = write(tmp_path / "detailed.log", lines)
    plain = write(tmp_path / "plain.log", [line for line in lines if re.search(rb"\[gc *\]", line)])
    assert sql(SHAPE, plain) == [(1, 0, 0)]
    for log in [plain, detailed][::order] * 2:
        assert ingest(db, log)[0][0] == 1
    assert sql(EVENTS, db) == sql(EVENTS, *[plain, detailed][::order]) == sql(EVENTS, detailed)
    other = write(tmp_path / "other.log", [plain.read_bytes().replace(b"M(", b"1M(")])
    assert sql(SHAPE, detailed, other)[0][0] == 2


def test_a_file_cut_inside_a_legacy_record_is_continued_by_the_next(tmp_path, db):
    def record(second):
        return (f"2026-01-05T10:00:{second}.000+0000: {second}.000: [GC (Allocation Failure) {second}.000: [ParNew"
                f"{second}.100: [FinalReference, 9 refs, 7.9 secs]{second + 8}.000: [PhantomReference, 0 refs, "
                f"0.1 secs]{second + 8}.100: [JNI Weak Reference, 0.00001 secs]\n: 900K->90K(1000K), 9.0000000 secs] "
                "1900K->1090K(5000K), 9.0000000 secs] [Times: user=4.48 sys=0.48, real=9.00 secs]\n").encode()
    lines = b"".join(map(record, range(10, 60, 10))).splitlines(keepends=True)
    files = [write(tmp_path / "gc.log.0", lines[:5]), write(tmp_path / "gc.log.1", lines[5:])]
    for file in files:
        ingest(db, file)
    assert sql(SHAPE, db)[0][0] == 1 and sql(SHAPE, *files) == [(1, 5, 0)]
