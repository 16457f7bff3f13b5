"""A table of actual values, beside the units that were forecast."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...inputs.arrow_types import as_label, is_numeric
from ...inputs.chunks import whole
from ...kernels.lists import Array, blocks, run_all
from ..rows.key_codes import codes_of
from ..rows.timelines import Timelines, values_at


@dataclass(frozen=True, eq=False)
class Past:
    lines: Timelines
    column: str
    series: Array  # for each unit, its timeline here, or -1

    @property
    def values(self) -> Array:
        return self.lines.numbers(self.column)

    @cached_property
    def found(self) -> Array:
        return self.series >= 0

    @cached_property
    def spans(self) -> tuple[Array, Array]:
        """For each unit, where the rows of its series start and end."""
        return self.for_units(self.lines.offsets[:-1]), self.for_units(self.lines.offsets[1:])

    @cached_property
    def units(self) -> Array:
        """For each timeline, one of its units, or 0 if it has none."""
        units = np.zeros(len(self.lines), np.int64)
        units[self.series[self.found]] = np.flatnonzero(self.found)
        return units

    def for_units(self, values: Array, default: float = 0) -> Array:
        """From a value for each timeline."""
        return np.where(self.found, values_at(values, self.series), values.dtype.type(default))

    def extreme(self, choose: np.ufunc, values: Array, initial: Array) -> Array:
        """For each timeline, the least or greatest of `initial` and its units' values."""
        choose.at(found := initial.copy(), self.series[self.found], values[self.found])
        return found

    def stop(self, allowed: np.ufunc, bounds: Array) -> Array:
        """For each unit, the first row of its series that is not `allowed(time, bound)`."""
        (low, high), ticks = self.spans, self.lines.ticks

        def search(part: slice) -> Array:  # most histories need no cut, which one look shows
            return bisect(ticks, low[part], high[part], allowed, bounds[part], high[part])

        parts = blocks(len(low), 0, 2**14)
        return np.concatenate([low[:0], *run_all(search, parts, self.lines.threads)])


def bisect(
    ticks: Array, low: Array, high: Array, allowed: np.ufunc, bounds: Array, guess: Array
) -> Array:
    """From each low up to its high, the first place that is not `allowed(tick, bound)`."""
    too_far = (guess > low) & ~allowed(values_at(ticks, guess - 1), bounds)
    too_near = (guess < high) & allowed(values_at(ticks, guess), bounds)
    if not len(wrong := np.flatnonzero(too_far | too_near)):
        return guess
    low, high, bounds = low[wrong], high[wrong], bounds[wrong]
    for power in reversed(range(int((high - low).max()).bit_length())):
        probe = low + (2**power - 1)
        low += ((probe < high) & allowed(ticks.take(probe, mode="clip"), bounds)) * 2**power
    found = guess.copy()
    found[wrong] = low
    return found


def matches(units: Timelines, series: Sequence[str], past: Timelines) -> Array:
    """For each unit, the timeline of its series in `past`, or -1."""
    if not series or not len(past) or not len(units):
        return np.full(len(units), 0 if len(past) else -1)
    stacked = []
    for name, theirs in zip(series, past.keys.columns, strict=True):
        pair = [whole(theirs), whole(units.keys.column(name))]
        if pair[0].type != pair[1].type:
            is_number = [is_numeric(column.type) for column in pair]
            pair = [as_label(column) for column in pair]
            if sum(is_number) == 1:
                _refuse_lost_zeros(name, pair[is_number[0]], pair[is_number[1]])
        stacked.append(pa.concat_arrays(pair))
    codes = codes_of(stacked, units.threads)
    timeline = np.full(codes.max() + 1, -1)
    timeline[codes[: len(past)]] = np.arange(len(past))
    return timeline[codes[len(past) :]]


def _refuse_lost_zeros(name: str, text: pa.Array, numbers: pa.Array) -> None:
    """Such a series would seem to have no rows, and so be unscaled or meet only zeros."""
    text, numbers = text.cast(pa.large_string()), numbers.cast(pa.large_string())
    padded = text.filter(pc.starts_with(text, "0"))
    bare = pc.utf8_ltrim(padded, "0")
    lost = pc.and_not(pc.is_in(bare, numbers), pc.is_in(bare, text))
    for written in padded.filter(lost)[:1].to_pylist():
        raise ValueError(
            f"{name} is the text {written!r} in one table and the number {written.lstrip('0')} in"
            " the other: ids are compared exactly, so read it as text in both"
        )
