"""Waste and direct buffers, against what the programs are known to make."""
import pytest

from scenes import play, suspects_of
from support import gcsift, gcsift_json, sql

CUSTOMERS = 10000
SECRET = "Federal Republic of Germany"


@pytest.fixture(scope="module")
def wasteful(any_jdk):
    with play(any_jdk, "Leaky.waste") as (dump,):
        yield dump


def test_waste_is_summed_by_owning_field(wasteful, any_jdk):
    text_bytes = 24 + (72 if any_jdk.version == 8 else 48)
    assert set(sql("SELECT pattern, substr(owner, 21), object_count, wasted_bytes FROM waste "
                   "WHERE owner LIKE 'shop.Leaky$Customer.%' AND object_count > 1", wasteful)) >= {
        ("empty-collections", "notes", CUSTOMERS, CUSTOMERS * 48),
        ("sparse-arrays", "slots", CUSTOMERS, CUSTOMERS * 32 * 4),
        ("boxed-numbers", "balance", CUSTOMERS, CUSTOMERS * (24 + 4 - 8)),
        ("duplicate-arrays", "weights", CUSTOMERS - 1, (CUSTOMERS - 1) * 64)}
    # The literal has the same text, and counts as the original if the dump has it first.
    ((copies, wasted),) = sql("SELECT object_count, wasted_bytes FROM waste WHERE owner LIKE '%.country'", wasteful)
    assert copies in (CUSTOMERS - 1, CUSTOMERS) and wasted == copies * text_bytes


def test_strings_show_only_when_asked_for(wasteful, tmp_path):
    assert SECRET not in gcsift("report", wasteful, "--format", "html").stdout
    assert SECRET in gcsift("report", wasteful, "--show-values").stdout
    gcsift("ingest", wasteful, "--db", tmp_path / "heap.db")
    assert SECRET.encode() not in (tmp_path / "heap.db").read_bytes()


def test_the_report_has_each_part(wasteful):
    (dump,) = gcsift_json("report", wasteful)["dumps"]
    assert dump["holders"][0]["owner"] == "shop.Leaky$Customer.ALL"
    assert dump["holders"][0]["path"][-2]["field"] == "ALL"
    assert dump["classes"][0]["class_name"] == "java.lang.Object[]"
    assert sum(row["bytes"] for row in dump["reachability"]) == dump["total_bytes"]
    assert len(dump["waste_totals"]) == 5 and dump["suspects"] == []


@pytest.mark.parametrize("scene, count", [("Leaky.directBuffer", 80), ("Leaky.slicesOfOneBuffer", 1)])
def test_direct_buffers_agree_with_the_jdks_own_total(jdk, scene, count):
    with play(jdk, scene) as (dump,):
        assert sql("SELECT live_count, live_bytes, reserved_bytes FROM direct_buffers", dump) == [
            (count, count << 20, count << 20)]


def test_a_threshold_can_be_moved(jdk):
    with play(jdk, "Office.abandonedThreads") as (dump,):
        assert suspects_of(dump, "--threshold", "direct-buffer=1")
        assert not suspects_of(dump, "--threshold", "thread-leak=1000")
