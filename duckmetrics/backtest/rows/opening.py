"""A table opened under what the caller's keywords say about its columns."""

from dataclasses import replace
from typing import Any

from ...inputs.csv.types import Reading
from ...inputs.source import Source
from ...inputs.sources import open_source
from ..asking.options import Options


def open_table(data: Any, options: Options, reading: Reading | None = None) -> Source:
    """The forecasts, the history or the actuals."""
    levels = [name for level in options.hierarchy or () for name in level]
    ids = [*(options.series or ()), *levels, options.model_column, options.sample_column]
    labels = [*(options.by or ()), options.cutoff]
    reading = replace(reading or Reading(), ids=_given(ids), labels=_given(labels))
    return open_source(data, options.con, replace(reading, keeps_dates=bool(options.grain)))


def _given(names: list[str | None]) -> list[str]:
    return [name for name in names if name]
