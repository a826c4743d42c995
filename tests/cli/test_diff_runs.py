"""`diff` of two runs."""
from gate import write_log
from support import SHOP_DUMP, SHOP_LOG, gcsift, gcsift_json

FULLS = "".join(f"[{20 + i}.000s][info][gc] GC({10 + i}) Pause Full (System.gc()) 50M->4M(512M) 300.000ms\n"
                for i in range(5))


def metrics_of(*words):
    return {row["name"]: row for row in gcsift_json("diff", *words)["metrics"]}


def test_each_metric_is_better_worse_or_the_same(tmp_path):
    metrics = metrics_of(write_log(tmp_path / "a.log", ms=2), write_log(tmp_path / "b.log", ms=4, megabytes=50))
    assert list(metrics) == list(gcsift_json("report", SHOP_LOG)["runs"][0]["metrics"])
    expected = {"pause_max_ms": "worse", "throughput_percent": "worse", "allocated_bytes": "better",
                "pause_count": "same", "duration_s": None, "promoted_bytes": None}
    assert {name: metrics[name]["verdict"] for name in expected} == expected
    assert [metrics["pause_max_ms"][key] for key in ("before", "after", "change", "change_percent")] == [2, 4, 2, 100]


def test_a_run_is_the_same_as_itself():
    assert {row["verdict"] for row in metrics_of(SHOP_LOG, SHOP_LOG).values()} == {"same", None}


def test_findings_come_and_go(tmp_path):
    calm, explicit = write_log(tmp_path / "a.log"), write_log(tmp_path / "b.log", more=FULLS)
    for before, after, expected in (calm, explicit, "new"), (explicit, calm, "resolved"), (explicit, explicit, "kept"):
        findings = gcsift_json("diff", before, after)["findings"]
        assert [key for key in findings if "explicit-gc" in [each["rule"] for each in findings[key]]] == [expected]


def test_labels_pick_two_runs_of_a_database(tmp_path):
    db = tmp_path / "fleet.db"
    for version in 1, 2, 3:
        gcsift("ingest", write_log(tmp_path / f"{version}.log", ms=version), "--db", db, "--label", f"v={version}")
    longest = metrics_of(db, "--run", "v=3", "--run", "v=1")["pause_max_ms"]
    assert (longest["before"], longest["after"]) == (3, 1)
    assert "--run 1 --run 2" in gcsift("diff", db, status=2).stderr


def test_a_log_is_not_compared_with_a_dump():
    assert "two GC logs or two heap dumps" in gcsift("diff", SHOP_LOG, SHOP_DUMP, status=2).stderr


def test_the_same_work_done_more_slowly_is_not_a_better_rate(tmp_path):
    before, after = write_log(tmp_path / "a.log"), tmp_path / "b.log"
    after.write_text(before.read_text().replace(".000s]", "0.000s]"))
    rate = metrics_of(before, after)["allocation_bytes_per_s"]
    assert rate["change_percent"] < -80 and rate["verdict"] is None
