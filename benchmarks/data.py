"""Seeded inputs in memory. Ids are text, and one actual in twenty is zero."""

from functools import cache

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

import duckmetrics

ROWS = 10_000_000
LENGTH = 100
FIRST_DAY = 18_000


def values(size, seed=0):
    """Actuals, and a forecast of them that is above zero."""
    random = np.random.default_rng(seed)
    level = random.gamma(2, 50, size) + 1
    return level * (random.random(size) > 0.05), level * random.lognormal(0, 0.2, size)


def ragged(series, length):
    """Each series' first day, and its length: from half to one and a half times the mean."""
    random = np.random.default_rng(0)
    extra = random.integers(length // 2 + 1, size=series // 2)
    lengths = length + np.concatenate([extra, -extra, np.zeros(series % 2, int)])
    return random.integers(length // 2 + 1, size=series), random.permutation(lengths)


def panel(rows=ROWS, length=LENGTH, *, layout="by series", models=1, missing=0.0, past=False):
    """A ragged table in Nixtla's layout. With `past`, the days just before those of the table."""
    random = np.random.default_rng(1)
    firsts, lengths = ragged(rows // length, length)
    series = np.arange(len(lengths)).repeat(lengths)
    day = np.arange(rows) + (firsts - lengths.cumsum() + lengths * (not past)).repeat(lengths)
    if layout != "by series":
        order = day.argsort(kind="stable") if layout == "by date" else random.permutation(rows)
        series, day = series[order], day[order]
    names = pc.binary_join_element_wise("item_", pa.array(np.arange(len(lengths))).cast("str"), "")
    actual, forecast = values(rows, seed=int(past))
    columns = {
        "unique_id": names.take(series),
        "ds": pa.array((FIRST_DAY + day).astype(np.int32), pa.date32()),
        "y": actual,
    }
    for model in range(models):
        gaps = random.random(rows) < missing if missing else None
        columns[f"m{model}"] = pa.array(forecast * (1 + model / 50), mask=gaps)
    return pa.table(columns)


def quiet_connection(**config):
    con = duckdb.connect(config=config)
    con.execute("SET enable_progress_bar = false")
    return con


def database(table, engine="numpy"):
    """A connection that holds the table as `forecasts`."""
    con = duckmetrics.install(quiet_connection(), engine=engine)
    con.from_arrow(table).create("forecasts")
    return con


@cache
def standard_database(engine="numpy", rows=ROWS):
    return database(panel(rows), engine)


def query(con, sql):
    """A function that runs the query and fetches all of its result."""
    return lambda: pa.table(con.sql(sql))
