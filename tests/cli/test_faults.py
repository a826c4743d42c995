"""Faults of the machine end in a clear message, with no scratch file left and nothing stored lost."""
import gzip
import os
import pty
import resource
import select
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from support import GCSIFT, SANITIZED, SHOP_DUMP, SHOP_LOG, gcsift, write_serial_log

ENDLESS_QUERY = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i FROM n"
NOBODY = 65534


def capped(limit, size):
    return lambda: resource.setrlimit(limit, (size, size))


def test_a_full_disk_under_the_database(tmp_path):
    db, log = tmp_path / "gc.db", write_serial_log(tmp_path / "long.log", 50_000)
    gcsift("ingest", SHOP_LOG, "--db", db)
    before = db.read_bytes()
    done = gcsift("ingest", log, "--db", db, status=2, preexec_fn=capped(resource.RLIMIT_FSIZE, len(before) + 100_000))
    assert "free space" in done.stderr
    assert db.read_bytes() == before and sorted(tmp_path.iterdir()) == [db, log]


def test_a_full_disk_under_scratch_files(tmp_path):
    done = gcsift("report", "-", input=SHOP_LOG.read_text(), status=2, env={"TMPDIR": tmp_path},
                  preexec_fn=capped(resource.RLIMIT_FSIZE, 1000))
    assert "TMPDIR" in done.stderr and list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("words", [["report", SHOP_LOG], ["sql", ENDLESS_QUERY, SHOP_LOG]], ids=["report", "sql"])
def test_a_full_disk_under_the_output(words):
    with open("/dev/full", "w") as full:
        done = subprocess.run([GCSIFT, *words], stdout=full, stderr=subprocess.PIPE, text=True, timeout=60)
    assert done.returncode == 2 and "No space left" in done.stderr


@pytest.mark.parametrize("format", ["text", "json", "csv"])
def test_a_closed_pipe_ends_quietly(format):
    with subprocess.Popen([GCSIFT, "sql", ENDLESS_QUERY, SHOP_LOG, "--format", format], stdout=subprocess.PIPE,
                          stderr=subprocess.PIPE) as query:
        query.stdout.readline()
        query.stdout.close()
        assert (query.wait(60), query.stderr.read()) == (0, b"")


def test_a_read_only_folder():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        program, log = shutil.copy(GCSIFT, folder), shutil.copy(SHOP_LOG, folder)
        gcsift("ingest", log, "--db", folder / "old.db")
        (folder / "old.db").chmod(0o444)
        folder.chmod(0o555)
        # Permissions do not bind root.
        options = {"executable": program, "cwd": folder, "user": NOBODY if os.geteuid() == 0 else None}
        assert "Permission denied" in gcsift("ingest", log, "--db", "new.db", status=2, **options).stderr
        assert "write access" in gcsift("ingest", log, "--db", "old.db", status=2, **options).stderr
        assert gcsift("report", "old.db", **options).stdout
        assert gcsift("report", log, **options).stdout


@pytest.mark.skipif(SANITIZED, reason="a sanitizer cannot run under a cap on memory")
@pytest.mark.parametrize("kind", ["log", "dump"])
def test_too_little_memory(tmp_path, kind):
    path = write_serial_log(tmp_path / "input", 100_000)
    if kind == "dump":
        path.write_bytes(gzip.decompress(SHOP_DUMP.read_bytes()))
    statuses = set()
    for megabytes in (2, 3, 4, 6, 8, 12, 16, 24, 32, 256):
        done = gcsift("report", path, status=None, preexec_fn=capped(resource.RLIMIT_DATA, megabytes << 20))
        assert done.returncode == 0 or (done.returncode == 2 and "memory" in done.stderr), (megabytes, done.stderr)
        statuses.add(done.returncode)
    assert statuses == {0, 2}


def test_long_work_shows_progress_on_a_terminal():
    screen, terminal = pty.openpty()
    with subprocess.Popen([GCSIFT, "report", "-"], stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, stderr=terminal,
                          env={"TERM": "xterm"}) as report:
        drawn = b""
        for line in SHOP_LOG.read_bytes().splitlines(keepends=True):
            report.stdin.write(line)
            report.stdin.flush()
            if not drawn and select.select([screen], [], [], 0.05)[0]:
                drawn = os.read(screen, 4096)
        report.stdin.close()
    assert b"reading" in drawn and report.returncode == 0
    os.close(screen)
    os.close(terminal)
