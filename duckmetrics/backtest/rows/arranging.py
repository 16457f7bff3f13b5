"""A table's rows arranged into timelines, each of which has any one time only once."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Literal, NoReturn

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...inputs.arrow_types import is_text, pick
from ...inputs.chunks import whole
from ...kernels.lists import Array
from .clock import Clock, ordinal
from .grouping import group_in_time_order, group_rows
from .key_codes import codes_of
from .timelines import Timelines, described

type Order = Literal["needed", "useful", "unused"]  # what time order is to the scores


def timelines_of(
    name: str,
    table: pa.Table,
    keys: Sequence[str],
    time: str | None,
    threads: int,
    *,
    order: Order = "needed",
    hint: str = "",
) -> Timelines:
    """The `hint` ends the error for a repeated time."""
    table = without_empty_rows(table)
    columns = {key: whole(table.column(key)) for key in keys}

    def keys_at(rows: Array) -> pa.Table:
        return pa.table({key: pick(column, rows) for key, column in columns.items()})

    if time is None:
        groups, times = group_rows(list(columns.values()), len(table), threads), None
        return Timelines(name, keys_at(groups.firsts), groups, table, time, times, threads)
    given = whole(table.column(time))
    if given.null_count or pa.types.is_floating(given.type):
        for row in pc.indices_nonzero(given.is_null(nan_is_null=True))[:1].to_pylist():
            series = described(keys_at(np.array([row])), 0)
            raise ValueError(f"the {name} has a row with no {time}{series}: fill it in or drop it")

    def refuse(row: int) -> NoReturn:
        raise ValueError(
            f"the {name} repeats {time} {given[row]}"
            f"{described(keys_at(np.array([row])), 0)}: remove the duplicate, or name the"
            " column that tells the rows apart with series="
            + ", cutoff= or model_column=" * (name == "data")
            + hint
        )

    times = _times(time, given, order)
    labels = pa.array(codes_of([given])) if times is None else times  # which show a repeat too
    groups, ticks = group_in_time_order(list(columns.values()), labels, refuse, threads)
    times = None if times is None else Clock(times.type).times(ticks)
    return Timelines(name, keys_at(groups.firsts), groups, table, time, times, threads)


def _times(name: str, column: pa.Array, order: Order) -> pa.Array | None:
    """Text is read as times only where that is of use. Otherwise it may be any labels."""
    if order == "needed" or not is_text(column.type):
        return ordinal(name, column)
    with suppress(ValueError):
        return ordinal(name, column) if order == "useful" else None
    return None


def without_empty_rows(table: pa.Table) -> pa.Table:
    if not all(column.null_count for column in table.columns):
        return table
    filled = np.logical_or.reduce([column.is_valid().to_numpy() for column in table.columns])
    rows = np.flatnonzero(filled)
    return pa.table([pick(whole(column), rows) for column in table.columns], table.column_names)
