"""Different ways to write one backtest give the same scores, on every kind of calendar."""

import duckdb
import numpy as np
import pyarrow as pa
import pytest

import duckmetrics
from duckmetrics.backtest import reading
from duckmetrics.backtest.rows import partitions
from support.backtests import assert_same
from support.calendars import CALENDARS, SERIES, holes, make_forecasts, make_sales

METRICS = "mae, mase, rmsse, directional_accuracy, theil_u, pis"
BLANKS = {"missing": np.nan, "zero": 0.0}
each_calendar = pytest.mark.parametrize("calendar", CALENDARS)
each_pooling = pytest.mark.parametrize("by", [None, ["horizon"]])


def evaluate(data, metrics=METRICS, **options):
    return duckmetrics.evaluate(
        data, metrics, series=SERIES, models=["a", "b"], period=3, **options
    )


def backtest(calendar):
    sales = make_sales(calendar)
    return make_forecasts(sales, calendar), sales


@each_calendar
@each_pooling
def test_joined_and_separate_actuals_agree(calendar, by):
    data, sales = backtest(calendar)
    found = evaluate(data.drop(columns="y"), actuals=sales.sample(frac=1, random_state=0), by=by)
    assert_same(found, evaluate(data, history=sales, by=by))


@each_calendar
@each_pooling
@pytest.mark.parametrize("absent", BLANKS)
def test_an_absent_row_is_a_row_of_null_or_zero(calendar, by, absent):
    data, sales = backtest(calendar)
    data, gone = data.drop(columns="y"), holes(sales)
    written = sales.assign(y=sales["y"].mask(gone, BLANKS[absent]))
    found = evaluate(data, actuals=sales[~gone], absent=absent, by=by)
    assert_same(found, evaluate(data, actuals=written, by=by))
    with pytest.raises(ValueError, match="absent='missing'"):
        evaluate(data, actuals=sales[~gone], by=by)


@each_calendar
@each_pooling
@pytest.mark.parametrize("separate", [False, True])
def test_an_absent_forecast_keeps_its_place(calendar, by, separate):
    data, sales = backtest(calendar)
    inside = (data["at"] - data["origin_at"]).between(2, 11)
    gone = inside & (np.random.default_rng(1).random(len(data)) < 0.2)
    blanked = data.assign(**{name: data[name].mask(gone) for name in ("y", "a", "b")})
    past = {"actuals" if separate else "history": sales}
    metrics = METRICS + ", acf1" * (by is None)
    found = evaluate(data[~gone], metrics, absent="missing", by=by, **past)
    assert_same(found, evaluate(blanked, metrics, by=by, **past))


@each_calendar
def test_closed_rows_are_counted_as_they_stand(calendar):
    data, sales = backtest(calendar)
    sales, data = sales[~holes(sales)], data.drop(columns="y")
    found = evaluate(data, actuals=sales, absent="closed")
    numbered = sales.assign(row=sales.groupby(SERIES).cumcount())
    joined = data.merge(numbered[[*SERIES, "ds", "row", "y"]]).rename(columns={"cutoff": "fold"})
    expected = evaluate(joined, history=numbered, time="row")
    assert_same(found.drop_columns("cutoff"), expected.drop_columns("fold"))


@each_calendar
def test_the_horizon_is_the_steps_from_the_cutoff(calendar):
    data, _ = backtest(calendar)
    data = data.assign(a=data["y"] + data["at"] - data["origin_at"]).sample(
        frac=0.7, random_state=0
    )
    found = evaluate(data, "max_error, mae", by="horizon").filter(pa.compute.field("model") == "a")
    assert found["horizon"].to_pylist() == list(range(1, 13))
    assert found["mae"].to_pylist() == found["max_error"].to_pylist() == list(range(1, 13))


HIERARCHY = [[], ["state"], ["item"], ["state", "item"], SERIES]


@pytest.mark.parametrize(
    "options",
    [
        {"absent": "zero"},
        {"absent": "missing", "by": "horizon"},
        {"absent": "closed", "by": "state"},
        {"absent": "zero", "hierarchy": HIERARCHY, "trim_zeros": True, "weights": "w"},
        {"absent": "missing", "hierarchy": HIERARCHY, "by": ["state", "horizon"]},
        {"absent": "closed", "hierarchy": HIERARCHY, "grain": "week"},
        {"absent": "zero", "grain": "week", "by": "horizon"},
    ],
    ids=str,
)
def test_parts_give_what_the_whole_does(options, monkeypatch):
    data, sales = backtest("days")
    # Some series end early, and one has only every second day: a part alone would misjudge them.
    odd = (sales["item"] == 1) & (sales["at"] % 2 == 1) | (sales["item"] == 2) & (sales["at"] > 44)
    tables = data.drop(columns="y"), sales[~(holes(sales) & (sales["store"] == "s0") | odd)]
    expected = evaluate(tables[0], "mae, rmsse", actuals=tables[1], **options)
    monkeypatch.setattr(partitions, "PARTITION_BYTES", 100)
    monkeypatch.setattr(reading, "FEW_ROWS", 0)
    with duckdb.connect() as con:
        data, sales = (con.from_arrow(pa.table(table)) for table in tables)
        assert_same(evaluate(data, "mae, rmsse", actuals=sales, con=con, **options), expected)
