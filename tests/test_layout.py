"""Includes point one way, and only cli talks to the terminal."""
import re

import pytest

from support import ROOT

FORBIDDEN = {
    "lib": r'#include "(parsers|analysis|cli|tests)/',
    "lib/base": r'#include ("lib/(model|store|engine)/|<sqlite3)',
    "lib/model": r'#include ("lib/(store|engine)/|<sqlite3)',
    "lib/engine": r'#include ("lib/store/|<sqlite3)',
    "parsers": r'#include ("(analysis|cli|tests|lib/store)/|<sqlite3)',
    "analysis": r'#include "(parsers|cli|tests)/',
    "cli": r'#include "tests/',
}


def lines_matching(folder, pattern):
    sources = sorted((ROOT / folder).rglob("*.[ch]"))
    assert sources
    return [f"{source.relative_to(ROOT)}: {line}" for source in sources for line in source.read_text().splitlines()
            if re.search(pattern, line)]


@pytest.mark.parametrize("folder", FORBIDDEN)
def test_includes_point_one_way(folder):
    assert lines_matching(folder, FORBIDDEN[folder]) == []
    assert lines_matching(folder, r'#include "\.') == []


@pytest.mark.parametrize("folder", ["lib", "parsers", "analysis"])
def test_only_cli_prints_or_exits(folder):
    assert lines_matching(folder, r"\b(_?exit|f?printf|f?puts|g_print|g_printerr)\(") == []
