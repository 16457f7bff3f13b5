"""Arrow columns in the forms that grouping and the kernels need."""

from collections.abc import Callable, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import DTypeLike

from ..kernels.lists import BLOCK, Array, blocks, run_all

TEXT_LIMIT = 2**31 - 1  # bytes in one array of plain strings


def is_numeric(kind: pa.DataType) -> bool:
    tests = pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal, pa.types.is_boolean
    return any(test(kind) for test in (*tests, pa.types.is_null))


def is_text(kind: pa.DataType) -> bool:
    if pa.types.is_dictionary(kind):
        return is_text(kind.value_type)
    return kind in (pa.string(), pa.large_string(), pa.string_view())


def allocate(size: int, kind: DTypeLike = np.float64) -> Array:
    """An empty array from Arrow's pool. NumPy would fault a large one in afresh every time."""
    return np.frombuffer(pa.allocate_buffer(int(size) * np.dtype(kind).itemsize), kind)


def narrowed(values: pa.Array) -> pa.Array:
    """Text as plain strings, unless there is too much for them."""
    if values.type != pa.large_string() or values.nbytes >= TEXT_LIMIT:
        return values
    return values.cast(pa.string())


def plain_type(kind: pa.DataType) -> pa.DataType:
    """The type in which a key is returned."""
    if pa.types.is_dictionary(kind):
        return plain_type(kind.value_type)
    return pa.string() if is_text(kind) else kind


def pick(column: pa.Array, rows: Array) -> pa.Array:
    """The values in these rows, in their plain type."""
    if pa.types.is_dictionary(column.type):
        values = column.dictionary
        values = values.cast(pa.large_string()) if is_text(values.type) else values
        return narrowed(values.take(column.indices.take(rows)))
    if column.type == pa.string_view():  # Arrow cannot take these, but each is 16 bytes
        views, *text = column.buffers()[1:]
        taken = np.frombuffer(views, "V16", len(column), 16 * column.offset).take(rows)
        valid = column.is_valid().take(rows).buffers()[1] if column.null_count else None
        buffers = [valid, pa.py_buffer(taken), *text]
        taken = pa.Array.from_buffers(column.type, len(rows), buffers)
        return narrowed(taken.cast(pa.large_string()))
    if column.type == pa.string() and len(rows) > len(column):
        column = column.cast(pa.large_string())
    return narrowed(column.take(rows))


def spread_sample(chunks: Sequence[pa.Array], size: int = 1000) -> pa.Array:
    """Up to `size` of a text column's values, at even steps and with no NULL."""
    step = sum(len(chunk) - chunk.null_count for chunk in chunks) // size + 1
    found, skip = [pa.array([], pa.string())], 0
    for chunk in chunks:
        filled = pc.indices_nonzero(chunk.is_valid()).to_numpy().view(np.int64)
        if len(rows := filled[skip::step]):
            found.append(pick(chunk, rows))
        skip = (skip - len(filled)) % step
    return pa.concat_arrays(found)


def as_label(column: pa.Array) -> pa.Array:
    """A key as bytes, in which 7, 7.0 and '7' agree."""
    column = column.cast(pa.large_string() if is_text(column.type) else plain_type(column.type))
    if pa.types.is_decimal(column.type) and column.type.scale:  # a double has too few digits
        digits = pc.replace_substring_regex(column.cast(pa.string()), r"(\.\d*?)0+$", r"\1")
        column = pc.replace_substring_regex(digits, r"\.$|^(0)E.*", r"\1")
    if pa.types.is_floating(column.type):  # Arrow would write a long whole number as 1e+15
        integers = column.cast(pa.int64(), safe=False)
        is_whole = pc.equal(integers.cast(column.type, safe=False), column)
        column = pc.if_else(is_whole, integers.cast(pa.string()), column.cast(pa.string()))
    if pa.types.is_date(column.type) or pa.types.is_timestamp(column.type):
        instants = column.cast(pa.timestamp("us"), safe=False).cast(pa.string())
        column = pc.replace_substring(instants, " 00:00:00.000000", "")
    if "binary" not in str(column.type):
        column = column.cast(pa.large_string())
    return column.cast(pa.large_binary())


def as_doubles(column: pa.Array) -> pa.Array:
    kind = column.type
    if pa.types.is_decimal(kind) and kind.scale > 0 and kind.precision <= 38:
        # Arrow's own cast can miss the nearest double, which would move an actual off its bound.
        digits = column.cast(pa.decimal128(38, kind.scale)).view(pa.decimal128(38))
        return pc.divide(digits.cast(pa.float64()), 10.0**kind.scale)
    return column.cast(pa.float64(), safe=False)


def numbers(column: pa.Array) -> Array:
    """As float64, with NaN for NULL. Clean doubles are not copied."""
    found: Array = as_doubles(column).to_numpy(zero_copy_only=False)
    return found


def rows_where(
    test: Callable[[pa.Array, pa.Array], pa.Array], column: pa.Array, threads: int
) -> Array:
    """The rows at which `test(earlier value, value)` is true or NULL."""
    if pa.types.is_dictionary(column.type):
        column = column.indices

    def search(rows: slice) -> Array:
        holds = test(column[rows.start - 1 : rows.stop - 1], column[rows])
        bits = (holds.fill_null(True) if holds.null_count else holds).buffers()[1]
        flags = np.unpackbits(np.frombuffer(bits, np.uint8), count=len(holds), bitorder="little")
        return np.flatnonzero(flags.view(bool)) + int(rows.start)

    found = run_all(search, blocks(len(column), 1, 4 * BLOCK), threads)
    return np.concatenate([np.empty(0, np.int64), *found])
