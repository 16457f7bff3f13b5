"""An arrangement of a table's rows into groups, and a way to find one without sorting."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ...inputs.arrow_types import allocate
from ...kernels.lists import BLOCK, Array, blocks, distinct, offsets_of, run_all

SLOTS_PER_ROW = 4  # a calendar that is emptier than this is sorted instead


def taken(values: Array, places: Array, threads: int, out: Array | None = None) -> Array:
    """`values[places]` on several threads. `out` may be `places` itself."""
    found = allocate(len(places), values.dtype) if out is None else out
    parts = blocks(len(places))
    run_all(lambda part: values.take(places[part], out=found[part], mode="wrap"), parts, threads)
    return found


class Groups:
    """`order` has the rows group by group, and is None if that is how they stand already."""

    def __init__(self, offsets: Array, order: Array | None = None) -> None:
        self.offsets, self._order = offsets, order

    @property
    def order(self) -> Array | None:
        return self._order

    @property
    def lengths(self) -> Array:
        return np.diff(self.offsets)

    @property
    def firsts(self) -> Array:
        return self.rows(self.offsets[:-1])

    def rows(self, places: Array) -> Array:
        return places if self.order is None else self.order[places]

    def arranged(self, values: Array, threads: int) -> Array:
        """A column's values, group by group."""
        return values if self.order is None else taken(values, self.order, threads)


class Placed(Groups):
    """Groups that know each row's place, and find each place's row only if asked."""

    def __init__(self, offsets: Array, places: Array, firsts: Array) -> None:
        super().__init__(offsets)
        self._places, self._firsts = places, firsts

    @cached_property
    def order(self) -> Array:
        return self.arranged(np.arange(len(self._places), dtype=np.int32), 1)

    @property
    def firsts(self) -> Array:
        return self._firsts

    def arranged(self, values: Array, threads: int) -> Array:
        found = allocate(len(values), values.dtype)

        def move(part: slice) -> None:  # scattered writes overlap, where scattered reads wait
            found[self._places[part].astype(np.intp)] = values[part]

        run_all(move, blocks(len(values)), threads)
        return found


def place(numbers: Array, count: int, ticks: Array, threads: int) -> tuple[Groups, Array] | None:
    """Groups in time order, and their ticks: each has a slot for every step of its own period.

    None if most slots would stay empty, or two rows meet in one. The step is only a guess, since
    any that keeps the rows apart gives the same order.
    """
    size, empty = len(numbers), np.iinfo(ticks.dtype).min
    if not BLOCK // 16 < size < 2**31 // SLOTS_PER_ROW or count > size // 4:
        return None
    gaps = np.diff(distinct(ticks[:: size // 4093 + 1]).astype(np.int64))
    step = max(int(gaps.min()) if len(gaps) else 1, 1)
    parts, kind = blocks(size), ticks.dtype
    first = _extreme(np.minimum, np.full(count, np.iinfo(kind).max, kind), numbers, ticks, parts)
    last = _extreme(np.maximum, np.full(count, empty, kind), numbers, ticks, parts[::-1])
    used = first <= last
    first_step = first.astype(np.int64) // step
    lengths = np.where(used, last.astype(np.int64) // step - first_step + 1, 0)
    if lengths[used].min() < 1 or lengths.sum(dtype=float) > SLOTS_PER_ROW * size:
        return None
    offsets = offsets_of(lengths)
    origins, firsts = offsets[:-1] - first_step, np.empty(count, np.int64)
    slots, placed = allocate(size, np.int32), allocate(offsets[-1], ticks.dtype)
    run_all(lambda part: placed[part].fill(empty), blocks(len(placed)), threads)

    def fill(part: slice) -> None:
        groups, times = numbers[part].astype(np.intp), ticks[part]
        own = origins.take(groups, mode="clip")
        own += times if step == 1 else times // np.int64(step)
        placed[own], slots[part] = times, own
        rows = np.flatnonzero(first.take(groups, mode="clip") == times)
        firsts[groups[rows]] = rows + part.start

    run_all(fill, parts, threads)
    offsets = np.append(offsets[:-1][used], offsets[-1])
    if len(placed) == size:
        return (Placed(offsets, slots, firsts[used]), placed) if placed.min() > empty else None
    filled = placed != empty
    if (before := np.cumsum(filled, dtype=np.int32))[-1] < size:
        return None
    before -= 1
    taken(before, slots, threads, out=slots)
    offsets = np.append(before[offsets[:-1]], np.int64(size))
    return Placed(offsets, slots, firsts[used]), placed[filled]


def _extreme(
    choose: np.ufunc, found: Array, numbers: Array, ticks: Array, parts: Sequence[slice]
) -> Array:
    """Each group's first or last time. In a table stored by date, most parts can change none."""
    for part in parts:
        if len(found) > BLOCK or (choose(found, choose.reduce(ticks[part])) != found).any():
            choose.at(found, numbers[part].astype(np.intp), ticks[part])
    return found
