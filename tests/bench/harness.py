"""What the benchmarks share: their large inputs, and timing as a ratio to a baseline of the same run.

A benchmark is a file bench_NAME.py with a function main(). `make bench` runs them all; `BENCH=NAME` picks some.
Inputs are made once and kept in $BENCH_INPUTS, by default build/bench.
"""
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from support import FIXTURES, GCSIFT, JDKS, ROOT, Word

INPUTS = Path(os.environ.get("BENCH_INPUTS", ROOT / "build" / "bench")).resolve()
REPEATS = int(os.environ.get("BENCH_REPEATS", 5))
PROGRAMS = FIXTURES / "programs"
CHURN_FLAGS = ["-XX:+UseG1GC", "-Xms48m", "-Xmx48m", "-Xmn2m"]
MIB = 1 << 20
missed: list[str] = []


def cached(name: str, make: Callable[[Path], object]) -> Path:
    """The input `name`, which `make` writes the first time."""
    path = INPUTS / name
    if not path.exists():
        print(f"making {name}", file=sys.stderr)
        INPUTS.mkdir(parents=True, exist_ok=True)
        partial = INPUTS / f"partial-{os.getpid()}-{name}"
        partial.unlink(missing_ok=True)
        make(partial)
        partial.rename(path)
    return path


def g1_log() -> Path:
    """A unified G1 log of 200 MB."""
    jdk = JDKS[0]
    return cached("g1.log", lambda log: jdk.run(PROGRAMS / "Churn.java", log, 200, timeout=3600,
                                                flags=CHURN_FLAGS + jdk.log_flags(log)))


def big_dump(millions: int = 20) -> Path:
    name = "heap.hprof" if millions == 20 else f"heap-{millions}m.hprof"
    return cached(name, lambda dump: JDKS[0].run(PROGRAMS / "BigHeap.java", millions, dump, timeout=3600,
                                                 flags=[f"-Xmx{100 * millions + 100}m", "-XX:+UseParallelGC"]))


@dataclass
class Timing:
    seconds: float
    peak_bytes: int


def run_once(command: Sequence[Word]) -> Timing:
    """Peak memory comes from GNU time: a child forked from Python would start with Python's."""
    start = time.perf_counter()
    done = subprocess.run(["time", "-f", "%M", *map(str, command)], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE,
                          text=True)
    seconds = time.perf_counter() - start
    assert done.returncode == 0, done.stderr
    return Timing(seconds, 1024 * int(done.stderr.split()[-1]))


def measure(command: Sequence[Word], before: Callable[[], object] = lambda: None) -> Timing:
    """The median time and the highest peak of memory, after a run that warms the page cache."""
    timings = []
    for _ in range(REPEATS + 1):
        before()
        timings.append(run_once(command))
    return Timing(statistics.median(each.seconds for each in timings[1:]), max(each.peak_bytes for each in timings))


def measure_gcsift(*words: Word, before: Callable[[], object] = lambda: None) -> Timing:
    return measure([GCSIFT, *words], before)


def md5sum_seconds(path: Path) -> float:
    return measure(["md5sum", path]).seconds


def show(job: str, figure: str, target: str, met: bool) -> None:
    """Prints one line of the results."""
    print(f"{job:<58} {figure:<30} target {target:<20} {'met' if met else 'MISSED'}", flush=True)
    if not met:
        missed.append(job)


def show_ratio(job: str, timing: Timing, baseline_seconds: float, most: float, most_bytes: int | None = None) -> None:
    ratio = timing.seconds / baseline_seconds
    target = f"{most:g}x" + (f", {most_bytes / MIB:.0f} MiB" if most_bytes else "")
    show(job, f"{ratio:.2f}x ({timing.seconds:.2f} s), {timing.peak_bytes / MIB:.0f} MiB", target,
         ratio <= most and timing.peak_bytes <= (most_bytes or timing.peak_bytes))
