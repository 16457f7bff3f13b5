"""Mistakes that are easy to make when a backtest is scored by hand."""

import datetime as dt
import gc
import weakref

import duckdb
import numpy as np
import pyarrow as pa
import pytest

from duckmetrics import compare, evaluate
from support.backtests import DATA, HISTORY, replaced, shuffled

PAST = pa.table({"id": ["a"] * 6, "ds": range(6), "y": [0, 1, 3, 9, 100, 1000]})


def mase(history=PAST, **columns):
    data = {"id": ["a"], "y": [6], "m": [0]} | columns
    return evaluate(data, "mase", history=history)["mase"].to_pylist()


def test_the_scale_sees_nothing_after_the_cutoff():
    assert mase(ds=[5], cutoff=[2]) == mase(cutoff=[2]) == [6 / 1.5]
    assert mase(ds=[4]) == mase(ds=[4], cutoff=[5]) == mase(ds=[4], fold=[1]) == [6 / 3]
    assert mase(ds=[5], cutoff=[0]) == mase(ds=[5], cutoff=[None]) == [None]


def test_cutoffs_that_are_only_labels():
    days = [dt.date(2024, 1, day) for day in range(1, 7)]
    assert mase(replaced(PAST, ds=days), ds=days[4:5], cutoff=[1]) == [6 / 3]
    assert mase(ds=[4], cutoff=["run 1"]) == [6 / 3]


def test_shuffled_history():
    assert mase(shuffled(PAST), ds=[4]) == [6 / 3]


def test_folds_are_never_pooled_by_accident():
    assert len(evaluate(DATA, models="m")) == 4 * 2
    with pytest.raises(ValueError, match=r"repeats ds 24 for unique_id 'b'.* cutoff="):
        evaluate(DATA.drop_columns("cutoff"))


def test_a_constant_series_leaves_the_mean_finite():
    data = {"id": ["a", "flat"], "ds": [4, 4], "y": [6, 6], "m": [0, 0]}
    history = pa.concat_tables([PAST, replaced(PAST, id=["flat"] * 6, y=[5] * 6)])
    assert evaluate(data, "mase", history=history)["mase"].to_pylist() == [2, None]
    [row] = compare(data, "mase", baseline="m", history=history).to_pylist()
    assert (row["score"], row["n_scored"], row["n_undefined"]) == (2, 1, 1)


def test_leaving_out_hard_points_wins_nothing():
    data = {"y": [0, 0], "shy": [2, None], "honest": [1, 100]}
    found = compare(data, "mae", baseline="shy").to_pydict()
    assert found["model"] == ["honest", "shy"]
    assert (found["score"], found["n_missing"]) == ([1, 2], [0, 1])


@pytest.mark.parametrize("name", ["ARIMA(1,1)[7]", 'it\'s "x"', " a  b ", "<script>", "a.b", "*"])
def test_any_column_name(name):
    data = {f"{name}!": ["a"], "y": [1], name: [3], f"{name}-lo-80": [0], f"{name}-hi-80": [2]}
    for source in (data, duckdb.from_arrow(pa.table(data))):
        found = evaluate(source, "mae, coverage", series=f"{name}!")
        expected = {f"{name}!": "a", "model": name, "n": 1, "mae": 2, "coverage_80": 1}
        assert found.to_pylist() == [expected]
        assert compare(source, "rmae", baseline=name)["score"].to_pylist() == [1]


@pytest.mark.parametrize("kind", [np.int8, np.uint8, np.int32, np.int64, np.uint64])
def test_integers_do_not_overflow(kind):
    ends = np.array([np.iinfo(kind).min, np.iinfo(kind).max], kind)
    span = float(ends[1]) - float(ends[0])
    data, history = {"ds": [2, 3], "y": ends, "m": ends[::-1]}, {"ds": [0, 1], "y": ends[::-1]}
    [row] = evaluate(data, "mse, rmsse", history=history).to_pylist()
    assert (row["mse"], row["rmsse"]) == (span**2, 1)


def test_a_series_with_no_history_is_null_and_counted():
    data = {"id": ["a", "new", "new"], "ds": [4, 4, 5], "y": [6, 6, 6], "m": [0, 3, 3]}
    assert evaluate(data, "mase", history=PAST)["mase"].to_pylist() == [2, None]
    assert evaluate(data, "mase, mae", history=PAST, by=[]).to_pylist() == [
        {"model": "m", "n": 3, "n_unscaled": 2, "mase": 2, "mae": 4}
    ]
    assert mase(PAST[:0], ds=[4]) == mase(PAST[:1], ds=[4]) == [None]


def test_a_period_longer_than_the_history():
    assert evaluate(DATA, "mase", history=HISTORY, period=500)["mase"].null_count == 16


@pytest.mark.parametrize(
    ("times", "message"), [([0, 1, 2, 1, 4, 5], "repeats ds 1"), ([0, None, 2, 3, 4, 5], "no ds")]
)
def test_a_repeated_or_missing_time_names_the_series(times, message):
    with pytest.raises(ValueError, match=f"the history .*{message} for id 'a'"):
        mase(replaced(PAST, ds=times), ds=[9])
    with pytest.raises(ValueError, match=f"the data .*{message} for id 'a'"):
        evaluate(replaced(PAST, ds=times, m=times))


def test_a_cutoff_that_is_never_known_allows_no_history():
    days = [dt.date(2024, 1, day) for day in range(1, 7)]
    for kind in (pa.string(), pa.date32()):
        assert mase(replaced(PAST, ds=days), ds=days[5:], cutoff=pa.nulls(1, kind)) == [None]


@pytest.mark.parametrize("options", [{}, {"by": "horizon", "hierarchy": [[]], "absent": "zero"}])
def test_the_rows_are_freed_without_the_collector(options):
    values = np.arange(6.0)
    alive = weakref.ref(values)
    gc.disable()
    try:
        evaluate({"ds": [4], "m": [0]}, actuals={"ds": range(6), "y": values}, **options)
        del values
        assert alive() is None
    finally:
        gc.enable()
