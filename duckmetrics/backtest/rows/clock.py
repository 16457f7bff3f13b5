"""Times as plain numbers, called ticks, on a scale that all of a backtest's tables share."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...inputs.arrow_types import as_doubles, is_numeric, is_text, plain_type
from ...inputs.databases import UTC
from ...inputs.spellings import as_times
from ...kernels.lists import Array

DAY = 86_400 * 10**9  # in nanoseconds, as is every length of time that is not in ticks
_NANOSECONDS = {"s": 10**9, "ms": 10**6, "us": 10**3, "ns": 1}
_FARTHEST = 2**61  # microseconds, at which a later date stops: two of them can still be subtracted


@dataclass(frozen=True)
class Clock:
    kind: pa.DataType

    @classmethod
    def shared(cls, columns: Mapping[str, pa.Array]) -> Clock:
        """One that holds all of these times."""
        # An empty column of text says nothing of its times, and `ordinal` makes it one of numbers.
        kinds = {
            name: times.type
            for name, times in columns.items()
            if times.null_count < len(times) or not is_numeric(times.type)
        }
        refuse_unlike(kinds)
        kind = next(iter(kinds.values()), pa.int64())
        if all(other == kind for other in kinds.values()):
            return cls(kind)
        if is_numeric(kind):
            return cls(pa.float64() if pa.float64() in kinds.values() else pa.int64())
        # Nanoseconds end in the year 2262, so they cannot hold every date.
        zone = getattr(kind, "tz", None)
        return cls(pa.duration("us") if pa.types.is_duration(kind) else pa.timestamp("us", zone))

    @property
    def tick(self) -> int:
        """The nanoseconds in a tick. A plain number is its own tick."""
        return DAY if self.kind == pa.date32() else _NANOSECONDS[getattr(self.kind, "unit", "ns")]

    @property
    def day(self) -> int | None:
        """The ticks in a day, if they are dates or timestamps."""
        is_dated = pa.types.is_date(self.kind) or pa.types.is_timestamp(self.kind)
        return DAY // self.tick if is_dated else None

    @property
    def zoned(self) -> bool:
        return getattr(self.kind, "tz", None) is not None

    @property
    def in_utc(self) -> bool:
        return getattr(self.kind, "tz", None) in UTC

    @property
    def ticks_type(self) -> Any:
        if pa.types.is_floating(self.kind):
            return np.float64
        return np.int32 if self.kind.bit_width == 32 else np.int64

    def ticks(self, times: pa.Array) -> Array:
        """Times of any clock that this one is shared with. NULL is 0."""
        if times.null_count == len(times):
            return np.zeros(len(times), self.ticks_type)
        own = Clock(times.type)
        plain = times.view(pa.from_numpy_dtype(own.ticks_type))
        found: Array = (plain.fill_null(0) if plain.null_count else plain).to_numpy()
        found = found.astype(self.ticks_type, copy=False)
        if own.tick > self.tick:
            factor = own.tick // self.tick
            found = found.clip(-_FARTHEST // factor, _FARTHEST // factor) * factor
        return found if own.tick >= self.tick else found // (self.tick // own.tick)

    def times(self, ticks: Array) -> pa.Array:
        return pa.array(ticks.astype(self.ticks_type, copy=False)).view(self.kind)

    def plain(self, ticks: Array) -> Array:
        """As NumPy's local dates, or else as numbers."""
        if self.day is None:
            return ticks
        return self.wall(ticks).astype(f"M8[{getattr(self.kind, 'unit', 'D')}]")

    def show(self, tick: Any) -> str:
        text: str = self.times(np.array([tick])).cast(pa.string())[0].as_py()
        if not pa.types.is_timestamp(self.kind):
            return text
        return text.replace("." + "0" * (10 - len(str(self.tick))), "").removesuffix(" 00:00:00")

    def wall(self, ticks: Array) -> Array:
        """What a clock in the times' own zone shows."""
        if not self.zoned or self.in_utc:
            return ticks
        shown: Array = pc.local_timestamp(self.times(ticks)).view(pa.int64()).to_numpy()
        return shown

    def days(self, ticks: Array) -> Array:
        """The local date of each time, counted from 1970."""
        assert self.day
        return ticks if self.day == 1 else self.wall(ticks) // self.day


def looked_up(function: Callable[[Array], Array]) -> Callable[[Array], Array]:
    """NumPy's calendar is slow, so a function of days or months is worked out once for each."""

    def by_table(numbers: Array) -> Array:
        if len(numbers) and int(numbers.max()) - (first := int(numbers.min())) < len(numbers) // 2:
            return function(np.arange(first, int(numbers.max()) + 1)).take(numbers - first)
        return function(numbers)

    return by_table


@looked_up
def months_of(days: Array) -> Array:
    """The month of each date, counted from 1970."""
    return days.astype("M8[D]").astype("M8[M]").view(np.int64)


@looked_up
def first_days(months: Array) -> Array:
    return months.astype("M8[M]").astype("M8[D]").view(np.int64)


@looked_up
def days_into_month(days: Array) -> Array:
    """0 on the first."""
    return np.asarray(days - first_days(months_of(days)))


def ordinal(name: str, column: pa.Array) -> pa.Array:
    """The column in a type that a clock can have."""
    if column.null_count == len(column) and not pa.types.is_temporal(column.type):
        return pa.nulls(len(column), pa.int64())
    if is_text(column.type):
        encoded = column if pa.types.is_dictionary(column.type) else column.dictionary_encode()
        used = pc.unique(encoded.indices).drop_null()  # a category may be in no row
        times = as_times(name, encoded.dictionary.cast(pa.string()).take(used))
        return times.take(pc.index_in(encoded.indices, used))
    column = column.cast(kind := plain_type(column.type))
    if pa.types.is_integer(kind):
        return column if kind == pa.int32() else column.cast(pa.int64(), safe=False)
    if is_numeric(kind):
        return as_doubles(column)
    if not pa.types.is_temporal(kind):
        raise ValueError(f"column {name!r} must hold dates or numbers, got {kind}")
    return column.cast(pa.date32()) if kind == pa.date64() else column


def refuse_unlike(kinds: Mapping[str, pa.DataType]) -> None:
    """Each type is under the words that an error calls its column by."""
    sorts = [(name, sort_of(kind)) for name, kind in kinds.items()]
    for (one, sort), (other, its) in product(sorts[:1], sorts):
        if its != sort:
            raise ValueError(f"{one} holds {sort}, but {other} holds {its}: convert one of them")


def sort_of(kind: pa.DataType) -> str:
    if is_numeric(kind):
        return "numbers"
    if Clock(kind).day is None:
        return "lengths of time" if pa.types.is_duration(kind) else f"times of day ({kind})"
    return "times with a time zone" if Clock(kind).zoned else "dates or local times"
