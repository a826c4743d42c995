"""How fast replay is, and how near its predictions come to real runs under the other flags."""
import itertools
import re
import statistics
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from harness import CHURN_FLAGS, PROGRAMS, cached, g1_log, md5sum_seconds, measure_gcsift, show, show_ratio
from replay_runs import SERVICES, SETTINGS, Program, Setting, find_programs
from support import JDKS, gcsift_json, sql

COLLECTIONS = 10_000
FIGURES = ["young_count", "full_count", "promoted_bytes", "copied_bytes", "pause_total_ms", "pause_max_ms"]
LEAST_IN_RANGE = 0.8


@dataclass
class Trial:
    real: dict[str, float]
    predicted: dict[str, float]
    ranges: dict[str, list[float]]

    def error(self, figure: str) -> float:
        """In percent, but for full collections a count."""
        gap = abs(self.predicted[figure] - self.real[figure])
        least = self.real["copied_bytes"] / 100 if figure == "promoted_bytes" else 1  # some runs promote nothing
        return gap if figure == "full_count" else 100 * gap / max(self.real[figure], least)

    def is_in_range(self, figure: str) -> bool:
        low, high = self.ranges[figure]
        return low <= self.real[figure] <= high


def predict(log: Path, other_log: Path, *words: str, scale: float = 1) -> Trial:
    """`scale` carries the other run's sums to the length of `log`."""
    real = gcsift_json("replay", other_log)["real"]
    predicted = gcsift_json("replay", log, *words)["predicted"]
    return Trial({figure: real[figure] * (1 if figure == "pause_max_ms" else scale) for figure in FIGURES}, predicted,
                 {figure: predicted[f"{figure}_range"] for figure in FIGURES})


def options(before: Setting, after: Setting) -> list[str]:
    # NewRatio=2 is the default, and takes the place of -Xmn.
    unset = ["-XX:NewRatio=2"] if before.young_mb and not after.young_mb else []
    return [f"--flags={' '.join(before.flags)}", f"--with={' '.join(after.flags + unset)}", f"--load={after.load}"]


def without_ages(log: Path) -> Path:
    lines = log.read_text().splitlines(keepends=True)
    return cached(f"plain-{log.name}", lambda path: path.write_text("".join(x for x in lines if "gc,age" not in x)))


def allocated_bytes(log: Path) -> float:
    return float(sql("select total(eden_before_bytes) from pauses", log)[0][0])


def second_half(log: Path) -> Path:
    """What rotation leaves: no header, and a start in mid-run."""
    rows = sql("select gc_id, eden_before_bytes from pauses where eden_before_bytes > 0", log)
    half = allocated_bytes(log) / 2
    middle = next(gc_id for (gc_id, _), total in zip(rows, itertools.accumulate(r[1] for r in rows)) if total > half)
    text = without_ages(log).read_text()
    start = text.rindex("\n", 0, text.index(f" GC({middle}) ")) + 1
    return cached(f"half-{log.name}", lambda path: path.write_text(text[start:]))


def flag_trials(programs: list[Program], has_ages: bool) -> Iterator[tuple[str, Trial]]:
    for program, (before, after) in itertools.product(programs, itertools.permutations(SETTINGS, 2)):
        if before.young_mb and not after.young_mb and after.collector == "G1":
            continue  # no flag gives G1 its own sizing back
        kind = ("to or from a growing heap" if before.grows or after.grows
                else "other sizes" if before.collector == after.collector else "another collector")
        log = program.log(before) if has_ages else without_ages(program.log(before))
        yield kind, predict(log, program.log(after), *options(before, after))


def load_trials() -> Iterator[Trial]:
    program = Program("traffic", JDKS[0])
    for before in (setting for setting in SETTINGS if "-" not in setting.name):
        for after in (replace(before, load=load) for load in (0.5, 2, 3)):
            yield predict(program.log(before), program.log(after), *options(before, after))


def service_trials() -> Iterator[Trial]:
    program = Program("service", JDKS[0])
    for before, after in itertools.permutations(SERVICES, 2):
        log, other_log = second_half(program.log(before)), second_half(program.log(after))
        yield predict(log, other_log, *options(before, after), scale=allocated_bytes(log) / allocated_bytes(other_log))


def show_accuracy(job: str, trials: list[Trial]) -> None:
    inside = statistics.mean(trial.is_in_range(figure) for trial in trials for figure in FIGURES)
    show(f"{job} ({len(trials)})", f"{inside:.0%} in range", f"{LEAST_IN_RANGE:.0%}", inside >= LEAST_IN_RANGE)
    for figure in FIGURES:
        errors = [trial.error(figure) for trial in trials]
        print(f"    {figure:<16} error {statistics.median(errors):3.0f} / {statistics.quantiles(errors, n=10)[-1]:3.0f}"
              f"   in range {statistics.mean(trial.is_in_range(figure) for trial in trials):4.0%}")


def make_long_log(path: Path) -> None:
    jdk = JDKS[0]
    jdk.run(PROGRAMS / "Churn.java", path, 36, timeout=3600, flags=CHURN_FLAGS + jdk.log_flags(path, ages=True))
    text = path.read_text()
    ends = [found.end() for found in re.finditer(r"Pause Young.*ms\n", text)]
    path.write_text(text[:ends[COLLECTIONS - 1]])


def main() -> None:
    timing = measure_gcsift("replay", cached("replay-long.log", make_long_log), "--with=-Xmn4m")
    show_ratio(f"replay --with, {COLLECTIONS:,} collections", timing, md5sum_seconds(g1_log()), 3)
    programs = find_programs()
    print("errors are the median / the 90th percentile, in percent; for full collections, in collections")
    for has_ages in (True, False):
        trials = sorted(flag_trials(programs, has_ages), key=lambda pair: pair[0])
        for kind, group in itertools.groupby(trials, key=lambda pair: pair[0]):
            names = " and ".join(program.name for program in programs)
            show_accuracy(f"{names}, {kind}{'' if has_ages else ', no ages'}", [trial for _, trial in group])
    show_accuracy("Traffic, other loads", list(load_trials()))
    show_accuracy("Traffic under G1 from mid-run, no ages", list(service_trials()))
