"""The logs of fixtures/diagnosis, and what cases.txt expects of each."""
import functools
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from support import FIXTURES, gcsift_json

FOLDER = FIXTURES / "diagnosis"
AILING = FOLDER / "Ailing.java"


@dataclass(frozen=True)
class Case:
    name: str
    jdk: int
    flags: list[str]
    arguments: list[str]
    fires: list[str]
    spares: list[str]


def read_cases() -> list[Case]:
    rows = [[cell.split() for cell in line.split("|")] for line in (FOLDER / "cases.txt").read_text().splitlines()
            if line[:1].isalpha()]
    return [Case(name[0], int(jdk[0]), *rest) for name, jdk, *rest in rows]


CASES = read_cases()


def log_of(name: str) -> Path:
    return FOLDER / f"{name}.log.gz"


@functools.cache
def report_on(name: str) -> Any:
    return gcsift_json("report", log_of(name))


def faults(report: Any) -> list[str]:
    return [finding["rule"] for finding in report["findings"] if finding["severity"] != "info"]


def finding(report: Any, rule: str) -> Any:
    (found,) = [each for each in report["findings"] if each["rule"] == rule]
    return found
