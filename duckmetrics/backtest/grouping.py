"""Bring the rows that share a key together."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import NoReturn

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..inputs.arrow_types import pick, rows_where
from ..kernels.lists import BLOCK, Array, Lists, blocks, distinct, run_all
from ..kernels.ordering import in_order


@dataclass(frozen=True)
class Groups:
    offsets: Array
    order: Array | None  # the rows, group by group; None if that is how they stand already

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
        found = np.empty_like(values)

        run_all(
            lambda part: values.take(order[part], out=found[part], mode="clip"),
            blocks(len(values)),
            threads,
        )
        return found


def group_rows(keys: Sequence[pa.Array], size: int, threads: int) -> Groups:
    """Rows that come key by key, or in a fixed round of the keys, need no hashing or sorting."""
    if not keys or not size:
        return Groups(np.array([0, size] if size else [0]), None)
    if (starts := _run_starts(keys, threads)) is not None:
        codes, offsets = codes_of([pick(key, starts) for key in keys]), np.append(starts, size)
        if codes.max() + 1 == len(starts):
            return Groups(offsets, None)
        return by_code(codes.repeat(np.diff(offsets)), threads)
    if count := _keys_in_round(keys, threads):
        order = np.arange(count)[:, None] + np.arange(0, size, count)
        return Groups(np.arange(0, size + 1, size // count), order.ravel())
    return by_code(codes_of(keys, threads), threads)


def codes_of(keys: Sequence[pa.Array], threads: int = 1) -> Array:
    """A number from 0 up for each distinct combination of the keys. NULL is a key like others."""

    def combine(first: Array, second: Array) -> Array:
        return _encode(pa.array(first.astype(np.int64) << 32 | second), threads)

    return reduce(combine, (_encode(key, threads) for key in keys))


def _encode(key: pa.Array, threads: int) -> Array:
    key = key.indices if pa.types.is_dictionary(key.type) else key
    parts = blocks(len(key), 0, max(len(key) // threads + 1, 8 * BLOCK)) or [slice(0)]
    encoded = run_all(lambda part: key[part].dictionary_encode("encode"), parts, threads, least=1)
    codes = [each.indices.to_numpy() for each in encoded]
    if len(parts) > 1:  # each part has numbered the keys in its own way
        found = [each.dictionary for each in encoded]
        ends = np.cumsum([len(values) for values in found])
        common = np.split(_encode(pa.concat_arrays(found), 1), ends[:-1])
        codes[1:] = map(np.take, common[1:], codes[1:])
    return np.concatenate(codes)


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


def in_time_order(
    groups: Groups, times: pa.Array, refuse: Callable[[int], NoReturn], threads: int
) -> Groups:
    """Each group's rows sorted by `times`. `refuse` is given a row whose time its group repeats."""
    if groups.order is None:
        falls = rows_where(pc.greater_equal, times, threads)
        if (groups.offsets[np.searchsorted(groups.offsets, falls)] == falls).all():
            return groups
    if pa.types.is_temporal(times.type):
        times = times.view(pa.int32() if times.type.bit_width == 32 else pa.int64())
    keys = groups.arranged(times.to_numpy(zero_copy_only=False), threads)
    rows = np.arange(len(times)) if groups.order is None else groups.order
    ordered = in_order(
        Lists(rows, groups.offsets), keys, "time", lambda at: refuse(rows[at]), threads
    )
    return Groups(groups.offsets, ordered.values)


def sorted_order(keys: pa.Table, size: int) -> Array:
    if not keys.num_columns:
        return np.arange(size)
    numbered = keys.rename_columns([f"key{at}" for at in range(keys.num_columns)])
    order = pc.sort_indices(numbered, [(name, "ascending") for name in numbered.column_names])
    found: Array = order.to_numpy().view(np.int64)
    return found


def _run_starts(keys: Sequence[pa.Array], threads: int) -> Array | None:
    """None if a look at the first rows shows runs to be too short to be worth finding."""

    def starts(columns: Sequence[pa.Array]) -> Array:
        changes = (rows_where(pc.not_equal, column, threads) for column in columns)
        return distinct(np.zeros(1, np.int64), *changes)

    if any(pa.types.is_null(key.type) for key in keys):
        return None
    first = starts([key[:BLOCK] for key in keys])
    if len(keys[0]) <= BLOCK:
        return first
    return starts(keys) if len(first) <= BLOCK // 2 else None


def _keys_in_round(keys: Sequence[pa.Array], threads: int) -> int | None:
    """The number of keys, if the rows go round them all in turn, as a panel sorted by date does."""
    size = len(keys[0])
    if any(key.null_count for key in keys):
        return None
    first = pick(keys[0], np.arange(1))[0]
    for part in blocks(size // 2 + 1, 1):
        later = pc.index(pick(keys[0], np.arange(part.start, part.stop)), first).as_py()
        if later >= 0:
            count: int = part.start + later
            break
    else:
        return None
    for rows in (count + BLOCK, size):  # a first look is usually enough to rule it out
        changes = (rows_where(pc.not_equal, key[:rows], threads, count) for key in keys)
        if size % count or any(map(len, changes)):
            return None
    codes = codes_of([pick(key, np.arange(count)) for key in keys])
    return count if codes.max() + 1 == count else None
