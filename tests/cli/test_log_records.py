"""Single records of each JDK's format, and the figures they must give."""
import pytest

from support import FIXTURES, gcsift, sql

K, M = 1 << 10, 1 << 20


@pytest.fixture
def ask(tmp_path):
    def answer(text, query):
        (tmp_path / "gc.log").write_text(text)
        return sql(query, tmp_path / "gc.log")
    return answer


RECORDS = {
    "JDK 1.4 without stamps": ("[GC 5000K->900K(9000K), 0.0120000 secs]", "young", None, 12, 900 * K, "1"),
    "six-digit stamps": ("12.3456: [Full GC 12.3457: [Tenured: 800K->700K(5000K), 0.02 secs] 900K->700K(9000K), "
                         "[Perm : 300K->300K(4096K)], 0.021 secs]", "full", None, 21, 700 * K,
                         "uptime_s = 12.3456 and metaspace_after_bytes = 307200"),
    "System.gc() in JDK 6": ("1.000: [Full GC (System) [PSYoungGen: 8K->0K(64K)] [PSOldGen: 1K->9K(99K)] 9K->9K(163K) "
                             "[PSPermGen: 5K->5K(9K)], 0.5 secs]", "full", "System.gc()", 500, 9 * K, "1"),
    "Parallel fails to promote": ("1.000: [GC (Allocation Failure) --[PSYoungGen: 8K->8K(64K)] 90K->99K(163K), "
                                  "0.1 secs]", "young", "Allocation Failure", 100, 99 * K,
                                  "promotion_failed and promoted_bytes is null"),
    "CMS gives up": ("5.000: [GC 5.000: [ParNew (promotion failed): 64K->64K(64K), 0.1 secs]5.100: [CMSbailing out\n"
                     "5.500: [CMS-concurrent-mark: 1.0/2.0 secs] [Times: user=9.00 sys=0.00, real=2.00 secs]\n"
                     " (concurrent mode failure): 90K->40K(99K), 2.0 secs] 150K->40K(163K), 2.1 secs] "
                     "[Times: user=2.20 sys=0.01, real=2.10 secs]", "full", None, 2100, 40 * K,
                     "promotion_failed and concurrent_mode_failure and user_ms = 2200 and young_after_bytes = 0"),
    "CMS in the foreground": ("6.000: [Full GC (System.gc()) 6.000: [CMS[YG occupancy: 8 K (64 K)]6.100: [weak refs "
                              "processing, 0.001 secs]: 90K->40K(99K), 0.2 secs] 98K->48K(163K), 0.21 secs]",
                              "full", "System.gc()", 210, 48 * K, "old_after_bytes = 40960"),
    "incremental CMS": ("7.000: [GC 7.000: [ParNew: 60K->4K(64K), 0.01 secs] 70K->16K(163K) icms_dc=5 , 0.011 secs]",
                        "young", None, 11, 16 * K, "promoted_bytes = 2048"),
    "young inside a plain remark": ("8.000: [GC 8.000: [GC 70K->16K(163K), 0.01 secs] 16K(163K), 0.03 secs]",
                                    "remark", None, 30, 16 * K, "heap_before_bytes = 71680"),
    "glued stamps": ("2026-01-05T10:00:00.000+01002026-01-05T10:00:00.000+0100: : 9.0009.000: : [GC pause (young)"
                     "[GC concurrent-mark-end, 0.3 secs]\n 9M->2M(64M), 0.004 secs]", "young", None, 4, 2 * M,
                     "uptime_s = 9 and epoch_ms = 1767603600000"),
    "G1 of JDK 6": ("3.000: [GC pause (partial) (to-space overflow), 0.25 secs]\n   [Parallel Time: 240.0 ms]\n"
                    "   [ 60M->58M(64M)]", "mixed", None, 250, 58 * M, "evacuation_failure"),
    "output inside a record": ("4.000: [GCorder 7 was paid\n[PSYoungGen: 8K->1K(64K)] 9K->2K(163K), 0.002 secs]",
                               "young", None, 2, 2 * K, "1"),
    "histogram in a full collection": ("2.000: [Full GC (Heap Dump Initiated GC) 2.000: [Class Histogram (before full "
                                       "gc):\n   1:  13  2158  [C\n, 0.4 secs]\n 9M->7M(31M), 1.5 secs]\n3.500: [Class "
                                       "Histogram (after full gc):\n, 0.4 secs]", "full", "Heap Dump Initiated GC",
                                       1500, 7 * M, "1"),
    "Shenandoah on JDK 8": ("1.000: [Pause Degenerated GC (Mark), start]\n    Using 2 of 2 workers\n"
                            "1.034: [Pause Degenerated GC (Mark) 92M->49M(96M), 34.405 ms]", "degenerated", None,
                            34.405, 49 * M, "uptime_s = 1"),
    "a pause of a future JDK": ("[1.000s][info][gc] GC(0) Pause Tidy (Whim) 9M->8M(64M) 2.500ms", "other", "Whim", 2.5,
                                8 * M, "1"),
    "a rule inside a record": ("4.000: [GC Before GC:\n--------\n4.000: [ParNew: 8K->1K(64K), 0.001 secs] 9K->2K(163K)"
                               ", 0.002 secs]", "young", None, 2, 2 * K, "not promotion_failed"),
    "Shenandoah's full pause": ("[0.010s][info][gc] Using Shenandoah\n[1.000s][info][gc] GC(0) Pause Full "
                                "(System.gc()) 10M->1M(128M) 5.500ms", "full", "System.gc()", 5.5, M, "1"),
    "pinned regions": ("[1500ms] GC(0) Pause Young (Normal) (G1 Evacuation Pause) (Evacuation Failure: Pinned) "
                       "9M->8M(64M) 100.000ms", "young", "G1 Evacuation Pause", 100, 8 * M,
                       "not evacuation_failure and uptime_s = 1.4"),
    "full inside young": ("[1.000s] GC(4) Pause Young (Allocation Failure)\n[1.001s] GC(5) Pause Full (Allocation "
                          "Failure)\n[1.101s] GC(5) Pause Full (Allocation Failure) 90M->30M(96M) 100.000ms\n"
                          "[1.102s] GC(4) Pause Young (Allocation Failure) 90M->30M(96M) 102.000ms", "full",
                          "Allocation Failure", 102, 30 * M, "uptime_s = 1"),
    "after unfinished output": ("Saving... [2.000s][info][gc] GC(0) Pause Full (System.gc()) 9M->1M(64M) 8.000ms",
                                "full", "System.gc()", 8, M, "uptime_s = 1.992"),
    "ZGC's sub-phases": ("[1.000s][debug][gc,phases] GC(0) Pause Roots 0.100ms\n"
                         "[1.000s][info ][gc,phases] GC(0) Pause Mark Start 0.250ms", "initial-mark", None, 0.25, None,
                         "1"),
}


@pytest.mark.parametrize("name", RECORDS)
def test_record(ask, name):
    text, *figures, holds = RECORDS[name]
    assert ask(text + "\n", f"select kind, cause, duration_ms, heap_after_bytes, {holds} holds,"
               " (select count(*) from unread_lines) from pauses") == [(*figures, 1, 0)]


def test_lines_that_are_not_understood_are_listed(ask):
    unified = ("[1.000s][info][gc] GC(0) Pause Young (Allocation Failure) 9M->1M(64M) 1.000ms\n"
               "[2.000s][info][gc] GC(1) Sweeping up after the party\nthe application's own line\n")
    assert ask(unified, "select line from unread_lines") == [(2,)]
    legacy = "1.000: [GC 1.000: [ParNew: 8K->1K(64K), 0.01 secs]\n2.000: [GC 9K->1K(99K), 0.01 secs]\n"
    assert ask(legacy, "select line, (select group_concat(line) from pauses) from unread_lines") == [(1, "2")]


def test_a_header_alone_is_a_run(ask):
    header = "[0.004s][info][gc] Using Epsilon\n[0.005s][info][gc,init] Version: 21.0.2+13 (release)\n"
    assert ask(header, "select collector, jdk_version from runs") == [("epsilon", "21.0.2+13")]


def test_the_console_gives_flags_and_errors(ask):
    console = ("-XX:MaxHeapSize=67108864 -XX:+PrintCommandLineFlags -XX:+UseSerialGC\n"
               "[GC (Allocation Failure)  9K->1K(99K), 0.01 secs]\n"
               'Exception in thread "main" java.lang.OutOfMemoryError: Java heap space\n')
    assert ask(console, "select collector, heap_max_bytes, text from runs, notices") == [
        ("serial", 64 * M, "java.lang.OutOfMemoryError: Java heap space")]


def test_safepoints_and_stalls(ask):
    text = ('[1.000s] Safepoint "ThreadDump", Time since last: 5 ns, Reaching safepoint: 2000000 ns, At safepoint: '
            "1000000 ns, Total: 3000000 ns\n[2.000s] Allocation Stall (http (1)) 8.500ms\n")
    assert ask(text, "select operation, is_gc, reach_ms, total_ms, thread, duration_ms from safepoints, stalls") == [
        ("ThreadDump", 0, 2, 3, "http (1)", 8.5)]


@pytest.mark.parametrize("view", ["phases", "ages", "reference_counts", "tlabs", "decisions", "safepoints", "cycles",
                                  "concurrent_phases", "live_set"])
@pytest.mark.parametrize("log", ["8-g1", "21-g1"])
def test_details_of_both_formats_are_stored(log, view):
    assert sql(f"select count(*) >= 5 from {view}", FIXTURES / "logs" / f"{log}.log.gz") == [(1,)]


@pytest.mark.parametrize("text, cause", [
    ('<?xml version="1.0" ?>\n<verbosegc version="R28">\n', "OpenJ9"),
    ("[INFO ][memory ] [YC#1] 1.5-1.6: YC 262144KB->10KB (262144KB), 0.1 s\n", "JRockit"),
    ("I/art: Explicit concurrent mark sweep GC freed 104710(7MB) AllocSpace objects\n", "Android"),
    ("FLR\0\0\2\0\1", "JFR"),
    ("12:00:01 [GC worker] started\n", "-Xlog:gc"),
])
def test_a_foreign_file_is_named(tmp_path, text, cause):
    (tmp_path / "gc.log").write_text(text)
    message = gcsift("sql", "select 1", tmp_path / "gc.log", status=2).stderr
    assert cause in message and "gc.log" in message
