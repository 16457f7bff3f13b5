"""`evaluate` on Spark: each worker scores whole series with the code of a single machine."""

from collections.abc import Sequence
from typing import Any

import pyarrow as pa
from pyspark.sql import functions
from pyspark.sql.pandas.types import from_arrow_schema, to_arrow_schema

from .backtest.column_parts import HistoryLayout, Layout
from .backtest.options import Options
from .backtest.panel import Setting
from .backtest.reading import Backtest, find_setting
from .backtest.requests import Request
from .inputs.sources import is_spark

BUCKETS_PER_PARTITION = 8  # a worker holds one bucket of series in memory at a time
_BUCKET = "bucket"


def evaluate_on_spark(data: Any, options: Options, requests: Sequence[Request] | None) -> Any:
    history = options.history
    if options.by is not None:
        raise ValueError(
            "by= does not run on Spark: leave it out and aggregate the per-series scores, or write"
            " the frames to Parquet and pass the paths, which are read in bounded memory"
        )
    if history is not None and not is_spark(history):
        raise ValueError("with Spark data, pass the history as a Spark frame too")
    frames = [data] if history is None else [data, history]
    # A worker sees timestamps in the session's zone, and must give them back in UTC.
    schemas = [to_arrow_schema(frame.schema, timezone="UTC") for frame in frames]
    setting = find_setting(schemas[0], schemas[1] if history is not None else None, options, 1)

    parts = [part for part in (setting.layout, setting.history) if part is not None]

    def score(*tables: pa.Table) -> pa.Table:
        named = [
            table.drop_columns(_BUCKET).rename_columns(part.columns)
            for table, part in zip(tables, parts, strict=True)
        ]
        return _scores(setting, requests, named).rename_columns(numbered.names).cast(numbered)

    # Scoring no rows raises what is wrong with the request now, and gives the result's columns.
    result = _scores(setting, requests, [schema.empty_table() for schema in schemas]).schema
    numbered = pa.schema(zip(_numbered(result.names), result.types, strict=True))
    schema = from_arrow_schema(numbered, prefer_timestamp_ntz=True)
    forecasts, *past = map(_in_buckets, frames, parts)
    if past:
        scores = forecasts.cogroup(*past).applyInArrow(lambda rows, old: score(rows, old), schema)
    else:
        scores = forecasts.applyInArrow(lambda rows: score(rows), schema)
    return scores.toDF(*result.names)


def _scores(
    setting: Setting, requests: Sequence[Request] | None, tables: Sequence[pa.Table]
) -> pa.Table:
    pair = tables[0], tables[1] if setting.history else None
    return Backtest(setting, lambda: [lambda: pair]).scores(requests)


def _in_buckets(frame: Any, layout: Layout | HistoryLayout) -> Any:
    """The columns that are needed, grouped so that each series is whole."""
    partitions = frame.sparkSession.conf.get("spark.sql.shuffle.partitions")
    buckets = BUCKETS_PER_PARTITION * (int(partitions) if partitions.isdigit() else 200)
    names = dict(zip(frame.columns, _numbered(frame.columns), strict=True))
    labels = (_label(names[name]) for name in layout.series)
    bucket = functions.pmod(functions.xxhash64(functions.lit(0), *labels), buckets)
    chosen = (names[name] for name in layout.columns)
    return frame.toDF(*names.values()).select(*chosen, bucket.alias(_BUCKET)).groupBy(_BUCKET)


def _numbered(names: Sequence[str]) -> list[str]:
    """Stand-ins for column names, as Spark reads a meaning into dots and backticks."""
    return [f"column{at}" for at in range(len(names))]


def _label(name: str) -> Any:
    """A key as text, in which 7, 7.0 and '7' agree, as do a date and its midnight."""
    text = functions.regexp_replace(functions.col(name).cast("string"), " 00:00:00$", "")
    return functions.coalesce(text.try_cast("double").cast("string"), text)
