"""Ingesting a large log of each format, against md5sum."""
from pathlib import Path

from harness import CHURN_FLAGS, INPUTS, MIB, PROGRAMS, cached, g1_log, md5sum_seconds, measure_gcsift, show_ratio
from support import JDKS

LEGACY_FLAGS = ["-XX:+PrintGCApplicationStoppedTime"]


def legacy_log() -> Path | None:
    """A G1 log of 200 MB from JDK 8, if JAVA_HOMES has one."""
    old_jdks = [jdk for jdk in JDKS if jdk.version == 8]
    if not old_jdks:
        return None
    jdk = old_jdks[0]
    return cached("legacy.log", lambda log: jdk.run(PROGRAMS / "Churn.java", log, 200, timeout=3600,
                                                    flags=CHURN_FLAGS + LEGACY_FLAGS + jdk.log_flags(log)))


def main() -> None:
    database = INPUTS / "logs.db"
    for name, log in ("unified", g1_log()), ("legacy", legacy_log()):
        if log is None:
            print("the legacy log is skipped: JAVA_HOMES has no JDK 8")
            continue
        timing = measure_gcsift("ingest", "--db", database, log, before=lambda: database.unlink(missing_ok=True))
        show_ratio(f"ingest a {name} G1 log of {log.stat().st_size / 1e6:.0f} MB", timing, md5sum_seconds(log), 3,
                   64 * MIB)
    database.unlink()
