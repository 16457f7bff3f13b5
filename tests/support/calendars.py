"""Seeded backtests on each kind of calendar, as pandas frames."""

import numpy as np
import pandas as pd

SIZE = 60
CALENDARS = {
    "integers": pd.Index(range(100, 100 + 5 * SIZE, 5)),
    "days": pd.date_range("2024-01-13", periods=SIZE),
    "local days": pd.date_range("2024-09-20", periods=SIZE, tz="Europe/London"),
    "weekdays": pd.bdate_range("2024-01-17", periods=SIZE),
    "weeks": pd.date_range("2023-11-05", periods=SIZE, freq="W"),
    "month starts": pd.date_range("2019-02-01", periods=SIZE, freq="MS"),
    "month ends": pd.date_range("2019-02-28", periods=SIZE, freq="ME"),
    "business month ends": pd.date_range("2019-03-29", periods=SIZE, freq="BME"),
    "hours": pd.date_range("2024-11-01 02:00", periods=SIZE, freq="h", tz="America/New_York"),
}
CUTOFFS, HORIZON = (33, 40, 47), 12
SERIES = ["store", "item"]
STATES = {"s0": "north", "s1": "north", "s2": "south"}


def make_sales(calendar, seed=0):
    """Every step of twelve series that start at different times. `at` numbers the steps."""
    rng, times = np.random.default_rng(seed), CALENDARS[calendar]
    rows = [
        (store, item, at)
        for store in STATES
        for item in range(4)
        for at in range(rng.integers(12), SIZE)
    ]
    sales = pd.DataFrame(rows, columns=[*SERIES, "at"])
    return sales.assign(ds=times[sales["at"]], y=rng.integers(1, 30, len(sales)).astype(float))


def make_forecasts(sales, calendar, seed=0):
    """With the actuals beside them. The last series is not forecast."""
    rng, times = np.random.default_rng(seed), CALENDARS[calendar]
    sales = sales[(sales["store"] != "s2") | (sales["item"] != 3)]
    folds = [
        sales[sales["at"].between(at + 1, at + HORIZON)].assign(cutoff=times[at], origin_at=at)
        for at in CUTOFFS
    ]
    data = pd.concat(folds, ignore_index=True)
    noise = {model: data["y"] + rng.normal(0, 4, len(data)) for model in ("a", "b")}
    return data.assign(**noise, state=data["store"].map(STATES), w=rng.uniform(1, 2, len(data)))


def holes(sales, seed=0):
    """Which rows to leave out: a fifth, but not a series' first or the table's very last."""
    chosen = np.random.default_rng(seed).random(len(sales)) < 0.2
    return chosen & sales.duplicated(SERIES) & (sales.index != sales.index[-1])
