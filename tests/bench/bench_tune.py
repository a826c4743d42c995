"""Closes the loop: runs a JVM, takes the advice of `tune`, and runs it again. All logs are plain -Xlog:gc*."""
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness import PROGRAMS, measure_gcsift, show, show_ratio
from replay_runs import TOMCAT_JAR
from support import JDKS, Word, gcsift_json, sql

COLLECTORS = ["Serial", "Parallel", "G1"]
BADLY_SIZED = {
    "web": "-Xms256m -Xmx256m -Xmn8m",
    "batch": "-Xms256m -Xmx256m -XX:NewRatio=12 -XX:MaxTenuringThreshold=1",
    "tomcat": "-Xms128m -Xmx128m -Xmn4m",
}
WELL_SIZED = "-Xms512m -Xmx512m"
# Two runs under the same flags differ by about this much.
NOISE_SHARE, NOISE_MS = 0.2, 10
RUNS = 3


@dataclass
class Run:
    log: Path
    flags: list[str]
    paused_ms: float
    young_count: int
    cpu_ms: float  # in pauses: unlike their length, it hardly depends on what else the machine does

    def advice(self) -> Any:
        return gcsift_json("tune", self.log, "--flags", " ".join(self.flags))


def words_of(program: str) -> list[Word]:
    if program == "tomcat":
        classes = JDKS[0].compile(PROGRAMS / "TomcatLoad.java", classpath=str(TOMCAT_JAR))
        return ["-cp", f"{classes}:{TOMCAT_JAR}", "TomcatLoad", "healthy", 10000]
    return ["-cp", JDKS[0].compile(PROGRAMS / "Workload.java"), "Workload", program, 3000]


def run_once(program: str, flags: list[str], log: Path) -> Run:
    JDKS[0].java(*flags, *JDKS[0].log_flags(log), *words_of(program))
    metrics = gcsift_json("report", log)["runs"][0]["metrics"]
    (cpu_ms,), = sql("SELECT total(user_ms + sys_ms) FROM pauses", log)
    return Run(log, flags, metrics["pause_total_ms"], metrics["young_gc_count"], cpu_ms)


def run(program: str, flags: list[str], log: Path) -> Run:
    """The median run by time in pauses."""
    runs = [run_once(program, flags, log.with_suffix(f".{i}.log")) for i in range(RUNS)]
    return sorted(runs, key=lambda each: each.paused_ms)[RUNS // 2]


def follow(program: str, before: Run) -> tuple[Run, Any]:
    """The run under the first advice, and what was predicted of it."""
    advice = before.advice()["recommendations"][0]
    heaps = [{flag for flag in flags if flag.startswith("-Xmx")} for flags in (before.flags, advice["flags"])]
    assert heaps[0] == heaps[1], heaps
    if not advice["add"] and not advice["remove"]:
        print(f"  {program} {' '.join(before.flags)} -> no change", flush=True)
        return before, advice["predicted"] or {"young_count": 0}
    after = run(program, advice["flags"], before.log.with_suffix(".advised.log"))
    print(f"  {program} {' '.join(before.flags)} -> {' '.join(advice['add']) or 'nothing added'}\n"
          f"    paused {before.paused_ms:.0f} -> {after.paused_ms:.0f} ms "
          f"(predicted {advice['predicted']['pause_total_ms']:.0f}), CPU {before.cpu_ms:.0f} -> "
          f"{after.cpu_ms:.0f} ms, young {before.young_count} -> "
          f"{after.young_count} (predicted {advice['predicted']['young_count']})", flush=True)
    return after, advice["predicted"]


def main() -> None:
    halved = close = unharmed = 0
    with tempfile.TemporaryDirectory() as scratch:
        for program, sizes in BADLY_SIZED.items():
            for collector in COLLECTORS:
                choice, stem = f"-XX:+Use{collector}GC", f"{scratch}/{program}-{collector}"
                bad = run(program, [choice, *sizes.split()], Path(f"{stem}-bad.log"))
                after, predicted = follow(program, bad)
                halved += after.paused_ms <= bad.paused_ms / 2
                close += abs(predicted["young_count"] - after.young_count) <= 0.2 * after.young_count
                good = run(program, [choice, *WELL_SIZED.split()], Path(f"{stem}-good.log"))
                unharmed += follow(program, good)[0].paused_ms <= (1 + NOISE_SHARE) * good.paused_ms + NOISE_MS
        show("tune: time in pauses at least halves, in the same heap", f"{halved} of 9", "8 of 9", halved >= 8)
        show("tune: young collections predicted within 20%", f"{close} of 9", "7 of 9", close >= 7)
        show("tune: a well-sized JVM is no worse", f"{unharmed} of 9", "9 of 9", unharmed == 9)
        for collector in COLLECTORS:
            log = f"{scratch}/web-{collector}-bad.0.log"
            show_ratio(f"tune against replay, {collector}", measure_gcsift("tune", log),
                       measure_gcsift("replay", log).seconds, 20)
