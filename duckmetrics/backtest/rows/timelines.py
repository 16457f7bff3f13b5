"""A table's rows, series by series and in time order."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pyarrow as pa

from ...inputs.arrow_types import numbers, pick
from ...inputs.chunks import whole
from ...kernels.calendar import Spacing, spacing
from ...kernels.lists import Array, offsets_of
from .clock import Clock
from .groups import Groups
from .key_codes import codes_of, members


@dataclass(frozen=True, eq=False)
class Timelines:
    """A timeline is the rows that share a key. A place is a row's number in that arrangement."""

    name: str  # what errors call the table
    keys: pa.Table  # a row for each timeline
    groups: Groups
    table: pa.Table
    time: str | None
    times: pa.Array | None  # at each place; None too if the times are mere labels
    threads: int
    known: dict[str, Array] = field(default_factory=dict)  # columns of numbers, by place

    def rebuilt(
        self, keys: pa.Table, offsets: Array, ticks: Array, columns: Mapping[str, Array | pa.Array]
    ) -> Timelines:
        """Other rows under the same name and clock, which are in order already."""
        times = self.clock.times(ticks)
        table = pa.table({**columns, **({self.time: times} if self.time else {})})
        return Timelines(self.name, keys, Groups(offsets), table, self.time, times, self.threads)

    def having(self, name: str, values: Array) -> Timelines:
        return replace(self, known=self.known | {name: values})

    def only(
        self,
        kept: Array,
        values: Sequence[str],
        labels: Sequence[str] = (),
        keep_empty: bool = False,
    ) -> Timelines:
        """The places that are `kept`, and by default only the timelines that have any."""
        places = np.flatnonzero(kept)
        lengths = np.diff(np.searchsorted(places, self.offsets))
        left = np.flatnonzero(keep_empty | (lengths > 0))
        columns = {name: self.numbers(name).take(places) for name in values}
        columns |= {name: self.labels(name, places) for name in labels}
        offsets = offsets_of(lengths[left])
        return self.rebuilt(rows_of(self.keys, left), offsets, self.ticks.take(places), columns)

    def on(self, clock: Clock) -> Timelines:
        if self.times is None or clock == self.clock:
            return self
        return replace(self, times=clock.times(clock.ticks(self.times)))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @property
    def offsets(self) -> Array:
        return self.groups.offsets

    @cached_property
    def lengths(self) -> Array:
        return self.groups.lengths

    @cached_property
    def owners(self) -> Array:
        """The timeline of each place."""
        return np.arange(len(self)).repeat(self.lengths)

    @property
    def clock(self) -> Clock:
        return Clock(pa.int64() if self.times is None else self.times.type)

    @cached_property
    def ticks(self) -> Array:
        """The time at each place. With no time column, it is 0."""
        if self.times is None:
            return np.zeros(self.offsets[-1], np.int64)
        return self.clock.ticks(self.times)

    @cached_property
    def ranked_times(self) -> tuple[Array, Array]:
        """The distinct ticks in order, and the rank among them of each place's."""
        codes = codes_of([pa.array(self.ticks)], self.threads)
        ticks = self.ticks[members(codes)]
        if (ticks[1:] > ticks[:-1]).all():
            return ticks, codes
        order = ticks.argsort()
        return ticks[order], order.argsort().take(codes)

    @property
    def first_ticks(self) -> Array:
        return values_at(self.ticks, self.offsets[:-1])

    @property
    def last_ticks(self) -> Array:
        return values_at(self.ticks, self.offsets[1:] - 1)

    @cached_property
    def spacing(self) -> Spacing:
        return self.spacing_of(self.offsets[:-1], self.offsets[1:])

    def spacing_of(self, starts: Array, ends: Array) -> Spacing:
        return spacing(self.ticks, starts, ends, self.clock.day, self.clock.zoned, self.threads)

    def column(self, name: str) -> pa.Array:
        """As it stands in the table."""
        return whole(self.table.column(name))

    def numbers(self, name: str) -> Array:
        if name not in self.known:
            self.known[name] = self.groups.arranged(numbers(self.column(name)), self.threads)
        return self.known[name]

    def labels(self, name: str, places: Array) -> pa.Array:
        if name in self.keys.column_names:
            return whole(self.keys.column(name)).take(self.owner(places))
        return pick(self.column(name), self.groups.rows(places))

    def codes(self, name: str) -> Array:
        """For each place, a number that stands for its value in a column."""
        if name in self.keys.column_names:
            return key_codes(self, [name]).repeat(self.lengths)
        return self.groups.arranged(codes_of([self.column(name)], self.threads), self.threads)

    def owner(self, places: Array | int) -> Array:
        return np.searchsorted(self.offsets, places, "right") - 1

    def describe(self, timeline: int) -> str:
        return described(self.keys, timeline)


def values_at(values: Array, places: Array) -> Array:
    """A place outside the values gives any value at all, for the caller to ignore."""
    return values.take(places, mode="clip") if len(values) else np.zeros(len(places), values.dtype)


def key_codes(lines: Timelines, names: Sequence[str]) -> Array:
    """For each timeline, a code for its values of these keys."""
    columns = [whole(lines.keys.column(name)) for name in names]
    return codes_of(columns, lines.threads) if columns else np.zeros(len(lines), np.int32)


def rows_of(keys: pa.Table, rows: Array) -> pa.Table:
    return keys.take(rows) if keys.num_columns else keys


def described(keys: pa.Table, row: int) -> str:
    values = {name: keys.column(name)[row].as_py() for name in keys.column_names}
    named = (f"{name} {v!r}" if isinstance(v, str) else f"{name} {v}" for name, v in values.items())
    return " for " + ", ".join(named) if values else ""
