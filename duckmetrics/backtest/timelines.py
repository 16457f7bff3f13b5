"""A table's rows, series by series and in time order."""

from collections.abc import Sequence
from functools import cached_property
from typing import NoReturn

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..inputs.arrow_types import as_doubles, is_numeric, is_text, numbers, pick, plain_type, whole
from ..inputs.spellings import as_times
from ..kernels.lists import Array
from .grouping import codes_of, group_rows, in_time_order


class Timelines:
    """`name` says which table this is, in errors. Text times are read only if `needs_order`."""

    def __init__(
        self,
        name: str,
        table: pa.Table,
        keys: Sequence[str],
        time: str | None,
        *,
        needs_order: bool,
        threads: int,
    ) -> None:
        self.name, self.threads = name, threads
        self.table = _without_empty_rows(table)
        self._key_columns = {key: self.column(key) for key in keys}
        self.groups = group_rows(list(self._key_columns.values()), len(self.table), threads)
        self.times: pa.Array | None = None
        if time is not None and len(self.table):
            self.times = self._sort_by(time, needs_order)

    def __len__(self) -> int:
        return len(self.groups.offsets) - 1

    @cached_property
    def keys(self) -> pa.Table:
        """A row for each timeline."""
        firsts = self.groups.firsts
        return pa.table({key: pick(column, firsts) for key, column in self._key_columns.items()})

    def column(self, name: str) -> pa.Array:
        return whole(self.table.column(name))

    def numbers(self, name: str) -> Array:
        return self.groups.arranged(numbers(self.column(name)), self.threads)

    def describe(self, timeline: int) -> str:
        keys = {name: self.keys.column(name)[timeline].as_py() for name in self.keys.column_names}
        named = (
            f"{name} {v!r}" if isinstance(v, str) else f"{name} {v}" for name, v in keys.items()
        )
        return " for " + ", ".join(named) if keys else ""

    def _describe_row(self, row: int) -> str:
        place = row if self.groups.order is None else np.flatnonzero(self.groups.order == row)[0]
        return self.describe(int(np.searchsorted(self.groups.offsets, place, "right")) - 1)

    def _sort_by(self, name: str, needs_order: bool) -> pa.Array:
        column = self.column(name)
        if column.null_count or pa.types.is_floating(column.type):
            for row in pc.indices_nonzero(column.is_null(nan_is_null=True))[:1].to_pylist():
                raise ValueError(
                    f"the {self.name} has a row with no {name}{self._describe_row(row)}"
                )

        def refuse(row: int) -> NoReturn:
            raise ValueError(
                f"the {self.name} repeats {name} {column[row]}{self._describe_row(row)}: remove the"
                " duplicate, or name the column that tells the rows apart with series="
                + (" or cutoff=" if self.name == "data" else "")
            )

        # Where order does not matter, any label will do to find a repeated time.
        labels = is_text(column.type) and not needs_order
        times = pa.array(codes_of([column])) if labels else ordinal(name, column)
        self.groups = in_time_order(self.groups, times, refuse, self.threads)
        return times


def ordinal(name: str, column: pa.Array) -> pa.Array:
    """The column as dates, timestamps or numbers."""
    if is_text(column.type):
        encoded = column if pa.types.is_dictionary(column.type) else column.dictionary_encode()
        used = pc.unique(encoded.indices).drop_null()  # a category may be in no row
        times = as_times(name, encoded.dictionary.cast(pa.string()).take(used))
        return times.take(pc.index_in(encoded.indices, used))
    column = column.cast(plain_type(column.type))
    if pa.types.is_decimal(column.type) or pa.types.is_null(column.type):
        return as_doubles(column)
    if not (is_numeric(column.type) or pa.types.is_temporal(column.type)):
        raise ValueError(f"column {name!r} must hold dates or numbers, got {column.type}")
    return column


def _without_empty_rows(table: pa.Table) -> pa.Table:
    if not all(column.null_count for column in table.columns):
        return table
    filled = np.logical_or.reduce([column.is_valid().to_numpy() for column in table.columns])
    rows = np.flatnonzero(filled)
    return pa.table([pick(whole(column), rows) for column in table.columns], table.column_names)
