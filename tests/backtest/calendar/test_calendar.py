"""Steps, absent rows, horizons and separate actuals, on values worked out by hand."""

import datetime as dt
import pickle

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from pytest import approx

from duckmetrics import evaluate
from duckmetrics.backtest.asking.options import Options
from duckmetrics.backtest.calendar.facts import Facts
from duckmetrics.backtest.reading import open_backtest


def march(*days):
    """The 3rd is a Monday."""
    return [dt.date(2025, 3, 1) + dt.timedelta(day - 1) for day in days]


def dates(*texts):
    return pd.to_datetime(list(texts), format="ISO8601")


def score(data, metric, **options):
    return evaluate(data, metric, **options)[metric].to_pylist()


def horizons(times, **columns):
    options = {name: columns.pop(name) for name in ("step", "absent", "actuals") if name in columns}
    data = pd.DataFrame({"ds": times, "y": 0, "m": 1, **columns})
    return evaluate(data, "mae", by="horizon", **options)["horizon"].to_pylist()


GAPPY = {"ds": march(1, 2, 4, 5), "y": [3, 5, 11, 10]}
NEXT = {"ds": march(8), "y": [12], "m": [0]}


@pytest.mark.parametrize(
    ("absent", "scale"), [("missing", (2 + 1) / 2), ("closed", 9 / 3), ("zero", 29 / 6)]
)
def test_the_three_readings_of_a_gap(absent, scale):
    history = {"ds": [*GAPPY["ds"], *march(9)], "y": [*GAPPY["y"], 1]}
    assert score(NEXT, "mase", history=history, absent=absent) == [approx(12 / scale)]


def test_zeros_end_at_the_tables_last_time():
    assert score(NEXT, "mase", history=GAPPY, absent="zero") == [approx(12 / (19 / 4))]


def test_zeros_reach_a_cutoff_on_the_last_weekday_of_a_month():
    history = {"ds": dates("2024-04-30", "2024-05-31", "2024-08-30"), "y": [1, 3, 7]}
    data = {"cutoff": dates("2024-06-28"), "ds": dates("2024-07-31"), "y": [5], "m": [0]}
    assert score(data, "mase", history=history, absent="zero") == [2]


def test_a_gap_is_refused_only_where_it_matters():
    message = "gap in the history from 2025-03-02 to 2025-03-04, where other rows are 1 day apart"
    with pytest.raises(ValueError, match=message):
        score(NEXT, "mase", history=GAPPY)
    assert score(NEXT, "mae", history=GAPPY) == [12]
    assert score(NEXT | {"cutoff": march(2)}, "mase", history=GAPPY) == [6]
    zeros_first = GAPPY | {"y": [0, 0, 11, 10]}
    assert score(NEXT, "mase", history=zeros_first, trim_zeros=True) == [12]
    assert score(GAPPY | {"m": [3, 5, 11, 14]}, "mae") == [1]
    with pytest.raises(ValueError, match=r"gap in the data .* absent="):
        score(GAPPY | {"m": [3, 5, 11, 14]}, "pis")


def test_a_given_step():
    history, data = {"ds": [0, 4, 10], "y": [1, 2, 4]}, {"ds": [12], "y": [11], "m": [0]}
    with pytest.raises(ValueError, match="10 in the history is not a whole number of steps of 4"):
        score(data, "mase", history=history, absent="zero")
    assert score(data, "mase", history=history, absent="zero", step=2) == [approx(11 / (9 / 5))]
    with pytest.raises(ValueError, match="give step= as a number"):
        score(data, "mase", history=history, absent="zero", step="1 day")
    with pytest.raises(ValueError, match="give step= a unit"):
        score(NEXT, "mase", history=GAPPY, absent="zero", step=1)


def test_weekends_are_filled_only_if_some_row_is_on_one():
    history = {"ds": march(6, 7, 10, 12), "y": [1, 2, 4, 2]}
    data = {"ds": march(13), "y": [9], "m": [0]}
    assert score(data, "mase", history=history, absent="zero") == [9 / (9 / 4)]
    assert score(data, "mase", history=history, absent="zero", step="1 day") == [9 / (13 / 6)]


def test_another_step_is_refused_either_way():
    weekly = {"ds": march(1, 8, 15), "y": [1, 2, 3]}
    with pytest.raises(ValueError, match="step of 1 day, and the history one of 1 week"):
        score({"ds": march(16, 17), "y": [1, 1], "m": [2, 2]}, "mase", history=weekly)
    with pytest.raises(ValueError, match="step of 1 week, and the history one of 1 day"):
        score(weekly | {"m": [0] * 3}, "mase", history={"ds": march(-2, -1, 0), "y": [1, 2, 4]})
    over_a_weekend = {"ds": march(7, 10), "y": [1, 1], "m": [2, 2]}
    assert score(over_a_weekend, "mase", history={"ds": march(4, 5, 6), "y": [1, 2, 3]}) == [1]


def test_each_series_may_have_a_step_of_its_own():
    steps = {"monthly": "MS", "yearly": "YS"}
    frames = [
        pd.DataFrame({"id": name, "ds": pd.date_range("2001", periods=8, freq=step), "y": range(8)})
        for name, step in steps.items()
    ]
    data = pd.concat(frame[5:].assign(m=0, cutoff=frame["ds"][4]) for frame in frames)
    found = evaluate(data, "mase", history=pd.concat(frames), by="horizon").to_pydict()
    assert (found["horizon"], found["mase"]) == ([1, 2, 3], [5, 6, 7])


def test_horizons_round_up():
    assert horizons(march(5, 6), cutoff=pd.Timestamp("2025-03-03 18:00")) == [2, 3]
    assert horizons(march(8, 15), cutoff=march(3) * 2) == [1, 2]
    assert horizons(march(3, 4), cutoff=march(4) * 2) == [-1, 0]
    assert horizons(march(10, 11), cutoff=march(7) * 2) == [1, 2]
    assert horizons(march(3, 4, 7)) == horizons(march(3, 4, 7), fold=1) == [1, 2, 5]
    assert horizons(march(6), cutoff=march(3), step="1 day") == [3]
    assert horizons(march(6, 7), cutoff=march(3, 4)) == [3]
    assert horizons(march(10, 12), cutoff=march(6) * 2, step="2 weekdays") == [1, 2]
    assert horizons(march(3, 4, 7), absent="closed") == [1, 2, 3]


@pytest.mark.parametrize(
    ("cutoff", "times", "expected"),
    [
        ("2025-01-31", ["2025-02-01", "2025-03-01"], [1, 2]),
        ("2025-02-28", ["2025-03-31", "2025-04-30", "2025-06-30"], [1, 2, 4]),
        ("2025-01-15", ["2025-01-31", "2025-02-28"], [1, 2]),
        ("2024-03-28", ["2024-03-31", "2024-04-30", "2024-05-31"], [1, 2, 3]),
        ("2024-03-29", ["2024-03-31", "2024-04-30", "2024-05-31"], [1, 2, 3]),
        ("2024-03-29", ["2024-04-30", "2024-05-31", "2024-06-28"], [1, 2, 3]),  # last weekdays
        ("2024-05-01", ["2024-06-03", "2024-07-01", "2024-09-02"], [1, 2, 4]),  # first weekdays
        ("2020-01-01", ["2021-01-01", "2022-01-01"], [1, 2]),
        ("2024-12-01", ["2025-04-01", "2025-07-01"], [2, 3]),
        ("2025-01-08", ["2025-02-05", "2025-03-05", "2025-04-09"], [1, 2, 3]),  # 4-4-5 weeks
    ],
)
def test_horizons_in_months(cutoff, times, expected):
    assert horizons(dates(*times), cutoff=pd.Timestamp(cutoff)) == expected


def test_a_closed_day_is_not_a_step():
    sales = {"ds": march(3, 4, 6, 7), "y": [1] * 4}
    found = horizons(march(6, 7, 8, 12), cutoff=march(3) * 4, actuals=sales, absent="closed")
    assert found == [2, 3, 4, 5]


SALES = {"id": ["a"] * 3 + ["b"] * 2, "ds": [2, 3, 4, 1, 2], "y": [5, 6, None, 7, 8]}


def test_forecasts_that_are_not_yet_due():
    data = {"id": ["a"] * 4, "ds": [3, 4, 5, 6], "m": [4] * 4}
    [row] = evaluate(data, "mae", actuals=SALES).to_pylist()
    assert (row["n"], row["mae"]) == (1, 2)


@pytest.mark.parametrize(("name", "time"), [("a", 1), ("b", 3), ("new", 4)])
def test_a_forecast_with_no_row(name, time):
    data = {"id": ["a", name], "cutoff": [-1, 0], "ds": [2, time], "m": [5, 3]}
    with pytest.raises(ValueError, match=f"run to 4, but have no row at {time} for id '{name}'"):
        evaluate(data, "mae", actuals=SALES)
    for absent, error in (("zero", 3), ("missing", None), ("closed", None)):
        assert score(data, "mae", actuals=SALES, absent=absent) == [0, error]


def test_actuals_that_cannot_be_joined():
    data = {"id": ["a"], "ds": [2], "m": [4]}
    with pytest.raises(ValueError, match="the table of actuals repeats ds 2 for id 'a'"):
        evaluate(data, actuals=SALES | {"id": ["a"] * 5})
    with pytest.raises(ValueError, match=r"no rows for id 'A', and has some for id 'a'.* series="):
        evaluate(data | {"id": ["A"]}, actuals=SALES)
    sundays = {"ds": march(2, 9, 16), "y": [1, 2, 3]}
    with pytest.raises(ValueError, match="03-03 in the data is not a whole number of steps"):
        evaluate({"ds": march(3, 10), "m": [1, 2]}, "mae", actuals=sundays, absent="zero")


def test_a_history_beside_the_actuals_gives_the_scale():
    history = {"id": ["a", "a"], "ds": [0, 1], "y": [0, 4]}
    assert score({"id": ["a"], "ds": [3], "m": [4]}, "mase", actuals=SALES, history=history) == [
        0.5
    ]


@pytest.mark.parametrize("absent", [None, "zero", "missing", "closed"])
@pytest.mark.parametrize("far", ["9999-12-31", "infinity"])
def test_a_far_date_is_only_a_late_one(absent, far):
    sales = duckdb.sql(f"""SELECT ds::DATE AS ds, y FROM (VALUES ('2025-03-01', 1),
        ('2025-03-02', 3), ('2025-03-03', 9), ('{far}', 777)) AS t(ds, y)""")
    data = pa.table({"ds": pa.array(np.array(["2025-03-03"], "M8[ns]")), "m": [5]})
    assert score(data, "mase", actuals=sales, absent=absent) == [2]


def test_an_enormous_fill_is_refused():
    history = {"ds": dates("1700-01-01", "2025-01-01 00:00", "2025-01-01 00:01"), "y": [1, 2, 3]}
    with pytest.raises(ValueError, match=r"too many rows .* of 1 minute from 1700-01-01\. Remove"):
        score(NEXT, "mase", history=history, absent="zero")


def test_pooling_never_lags_across_series():
    data = {"id": [1, 1, 2, 2], "ds": [1, 2, 3, 4], "y": [1, 2, 9, 8], "m": [0, 3, 9, 10]}
    assert score(data, "directional_accuracy", by=[]) == [0.5]
    assert score(data, "directional_accuracy", by="horizon") == [None, 0.5]
    with pytest.raises(ValueError, match="cannot be pooled"):
        evaluate(data, "acf1", by=[])
    with pytest.raises(ValueError, match=r"pis needs time order.* time="):
        evaluate({"y": [1, 2], "m": [1, 3]}, "pis")


def test_the_facts_of_parts_add_up():
    def facts(rows):
        options = Options.of(actuals=rows[["id", "ds", "y"]])
        with open_backtest(rows.drop(columns="y"), options) as backtest:
            return next(backtest.panels()).calendar.own_facts

    rows = pd.DataFrame({"id": [1, 1, 2, 2], "ds": march(7, 10, 4, 5), "y": 1, "m": 2})
    whole = pickle.loads(pickle.dumps(facts(rows)))
    assert Facts() + facts(rows[:2]) + facts(rows[2:]) == whole != facts(rows[:2])
