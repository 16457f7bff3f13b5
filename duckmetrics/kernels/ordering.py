"""Put each list in the order of its keys, sorting only those that are not."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..language.misuse import UNEVEN, MisuseError, incomplete, repeated
from ..language.parameters import ORDER_BY
from .calendar import as_ticks, odd_gap, spacing
from .lists import Array, Lists, Rows, by_length, has_nan, matrix, run_all


@dataclass(frozen=True)
class Times(Lists[Array]):
    """Dates or timestamps."""

    zoned: bool = False  # whether they are instants, given in UTC


def time_order(times: Lists[Array], threads: int = 1) -> Array | None:
    """The places that put each list of `order_by` in order, or None if all are in it.

    Dates and timestamps must be evenly spaced.
    """
    values, order = times.values, None
    if values.dtype.kind in "fmM" and has_nan(values):
        raise MisuseError(incomplete(ORDER_BY.name))
    keys = values.view(np.int64) if values.dtype.kind in "mM" else values
    if _falls(keys, times.offsets).any():
        places, twice = Lists(np.arange(len(keys)), times.offsets), repeated(ORDER_BY.name)
        order = in_order(places, keys, twice, lambda at: _shown(values[at]), threads).values
    if values.dtype.kind == "M":
        zoned = isinstance(times, Times) and times.zoned
        _check_even(values if order is None else values.take(order), times.offsets, zoned, threads)
    return order


def in_order(
    lists: Lists[Array], keys: Array, twice: str, show: Callable[[int], object], threads: int = 1
) -> Lists[Array]:
    """Each list sorted by its keys. `twice` is the message for a repeat, which `show` fills in."""
    falls = _falls(keys, lists.offsets)
    if not falls.any():
        return lists
    ordered = lists.values.copy()
    filled = np.flatnonzero(lists.lengths)
    unsorted = filled[np.logical_or.reduceat(falls, lists.offsets[filled])]

    def sort(job: tuple[Rows, int]) -> None:
        rows, length = job
        starts = lists.offsets[unsorted[rows]]
        order = np.argsort(matrix(keys, starts, length), axis=1) + starts[:, None]
        in_turn = keys.take(order)
        if (same := in_turn[:, 1:] == in_turn[:, :-1]).any():
            place = int(order[:, 1:][same][0])
            raise MisuseError(twice.format(show(place)), lists.owner(place))
        ordered[starts[:, None] + np.arange(length)] = lists.values.take(order)

    run_all(sort, list(by_length(lists.lengths[unsorted])), threads)
    return Lists(ordered, lists.offsets)


def _falls(keys: Array, offsets: Array) -> Array:
    """Whether each key is no greater than the one before it in its list."""
    falls = np.zeros(len(keys) + 1, bool)
    np.less_equal(keys[1:], keys[:-1], out=falls[1:-1])
    falls[offsets] = False
    return falls


def _check_even(times: Array, offsets: Array, zoned: bool, threads: int) -> None:
    ticks, day = as_ticks(times)
    starts, ends = offsets[:-1], offsets[1:]
    for series in np.flatnonzero(~spacing(ticks, starts, ends, day, zoned, threads).even)[:1]:
        place = starts[series] + odd_gap(ticks[starts[series] : ends[series]], day)
        raise MisuseError(UNEVEN.format(*map(_shown, times[place : place + 2])), int(series))


def _shown(key: np.generic) -> str:
    if isinstance(key, np.datetime64):
        return str(np.datetime_as_string(key, unit="auto")).replace("T", " ")
    return str(key)
