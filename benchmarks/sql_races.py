"""Through SQL."""

import warnings
from functools import partial

import duckdb
import pyarrow as pa

from duckmetrics.loader import OrderWarning

from . import data
from .frame_races import FIVE, utilsforecast
from .race import Entry, Race, by_series

warnings.simplefilter("ignore", OrderWarning)  # one race uses bare lists on purpose

SIX = (*FIVE, "wape")
HAND_WRITTEN = {
    "mae": "avg(abs(y - m0))",
    "rmse": "sqrt(avg((y - m0) * (y - m0)))",
    "mape": "100 * avg(abs((y - m0) / nullif(y, 0)))",
    "smape": "200 * avg(abs(y - m0) / nullif(abs(y) + abs(m0), 0))",
    "bias": "avg(m0 - y)",
    "wape": "100 * sum(abs(y - m0)) / sum(abs(y))",
}


def grouped(selected, *columns, connect=data.standard_database):
    sql = f"SELECT unique_id, {selected} FROM forecasts GROUP BY unique_id"
    return Entry(lambda: data.query(connect(), sql), by_series(*columns) if columns else None)


def lists(*metrics, checked=None, **options):
    selected = ", ".join(f"ts_{name}(LIST(y), LIST(m0)) AS {name}" for name in metrics)
    return grouped(selected, *(checked or metrics), **options)


def aggregates(*metrics):
    return grouped(", ".join(f"ts_{name}_agg(y, m0) AS {name}" for name in metrics), *metrics)


def by_hand(*metrics, **options):
    selected = ", ".join(f"{HAND_WRITTEN[name]} AS {name}" for name in metrics)
    return (grouped(selected, *metrics, **options),)


def _headline_races():
    race, five = partial(Race, headline=True), "five list metrics in one query"
    yield race(five, "utilsforecast", 3, lists(*FIVE), utilsforecast())
    five = "five aggregates, MAPE and sMAPE among them"
    yield race(five, "hand-written SQL", 1 / 1.5, aggregates(*FIVE), by_hand(*FIVE))
    pure = {"connect": partial(data.standard_database, "sql")}
    ours, rivals = lists(*FIVE, **pure), by_hand(*FIVE, **pure)
    yield race("five list metrics in pure SQL", "hand-written SQL", 1 / 2.5, ours, rivals)
    small = {"connect": partial(data.standard_database, rows=1000)}
    ours = grouped("ts_mase(LIST(y ORDER BY ds), LIST(m0 ORDER BY ds), 7)", **small)
    rivals = (grouped("ts_mae(LIST(y), LIST(m0))", **small),)
    yield race("`ts_mase` on 1,000 rows", "`ts_mae`", 1 / 3, ours, rivals, rounds=15)
    ours = grouped("ts_mase(LIST(y), LIST(m0), 7)", **small)
    yield race("the same with bare lists", "`ts_mae`", 1 / 3, ours, rivals, rounds=15)


def _nothing(actual, predicted):
    return pa.nulls(len(actual), pa.float64())


def _with_idle_udf():
    con, doubles = data.standard_database(), duckdb.list_type(duckdb.sqltype("DOUBLE"))
    options = {"type": "arrow", "null_handling": "special"}
    con.create_function("idle", _nothing, [doubles, doubles], duckdb.sqltype("DOUBLE"), **options)
    return con


def _on_stored_lists(score):
    def prepare():
        con = data.database(data.panel(), engine="sql")
        con.execute(
            "CREATE TABLE lists AS"
            " SELECT unique_id, LIST(y) AS y, LIST(m0) AS f FROM forecasts GROUP BY unique_id"
        )
        return data.query(con, f"SELECT unique_id, {score} AS mae FROM lists")

    return Entry(prepare, by_series("mae"))


def races():
    yield from _headline_races()
    idle = grouped("idle(LIST(y), LIST(m0))", connect=_with_idle_udf)
    yield Race("`ts_mae(LIST, LIST)`", "a UDF that does nothing", 1 / 1.3, lists("mae"), (idle,))
    six = lists(*SIX, checked=["mae"])
    yield Race("six list metrics in one query", "`ts_mae` alone", 1 / 1.4, six, (lists("mae"),))
    for name in ("mae", "rmse", "wape"):
        yield Race(
            f"`ts_{name}_agg`", "hand-written SQL", 1 / 1.25, aggregates(name), by_hand(name)
        )
    yield Race(
        "`ts_mase` with `order_by`",
        "only its two `LIST(... ORDER BY)`",
        1,
        grouped("ts_mase(LIST(y), LIST(m0), 7, order_by := LIST(ds))"),
        (grouped("len(LIST(y ORDER BY ds)) + len(LIST(m0 ORDER BY ds))"),),
    )
    lambdas = "list_avg(list_transform(list_zip(y, f), lambda p: abs(p[1] - p[2])))"
    ours, rival = _on_stored_lists("ts_mae(y, f)"), _on_stored_lists(lambdas)
    yield Race(
        "pure SQL `ts_mae` on stored lists", "a hand-written lambda", 1 / 1.5, ours, (rival,)
    )
