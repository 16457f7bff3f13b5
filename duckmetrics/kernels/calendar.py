"""Whether the times of a series are evenly spaced, so that a lag of rows is a lag of time.

Times are ticks: ascending numbers, of which `day` make a day. For plain numbers `day` is None.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from .lists import Array, block_bounds, run_all

MONDAY = 3  # the days from a Monday to day 0, which is 1 January 1970
FRIDAY = 4  # as a weekday
# Instants do not say where their days begin. One of these shifts, in hours, finds the local day.
ZONES = (0, 14, -12)


@dataclass(frozen=True)
class Spacing:
    """An entry for each series. With under two rows it has no gap, which is given as 0."""

    shortest: Array
    longest: Array
    weekdays: Array  # even only because it has every Monday to Friday and nothing else
    even: Array


def spacing(
    ticks: Array, starts: Array, ends: Array, day: int | None, zoned: bool = False, threads: int = 1
) -> Spacing:
    """Of the series from each start up to its end. They are in order, and do not overlap."""
    shortest, longest = np.zeros((2, len(starts)), np.result_type(ticks, np.int64))
    weekdays = np.zeros(len(starts), bool)
    spaced = np.flatnonzero(ends - starts > 1)

    def measure(series: Array) -> None:
        first = starts[series[0]]
        times = ticks[first : ends[series[-1]]]
        # Between two series lies a span of its own, whose result is dropped.
        spans = np.stack([starts[series], ends[series] - 1], axis=1).ravel()[:-1] - first
        gaps = np.diff(times)
        shortest[series] = np.minimum.reduceat(gaps, spans)[::2]
        longest[series] = np.maximum.reduceat(gaps, spans)[::2]
        unsettled = _is_wide(longest[series], shortest[series])
        for hours in ZONES if zoned else ZONES[:1]:
            if day and unsettled.any():
                skips = ~_is_next_weekday(_days(times, day, hours))
                weekdays[series] |= unsettled & ~np.logical_or.reduceat(skips, spans)[::2]
                unsettled &= ~weekdays[series]

    bounds = block_bounds(np.append(starts[spaced], ends[spaced[-1:]]))
    run_all(measure, [spaced[first:last] for first, last in pairwise(bounds)], threads)
    return Spacing(shortest, longest, weekdays, weekdays | ~_is_wide(longest, shortest))


def odd_gap(ticks: Array, day: int | None) -> int:
    """The place before the gap to name in an uneven series: a weekend only if there is no other."""
    gaps = np.diff(ticks)
    wide = _is_wide(gaps, gaps.min())
    if day:
        days = _days(ticks, day)
        others = wide & ~spans_weekend(days[:-1], days[1:])
        wide = others if others.any() else wide
    return int(wide.argmax())


def as_ticks(times: Array) -> tuple[Array, int]:
    """NumPy's dates or timestamps as ticks, and the number of those in a day."""
    times = times.astype(np.result_type(times, "datetime64[D]"), copy=False)
    unit, multiple = np.datetime_data(times.dtype)
    return times.view(np.int64), int(np.timedelta64(1, "D") // np.array(multiple, f"m8[{unit}]"))


def weekday_of(days: Array) -> Array:
    """Monday is 0."""
    days = days + MONDAY
    return np.asarray(days - days // 7 * 7)  # several times faster than %


def spans_weekend(earlier: Array, later: Array) -> Array:
    """Whether each pair of days is a Friday and the Monday after it."""
    return np.asarray((weekday_of(earlier) == FRIDAY) & (later - earlier == 3))


def _is_wide(gap: Array, shortest: Array) -> Array:
    wide: Array = (gap > shortest) & (gap - shortest >= shortest / 2)
    return wide


def _days(ticks: Array, day: int, hours: int = 0) -> Array:
    return ticks if day == 1 else (ticks + hours * day // 24) // day


def _is_next_weekday(days: Array) -> Array:
    weekday, gaps = weekday_of(days[:-1]), np.diff(days)
    found: Array = (weekday < FRIDAY) & (gaps == 1) | (weekday == FRIDAY) & (gaps == 3)
    return found
