"""The function that DuckDB calls: Arrow columns in, a struct of scores out."""

from contextlib import suppress
from functools import reduce
from typing import Any

import numpy as np
import pyarrow as pa

from .. import metrics  # noqa: F401  (it fills the registry)
from ..kernels.calls import score_call
from ..kernels.lists import Array, Lists, offsets_of
from ..kernels.ordering import Times
from ..language.misuse import MisuseError
from ..language.parameters import Kind, Parameter
from ..language.registry import bundle_named
from .tickets import holders


def score_columns(*columns: pa.ChunkedArray) -> pa.StructArray:
    """Score a batch of rows.

    The first column holds a request, with commas between its parts: a bundle's name, whether each
    omissible argument was passed, and a ticket if the bundle is shared. The others are the bundle's
    arguments. Misuse comes back as data, in `problem`, so that the macro can raise it under the
    name that the user called.
    """
    requests, *arguments = (
        c.chunk(0) if c.num_chunks == 1 else c.combine_chunks() for c in columns
    )
    name, *details = requests[0].as_py().split(",")
    whole, size = bundle_named(name), len(requests)
    wanted = whole.only(holders(int(details.pop()))) if whole.is_shared else whole
    flags = dict(zip((p for p in whole.parameters if p.omissible), details, strict=True))
    given = {
        parameter: column
        for parameter, column in zip(whole.parameters, arguments, strict=True)
        if flags.get(parameter) != "false"
    }
    places = [whole.fields.index(field) for field in wanted.fields]
    width = max(places) + 1  # DuckDB pays for each value, so the list ends at the last one wanted
    scores, problems = np.full((size, width), np.nan), pa.nulls(size, pa.string())
    try:
        for place, values in zip(places, score_call(wanted, _arguments(given)), strict=True):
            scores[:, place] = values
    except MisuseError as error:
        problems = pa.repeat(str(error), size)
    defined = np.packbits(scores == scores, bitorder="little")
    flat = pa.Array.from_buffers(pa.float64(), scores.size, [*map(pa.py_buffer, (defined, scores))])
    lists = pa.FixedSizeListArray.from_arrays(flat, width)
    return pa.StructArray.from_arrays([lists, problems], ["scores", "problem"])


def _arguments(given: dict[Parameter, pa.Array]) -> dict[str, Any]:
    lists = {p: column for p, column in given.items() if p.kind is not Kind.NUMBER}
    # A row with a NULL list has no points, so its other lists are emptied to match.
    nulls = [c.is_null().to_numpy(zero_copy_only=False) for c in lists.values() if c.null_count]
    nulls += [_holds_null(c) for p, c in lists.items() if p.kind is Kind.FORECASTS]
    if nulls and (unknown := reduce(np.logical_or, nulls)).any():
        rows = pa.array(np.arange(len(unknown)), mask=unknown)
        lists = {p: column.take(rows) for p, column in lists.items()}
    return {p.name: _lists(lists[p]) if p in lists else _number(c) for p, c in given.items()}


def _holds_null(nested: pa.Array) -> Array:
    found = np.zeros(len(nested), bool)
    if (inner := nested.flatten()).null_count:
        owners = np.repeat(np.arange(len(nested)), _lengths(nested))
        found[owners[inner.is_null().to_numpy(zero_copy_only=False)]] = True
    return found


def _number(column: pa.Array) -> Array | float:
    values: Array = column.to_numpy(zero_copy_only=False)
    return float(values[0]) if (values == values[0]).all() else values


def _lengths(column: pa.Array) -> Array:
    lengths = column.value_lengths()
    found: Array = (lengths.fill_null(0) if lengths.null_count else lengths).to_numpy()
    return found


def _lists(column: pa.Array) -> Lists[Any]:
    """A view of any of Arrow's list types; values are copied only to turn NULL into NaN."""
    if pa.types.is_null(column.type):
        return Lists(np.empty(0), np.zeros(len(column) + 1, np.int64))
    if isinstance(column, pa.ListArray) and not column.null_count:  # the usual case, at no cost
        offsets = column.offsets.to_numpy().astype(np.int64)
        values, offsets = column.values[offsets[0] : offsets[-1]], offsets - offsets[0]
    else:
        values, offsets = column.flatten(), offsets_of(_lengths(column))
    if pa.types.is_nested(values.type):
        return Lists(_lists(values), offsets)
    plain = _plain(values).to_numpy(zero_copy_only=False)
    if pa.types.is_temporal(values.type):
        return Times(plain, offsets, zoned=bool(getattr(values.type, "tz", None)))
    return Lists(plain, offsets)


def _plain(values: pa.Array) -> pa.Array:
    """The values in a type that NumPy has. Only `order_by` comes as anything but DOUBLE."""
    if isinstance(values, pa.ExtensionArray):  # under arrow_lossless_conversion
        values = values.storage
    if pa.types.is_fixed_size_binary(values.type) and not pa.types.is_decimal(values.type):
        values = values.view(pa.decimal128(38))
    if pa.types.is_decimal(values.type):
        with suppress(pa.ArrowInvalid):
            return values.cast(pa.int64())
        return values.cast(pa.float64())
    if pa.types.is_null(values.type) or pa.types.is_boolean(values.type):
        return values.cast(pa.float64())
    return values
