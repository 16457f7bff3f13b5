"""Which times are evenly spaced, and what `order_by` does with those that are not."""

from datetime import datetime, timedelta
from itertools import pairwise
from zoneinfo import ZoneInfo

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import duckmetrics
from duckmetrics.kernels import lists
from duckmetrics.kernels.calendar import spacing

DAYS, WEEKDAYS = (pd.date_range("2024-03-01", periods=45, freq=step) for step in "DB")
EVEN = {
    **{step: pd.date_range("2023-12-31", periods=9, freq=step) for step in ("h", "W", "MS", "QE")},
    "weekdays": WEEKDAYS,
    "daylight saving": DAYS.tz_localize("America/New_York"),
    **{zone: WEEKDAYS.tz_localize(zone) for zone in ("Asia/Tokyo", "Europe/London")},
    "late on weekdays": (WEEKDAYS + pd.Timedelta(22, "h")).tz_localize("America/Los_Angeles"),
}
# The times, and the gap that is named.
UNEVEN = {
    "an absent day": (DAYS.delete(5), "2024-03-05.* to 2024-03-07"),
    "a midweek holiday": (WEEKDAYS.delete(8), "2024-03-12.* to 2024-03-14"),
    "one Saturday": (WEEKDAYS.insert(1, pd.Timestamp("2024-03-02")), "2024-03-02.* to 2024-03-04"),
    "Sunday to Thursday": (WEEKDAYS - pd.Timedelta(1, "D"), "2024-02-29.* to 2024-03-03"),
    "an absent month": (EVEN["MS"].delete(1), "2024-01-01.* to 2024-03-01"),
}


def backwards(times):
    """Every step of y is 1 and so is every error, once the rows are in order."""
    y = np.arange(len(times), dtype=float)
    return pa.table({"t": times[::-1], "y": y[::-1], "f": y[::-1] + 1})


def in_sql(con, call, times):
    return con.execute(f"SELECT {call} FROM times").fetchone()[0]


@pytest.mark.parametrize("times", EVEN.values(), ids=EVEN)
def test_even_times(con, times):
    table = backwards(times)
    assert in_sql(con, "ts_mase_agg(y, f, 1, t)", table) == 1
    spellings = [table["t"], times[::-1], pl.from_arrow(table)["t"], list(times[::-1])]
    for order in spellings:
        assert duckmetrics.ts_mase(table["y"], table["f"], 1, order_by=order) == 1


@pytest.mark.parametrize(("times", "gap"), UNEVEN.values(), ids=UNEVEN)
def test_uneven_times(con, times, gap):
    table, complaint = backwards(times), f"evenly spaced, but goes from {gap}.*row number"
    for call in ("ts_mase_agg(y, f, 1, t::DATE)", "ts_pis(LIST(y), LIST(f), order_by := LIST(t))"):
        with pytest.raises(duckdb.Error, match=complaint):
            in_sql(con, call, table)
    with pytest.raises(ValueError, match=f"ts_acf1: order_by must be {complaint}"):
        duckmetrics.ts_acf1(table["y"], table["f"], order_by=table["t"])
    assert in_sql(con, "ts_mase_agg(y, f, 1, epoch(t))", table) == 1


def test_other_spellings_of_time():
    start = datetime(2024, 3, 30, tzinfo=ZoneInfo("Europe/Paris"))
    days = [start + timedelta(days=day) for day in (1, 0, 2)]
    months = np.array(["2024-02", "2024-01", "2024-03"], "datetime64[M]")
    periods = pd.PeriodIndex(months, freq="M")
    for times in (days, [day.date() for day in days], months, periods, pd.Series(periods)):
        assert duckmetrics.ts_scale([2, 1, 4], 1, order_by=times)["absolute"] == 1.5
    for gappy in ([days[0], None, days[2]], np.ma.array(months, mask=[0, 1, 0])):
        with pytest.raises(ValueError, match="order_by must not hold a missing value"):
            duckmetrics.ts_scale([2, 1, 4], 1, order_by=gappy)


def test_spans_of_many_series_against_a_loop(monkeypatch):
    monkeypatch.setattr(lists, "BLOCK", 16)
    rng = np.random.default_rng(0)
    patterns = [np.arange(40), np.arange(0, 280, 7), np.flatnonzero(np.arange(-3, 53) % 7 < 5) - 6]
    series = []
    for _ in range(300):
        days = patterns[rng.integers(3)][rng.integers(9) :][: rng.integers(12)]
        series.append(days[rng.random(len(days)) > 0.1])
    offsets = lists.offsets_of(np.array([len(days) for days in series]))
    ends = np.maximum(offsets[1:] - rng.integers(2, size=300), offsets[:-1])
    found = spacing(np.concatenate(series), offsets[:-1], ends, day=1, threads=2)
    for at, days in enumerate(series):
        days = days[: ends[at] - offsets[at]].astype("datetime64[D]")
        gaps = [int((b - a).astype(int)) for a, b in pairwise(days)] or [0]
        regular = max(gaps) <= 1.49 * min(gaps)
        weekdays = np.is_busday(days).all() and (np.busday_count(days[:-1], days[1:]) == 1).all()
        assert (found.shortest[at], found.longest[at]) == (min(gaps), max(gaps))
        assert (found.even[at], found.weekdays[at]) == (regular or weekdays, weekdays > regular)
    assert 10 < found.weekdays.sum() < found.even.sum() < 280
