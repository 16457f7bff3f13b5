"""Keys as numbers: equal keys get the same code, and the codes run from 0 with none unused."""

from collections.abc import Sequence
from functools import reduce

import numpy as np
import pyarrow as pa

from ..kernels.lists import BLOCK, Array, blocks, run_all


def codes_of(keys: Sequence[pa.Array], threads: int = 1) -> Array:
    """A code for each distinct combination of the keys. NULL is a key like others."""

    def combine(first: Array, second: Array) -> Array:
        count = int(second.max(initial=0)) + 1
        return _encode(pa.array(first.astype(np.int64) * count + second), threads)

    return reduce(combine, (_encode(key, threads) for key in keys))


def as_integers(column: pa.Array) -> Array | None:
    """The whole numbers that a column is stored as, if it is, and has no NULL."""
    column = column.indices if pa.types.is_dictionary(column.type) else column
    if pa.types.is_temporal(column.type) and column.type.bit_width <= 64:
        column = column.view(pa.int32() if column.type.bit_width == 32 else pa.int64())
    if column.null_count or not pa.types.is_integer(column.type) or column.type == pa.uint64():
        return None
    values: Array = column.to_numpy()
    return values


def _encode(key: pa.Array, threads: int) -> Array:
    if len(key) and (values := as_integers(key)) is not None:
        lowest, highest = int(values.min()), int(values.max())
        if highest - lowest < 4 * len(values):
            return _looked_up(values, lowest, highest, threads)
    return _hashed(key.indices if pa.types.is_dictionary(key.type) else key, threads)


def _looked_up(values: Array, lowest: int, highest: int, threads: int) -> Array:
    """Numbers in a narrow range index a table, which is many times faster than hashing."""
    used, parts = np.zeros(highest - lowest + 1, bool), blocks(len(values))

    def places(part: slice) -> Array:
        found: Array = np.subtract(values[part], lowest, dtype=np.intp)
        return found

    run_all(lambda part: used.__setitem__(places(part), True), parts, threads)
    if lowest == 0 and values.dtype == np.int32 and used.all():
        return values
    table, codes = used.cumsum(dtype=np.int32) - 1, np.empty(len(values), np.int32)
    run_all(lambda part: table.take(places(part), out=codes[part], mode="clip"), parts, threads)
    return codes


def _hashed(key: pa.Array, threads: int) -> Array:
    parts = blocks(len(key), 0, max(len(key) // threads + 1, 4 * BLOCK)) or [slice(0)]
    encoded = run_all(lambda part: key[part].dictionary_encode("encode"), parts, threads, least=1)
    codes = [each.indices.to_numpy() for each in encoded]
    if len(parts) > 1:  # each part has numbered the keys in its own way
        found = [each.dictionary for each in encoded]
        ends = np.cumsum([len(values) for values in found])
        common = np.split(_hashed(pa.concat_arrays(found), 1), ends[:-1])
        codes[1:] = map(np.take, common[1:], codes[1:])
    return np.concatenate(codes)
