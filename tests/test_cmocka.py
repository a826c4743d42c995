"""Runs each cmocka program, so that one runner counts all the tests."""
import subprocess

import pytest

from support import GCSIFT, HANG_SECONDS, ROOT

PROGRAMS = sorted(str(source.relative_to(ROOT).with_suffix("")) for source in ROOT.glob("tests/**/test_*.c"))


@pytest.mark.parametrize("program", PROGRAMS)
def test_program_passes(program, tmp_path):
    done = subprocess.run([GCSIFT.parent / program], cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                          errors="replace", timeout=HANG_SECONDS)
    assert done.returncode == 0 and "[  PASSED  ]" in done.stdout, done.stdout
