"""Input that is too large for memory is scored in parts, with the same result."""

import tempfile
from functools import partial

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from duckmetrics import compare, evaluate
from duckmetrics.backtest.rows import partitions
from duckmetrics.backtest.rows.partitions import Input, partition
from duckmetrics.inputs import parquet, pieces, relations
from duckmetrics.inputs.sources import open_source
from support.backtests import DATA, HISTORY, assert_same, replaced, shuffled

METRICS = "mae, medae, r2, mape, mase, rmsse, msis, scaled_mqloss, crps"


@pytest.fixture
def small_memory(tmp_path, monkeypatch, caplog):
    """Less than DuckDB itself can run in."""
    monkeypatch.setattr(relations, "memory_limit", lambda rows: 1000)
    monkeypatch.setattr(partitions, "MOST_PARTS", 4)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    caplog.set_level("INFO", partitions.progress.name)
    yield
    assert any("temporary files" in record.message for record in caplog.get_records("call"))
    assert not list(tmp_path.iterdir())


def streamed(table):
    return duckdb.from_arrow(shuffled(table))


@pytest.mark.parametrize("by", [None, ["store"], ["horizon", "cutoff"], []], ids=str)
def test_evaluate(by, small_memory):
    history = HISTORY[30:]  # without the first series
    options = {"by": by, "weights": "weight", "period": 2}
    found = evaluate(streamed(DATA), METRICS, history=streamed(history), **options)
    assert_same(found, evaluate(DATA, METRICS, history=history, **options))


@pytest.mark.parametrize("metric", ["mase", "crps", "coverage_80"])
def test_compare(metric, small_memory):
    found = compare(streamed(DATA), metric, baseline="naive", history=streamed(HISTORY))
    assert_same(found, compare(DATA, metric, baseline="naive", history=HISTORY))


def test_no_file_outlives_an_error(small_memory):
    with pytest.raises(ValueError, match="the history repeats ds 0 for unique_id 'b'"):
        evaluate(streamed(DATA), history=pa.concat_tables([HISTORY, HISTORY[:1]]))
    with pytest.raises(ValueError, match="must be above -1"):
        evaluate(streamed(replaced(DATA, y=[-5] * len(DATA))), "msle", by=[])


def test_a_text_column_is_judged_as_a_whole(small_memory):
    """Series d has a label that is a number, which alone would pass for a forecast."""
    data = replaced(DATA, brand=["501" if n == "d" else "x" for n in DATA["unique_id"].to_pylist()])
    assert_same(evaluate(streamed(data)), evaluate(data))


def test_values_come_back_from_disk_as_they_were(small_memory, tmp_path_factory):
    numbers = pa.array(range(200))
    kinds = [pa.timestamp("ns"), pa.duration("us"), pa.decimal128(30, 2), pa.float32()]
    table = pa.table({"id": numbers} | {str(k): numbers.cast(k) for k in kinds})
    source = open_source(duckdb.from_arrow(table), None)
    inputs = [Input(source, source.schema.names, ["id"])]
    parts = partition(inputs, partial(tmp_path_factory.mktemp, "parts"))
    found = pa.concat_tables(read()[0] for read in parts).sort_by("id")
    assert found.equals(table)


SERIES, DAYS = np.divmod(np.arange(100_000), 50)
BY_SERIES = pa.table({"id": SERIES, "ds": DAYS, "y": SERIES * DAYS})  # of 2.4 MB
BY_DATE = BY_SERIES.sort_by("ds")
BY_FOLD = BY_SERIES.take(np.argsort(DAYS // 25, kind="stable"))
IN_ANOTHER_ORDER = BY_SERIES.take(np.argsort(SERIES * 997 % 2000, kind="stable"))


@pytest.mark.parametrize(
    ("second", "limit", "is_split", "is_written"),
    [
        (BY_DATE, "20MB", False, False),
        (BY_DATE, "5MB", True, False),
        (BY_DATE, "2MB", True, True),
        (BY_SERIES, "2MB", True, False),
        (BY_FOLD, "2MB", True, False),
        (IN_ANOTHER_ORDER, "2MB", True, True),
    ],
)
def test_the_disk_is_a_last_resort(tmp_path, monkeypatch, second, limit, is_split, is_written):
    for module in (parquet, pieces):
        monkeypatch.setattr(module, "PIECE_ROWS", 5000)
    con = duckdb.connect(config={"memory_limit": limit})
    inputs = []
    for at, table in enumerate([BY_SERIES, second]):
        pq.write_table(table, path := tmp_path / f"{at}.parquet", row_group_size=5000)
        inputs.append(Input(open_source(path, con), table.column_names, ["id"]))
    frame = replaced(BY_DATE, id=BY_DATE["id"].cast(pa.string()))
    inputs += [None, Input(open_source(frame, con), frame.column_names, ["id"])]
    (folder := tmp_path / "parts").mkdir()
    parts = [read() for read in partition(inputs, lambda: folder)]
    assert (len(parts) > 1, any(folder.iterdir())) == (is_split, is_written)
    assert sum(len(part[0]) for part in parts) == len(BY_SERIES)
    for first, other, absent, third in parts:
        in_order = [
            t.cast(first.schema).sort_by([("id", "ascending"), ("ds", "ascending")])
            for t in (other, third)
        ]
        assert in_order == [first, first]
        assert absent is None
