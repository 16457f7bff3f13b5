"""hierarchy= and grain= give what summing by hand and then scoring does."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import duckmetrics
from support.backtests import assert_same
from support.calendars import SERIES, STATES, holes, make_forecasts, make_sales

LEVELS = [[], ["state"], ["store"], ["state", "item"], ["item", "store"]]
SUMMED = ["y", "a", "b", "w"]


def evaluate(data, metrics="mae, rmsse, directional_accuracy", series=SERIES, **options):
    return duckmetrics.evaluate(data, metrics, series=series, models=["a", "b"], **options)


def added(frame, keys, columns):
    """A sum is missing where one of its values is."""
    grouped = frame.groupby(keys)[columns]
    return grouped.sum().mask(grouped.count().lt(grouped.size(), axis=0)).reset_index()


def days(first, last, **columns):
    return pd.DataFrame({"ds": pd.date_range(first, last), **columns})


@pytest.mark.parametrize("calendar", ["integers", "weekdays", "month ends", "hours"])
@pytest.mark.parametrize("by", [None, ["horizon"]])
def test_a_level_is_a_group_by(calendar, by):
    sales = make_sales(calendar)
    sales.loc[[20, 100, 105], "y"] = np.nan
    data = make_forecasts(sales, calendar)
    options = {"weights": "w", "period": 2, "by": by}
    found = evaluate(data, history=sales, hierarchy=LEVELS, **options).to_pandas()
    sales = sales.merge(data[SERIES].drop_duplicates()).assign(state=lambda s: s.store.map(STATES))
    for level in LEVELS:
        history = added(sales, [*level, "ds"], ["y"])
        sums = added(data, [*level, "cutoff", "ds"], SUMMED)
        expected = evaluate(sums, series=level, history=history, **options).to_pandas()
        own = found[found["level"] == ("/".join(level) or "total")].reset_index(drop=True)
        pd.testing.assert_frame_equal(own[expected.columns], expected, check_dtype=False)
        assert own.drop(columns=["level", *expected.columns]).isna().all(axis=None)


@pytest.mark.parametrize(("absent", "blank"), [("missing", np.nan), ("zero", 0)])
@pytest.mark.parametrize(
    "sums", [{"hierarchy": LEVELS}, {"grain": "week"}, {"hierarchy": LEVELS, "grain": "week"}]
)
@pytest.mark.parametrize("calendar", ["days", "weekdays", "local days"])
def test_absent_rows_are_summed_as_if_written(absent, blank, sums, calendar):
    sales = make_sales(calendar)
    data = make_forecasts(sales, calendar).drop(columns="y")
    gone = holes(sales) & ((absent == "zero") | holes(sales, 1) & holes(sales, 2))
    found = evaluate(data, actuals=sales[~gone], absent=absent, **sums)
    written = sales.assign(y=sales["y"].mask(gone, blank))
    assert_same(found, evaluate(data, actuals=written, **sums))
    assert found["rmsse"].null_count < len(found)


@pytest.mark.parametrize(
    ("calendar", "grain", "frequency", "rows"),
    [
        ("days", "week", "W", 7),
        ("local days", "week", "W", 7),
        ("weekdays", "week", "W", 5),
        ("month starts", "quarter", "Q", 3),
        ("month ends", "quarter", "Q", 3),
    ],
)
def test_a_grain_is_a_group_by(calendar, grain, frequency, rows):
    sales = make_sales(calendar)
    data = make_forecasts(sales, calendar)
    found = evaluate(data, history=sales, grain=grain, weights="w", period=2)

    def in_periods(frame, keys, columns):
        starts = frame["ds"].dt.tz_localize(None).dt.to_period(frequency).dt.start_time
        sums = added(frame.assign(ds=starts, rows=1), [*keys, "ds"], [*columns, "rows"])
        return sums[sums.pop("rows") == rows]

    data = in_periods(data, [*SERIES, "cutoff"], SUMMED)
    for cutoff, fold in data.groupby("cutoff"):
        history = in_periods(sales[sales["ds"] <= cutoff], SERIES, ["y"])
        expected = evaluate(fold.drop(columns="cutoff"), history=history, weights="w", period=2)
        own = found.filter([each == cutoff for each in found["cutoff"].to_pylist()])
        assert_same(own.drop_columns("cutoff"), expected)


def test_monthly_forecasts_of_daily_actuals():
    sales = days("2024-01-10", "2024-06-20", y=1.0)
    data = {"ds": pd.date_range("2024-04-30", periods=3, freq="ME"), "m": [33, 32, 99]}
    with pytest.raises(
        ValueError, match=r"step of 1 month, and the .*actuals one of 1 day.* grain="
    ):
        duckmetrics.evaluate(data, "mae", actuals=sales)
    [row] = duckmetrics.evaluate(data, "mae, mase", actuals=sales, grain="month").to_pylist()
    assert (row["n"], row["mae"], row["mase"]) == (2, 2, 1)  # February and March differ by 2
    with pytest.raises(ValueError, match=r"no row at 2024-05-01.* absent="):
        duckmetrics.evaluate(data, "mae", actuals=sales.drop(120), grain="month")


def test_the_step_of_a_single_forecast_can_be_given():
    data = {"ds": [pd.Timestamp("2024-04-01")], "m": [33]}
    options = {"actuals": days("2024-01-10", "2024-06-20", y=1.0), "step": "1 month"}
    [row] = duckmetrics.evaluate(data, "mae, mase", grain="month", **options).to_pylist()
    assert (row["mae"], row["mase"]) == (3, 1.5)
    with pytest.raises(ValueError, match="grain="):
        duckmetrics.evaluate(data, "mae", **options)


def test_a_local_month_has_the_hours_of_its_own_clock():
    hours = pd.date_range("2024-09-30 12:00", "2024-11-01 03:00", freq="h", tz="Europe/Paris")
    data = pd.DataFrame({"ds": hours, "y": 1, "m": 0})
    for absent in (None, "missing"):
        [row] = duckmetrics.evaluate(data, "mae", grain="month", absent=absent).to_pylist()
        assert (row["n"], row["mae"]) == (1, 31 * 24 + 1)


def test_the_horizon_counts_periods():
    data = days("2024-01-16", "2024-04-10", y=1.0, m=2.0, cutoff=pd.Timestamp("2024-01-15"))
    for table in (data, data.assign(horizon=range(len(data)))):
        found = duckmetrics.evaluate(table, "mae", grain="month", by="horizon").to_pydict()
        assert (found["horizon"], found["mae"]) == ([1, 2], [29, 31])


def test_a_shop_that_is_closed_on_sundays_has_whole_weeks():
    data = days("2024-01-01", "2024-01-14", y=1.0, m=2.0).query("ds.dt.day_of_week < 6")
    [row] = duckmetrics.evaluate(data, "mae", grain="week", absent="closed").to_pylist()
    assert (row["n"], row["mae"]) == (2, 6)


def test_a_label_is_kept_where_the_summed_rows_agree():
    data = {"id": [1, 2, 3], "shop": ["a", "a", "b"], "size": ["s", "s", "l"], "y": [1, 2, 4]}
    found = duckmetrics.evaluate(
        data | {"m": [0, 0, 0]}, "mae", hierarchy=[[], ["shop"]], by="size"
    )
    assert [(row["level"], row["size"], row["mae"]) for row in found.to_pylist()] == [
        ("total", None, 7),
        ("shop", "l", 4),
        ("shop", "s", 3),
    ]


def test_a_sum_does_not_hide_an_absent_row():
    sales = make_sales("days")
    data = make_forecasts(sales, "days")
    with pytest.raises(ValueError, match="gap in the history for store 's0', item 0"):
        evaluate(data, history=sales.drop(10), hierarchy=[[]])
    with pytest.raises(ValueError, match="gap in the data for store 's0', item 0"):
        evaluate(data.drop(3), "mae", hierarchy=[[]], grain="week")


@pytest.mark.parametrize("sums", [{"hierarchy": LEVELS}, {"grain": "week"}])
def test_no_rows(sums):
    sales = make_sales("days")
    data = pa.table(make_forecasts(sales, "days"))
    found, full = (evaluate(rows, history=sales, **sums) for rows in (data[:0], data))
    assert (len(found), found.schema) == (0, full.schema)


JANUARY = days("2024-01-01", "2024-01-31", y=1.0, m=2.0)


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (JANUARY, {"grain": "year"}, "no forecast covers a whole year"),
        (JANUARY[::14], {"grain": "week"}, "2 weeks apart do not add up to grain='week'"),
        (JANUARY.assign(ds=range(31)), {"grain": "week"}, "grain= needs dates"),
        (JANUARY.drop(columns="ds"), {"grain": "week"}, "grain= needs time order.* time="),
        (JANUARY[:1], {"grain": "week"}, "pass step="),
        (JANUARY.drop(columns="ds").assign(shop=1), {"hierarchy": [["shop"]]}, "time="),
        (JANUARY.assign(level="a"), {"hierarchy": [["level"]]}, "rename column 'level'"),
        (
            JANUARY.assign(id=7, shop=["a"] * 30 + ["b"]),
            {"hierarchy": [["shop"]]},
            "shop is both 'a' and 'b' in the series for id 7",
        ),
    ],
)
def test_what_cannot_be_summed(data, options, message):
    with pytest.raises(ValueError, match=message):
        duckmetrics.evaluate(data, "mae", **options)


def test_a_sum_hides_no_negative_weight():
    data = {"sku": ["a", "b"], "y": [1, 1], "ets": [2, 5], "w": [-1, 3]}
    with pytest.raises(ValueError, match=r"at least 0, but w is -1\.0 for sku 'a'"):
        duckmetrics.evaluate(data, "mae", weights="w", hierarchy=[[]])


@pytest.mark.parametrize("name", ["ds", "cutoff"])
def test_a_time_is_no_level(name):
    data = {"sku": ["a"], "cutoff": [0], "ds": [1], "y": [1], "ets": [2]}
    with pytest.raises(ValueError, match=f"leave '{name}' out of it"):
        duckmetrics.evaluate(data, "mae", hierarchy=[[name]])
