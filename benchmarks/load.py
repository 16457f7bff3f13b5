"""Whole commands and queries, each in a process of its own: their time and their peak memory."""

import contextlib
import tempfile
from functools import partial
from pathlib import Path

import duckmetrics
from duckmetrics.cli import main

from . import data
from .files import big, shop
from .measure import in_fresh_process, peak_bytes, seconds

LIMIT = "1GB"


def _command(*arguments):
    with (
        tempfile.TemporaryDirectory() as folder,
        contextlib.chdir(folder),
        Path("printed").open("w") as file,
        contextlib.redirect_stdout(file),
    ):
        assert main(arguments) == 0


def _sql(query, **config):
    with tempfile.TemporaryDirectory() as folder:
        con = data.quiet_connection(temp_directory=folder, **config)
        data.query(duckmetrics.install(con, engine="sql"), query)()


def _measured(work):
    return seconds(work), peak_bytes()


def _jobs():
    wide = shop("forecasts by series.parquet"), "--history", shop("history by series.parquet")
    long = shop("long forecasts.parquet"), "--actuals", shop("sparse sales.parquet")
    ranking = "--metric", "mase", "--baseline", "m0"
    for name, table in {"wide": wide, "long, sparse actuals": (*long, "--absent", "zero")}.items():
        commands = {
            "describe": ("describe",),
            "score": ("score", "-o", "scores.parquet"),
            "score --by horizon": ("score", "--by", "horizon"),
            "compare": ("compare", *ranking),
            "compare --html": ("compare", *ranking, "--html", "report.html"),
        }
        for shown, (command, *flags) in commands.items():
            yield f"`{shown}`, {name}", partial(_command, command, *table, *flags)
    keys = "series := unique_id, target := ds, cutoff := cutoff"
    board = f"""WITH scored AS (FROM ts_backtest("{long[0]}", "{wide[2]}", actual := y, {keys}))
        FROM ts_compare(scored, ts_mase_agg(actual, forecast, scale), actual := actual,
            predicted := forecast, model := model, baseline := 'm0', {keys})"""
    yield "`ts_backtest`, then `ts_compare`", partial(_sql, board)
    for rows in (10_000_000, 100_000_000):
        (forecasts, history), size = big(rows), f"{rows // 1_000_000}M rows, limit {LIMIT}"
        flags = "--history", history, "--period", "7", "--memory-limit", LIMIT
        score = partial(_command, "score", forecasts, *flags, "-o", "scores.parquet")
        yield f"`score` with as much history, {size}", score
        scores = ", ".join(f"ts_{name}_agg(y, m0)" for name in ("mae", "rmse", "me", "wape"))
        query = f"SELECT unique_id, {scores} FROM '{forecasts}' GROUP BY ALL"
        yield f"four streaming aggregates, {size}", partial(_sql, query, memory_limit=LIMIT)


def run(only):
    for name, work in _jobs():
        if only in name:
            yield name, *in_fresh_process(_measured, work)
