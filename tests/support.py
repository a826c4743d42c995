"""Runs gcsift and real JVMs, for tests and benchmarks."""
import atexit
import functools
import json
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
FIXTURES = ROOT / "fixtures"
GCSIFT = Path(os.environ.get("GCSIFT", ROOT / "build" / "gcsift")).resolve()
# A sanitizer reserves terabytes of address space, so no cap on memory can be tested under it.
SANITIZED = GCSIFT.exists() and b"__asan_init" in GCSIFT.read_bytes()
HANG_SECONDS = 300
Word = str | int | Path


def gcsift(*words: Word, status: int | None = 0, **options: Any) -> "subprocess.CompletedProcess[str]":
    """Runs gcsift and checks its exit status, unless `status` is None. `options` go to subprocess.run."""
    if "input" not in options:
        options.setdefault("stdin", subprocess.DEVNULL)
    done = subprocess.run([GCSIFT, *map(str, words)], capture_output=True, encoding="utf-8", timeout=HANG_SECONDS,
                          **options)
    assert "Sanitizer" not in done.stderr and "runtime error:" not in done.stderr, done.stderr
    assert "-CRITICAL **" not in done.stderr, done.stderr
    assert status in (None, done.returncode), f"exit {done.returncode}\n{done.stderr}\n{done.stdout[:2000]}"
    return done


def gcsift_json(*words: Word, **options: Any) -> Any:
    return json.loads(gcsift(*words, "--format", "json", **options).stdout)


def sql(query: str, *words: Word) -> list[tuple[Any, ...]]:
    return [tuple(row.values()) for row in gcsift_json("sql", query, *words)]


@dataclass(frozen=True)
class Jdk:
    home: Path

    @functools.cached_property
    def version(self) -> int:
        found = re.search(r'version "(?:1\.)?(\d+)', self.java("-version").stderr)
        assert found, f"{self.home} is no JDK"
        return int(found[1])

    def tool(self, name: str) -> Path:
        return self.home / "bin" / name

    @functools.cache
    def compile(self, *sources: Path, classpath: str = "") -> Path:
        """Compiles once a process, and gives the folder of classes."""
        classes = Path(tempfile.mkdtemp(prefix="gcsift-classes-"))
        atexit.register(shutil.rmtree, classes, ignore_errors=True)
        subprocess.run([self.tool("javac"), "-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC", "-g", "-nowarn",
                        "-encoding", "UTF-8", "-cp", classpath or classes, "-d", classes, *sources], check=True)
        return classes

    def java(self, *words: Word, check: bool = True, **options: Any) -> "subprocess.CompletedProcess[str]":
        """Runs `java` with an empty environment, so that none of it gets into a dump."""
        done = subprocess.run([self.tool("java"), *map(str, words)], capture_output=True, text=True,
                              env=dict[str, str](), timeout=options.pop("timeout", HANG_SECONDS), **options)
        assert not check or done.returncode == 0, done.stdout + done.stderr
        return done

    def run(self, source: Path, *arguments: Word, flags: list[str] | None = None,
            **options: Any) -> "subprocess.CompletedProcess[str]":
        """Compiles and runs a program of one file in the default package."""
        return self.java(*(flags or []), "-cp", self.compile(source), source.stem, *arguments, **options)

    def log_flags(self, log: Path, ages: bool = False) -> list[str]:
        if self.version > 8:
            return [f"-Xlog:gc*{',gc+age=trace' if ages else ''}:file={log}::filecount=0"]
        return [f"-Xloggc:{log}", "-XX:+PrintGCDetails", "-XX:+PrintGCDateStamps",
                f"-XX:{'+' if ages else '-'}PrintTenuringDistribution"]


def find_jdks() -> list[Jdk]:
    javac = shutil.which("javac")
    homes = [Path(javac).resolve().parent.parent] if javac else []
    homes += [Path(home).resolve() for home in os.environ.get("JAVA_HOMES", "").split(":") if home]
    return [Jdk(home) for home in dict.fromkeys(homes)]


JDKS = find_jdks()
SHOP_LOG = FIXTURES / "logs" / "shop.log"
SHOP_DUMP = FIXTURES / "dumps" / "shop.hprof.gz"


def command_names() -> list[str]:
    return sorted(source.stem for source in ROOT.glob("cli/commands/*.c"))


def write_serial_log(path: Path, pauses: int, start_s: float = 0, ms: Callable[[int], float] = lambda _: 1.5) -> Path:
    """A plain -Xlog:gc log of any length, with a pause each second."""
    with path.open("w") as log:
        log.write(f"[{start_s + 0.004:.3f}s][info][gc] Using Serial\n")
        log.writelines(f"[{start_s + i + 1:.3f}s][info][gc] GC({i}) Pause Young (Allocation Failure) "
                       f"{70 + i % 7}M->{5 + i % 5}M(247M) {ms(i):.3f}ms\n" for i in range(pauses))
    return path
