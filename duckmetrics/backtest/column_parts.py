"""Which column plays which part."""

from __future__ import annotations

from dataclasses import dataclass

import pyarrow as pa

from ..inputs.arrow_types import is_text
from ..inputs.usual_names import (
    FOLDS,
    HORIZON,
    USUAL_NAMES,
    distinct_names,
    is_label,
    listed,
    matching,
    named,
    plain,
    usual_column,
)
from .model_columns import BOUND, Model, find_models, holds_forecasts, require_numbers
from .options import Options


@dataclass(frozen=True)
class HistoryLayout:
    series: tuple[str, ...]
    time: str
    actual: str

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys([*self.series, self.time, self.actual]))


@dataclass(frozen=True)
class Layout:
    actual: str
    series: tuple[str, ...]
    time: str | None
    cutoff: str | None
    cutoff_is_label: bool
    horizon: str | None
    weights: str | None
    models: tuple[Model, ...]
    groups: tuple[str, ...]  # the columns that rows are pooled by
    unused_text: tuple[str, ...]  # to be checked for forecasts that were read as text

    @property
    def keys(self) -> list[str]:
        return [*self.series, *([self.cutoff] if self.cutoff else [])]

    @property
    def columns(self) -> list[str]:
        used = [*self.keys, self.time, self.horizon, self.actual, self.weights, *self.groups]
        used += [column for model in self.models for column in model.columns]
        return [name for name in dict.fromkeys([*used, *self.unused_text]) if name is not None]

    def pooling_column(self, name: str) -> str:
        return self.horizon or HORIZON if plain(name) == HORIZON else named(name, self.groups)

    def model(self, name: str) -> Model:
        models = {model.name: model for model in self.models}
        return models[named(name, list(models), "model")]


def find_layout(schema: pa.Schema, options: Options) -> Layout:
    columns = distinct_names(schema)
    chosen = [
        options.actual,
        options.time,
        options.cutoff,
        *(options.series or ()),
        *(options.models or ()),
    ]
    claimed = {column for name in chosen if name for column in matching(name, columns)}
    free = [column for column in columns if column not in claimed]

    def find(role: str, name: str | None) -> str | None:
        return usual_column(role, USUAL_NAMES[role], free) if name is None else named(name, columns)

    actual = find("actual", options.actual)
    if actual is None:
        raise ValueError(f"name the column of actual values with actual=: one of {listed(columns)}")
    if options.series is None:
        series = tuple(filter(None, [find("series", None)]))
    else:
        series = tuple(named(name, columns) for name in options.series)
    time = find("time", options.time)
    cutoff = find("cutoff", options.cutoff) or usual_column("cutoff", FOLDS, free)
    weights = options.weights and named(options.weights, columns)
    horizon = usual_column(HORIZON, [HORIZON], columns)
    groups = tuple(named(n, columns) for n in options.by or () if plain(n) != HORIZON)
    for name in filter(None, (actual, weights)):
        require_numbers(schema, name)
    for name in filter(None, (*series, time, cutoff, *groups)):
        if pa.types.is_nested(kind := schema.field(name).type):
            raise ValueError(f"column {name!r} must hold text, numbers or dates, got {kind}")

    parts = {actual, *series, time, cutoff, weights, *groups}
    others = [column for column in columns if column not in parts]
    unused_text: list[str] = []
    if options.models is None:
        others = [column for column in others if not is_label(column)]
        unused_text = [column for column in others if is_text(schema.field(column).type)]
        others = [c for c in others if holds_forecasts(schema.field(c).type) or BOUND.fullmatch(c)]
    models = find_models(schema, others, options.models)
    by_label = cutoff is not None and plain(cutoff) in FOLDS
    return Layout(
        actual, series, time, cutoff, by_label, horizon, weights, models, groups, tuple(unused_text)
    )


def find_history_layout(schema: pa.Schema, layout: Layout) -> HistoryLayout:
    """A history's columns go by the same names as the forecasts', or by the usual ones."""

    columns = distinct_names(schema)

    def find(role: str, name: str | None, usual: bool = True) -> str:
        found = matching(name, columns) if name else []
        if not found and usual:
            found = [column for column in columns if plain(column) in USUAL_NAMES[role]]
        if len(found) != 1:
            wanted = f"column {name!r}" if name else f"one {role} column"
            raise ValueError(f"the history needs {wanted}, and has {listed(columns)}")
        return found[0]

    if layout.time is None and (layout.cutoff is None or layout.cutoff_is_label):
        raise ValueError("to tell where the history must stop, name a column with time= or cutoff=")
    unmatched = [column for column in columns if plain(column) in USUAL_NAMES["series"]]
    if unmatched and not layout.series:
        raise ValueError(
            f"the history has series in {unmatched[0]!r} and the data has none: name the data's"
            " with series=, or pass the history of one series without that column"
        )
    # Store 7 is not item 7: only one usual name for a series may stand in for another.
    is_usual = len(layout.series) == 1 and plain(layout.series[0]) in USUAL_NAMES["series"]
    series = tuple(find("series", name, is_usual) for name in layout.series)
    history = HistoryLayout(series, find("time", layout.time), find("actual", layout.actual))
    require_numbers(schema, history.actual)
    return history
