"""Whole backtests, from files."""

from functools import partial

import numpy as np
import pyarrow as pa

import duckmetrics

from . import data
from .files import MODELS, PERIOD, shop
from .race import Entry, Race, by_series, by_series_and_model, in_polars

FOUR = ("mae", "rmse", "bias", "mase")
UNIT = ("unique_id", "cutoff")
POLARS = "hand-written lazy Polars"
M5_LEVELS = [
    *([], ["state"], ["store"], ["cat"], ["dept"], ["state", "cat"], ["state", "dept"]),
    *(["store", "cat"], ["store", "dept"], ["item"], ["item", "state"], ["item", "store"]),
]
_scores = by_series(*FOUR, key=(*UNIT, "model"))
_race = partial(Race, headline=True, rounds=3)


def _wide(layout, work):
    names = f"forecasts {layout}.parquet", f"history {layout}.parquet"

    def prepare():
        forecasts, history = map(shop, names)
        return lambda: duckmetrics.evaluate(forecasts, FOUR, history=history, period=PERIOD)

    rivals = in_polars(
        lambda rivals: partial(rivals.wide_backtest, *map(shop, names)),
        by_series_and_model(FOUR, MODELS, UNIT),
    )
    return _race(work, POLARS, 3, Entry(prepare, _scores), rivals)


def _long():
    names = "long forecasts.parquet", "sparse sales.parquet"

    def prepare():
        forecasts, sales = map(shop, names)
        options = {"actuals": sales, "period": PERIOD, "absent": "zero"}
        return lambda: duckmetrics.evaluate(forecasts, FOUR, **options)

    rivals = in_polars(lambda rivals: partial(rivals.long_backtest, *map(shop, names)), _scores)
    return _race("a long table and sparse actuals", POLARS, 2, Entry(prepare, _scores), rivals)


def _wrmsse():
    names = "store forecasts.parquet", "store history.parquet"

    def prepare():
        forecasts, history = map(shop, names)
        options = {"series": ["item", "store"], "weights": "dollars", "trim_zeros": True}
        options |= {"history": history, "hierarchy": M5_LEVELS}
        return lambda: duckmetrics.compare(forecasts, "rmsse", baseline="m0", **options)

    def answer(board):
        scores = {row["model"]: row["score"] for row in board.to_pylist() if row["level"] == "all"}
        return np.array([scores[model] for model in MODELS])

    rivals = in_polars(
        lambda rivals: partial(rivals.wrmsse, *map(shop, names), M5_LEVELS),
        lambda board: np.array(board.row(0)),
    )
    return _race("WRMSSE on twelve levels", POLARS, 2, Entry(prepare, answer), rivals)


def _csv():
    def entry(read):
        def prepare():
            path = shop("forecasts.csv")
            return lambda: duckmetrics.evaluate(read(path), FOUR[:3])

        return Entry(prepare, by_series(*FOUR[:3], key=(*UNIT, "model")))

    rival = entry(lambda path: pa.table(data.quiet_connection().read_csv(path)))
    against = "`read_csv`, then scoring the frame"
    return _race("a clean CSV", against, 1 / 1.3, entry(str), (rival,), rounds=5)


def races():
    yield _wide("by series", "a backtest with MASE, from Parquet stored by series")
    yield _wide("by date", "a backtest with MASE, from Parquet stored by date")
    yield from (_long(), _wrmsse(), _csv())
