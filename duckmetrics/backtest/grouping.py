"""Bring the rows that share a key together, and into time order."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NoReturn

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..inputs.arrow_types import pick, rows_where
from ..kernels.lists import BLOCK, Array, Lists, blocks, distinct, offsets_of, run_all
from ..kernels.ordering import in_order
from .key_codes import as_integers, codes_of

__all__ = ["Groups", "by_code", "codes_of", "group_in_time_order", "group_rows", "sorted_order"]

SLOTS_PER_ROW = 4  # a calendar that is emptier than this is sorted instead


@dataclass(frozen=True)
class Groups:
    offsets: Array
    order: Array | None  # the rows, group by group; None if that is how they stand already
    places: Array | None = None  # the inverse of `order`, where it is known

    @property
    def lengths(self) -> Array:
        return np.diff(self.offsets)

    def rows(self, places: Array) -> Array:
        return places if self.order is None else self.order[places]

    @property
    def firsts(self) -> Array:
        return self.rows(self.offsets[:-1])

    def arranged(self, values: Array, threads: int) -> Array:
        """A column's values, group by group."""
        if (order := self.order) is None:
            return values
        found = np.empty(len(order), values.dtype)

        def move(part: slice) -> None:
            if self.places is None:
                values.take(order[part], out=found[part], mode="clip")
            else:  # scattered writes overlap one another, where scattered reads wait
                found[self.places[part]] = values[part]

        run_all(move, blocks(len(order)), threads)
        return found


def group_rows(keys: Sequence[pa.Array], size: int, threads: int) -> Groups:
    found = _runs_or_codes(keys, size, threads)
    return found if isinstance(found, Groups) else by_code(found, threads)


def group_in_time_order(
    keys: Sequence[pa.Array], times: pa.Array, refuse: Callable[[int], NoReturn], threads: int
) -> Groups:
    """Each key's rows in the order of `times`, which are numbers or dates with no NULL.

    `refuse` is given a row whose time its group repeats.
    """
    found = _runs_or_codes(keys, len(times), threads)
    if not isinstance(found, Groups):
        ticks = as_integers(times)
        if ticks is not None and (placed := _on_a_calendar(found, ticks, threads)):
            return placed
        found = by_code(found, threads)
    return in_time_order(found, times, refuse, threads)


def in_time_order(
    groups: Groups, times: pa.Array, refuse: Callable[[int], NoReturn], threads: int
) -> Groups:
    if groups.order is None:
        falls = rows_where(pc.greater_equal, times, threads)
        if (groups.offsets[np.searchsorted(groups.offsets, falls)] == falls).all():
            return groups
    if (ticks := as_integers(times)) is None:
        ticks = times.to_numpy(zero_copy_only=False)
    rows = np.arange(len(times)) if groups.order is None else groups.order
    keys = groups.arranged(ticks, threads)
    ordered = in_order(
        Lists(rows, groups.offsets), keys, "time", lambda at: refuse(rows[at]), threads
    )
    return Groups(groups.offsets, ordered.values)


def by_code(codes: Array, threads: int = 1) -> Groups:
    # Sorting one integer that packs the code and the row is several times faster than an argsort.
    packed = np.empty(len(codes), np.int64)

    def pack(part: slice) -> None:
        np.left_shift(codes[part], 32, out=packed[part], dtype=np.int64)
        packed[part] |= np.arange(part.start, part.stop)

    run_all(pack, blocks(len(codes)), threads)
    if threads > 1 and len(codes) > BLOCK:
        run_all(np.ndarray.sort, np.array_split(packed, threads), threads, least=1)
        packed.sort(kind="stable")  # which only merges the sorted shares
    else:
        packed.sort()
    offsets = np.searchsorted(packed, np.arange(codes.max(initial=-1) + 2) << 32)
    packed &= 2**32 - 1
    return Groups(offsets, packed)


def sorted_order(keys: pa.Table, size: int) -> Array:
    if not keys.num_columns:
        return np.arange(size)
    numbered = keys.rename_columns([f"key{at}" for at in range(keys.num_columns)])
    order = pc.sort_indices(numbered, [(name, "ascending") for name in numbered.column_names])
    found: Array = order.to_numpy().view(np.int64)
    return found


def _runs_or_codes(keys: Sequence[pa.Array], size: int, threads: int) -> Groups | Array:
    """The groups, if the rows come key by key already. Otherwise each row's code."""
    if not keys or not size:
        return Groups(np.array([0, size] if size else [0]), None)
    if (starts := _run_starts(keys, threads)) is None:
        return codes_of(keys, threads)
    codes, offsets = codes_of([pick(key, starts) for key in keys]), np.append(starts, size)
    return (
        Groups(offsets, None) if codes.max() + 1 == len(starts) else codes.repeat(np.diff(offsets))
    )


def _run_starts(keys: Sequence[pa.Array], threads: int) -> Array | None:
    """None if a look at the first rows shows runs to be too short to be worth finding."""

    def starts(columns: Sequence[pa.Array]) -> Array:
        return distinct(np.zeros(1, np.int64), *(_changes(column, threads) for column in columns))

    if any(pa.types.is_null(key.type) for key in keys):
        return None
    first = starts([key[:BLOCK] for key in keys])
    if len(keys[0]) <= BLOCK:
        return first
    return starts(keys) if len(first) <= BLOCK // 2 else None


def _changes(key: pa.Array, threads: int) -> Array:
    """The rows whose key differs from the one before."""
    if key.type == pa.string_view() and not key.null_count and len(key) > BLOCK:
        # Polars' text is 16 bytes a row, the same throughout a run unless it is long and copied.
        words = np.frombuffer(key.buffers()[1], np.uint64, 2 * len(key), 16 * key.offset)

        def differing(part: slice) -> Array:
            unequal = words[part] != words[part.start - 2 : part.stop - 2]
            rows: Array = (np.flatnonzero(unequal) + part.start) // 2
            return rows

        parts = blocks(len(words), 2, 2 * BLOCK)
        if len(differing(parts[0])) < BLOCK // 16:
            rows = distinct(*run_all(differing, parts, threads))
            differ = pc.not_equal(pick(key, rows), pick(key, rows - 1))
            return rows.compress(differ.to_numpy(zero_copy_only=False))
    return rows_where(pc.not_equal, key, threads)


def _on_a_calendar(codes: Array, ticks: Array, threads: int) -> Groups | None:
    """Order without sorting: a group has a slot for each step from its first time to its last.

    None if most slots would stay empty, or two rows meet in one. The step is only a guess, since
    any that keeps the rows apart gives the same order.
    """
    size, count = len(codes), int(codes.max()) + 1
    if not BLOCK // 16 < size < 2**31 or count > size // 4:
        return None
    gaps = np.diff(distinct(ticks[:: size // 4093 + 1]).astype(np.int64))
    step, bounds = max(int(gaps.min()) if len(gaps) else 1, 1), np.iinfo(ticks.dtype)
    ends = [(np.minimum, bounds.max), (np.maximum, bounds.min)]

    def end(job: tuple[np.ufunc, int]) -> Array:
        job[0].at(found := np.full(count, job[1], ticks.dtype), codes, ticks)
        return found.astype(np.int64) // step

    first, last = run_all(end, ends, threads, least=1)
    if (last.astype(float) - first + 1).sum() > SLOTS_PER_ROW * size:
        return None
    offsets = offsets_of(last - first + 1)
    origins, slots = offsets[:-1] - first, np.empty(size, np.intp)
    order = np.full(offsets[-1], -1, np.int32)

    def place(part: slice) -> None:
        origins.take(codes[part], out=slots[part], mode="clip")
        slots[part] += ticks[part] if step == 1 else ticks[part] // np.int64(step)
        order[slots[part]] = np.arange(part.start, part.stop, dtype=np.int32)

    run_all(place, blocks(size), threads)
    if len(order) == size:
        return Groups(offsets, order, slots) if order.min() >= 0 else None
    filled = np.flatnonzero(order >= 0)
    return Groups(np.searchsorted(filled, offsets), order[filled]) if len(filled) == size else None
