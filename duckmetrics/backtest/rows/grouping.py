"""Bring the rows that share a key together, and into time order."""

from collections.abc import Callable, Sequence
from typing import NoReturn

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...inputs.arrow_types import allocate, pick, rows_where
from ...kernels.lists import BLOCK, Array, Lists, blocks, distinct, run_all
from ...kernels.ordering import in_order
from .groups import Groups, place
from .key_codes import as_integers, codes_of, numbers_of


def group_rows(keys: Sequence[pa.Array], size: int, threads: int) -> Groups:
    found = _runs_or_keys(keys, size, threads)
    return found if isinstance(found, Groups) else by_code(codes_of(found, threads), threads)


def group_in_time_order(
    keys: Sequence[pa.Array], times: pa.Array, refuse: Callable[[int], NoReturn], threads: int
) -> tuple[Groups, Array]:
    """Each key's rows in the order of `times`, which have no NULL, and those times as numbers.

    `refuse` is given a row whose time its group repeats.
    """
    if (ticks := as_integers(times)) is None:
        ticks = times.to_numpy(zero_copy_only=False)
    if isinstance(found := _runs_or_keys(keys, len(times), threads), Groups):
        groups = found
        falls = rows_where(pc.greater_equal, times, threads)
        if (groups.offsets[np.searchsorted(groups.offsets, falls)] == falls).all():
            return groups, ticks
    else:
        numbers, count = numbers_of(found, len(times) // 4, threads)
        if ticks.dtype.kind == "i" and (placed := place(numbers, count, ticks, threads)):
            return placed
        groups = by_code(codes_of([pa.array(numbers)], threads), threads)
    rows = np.arange(len(times)) if groups.order is None else groups.order
    lists, by_place = Lists(rows, groups.offsets), groups.arranged(ticks, threads)
    ordered = in_order(lists, by_place, "time", lambda at: refuse(rows[at]), threads)
    groups = Groups(groups.offsets, ordered.values)
    return groups, by_place if ordered is lists else groups.arranged(ticks, threads)


def by_code(codes: Array, threads: int = 1) -> Groups:
    # Sorting one integer that packs the code and the row is several times faster than an argsort.
    packed = allocate(len(codes), np.int64)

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


def _runs_or_keys(keys: Sequence[pa.Array], size: int, threads: int) -> Groups | Sequence[pa.Array]:
    """The groups, if the rows come key by key already. Otherwise the cheapest keys to number."""
    if not keys or not size:
        return Groups(np.array([0, size] if size else [0]))
    if (starts := _run_starts(keys, threads)) is None:
        return keys
    codes = codes_of([_comparable(key, starts) for key in keys])
    is_new = np.diff(codes, prepend=-1) != 0
    codes, offsets = codes[is_new], np.append(starts[is_new], size)
    if codes.max() + 1 == len(codes):
        return Groups(offsets)
    return [pa.array(codes.repeat(np.diff(offsets)))]


def _comparable(key: pa.Array, rows: Array) -> pa.Array:
    return key.take(rows) if pa.types.is_dictionary(key.type) else pick(key, rows)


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
    """The rows whose key differs from the one before, and perhaps a few more."""
    if key.type == pa.string_view() and not key.null_count and len(key) > BLOCK:
        # Polars' text is 16 bytes a row, the same throughout a run unless it is long and copied.
        words = np.frombuffer(key.buffers()[1], np.uint64, 2 * len(key), 16 * key.offset)

        def differing(part: slice) -> Array:
            unequal = words[part] != words[part.start - 2 : part.stop - 2]
            rows: Array = (np.flatnonzero(unequal) + part.start) // 2
            return rows

        parts = blocks(len(words), 2, 2 * BLOCK)
        if len(differing(parts[0])) < BLOCK // 16:
            return distinct(*run_all(differing, parts, threads))
    return rows_where(pc.not_equal, key, threads)
