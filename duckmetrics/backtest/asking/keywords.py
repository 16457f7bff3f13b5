"""The keywords that `evaluate`, `compare` and `describe` share, as callers write them."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Any, Literal, TypedDict

import duckdb

type Absent = Literal["missing", "zero", "closed"]
type Grain = Literal["week", "month", "quarter", "year"]
type Names = str | Sequence[str]


class Keywords(TypedDict, total=False):
    """`data`, `actuals` and `history` are each a pandas or Polars frame, anything Arrow, a DuckDB
    relation, the name of a table on `con`, or a path or glob of CSV, Parquet or Excel files.

    Columns, each found by its usual name if left out:
        actual           the actual values
        models           the models' columns; with a row for each model, their names
        series           the column or columns that tell the series apart
        time, cutoff     the time that is forecast, and when the forecast was made
        weights          a weight for each point; only if given
        model_column     the model's name, with a row for each model
        quantile_column  the level, with a row for each quantile
        sample_column    the draw's number, with a row for each draw
        predicted        the forecast beside one of those three
        interval         not a column: the level, such as 0.8, of bounds that do not state theirs

    Time:
        actuals          a table of actual values to join, which also serves as the history
        history          the earlier values that give scaled metrics their scale
        period           the seasonal lag of that scale
        absent           what an absent row is: "missing", "zero" or "closed"
        step             the time between rows, such as "1 week", for "missing" and "zero"
        trim_zeros       start each history at its first value that is not zero

    Groups:
        by               columns, or "horizon", to pool the points by; [] pools them all
        hierarchy        levels to sum to before scoring: [[], ["state"], ["state", "store"]]
        grain            sum to each "week", "month", "quarter" or "year" before scoring
    """

    actual: str | None
    models: Names | None
    series: Names | None
    time: str | None
    cutoff: str | None
    weights: str | None
    model_column: str | None
    quantile_column: str | None
    sample_column: str | None
    predicted: str | None
    interval: float | None
    actuals: Any
    history: Any
    period: int
    absent: Absent | None
    step: str | float | timedelta | None
    trim_zeros: bool
    by: Names | None
    hierarchy: Sequence[Names] | None
    grain: Grain | None
    con: duckdb.DuckDBPyConnection | None
