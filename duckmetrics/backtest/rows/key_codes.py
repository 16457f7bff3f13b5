"""Keys as numbers: equal keys get the same code, and the codes run from 0 with none unused."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from ...inputs.arrow_types import allocate, pick
from ...inputs.chunks import encode, renumber
from ...kernels.lists import BLOCK, Array, blocks, run_all
from .groups import taken
from .repeats import find_repeats

TABLE_PER_ROW = 4  # numbers in a wider range than this are hashed


def codes_of(keys: Sequence[pa.Array], threads: int = 1) -> Array:
    """A code for each distinct combination of the keys. NULL is a key like others."""
    return _compacted(*numbers_of(keys, TABLE_PER_ROW * len(keys[0]), threads), threads)[0]


def number_rows(columns: Sequence[pa.Array], size: int, threads: int) -> tuple[Array, Array]:
    """The same number for rows with the same values, and for each number a row that has it."""
    numbers = codes_of(columns, threads) if columns and size else np.zeros(size, np.int32)
    return numbers, members(numbers)


def members(codes: Array) -> Array:
    """A place for each code."""
    found = np.zeros(codes.max(initial=-1) + 1, np.intp)
    for part in blocks(len(codes)):
        found[codes[part]] = np.arange(part.start, part.stop)
    return found


def numbers_of(keys: Sequence[pa.Array], most: int, threads: int) -> tuple[Array, int]:
    """Like codes, but some may be unused, and a bound on them: if it can be, `most` or less."""
    numbers, count = _numbered(keys[0], threads)
    for key in keys[1:]:
        digits, base = _numbered(key, threads)
        if count * base > most:
            numbers, count = _compacted(numbers, count, threads)
        if count * base > most:
            digits, base = _compacted(digits, base, threads)
        count *= base
        numbers = _appended(numbers, digits, base, np.int32 if count < 2**31 else np.int64, threads)
    return (numbers, count) if count <= most else _compacted(numbers, count, threads)


def as_integers(column: pa.Array) -> Array | None:
    """The whole numbers that a column is stored as, if it is, and has no NULL."""
    column = column.indices if pa.types.is_dictionary(column.type) else column
    if pa.types.is_temporal(column.type) and column.type.bit_width <= 64:
        column = column.view(pa.int32() if column.type.bit_width == 32 else pa.int64())
    if column.null_count or not pa.types.is_integer(column.type) or column.type == pa.uint64():
        return None
    values: Array = column.to_numpy()
    return values


def _numbered(key: pa.Array, threads: int) -> tuple[Array, int]:
    if len(key) and (values := as_integers(key)) is not None:
        if pa.types.is_dictionary(key.type) and len(key.dictionary) <= len(key):
            return values, len(key.dictionary)
        lowest, highest = int(values.min()), int(values.max())
        if highest - lowest < TABLE_PER_ROW * len(values):
            wide = values.astype(np.promote_types(values.dtype, np.int32), copy=False)
            return wide - lowest if lowest else wide, highest - lowest + 1
    codes = _hashed(key.indices if pa.types.is_dictionary(key.type) else key, threads)
    return codes, int(codes.max(initial=-1)) + 1


def _appended(numbers: Array, digits: Array, base: int, kind: type, threads: int) -> Array:
    found = allocate(len(numbers), kind)

    def append(part: slice) -> None:
        np.multiply(numbers[part], base, out=found[part], dtype=kind, casting="unsafe")
        np.add(found[part], digits[part], out=found[part], casting="unsafe")

    run_all(append, blocks(len(found)), threads)
    return found


def _compacted(numbers: Array, count: int, threads: int) -> tuple[Array, int]:
    """Numbers in a narrow range index a table, which is many times faster than hashing."""
    if count > TABLE_PER_ROW * len(numbers):
        codes = _hashed(pa.array(numbers), threads)
        return codes, int(codes.max(initial=-1)) + 1
    used, parts = np.zeros(count, bool), blocks(len(numbers))

    def mark(part: slice) -> None:
        if count > BLOCK or not used.all():
            used[numbers[part].astype(np.intp)] = True

    run_all(mark, parts, threads)
    if used.all():
        return numbers.astype(np.int32, copy=False), count
    table = used.cumsum(dtype=np.int32) - 1
    return taken(table, numbers, threads), int(table[-1]) + 1


def _hashed(key: pa.Array, threads: int) -> Array:
    if (repeats := find_repeats(key, threads)) is None:
        return _by_arrow(key, threads)
    rows, places = repeats
    return taken(_by_arrow(pick(key, rows), threads), places, threads, out=places)


def _by_arrow(key: pa.Array, threads: int) -> Array:
    codes = allocate(len(key), np.int32)
    parts = blocks(len(key), 0, max(len(key) // threads + 1, 4 * BLOCK))

    def dictionary_of(part: slice) -> pa.Array:
        encoded = encode(key[part], "encode")
        codes[part] = encoded.indices.to_numpy()
        return encoded.dictionary

    dictionaries = run_all(dictionary_of, parts, threads, least=1)
    if len(parts) > 1:  # each part has numbered the keys in its own way
        renumber([codes[part] for part in parts], dictionaries, "encode")
    return codes
