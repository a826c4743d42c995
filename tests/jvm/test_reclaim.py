"""What reclaim predicts from one dump, against the dumps that the JVM then writes."""
import pytest

from support import FIXTURES, gcsift, gcsift_json, sql


@pytest.fixture(scope="module")
def dumps(any_jdk, tmp_path_factory):
    folder = tmp_path_factory.mktemp("reclaimable")
    any_jdk.run(FIXTURES / "programs" / "Reclaimable.java", folder,
                flags=["-XX:+UseSerialGC", "-Xms256m", "-Xmx256m", "-Xmn200m", "-XX:MarkSweepDeadRatio=0"])
    return folder


def counted(dump):
    return dict(sql("SELECT class_name, instance_count FROM classes WHERE class_name LIKE 'Reclaimable$%' "
                    "AND instance_count", dump))


def predicted(dump, *words):
    rows = gcsift_json("reclaim", dump, "--filter", "Reclaimable$", *words)["classes"]
    return {row["class_name"]: row["live_objects"] for row in rows if row["live_objects"]}


def test_a_dump_with_garbage_leaves_what_a_live_dump_has(dumps):
    assert counted(dumps / "all.hprof")["Reclaimable$Scrap"] == 300
    assert predicted(dumps / "all.hprof") == counted(dumps / "live.hprof")


def test_finalizable_objects_take_two_collections(dumps):
    found = gcsift_json("reclaim", dumps / "all.hprof", "--top", 50)
    assert {"class_name": "Reclaimable$Handle", "objects": 10, "resurrectable_bytes": 320} in found["finalizable"]
    assert counted(dumps / "live.hprof")["Reclaimable$Buffer"] == 10
    assert "Reclaimable$Buffer" not in counted(dumps / "finalized.hprof")


def test_cuts_match_fields_set_to_null(dumps):
    cuts = ["--cut", "Reclaimable.cache", "--cut", "Reclaimable$Order.invoice"]
    assert predicted(dumps / "finalized.hprof", *cuts) == counted(dumps / "cut.hprof")
    assert "static recent" in gcsift("reclaim", dumps / "finalized.hprof", *cuts).stdout
    assert predicted(dumps / "finalized.hprof", "--cut", "RushOrder.invoice")["Reclaimable$Invoice"] == 100


def test_soft_references_go_only_under_pressure(dumps):
    assert predicted(dumps / "cut.hprof")["Reclaimable$Softly"] == 40
    assert predicted(dumps / "cut.hprof", "--clear-soft") == counted(dumps / "pressed.hprof")


def test_totals_cycles_and_references(dumps):
    found = gcsift_json("reclaim", dumps / "all.hprof")
    assert sql("SELECT object_count, total_bytes FROM dumps", dumps / "all.hprof") == [
        (found["live_objects"] + found["freed_objects"], found["live_bytes"] + found["freed_bytes"])]
    assert 150 <= found["cyclic_objects"] < found["freed_objects"] - 300
    enqueued = {row["strength"]: row["enqueued"] for row in found["references"]}
    assert enqueued["weak"] >= 30 and enqueued["phantom"] >= 20 and enqueued["final"] >= 10
