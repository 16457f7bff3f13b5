"""On seeded ragged backtests, ts_backtest and ts_compare give what evaluate and compare do."""

from functools import cache

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import duckmetrics
from support.backtests import assert_same

HOUR = pd.Timedelta(1, "h")
CALENDARS = {
    "daily": pd.date_range("2024-02-20", periods=40).date,
    "weekday": pd.bdate_range("2024-02-20", periods=40).date,
    "weekly": pd.date_range("2024-01-07", periods=40, freq="W").date,
    "monthly": pd.date_range("2021-01-01", periods=40, freq="MS").date,
    "integer": np.arange(40) * 5,
    "month end": pd.date_range("2021-01-31", periods=40, freq="ME").date,
    "4-4-5": pd.to_datetime(np.resize([28, 28, 35], 40).cumsum(), unit="D").date,
    "business month end": pd.date_range("2022-01-31", periods=40, freq="BME").date,
    "hourly": pd.date_range("2024-03-30", periods=40, freq="h"),
    "daylight saving": pd.date_range("2024-03-01", periods=40, tz="Europe/Paris"),
    "closing bell": pd.bdate_range("2024-02-20", periods=40, tz="America/New_York") + 16 * HOUR,
    "evenings": pd.bdate_range("2024-02-20", periods=40, tz="America/Denver") + 20 * HOUR,
    "month end at 11": (pd.date_range("2021-01-31", periods=40, freq="ME") + 11 * HOUR).tz_localize(
        "Europe/Berlin"
    ),
}
MODELS = {"naive": 2.0, "good": 1.0, "fair": 1.5}
KEYS = {"series": ["shop", "sku"], "time": "ds", "cutoff": "run", "actual": "qty"}
COLUMNS = "series := (shop, sku), target := ds, cutoff := run"


def backtest(calendar, absent, seed=0):
    """Series start apart, cutoffs overlap, and the last forecasts are not yet due."""
    rng, times, sales, forecasts = np.random.default_rng(seed), CALENDARS[calendar], [], []
    for series in range(6):
        key = {"shop": "ns"[series % 2], "sku": series // 2}
        first, cutoffs = rng.integers(15), range(24 + series % 2, 34, 2)
        values = rng.poisson(3 * series, 40) * (np.arange(40) > first + series % 3)
        for at in range(first, 35):
            if not (absent and rng.random() < 0.25):
                qty = None if rng.random() < 0.05 else float(values[at])
                sales.append(key | {"ds": times[at], "qty": qty})
        for cutoff, ahead, model in np.ndindex(len(cutoffs), 5, len(MODELS)):
            (name, noise), at = list(MODELS.items())[model], cutoffs[cutoff] + ahead + 1
            row = key | {"run": times[cutoffs[cutoff]], "ds": times[at], "model": name}
            forecast = None if rng.random() < 0.03 else round(values[at] + rng.normal(0, noise))
            if rng.random() > 0.03:
                forecasts.append(row | {"forecast": forecast, "w": 1.0 + series * (at % 3)})
    tables = (pa.Table.from_pylist(rows) for rows in (forecasts, sales))
    return [table.take(rng.permutation(len(table))) for table in tables]


@cache
def database():
    return duckmetrics.connect(engine="sql")


def score(forecasts, sales, **options):
    """Makes the table `scored`."""
    arguments = "".join(f", {name} := {value!r}" for name, value in options.items() if value)
    database().register("forecasts", forecasts).register("sales", sales).execute(
        f"""CREATE OR REPLACE TABLE scored AS
        FROM ts_backtest(forecasts, sales, {COLUMNS}, actual := qty{arguments})"""
    )


def assert_same_rows(forecasts, sales, **options):
    score(forecasts, sales, **options)
    by = ["shop", "sku", "run", "ds", "horizon"]
    expected = duckmetrics.evaluate(
        forecasts, "me, mase, msse", actuals=sales, by=by, **KEYS, **options
    )
    expected = expected.filter(pa.compute.field("n") > 0).sort_by(
        [(n, "ascending") for n in [*by, "model"]]
    )
    found = database().sql("""
        SELECT horizon, model, actual - forecast AS me, abs(me) / scale.absolute AS mase,
            me * me / scale.squared AS msse
        FROM scored WHERE me IS NOT NULL ORDER BY shop, sku, run, ds, model""")
    assert_same(pa.table(found), expected.select(found.columns))


@pytest.mark.parametrize("absent", [None, "missing", "zero", "closed"])
@pytest.mark.parametrize("calendar", list(CALENDARS)[:5])
def test_each_row(calendar, absent):
    assert_same_rows(*backtest(calendar, absent), period=3, absent=absent)


@pytest.mark.parametrize(
    ("calendar", "options"),
    [
        ("4-4-5", {}),
        ("business month end", {}),
        ("business month end", {"absent": "zero"}),
        ("hourly", {"absent": "zero"}),
        ("month end", {"absent": "missing"}),
        ("daylight saving", {}),
        ("daylight saving", {"absent": "zero"}),
        ("closing bell", {}),
        ("evenings", {"absent": "zero", "period": 5}),
        ("month end at 11", {}),
        ("daily", {"trim_zeros": True}),
        ("weekday", {"trim_zeros": True, "absent": "zero", "period": 5}),
        ("integer", {"trim_zeros": True, "absent": "closed"}),
        ("integer", {"absent": "zero", "step": 2.5}),
        ("weekday", {"absent": "zero", "step": "1 day", "period": 7}),
        ("weekly", {"absent": "missing", "step": "week"}),
        ("monthly", {"absent": "zero", "step": "1 month", "period": 12}),
    ],
    ids=str,
)
def test_options(calendar, options):
    assert_same_rows(*backtest(calendar, options.get("absent"), seed=1), **options)


@pytest.mark.parametrize(
    ("calendar", "absent", "metric", "arguments", "options"),
    [
        ("daily", None, "mase", "(actual, forecast, scale)", {}),
        ("weekday", "closed", "rmsse", "(actual, forecast, scale)", {}),
        ("weekly", "zero", "wape", "(actual, forecast)", {}),
        ("monthly", "missing", "bias", "(actual, forecast)", {}),
        ("daily", "missing", "theil_u", "(actual, forecast, ds)", {}),
        ("integer", "zero", "r2", "(actual, forecast)", {}),
        (
            "daily",
            "zero",
            "mae",
            "(actual, forecast, weights := w), weight := avg(w)",
            {"weights": "w"},
        ),
        (
            *("daily", "zero", "wape"),
            "(actual, forecast, weights := w), weight := sum(w * abs(actual))",
            {"weights": "w"},
        ),
        ("weekly", "zero", "wape", "(actual, forecast), group_by := horizon", {"by": "horizon"}),
    ],
)
def test_the_leaderboard(calendar, absent, metric, arguments, options):
    forecasts, sales = backtest(calendar, absent, seed=2)
    score(forecasts, sales, absent=absent)
    found = database().sql(f"""
        FROM ts_compare{"_by" * ("by" in options)}(scored, ts_{metric}_agg{arguments}, {COLUMNS},
            actual := actual, predicted := forecast, model := model, baseline := 'naive')""")
    expected = duckmetrics.compare(
        forecasts, metric, baseline="naive", actuals=sales, absent=absent, **KEYS, **options
    )
    assert_same(pa.table(found).rename_columns(expected.column_names), expected)
