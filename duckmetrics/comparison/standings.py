"""Scores of units, ranked and tested by the same query that ts_compare runs."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import duckdb
import numpy as np
import pyarrow as pa

from ..backtest.scores.results import MODEL
from ..kernels.lists import Array
from ..language import special
from ..macros.arithmetic import helpers_for
from ..macros.shipped import as_stored
from ..macros.tables import macros_in

BOARD, LEVEL = "board", "level"
FEW_SCORES = 50_000  # for these, opening a database would take longer than ranking them


@dataclass(frozen=True)
class Units:
    """Each array has a row for each series at a cutoff."""

    # A column for each model: its score times the unit's weight, or NaN if it has none. For a
    # metric that is pooled, the numerator.
    totals: Array
    series: Array  # a number for each series
    cutoffs: Array | int = 0  # numbers that rise with the cutoff
    weights: Array | float = 1.0  # for a metric that is pooled, the denominator
    # The unit forecasts the time after `opens`, up to `closes`, on any one scale; NaN if unknown.
    opens: Array | float = np.nan
    closes: Array | float = np.nan
    boards: Array | int = 0  # numbers from 0; each board is ranked alone
    levels: Array | None = None  # numbers from 0, with a hierarchy


def standings(units: Units, models: Sequence[str], baseline: str, best: float) -> pa.Table:
    """A row for each board, level and model, best first. `best` is the best score there can be.

    With `levels`, each board has one more, whose figures are the means of the others'. Its number
    is NULL, and it comes last.
    """
    # A tie goes to the baseline and then by name, never by the order of the columns.
    names = sorted(models, key=lambda name: (name != baseline, name))
    totals = np.stack([units.totals[:, models.index(name)] for name in names], axis=1)
    with _small_job() if totals.size <= FEW_SCORES else _connect() as con:
        con.register("units", _as_table(units, totals, best))
        # A relation would be planned twice, which is most of the work for a small table.
        con.execute("CREATE TEMP TABLE found AS FROM _duckmetrics_leaderboard('units')")
        found = pa.table(con.sql("FROM found ORDER BY board.id, board.level, place"))
    boards = found.column(BOARD).combine_chunks()
    keys = {BOARD: boards.field("id"), LEVEL: boards.field(LEVEL)}
    figures = found.drop_columns([BOARD, "model", "place"])
    named = pa.array([None, *names], pa.string()).take(found.column("model"))
    return pa.table({**keys, MODEL: named, **{n: figures.column(n) for n in figures.column_names}})


def _as_table(units: Units, totals: Array, best: float) -> pa.Table:
    size, models = totals.shape

    def column(values: Array | float, kind: type = np.float64) -> pa.Array:
        return pa.array(np.broadcast_to(values, size).astype(kind, copy=False), from_pandas=True)

    flat = pa.array(totals.ravel(), pa.float64(), from_pandas=True)
    shared = {
        "series": column(units.series, np.int64),
        "cutoff": column(units.cutoffs, np.int64),
        "opens": column(units.opens),
        "closes": column(units.closes),
        "weight": column(units.weights),
        "totals": pa.LargeListArray.from_arrays(np.arange(size + 1) * models, flat),
        "best": column(best),
    }
    levels = 0 if units.levels is None else units.levels
    parts = 2 * (np.asarray(units.boards, np.int64) * (np.max(levels, initial=0) + 1) + levels)

    def entered(level: pa.Array, part: Array) -> pa.Table:
        board = pa.StructArray.from_arrays([column(units.boards, np.int64), level], ["id", LEVEL])
        return pa.table({BOARD: board, "part": column(part, np.int64), **shared})

    own = entered(column(levels, np.int64), parts)
    if units.levels is None:
        return own
    return pa.concat_tables([own, entered(pa.nulls(size, pa.int64()), parts + 1)])


def _connect(**config: str) -> duckdb.DuckDBPyConnection:
    # DuckDB takes an Arrow table for a small one, and would reorder the joins for the worse.
    in_order = {"disabled_optimizers": "join_order,build_side_probe_side"}
    con = duckdb.connect(config={**in_order, **config})
    con.execute("SET enable_progress_bar = false")
    for macro in (*helpers_for(special.t_tail, special.t_975), *macros_in("leaderboard")):
        con.execute(as_stored(macro.sql))
    return con


def _small_job() -> duckdb.DuckDBPyConnection:
    return _for_process(os.getpid()).cursor().execute("PRAGMA disable_optimizer")


@cache
def _for_process(pid: int) -> duckdb.DuckDBPyConnection:
    """A database that stays open. It starts no threads, so the process can still be forked."""
    return _connect(threads="1")
