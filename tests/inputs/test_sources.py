"""Every kind of input gives the same scores."""

import datetime as dt
import subprocess
import sys
import uuid
from decimal import Decimal

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.csv
import pyarrow.dataset
import pyarrow.parquet
import pytest

from duckmetrics import evaluate
from duckmetrics.backtest.rows import grouping, partitions
from duckmetrics.inputs import arrow_types as columns
from duckmetrics.inputs.chunks import whole
from support.backtests import DATA, FLAT, HISTORY, SERIES, assert_same, replaced, shuffled


def in_chunks(table):
    return pa.concat_tables([table[:3], table[3:3], table[3:17], table[17:]])


def encoded_chunks(table):
    chunks = [chunk.dictionary_encode() for chunk in in_chunks(table)["unique_id"].chunks]
    return replaced(table, unique_id=pa.chunked_array(chunks))


def polars_with(kind):
    return lambda table: pl.from_arrow(table).cast({"unique_id": kind})


def polars_chunks(table):
    frame = polars_with(pl.Categorical)(table)
    return pl.concat([frame[:9], frame[9:]], rechunk=False)


KEYS = ["unique_id", "ds"]
FRAMES = {
    "pandas": lambda t: t.to_pandas(),
    "pandas objects": lambda t: t.to_pandas().astype({"unique_id": object, "y": object}),
    "pandas categories": lambda t: t.to_pandas().astype(dict.fromkeys(KEYS, "category")),
    "pandas nullable": lambda t: t.to_pandas().convert_dtypes(),
    "pandas on Arrow": lambda t: t.to_pandas(types_mapper=pd.ArrowDtype),
    "pandas sparse": lambda t: t.to_pandas().astype({"y": "Sparse[float]"}),
    "pandas index": lambda t: t.to_pandas().set_index(KEYS),
    "pandas index kept": lambda t: t.to_pandas().set_index("unique_id", drop=False),
    "pandas unnamed index": lambda t: t.to_pandas().sample(frac=1, random_state=0),
    "pandas odd objects": lambda t: t.to_pandas().assign(note=[len, *["x"] * (len(t) - 1)]),
    "polars": pl.from_arrow,
    "polars lazy": lambda t: pl.from_arrow(t).lazy(),
    "polars sliced": lambda t: pl.from_arrow(pa.concat_tables([t[:3], t]))[3:],
    "polars categories": polars_with(pl.Categorical),
    "polars categories in chunks": polars_chunks,
    "polars enum": polars_with(pl.Enum(["unused", *SERIES])),
    "chunks": in_chunks,
    "encoded chunks": encoded_chunks,
    "slice": lambda t: pa.concat_tables([t[:3], t]).combine_chunks()[3:],
    "batch": lambda t: t.to_batches()[0],
    "reader": lambda t: in_chunks(t).to_reader(),
    "dataset": pyarrow.dataset.dataset,
    "relation": lambda t: duckdb.from_arrow(t),
    "dict": lambda t: t.to_pydict(),
}


@pytest.mark.parametrize("kind", FRAMES)
def test_frames(kind):
    convert = FRAMES[kind]
    for by in (None, ["store", "horizon"], ["unique_id"]):
        expected = evaluate(DATA, history=HISTORY, by=by)
        for data, history in (DATA, HISTORY), (shuffled(DATA), shuffled(HISTORY)):
            assert_same(evaluate(convert(data), history=convert(history), by=by), expected)


@pytest.mark.parametrize("kind", FRAMES)
def test_frames_beside_a_history_on_disk(kind, monkeypatch):
    expected = evaluate(DATA, "mase, crps", history=HISTORY)
    monkeypatch.setattr(partitions, "PARTITION_BYTES", 1000)
    monkeypatch.setattr(partitions, "MOST_PARTS", 3)
    history = duckdb.from_arrow(HISTORY)
    assert_same(evaluate(FRAMES[kind](DATA), "mase, crps", history=history), expected)


def test_files(tmp_path):
    pyarrow.parquet.write_table(HISTORY, history := tmp_path / "it's the past.parquet")
    pyarrow.csv.write_csv(FLAT, tmp_path / "all.csv")
    for at, part in enumerate([FLAT[:13], FLAT[13:]]):
        pyarrow.parquet.write_table(part, tmp_path / f"part{at}.parquet")
        pyarrow.csv.write_csv(part, tmp_path / f"part{at}.csv")
    for name in ("all.csv", "part*.csv", "part*.parquet"):
        found = evaluate(str(tmp_path / name), history=history)
        assert_same(found, evaluate(FLAT, history=HISTORY))


DAYS = pd.date_range("2024-03-09", periods=6)
CLOCKS = {
    "timestamps": DAYS,
    "seconds": DAYS.as_unit("s"),
    "dates": DAYS.date,
    "text": DAYS.strftime("%Y-%m-%d"),
    "categories": pd.Categorical(DAYS.strftime("%Y-%m-%d")).add_categories("never"),
    "periods": DAYS.to_period("D"),
    "period categories": pd.Categorical(DAYS.to_period("D")),
}


def mase_with_times(ours, theirs):
    """The scale is 2 if the history stops at the cutoff, the third day."""
    data = pd.DataFrame({"ds": ours[4:], "cutoff": ours[[2, 2]], "y": 9, "m": 3})
    history = pd.DataFrame({"ds": theirs, "y": [0, 2, 4, 50, 9, 9]})[::-1]
    return evaluate(data, "mase", history=history)["mase"].to_pylist()


@pytest.mark.parametrize("ours", CLOCKS)
def test_kinds_of_time(ours):
    for theirs in CLOCKS.values():
        assert mase_with_times(CLOCKS[ours], theirs) == [3]


def test_time_zones():
    local = DAYS.tz_localize("America/New_York")
    assert mase_with_times(local, local.tz_convert("Asia/Tokyo")) == [3]
    with pytest.raises(ValueError, match="'ds' holds times with a time zone, but the history's"):
        mase_with_times(local, DAYS)


def test_a_named_range_index_is_the_time():
    frame = pd.DataFrame({"y": [0, 2, 4, 6], "m": 0}).rename_axis("ds")
    assert evaluate(frame[3:], "mase", history=frame)["mase"].to_pylist() == [3]


LONG = [10**15, 2 * 10**15]
DATES = [dt.date(2024, 1, 1), dt.date(2024, 1, 2)]
UUIDS = pa.array([uuid.UUID(int=2**127 + n).bytes for n in (1, 2)], pa.uuid())


@pytest.mark.parametrize("on_disk", [False, True])
@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (pa.array([7, 8], pa.int8()), ["7", "8"]),
        (LONG, [float(n) for n in LONG]),
        ([Decimal("7.00"), Decimal("8.50")], [7.0, 8.5]),
        ([Decimal(f"{2**53 + n}.0000000") for n in (0, 1)], [2**53, 2**53 + 1]),
        ([Decimal("0.0000000"), Decimal("10.0000000")], [0, 10]),
        (DATES, pa.array(DATES).cast(pa.timestamp("ns"))),
        (["a", None], ["a", None]),
        (pa.array(["", None]), pa.array(["", None], pa.large_string())),
        ([1.0, float("nan")], [1.0, float("nan")]),
        ([False, True], [False, True]),
        (UUIDS, UUIDS),
    ],
)
def test_series_find_their_history(ours, theirs, on_disk, monkeypatch):
    data = pa.table({"id": ours, "ds": [5, 5], "y": [8, 8], "m": [0, 0]})
    history = pa.table({"id": theirs}).take([1, 0, 1, 0])
    history = replaced(history, ds=[0, 0, 1, 1], y=[0, 0, 4, 2])
    if on_disk:
        monkeypatch.setattr(partitions, "PARTITION_BYTES", 1)
        monkeypatch.setattr(partitions, "MOST_PARTS", 16)
        history = duckdb.from_arrow(history)
    assert evaluate(data, "mase", history=history)["mase"].to_pylist() == [4, 2]


@pytest.mark.parametrize("convert", [pa.table, pd.DataFrame, pl.DataFrame])
@pytest.mark.parametrize("copies", [1, 30_000])
def test_null_is_a_key_like_any_other(convert, copies):
    ids = [None, "", None, "a long name for one series"] * copies
    data = convert({"id": ids, "y": [1, 2, 3, 4] * copies, "m": [0] * len(ids)})
    for by in (None, "id"):
        found = evaluate(data, "mae", by=by).to_pydict()
        assert found["id"] == ["", "a long name for one series", None]
        assert (found["mae"], found["n"]) == ([2, 4, 2], [copies, copies, 2 * copies])


def test_a_key_that_is_always_null():
    found = evaluate({"id": [None, None], "y": [1, 3], "m": [0, 0]}, "mae")
    assert found.to_pylist() == [{"id": None, "model": "m", "n": 2, "mae": 2}]


@pytest.mark.parametrize("kind", [pa.list_(pa.int32()), pa.list_(pa.float32(), 2)])
def test_draws(kind):
    draws = pa.array([[9, 9], [0, 4], None, [1, 1]], kind)[1:]
    found = evaluate({"y": [1, 1, 4], "m": draws})
    assert found.to_pylist() == [{"model": "m", "n": 2, "crps": (1 + 3) / 2}]


def test_a_decimal_equals_the_double_of_the_same_digits():
    rows = duckdb.sql("""
        SELECT (i / 10)::DECIMAL(9, 2) AS y, i / 10 AS "m-lo-80", i / 10 AS "m-hi-80"
        FROM range(1000) r(i)
    """)
    assert evaluate(rows, "coverage")["coverage_80"].to_pylist() == [1]


def test_pooling_by_an_interval():
    rows = duckdb.sql("""
        SELECT span::INTERVAL AS horizon, y, 0 AS m
        FROM (VALUES ('1 month', 1), ('36 hours', 2), (NULL, 3)) t(span, y)
    """)
    found = evaluate(rows, "mae", by="horizon").to_pydict()
    assert found["horizon"] == [dt.timedelta(1.5), dt.timedelta(30), None]
    assert found["mae"] == [2, 1, 3]


def test_pooling_by_pandas_bins():
    frame = pd.DataFrame({"y": [1, 2, 7], "m": 0, "size": pd.cut([1, 2, 7], [0, 5, 9])})
    found = evaluate(frame, "mae", by="size").to_pydict()
    assert (found["size"], found["mae"]) == (["(0, 5]", "(5, 9]"], [1.5, 7])


def test_contiguous_series_are_read_in_place():
    values = np.arange(6.0)
    assert np.shares_memory(columns.numbers(whole(pa.chunked_array([values]))), values)
    assert grouping.group_rows([pa.array(list("bbbaaa"))], 6, threads=1).order is None


def test_what_is_no_table():
    with pytest.raises(TypeError, match=r"expected a data frame.* got list"):
        evaluate([1, 2])


def test_pandas_and_polars_are_optional():
    script = """
import sys

class Absent:
    def find_spec(self, name, *_):
        if name in ("pandas", "polars", "pyspark", "pytz"):
            raise ModuleNotFoundError(name, name=name)

sys.meta_path.insert(0, Absent())
import duckdb, duckmetrics

con = duckdb.connect()
con.execute('''CREATE TABLE t AS SELECT 'a' AS id, to_timestamp(i) AS ds, i AS y, i + 2 AS m
    FROM range(9) r(i)''')
data = con.sql("FROM t WHERE y > 5")
print(duckmetrics.compare(data, "mase", baseline="m", history="t", con=con)["score"][0])
try:
    duckmetrics.evaluate(con.sql("SELECT *, ds AS cutoff FROM t, range(2)"))
except ValueError as error:
    print(error)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout.startswith("2.0\nthe data repeats ds 19"), done.stderr


@pytest.mark.parametrize(
    ("ids", "read"),
    [
        (["a", "b", None], ["a", "b", None]),
        (["a", "b", pd.NA], ["a", "b", None]),
        ([1, "b", np.nan], ["1", "b", None]),
        ([*DATES, None], [*DATES, None]),
    ],
)
def test_runs_of_one_python_object(ids, read):
    objects = np.array(ids, object)[[0, 1, 0, 2]].repeat(6)
    frame = pd.DataFrame({"id": pd.Series(objects, dtype=object), "y": np.arange(24), "m": 0})
    for rows in (frame[::2], frame[::2].set_index("id")):
        found = evaluate(rows, "mae").to_pydict()
        assert (found["id"], found["n"], found["mae"]) == (read, [6, 3, 3], [8, 8, 20])


def test_a_model_of_one_repeated_text_is_refused():
    frame = pd.DataFrame({"y": range(6), "m": 0, "flat": pd.Series(["1,5"] * 6, dtype=object)})
    with pytest.raises(ValueError, match="'flat' looks like forecasts but is text"):
        evaluate(frame)


@pytest.mark.parametrize("values", [["a", "b", "a", None], [1, 2, 1, None]])
@pytest.mark.parametrize("chunks", [1, 2])
def test_a_dictionary_with_a_value_twice_or_null(values, chunks):
    ids = pa.chunked_array([pa.DictionaryArray.from_arrays([0, 1, 2, 3, None], values)] * chunks)
    found = evaluate(pa.table({"id": ids, "y": [1] * len(ids), "m": [0] * len(ids)}), "mae")
    assert found["id"].to_pylist() == [*values[:2], None]
    assert found["n"].to_pylist() == [2 * chunks, chunks, 2 * chunks]


def test_text_beyond_the_size_of_a_plain_array(monkeypatch):
    expected = evaluate(DATA, "mae", by="store")
    for module in ("arrow_types", "chunks"):
        monkeypatch.setattr(f"duckmetrics.inputs.{module}.TEXT_LIMIT", 50)
    assert whole(in_chunks(DATA)["store"]).type == pa.large_string()
    assert_same(evaluate(in_chunks(shuffled(DATA)), "mae", by="store"), expected)


@pytest.mark.parametrize(
    "data",
    [
        pl.DataFrame({"y": [1], "m": [3], "other": pl.Series([2**127 - 1], dtype=pl.Int128)}),
        pl.DataFrame({"y": [1], "m": [3], "other": pl.Series([[1]], dtype=pl.List(pl.Int128))}),
        pl.DataFrame({"y": [1], "m": [3], "other": pl.Series([object()], dtype=pl.Object)}).lazy(),
        pd.DataFrame({"y": [1], "m": [3], "other": [1j]}),
        {"y": [1], "m": [3], "other": [object()]},
        duckdb.sql("SELECT 1 AS y, 3 AS m, 'a'::VARIANT AS other, '01'::BIT AS bits"),
    ],
    ids=range(6),
)
def test_an_unused_column_of_any_type(data):
    assert evaluate(data, "mae").to_pylist() == [{"model": "m", "n": 1, "mae": 2}]


def test_series_named_by_wide_integers():
    data = pl.DataFrame({"id": pl.Series([2**70, 2**70 + 1], dtype=pl.Int128), "y": 1, "m": 0})
    assert evaluate(data, "mae")["id"].to_pylist() == [2**70, 2**70 + 1]
