"""Frames in memory as Arrow tables. Neither pandas nor Polars is imported here."""

import re
import sys
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..kernels.lists import BLOCK, Array, cores, has_nan, run_all
from .arrow_types import rows_where
from .odd_types import computable, unusable
from .source import Folder, Source


class Frame(Source):
    def __init__(self, data: Any) -> None:
        self._table = _as_table(data)
        self.schema = computable(self._table[:0]).schema

    def has_rows(self) -> bool:
        return len(self._table) > 0

    def fetch(self, columns: Sequence[str], room: float, folder: Folder) -> pa.Table:
        return computable(self._table.select(columns))


def _as_table(data: Any) -> pa.Table:
    if isinstance(data, pa.Table):
        return data
    if (pandas := sys.modules.get("pandas")) and isinstance(data, pandas.DataFrame):
        return _from_pandas(data, pandas)
    polars = sys.modules.get("polars")
    if polars and isinstance(data, polars.DataFrame | polars.LazyFrame):
        return _from_polars(data.lazy().collect(), polars)
    if isinstance(data, dict):
        return pa.table({name: _from_python(values) for name, values in data.items()})
    if not hasattr(data, "__arrow_c_stream__"):
        raise TypeError(
            f"expected a data frame, a relation, a table name or a path, got {type(data).__name__}"
        )
    return pa.table(data)


def _from_python(values: Any) -> pa.ChunkedArray:
    try:
        return pa.table({"values": values}).column(0)
    except pa.ArrowException, OverflowError:  # objects of mixed types, or of Python's own
        return pa.chunked_array([[None if value is None else str(value) for value in values]])


def _from_polars(frame: Any, polars: Any) -> pa.Table:
    """Arrow lacks some types of Polars. Such a column can be a key, and is never a model."""

    def converted(column: Any) -> pa.ChunkedArray | pa.Array:
        if not re.search(r"\b(U?Int128|Object)\b", str(column.dtype)):
            return pa.chunked_array(column)
        if not column.dtype.is_integer():
            return pa.nulls(len(column), unusable(str(column.dtype)))
        digits = pa.chunked_array(column.cast(polars.String)).cast(pa.large_string())
        try:
            return digits.cast(pa.decimal128(38)).dictionary_encode()
        except pa.ArrowInvalid:
            return digits.cast(pa.decimal256(39)).dictionary_encode()

    return pa.table(list(map(converted, frame.get_columns())), frame.columns)


def _from_pandas(frame: Any, pandas: Any) -> pa.Table:
    """The named levels of the index, then the columns. An index of dates needs no name."""

    def converted(column: Any) -> pa.Array | pa.ChunkedArray:
        values = column.array
        if isinstance(column.dtype, pandas.SparseDtype) or (
            isinstance(column.dtype, pandas.CategoricalDtype)
            and isinstance(values.categories, pandas.PeriodIndex)
        ):
            return converted(pandas.Series(values.to_numpy()))
        if isinstance(column.dtype, pandas.PeriodDtype):  # whose numbers depend on the frequency
            return pa.array(values.to_timestamp(), from_pandas=True)
        if "interval" in str(getattr(values, "categories", values).dtype):  # as from pandas.cut
            column = column.astype("string")
        if isinstance(column.dtype, np.dtype) and column.dtype.kind == "f":
            numbers = column.to_numpy()  # Arrow's own search for NaN is several times slower
            return pa.array(numbers, from_pandas=has_nan(numbers))
        if column.dtype == object and len(ends := _run_ends(column.to_numpy())) < len(column) // 2:
            return _repeated(_by_arrow(column.take(ends - 1)), ends)
        return _by_arrow(column)

    is_dated = isinstance(frame.index, pandas.DatetimeIndex | pandas.PeriodIndex)
    names = ["index"] if is_dated and frame.index.name is None else frame.index.names
    levels = [
        (name, frame.index.get_level_values(at))
        for at, name in enumerate(names)
        if name is not None and name not in frame.columns
    ]
    named = [*levels, *frame.items()]
    threads = cores() if len(frame) > BLOCK else 1
    columns = run_all(converted, [column for _, column in named], threads, least=1)
    return pa.table(columns, [str(name) for name, _ in named])


def _by_arrow(column: Any) -> pa.Array | pa.ChunkedArray:
    try:
        return pa.array(column, from_pandas=True)
    except pa.ArrowException, OverflowError:  # objects of mixed types, or of Python's own
        return pa.array(column.astype("string"), from_pandas=True)


def _run_ends(objects: Array) -> Array:
    """Where each run of one object ends. A series' id is usually one object, so is read once."""
    addresses = pa.array(np.frombuffer(np.ascontiguousarray(objects), np.intp))
    return np.append(rows_where(pc.not_equal, addresses, threads=1), len(objects))


def _repeated(values: pa.Array, ends: Array) -> pa.Array:
    if not isinstance(values, pa.StringArray):
        return values.take(np.arange(len(ends)).repeat(np.diff(ends, prepend=0)))
    encoded = values.dictionary_encode()
    codes = pc.run_end_decode(pa.RunEndEncodedArray.from_arrays(ends, encoded.indices))
    return pa.DictionaryArray.from_arrays(codes, encoded.dictionary, safe=False)
