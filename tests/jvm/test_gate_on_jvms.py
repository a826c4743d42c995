"""The gate stays quiet on an unchanged program, and catches each of three changes."""
from gate import check, checks, run_guarded
from support import gcsift

POLICY = """\
limits:
  pause_p99_ms: {max: 10s}
regressions:
  allocated_bytes: 10%
forbid: [heap-leak, explicit-gc]
"""


def assert_changes_fail(jdk, folder, policy, baseline):
    for change, culprit in ("more", "allocated_bytes"), ("gc", "explicit-gc"), ("leak", "heap-leak"):
        log = run_guarded(jdk, folder / f"{change}.log", change)
        results = checks(folder, policy, "--baseline", baseline, log, status=1)
        assert culprit in [each["name"] for each in results if each["status"] == "failed"]


def test_ten_unchanged_runs_pass_and_three_changes_fail(jdk, tmp_path):
    saved = tmp_path / "baseline.json"
    gcsift("check", "--save-baseline", saved, run_guarded(jdk, tmp_path / "first.log"))
    for i in range(10):
        assert check(tmp_path, POLICY, "--baseline", saved, run_guarded(jdk, tmp_path / f"{i}.log")).stderr == ""
    assert_changes_fail(jdk, tmp_path, POLICY, saved)


def test_the_gate_holds_on_each_jdk(any_jdk, tmp_path):
    first, second = (run_guarded(any_jdk, tmp_path / f"{i}.log") for i in range(2))
    check(tmp_path, POLICY, "--baseline", first, second)
    assert_changes_fail(any_jdk, tmp_path, POLICY, first)
