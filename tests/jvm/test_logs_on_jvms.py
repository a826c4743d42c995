"""Logs that real JVMs write now."""
import pytest

from support import FIXTURES, sql

ALLOCATE = FIXTURES / "programs" / "Allocate.java"
MEBIBYTES = 1500
COLLECTORS = {"serial": "Serial", "parallel": "Parallel", "cms": "ConcMarkSweep", "g1": "G1", "zgc": "Z",
              "shenandoah": "Shenandoah"}
ALLOCATED = ("select collector, (select total(allocated_bytes) from pauses) +"
             " (select total(allocated_bytes) from cycles), (select count(*) from unread_lines) from runs")


def collector_flags(jdk, collector):
    flags = ["-XX:+UnlockExperimentalVMOptions", f"-XX:+Use{COLLECTORS[collector]}GC", "-Xms256m", "-Xmx256m"]
    if jdk.java(*flags, "-version", check=False).returncode:
        pytest.skip(f"JDK {jdk.version} has no {collector}")
    return flags


@pytest.mark.parametrize("collector", COLLECTORS)
def test_a_known_allocation_is_measured(any_jdk, collector, tmp_path):
    log = tmp_path / "gc.log"
    any_jdk.run(ALLOCATE, MEBIBYTES, flags=collector_flags(any_jdk, collector) + any_jdk.log_flags(log, ages=True))
    assert sql(ALLOCATED, log) == [(collector, pytest.approx(MEBIBYTES << 20, rel=0.05), 0)]


STYLES = {"all": "gc*:file=all:time,utctime,uptime,timemillis,uptimemillis,timenanos,uptimenanos,"
                 "hostname,pid,tid,level,tags",
          "bare": "gc*:file=bare:none", "dated": "gc*:file=dated:time", "nanos": "gc*:file=nanos:timenanos,tags",
          "debug": "gc*=debug,safepoint:file=debug", "everything": "all=info:file=everything:uptimemillis,level,tags"}


@pytest.mark.parametrize("collector", COLLECTORS)
def test_every_style_gives_the_same_events(any_jdk, collector, tmp_path):
    if any_jdk.version == 8:
        pytest.skip("JDK 8 writes one log at a time")
    styles = [f"-Xlog:{style}" for style in ["gc*:file=usual", *STYLES.values()]]
    any_jdk.run(ALLOCATE, 600, flags=collector_flags(any_jdk, collector) + styles, cwd=tmp_path)
    events = ("select gc_id, kind, cause, duration_ms, heap_after_bytes, allocated_bytes from pauses union all"
              " select gc_id, kind, cause, null, heap_after_bytes, live_bytes from cycles union all"
              " select -count(*), null, null, null, null, null from runs order by 1, 2, 4")
    usual = sql(events, tmp_path / "usual")
    assert len(usual) > 3
    for style in STYLES:
        assert sql(events, tmp_path / style) == usual, style


def test_the_jvms_own_rotation(any_jdk, tmp_path):
    if any_jdk.version == 8:
        rotation = ["-Xloggc:gc.log", "-XX:+PrintGCDetails", "-XX:+UseGCLogFileRotation", "-XX:NumberOfGCLogFiles=4",
                    "-XX:GCLogFileSize=8k"]
    else:
        rotation = ["-Xlog:gc*:file=gc.log::filecount=4,filesize=8k"]
    any_jdk.run(ALLOCATE, 300, flags=["-XX:+UseG1GC", "-Xmx32m", "-Xmn4m", *rotation], cwd=tmp_path)
    marks = ["[GC pause", "[Full GC", "[GC remark", "[GC cleanup"]
    lines = [line for file in tmp_path.iterdir() for line in file.read_text().splitlines()]
    stated = sum(any(mark in line for mark in marks) or (" Pause " in line and line.endswith("ms")) for line in lines)
    assert sql("select count(*), (select count(*) from runs), (select count(*) from gaps) from pauses",
               tmp_path) == [(stated, 1, 0)]


def test_epsilon(jdk, tmp_path):
    jdk.run(ALLOCATE, 20, flags=["-XX:+UnlockExperimentalVMOptions", "-XX:+UseEpsilonGC", "-Xmx64m",
                                 *jdk.log_flags(tmp_path / "gc.log")])
    assert sql("select collector, heap_max_bytes, (select count(*) from pauses) from runs",
               tmp_path / "gc.log") == [("epsilon", 64 << 20, 0)]
