"""Between Spark frames and Arrow tables. Columns are numbered, as Spark reads meaning in names."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import functions, types
from pyspark.sql.pandas.types import from_arrow_schema, to_arrow_type

from .parcels import BUCKET

TABLE = "table"  # which of the input tables a row is from
_INSTANT = pa.timestamp("us", "UTC")


def schema_of(frame: Any) -> pa.Schema:
    return pa.schema((field.name, _arrow_type(field.dataType)) for field in frame.schema)


def _arrow_type(kind: Any) -> pa.DataType:
    if isinstance(kind, types.TimestampType):
        return _INSTANT
    with suppress(TypeError, AssertionError):  # how Spark says that Arrow has no such type
        return to_arrow_type(kind)
    return pa.struct([])  # which can play no part, so the column is an error only if it is named


def in_buckets(
    frame: Any, at: int, columns: Sequence[str], series: Sequence[str], count: int
) -> Any:
    """These columns of table number `at`, with a bucket that keeps each series whole."""
    names = dict(zip(frame.columns, _numbered(len(frame.columns)), strict=True))
    labels = (_label(names[name]) for name in series)
    bucket = functions.pmod(functions.xxhash64(functions.lit(0), *labels), count)
    chosen = (functions.col(names[name]).alias(f"t{at}_{n}") for n, name in enumerate(columns))
    marks = bucket.cast("long").alias(BUCKET), functions.lit(at).alias(TABLE)
    return frame.toDF(*names.values()).select(*chosen, *marks)


def table_in(rows: pa.Table, at: int, columns: Sequence[str]) -> pa.Table:
    """Table number `at`, from a bucket of the frames that `in_buckets` gave."""
    own = rows.select([f"t{at}_{n}" for n in range(len(columns))]).rename_columns(columns)
    return own.filter(pc.equal(rows.column(TABLE), at))


def frame_of(frame: Any, work: Callable[[pa.Table], Iterable[pa.Table]], schema: pa.Schema) -> Any:
    """What `work` makes from the rows of each bucket. A column that it lacks is NULL."""
    blank = _for_spark(schema.empty_table(), schema)

    def conformed(rows: pa.Table) -> pa.Table:
        return pa.concat_tables([blank, *(_for_spark(table, schema) for table in work(rows))])

    return frame.groupBy(BUCKET).applyInArrow(conformed, _types(blank)).toDF(*schema.names)


def as_frame(session: Any, table: pa.Table) -> Any:
    rows = _for_spark(table, table.schema)
    return session.createDataFrame(rows, _types(rows)).toDF(*table.column_names)


def _for_spark(table: pa.Table, schema: pa.Schema) -> pa.Table:
    """A worker sees timestamps in the session's zone, and must give them back in UTC."""

    def column(field: pa.Field) -> pa.Array:
        values = table[field.name] if field.name in table.column_names else pa.nulls(len(table))
        return values.cast(_INSTANT if getattr(field.type, "tz", None) else field.type)

    return pa.table(list(map(column, schema)), _numbered(len(schema)))


def _types(table: pa.Table) -> Any:
    return from_arrow_schema(table.schema, prefer_timestamp_ntz=True)


def _numbered(count: int) -> list[str]:
    return [f"column{at}" for at in range(count)]


def _label(name: str) -> Any:
    """A key as text, in which 7, 7.0 and '7' agree, as do a date and its midnight."""
    text = functions.regexp_replace(functions.col(name).cast("string"), " 00:00:00$", "")
    return functions.coalesce(text.try_cast("double").cast("string"), text)
