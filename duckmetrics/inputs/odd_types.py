"""Columns in types that Arrow holds but cannot compute with, or cannot hold at all."""

from uuid import UUID

import numpy as np
import pyarrow as pa

from .chunks import one_dictionary, whole


def computable(table: pa.Table) -> pa.Table:
    """The table in types that Arrow can compute with, and with one code for each value."""
    for at, field in enumerate(table.schema):
        if isinstance(field.type, pa.BaseExtensionType):
            table = table.set_column(at, field.name, _unwrapped(whole(table.column(at))))
        elif pa.types.is_interval(field.type):
            table = table.set_column(at, field.name, _as_duration(whole(table.column(at))))
        elif pa.types.is_dictionary(field.type):
            table = table.set_column(at, field.name, one_dictionary(table.column(at)))
    return table


def unusable(name: str) -> pa.DataType:
    """Stands for a type that Arrow lacks, so that the column is refused only if it is used."""
    return pa.struct([(name, pa.null())])


def _unwrapped(column: pa.ExtensionArray) -> pa.Array:
    kind, stored = column.type, column.storage
    if kind.extension_name == "arrow.bool8":
        return stored.cast(pa.bool_())
    if kind.extension_name == "arrow.uuid":  # as text, which is how DuckDB reads it from a file
        encoded = stored.dictionary_encode()
        texts = [str(UUID(bytes=each)) for each in encoded.dictionary.to_pylist()]
        return pa.DictionaryArray.from_arrays(encoded.indices, pa.array(texts, pa.string()))
    if getattr(kind, "type_name", None) in ("hugeint", "uhugeint"):
        return stored.view(pa.decimal128(38))
    return stored


def _as_duration(intervals: pa.Array) -> pa.Array:
    """A month is 30 days, as when DuckDB compares intervals."""
    if not len(intervals):
        return pa.array([], pa.duration("us"))
    fields = [("months", "i4"), ("days", "i4"), ("nanoseconds", "i8")]
    end = intervals.offset + len(intervals)
    parts = np.frombuffer(intervals.buffers()[1], fields, end)[intervals.offset :]
    days = 30 * parts["months"].astype(np.int64) + parts["days"]
    micros = days * 86_400_000_000 + parts["nanoseconds"] // 1000
    missing = intervals.is_null().to_numpy(zero_copy_only=False)
    return pa.array(micros, pa.duration("us"), mask=missing)
