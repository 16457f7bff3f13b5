"""Input that is too large for memory waits in temporary files, and scores the same."""

import tempfile

import duckdb
import pyarrow as pa
import pytest

from duckmetrics import compare, evaluate
from duckmetrics.backtest import partitions
from support.backtests import DATA, HISTORY, assert_same, replaced, shuffled

METRICS = "mae, medae, r2, mape, mase, rmsse, msis, scaled_mqloss, crps"


@pytest.fixture(autouse=True)
def small_memory(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(partitions, "PARTITION_BYTES", 1000)
    monkeypatch.setattr(partitions, "HELD_PARTITIONS", 1)
    monkeypatch.setattr(partitions, "BUCKETS", 8)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    caplog.set_level("INFO", partitions.progress.name)
    yield
    assert any("scoring part" in record.message for record in caplog.get_records("call"))
    assert not list(tmp_path.iterdir())


def streamed(table):
    return duckdb.from_arrow(shuffled(table))


@pytest.mark.parametrize("by", [None, ["store"], ["horizon", "cutoff"], []], ids=str)
def test_evaluate(by):
    history = HISTORY[30:]  # without the first series
    options = {"by": by, "weights": "weight", "period": 2}
    found = evaluate(streamed(DATA), METRICS, history=streamed(history), **options)
    assert_same(found, evaluate(DATA, METRICS, history=history, **options))


@pytest.mark.parametrize("metric", ["mase", "crps", "coverage_80"])
def test_compare(metric):
    found = compare(streamed(DATA), metric, baseline="naive", history=streamed(HISTORY))
    assert_same(found, compare(DATA, metric, baseline="naive", history=HISTORY))


def test_many_batches_and_several_buckets_in_a_part(monkeypatch, caplog):
    monkeypatch.setattr(partitions, "PARTITION_BYTES", 40 * 2**20)
    monkeypatch.setattr(partitions, "HELD_PARTITIONS", 1)
    rows = duckdb.sql("""
        SELECT 's' || i % 1000 AS id, i // 1000 AS ds, i AS y, i + i % 1000 AS m
        FROM range(2_200_000) r(i)
    """)
    found = evaluate(rows.filter("ds >= 50"), "mase", history=rows.filter("ds < 60")).to_pydict()
    assert found["n"] == [2150] * 1000
    assert found["mase"] == pytest.approx([int(name[1:]) / 1000 for name in found["id"]])
    assert 1 < caplog.text.count("scoring part") < partitions.BUCKETS


def test_no_file_outlives_an_error():
    with pytest.raises(ValueError, match="the history repeats ds 0 for unique_id 'b'"):
        evaluate(streamed(DATA), history=pa.concat_tables([HISTORY, HISTORY[:1]]))
    with pytest.raises(ValueError, match="must be above -1"):
        evaluate(streamed(replaced(DATA, y=[-5] * len(DATA))), "msle", by=[])


def test_a_text_column_is_judged_as_a_whole():
    """Series d has a label that is a number, which alone would pass for a forecast."""
    data = replaced(DATA, brand=["501" if n == "d" else "x" for n in DATA["unique_id"].to_pylist()])
    assert_same(evaluate(streamed(data)), evaluate(data))
