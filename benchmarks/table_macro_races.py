"""Whole backtests, in SQL alone."""

from functools import partial

import duckmetrics

from . import data
from .files import PERIOD, shop
from .race import Entry, Race, by_series

OURS = f"""
SELECT model, ts_mase_agg(actual, forecast, scale) AS mase
FROM ts_backtest('forecasts', 'sales', series := unique_id, target := ds, actual := y,
                 cutoff := cutoff, period := {PERIOD}, absent := {{absent}})
GROUP BY model"""

# An expert's queries. Unlike ours, they check nothing and give no horizon.
AS_IT_STANDS = "FROM sales"
FILLED = """
SELECT unique_id, ds, coalesce(y, 0) AS y
FROM (
    SELECT unique_id, min(ds) + unnest(range((SELECT max(ds) FROM sales) - min(ds) + 1))::INT AS ds
    FROM sales GROUP BY unique_id
) LEFT JOIN sales USING (unique_id, ds)"""
RUNNING_MEAN = """
SELECT unique_id, ds AS cutoff,
    avg(change) OVER (PARTITION BY unique_id ORDER BY ds ROWS UNBOUNDED PRECEDING) AS scale
FROM changes"""
MEAN_BY_CUTOFF = """
SELECT unique_id, cutoff, avg(change) AS scale
FROM changes JOIN (SELECT DISTINCT unique_id, cutoff FROM forecasts) USING (unique_id)
WHERE ds <= cutoff GROUP BY ALL"""
THEIRS = f"""
WITH history AS NOT MATERIALIZED ({{history}}),
changes AS (
    SELECT unique_id, ds,
        abs(y - lag(y, {PERIOD}) OVER (PARTITION BY unique_id ORDER BY ds)) AS change
    FROM history
),
scales AS ({{scales}})
SELECT model, avg(abs(coalesce(y, 0) - forecast) / nullif(scale, 0)) AS mase
FROM forecasts LEFT JOIN sales USING (unique_id, ds) JOIN scales USING (unique_id, cutoff)
GROUP BY model"""


def _entry(sales, sql):
    def prepare():
        con = duckmetrics.install(data.quiet_connection(), engine="sql")
        con.read_parquet(shop("long forecasts.parquet")).create_view("forecasts")
        con.read_parquet(shop(sales)).create_view("sales")
        return data.query(con, sql)

    return Entry(prepare, by_series("mase", key="model"))


def _race(work, sales, absent, history):
    entry = partial(_entry, sales)
    rivals = [THEIRS.format(history=history, scales=s) for s in (RUNNING_MEAN, MEAN_BY_CUTOFF)]
    ours = entry(OURS.format(absent=absent))
    return Race(work, "a hand-written window query", 1, ours, tuple(map(entry, rivals)), rounds=3)


def races():
    work = "`ts_backtest` with a pooled MASE"
    yield _race(work, "history by date.parquet", "NULL", AS_IT_STANDS)
    yield _race(f"{work}, on sparse sales", "sparse sales.parquet", "'zero'", FILLED)
