"""Which columns hold the forecasts of each model."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

import pyarrow as pa
import pyarrow.compute as pc

from ..inputs.arrow_types import is_numeric, is_text, spread_sample
from ..inputs.spellings import looks_numeric
from ..inputs.usual_names import (
    listed,
    named,
)

BOUND = re.compile(r"(.+)[-_ ](lo|hi)[-_ ](\d+(?:\.\d+)?)", re.IGNORECASE | re.DOTALL)


@dataclass
class Model:
    name: str
    point: str | None = None
    draws: str | None = None
    intervals: dict[float, tuple[str, str]] = field(default_factory=dict)  # by level in percent

    @property
    def columns(self) -> list[str]:
        bounds = (column for pair in self.intervals.values() for column in pair)
        return [column for column in (self.point, self.draws, *bounds) if column is not None]

    @property
    def quantiles(self) -> dict[float, str]:
        """The column for each quantile, in percent, that the intervals imply."""
        implied = {
            round(50 + side * level / 2, 9): column
            for level, pair in self.intervals.items()
            for side, column in zip((-1, 1), pair, strict=True)
        }
        return dict(sorted(implied.items()))


def refuse_numbers_as_text(name: str, chunks: Sequence[pa.Array]) -> None:
    """A model whose column was read as text must not go unnoticed."""
    sample = spread_sample(chunks)
    if looks_numeric(sample):
        odd = sample.filter(pc.invert(pc.match_substring_regex(sample, r"^-?\d*\.?\d+$")))
        raise ValueError(
            f"column {name!r} looks like forecasts but is text, such as"
            f" {(odd if len(odd) else sample)[0].as_py()!r}: make it numeric, or list the models"
            " with models="
        )


def find_models(
    schema: pa.Schema, columns: list[str], chosen: Sequence[str] | None
) -> tuple[Model, ...]:
    models: dict[str, Model] = {}
    bounds: dict[tuple[str, float], dict[str, str]] = {}
    for column in columns:
        if column not in (chosen or ()) and (bound := BOUND.fullmatch(column)):
            bounds.setdefault((bound[1], float(bound[3])), {})[bound[2].lower()] = column
        elif pa.types.is_nested(schema.field(column).type):
            name = column.removesuffix("-samples")
            models.setdefault(name, Model(name)).draws = column
        else:
            models.setdefault(column, Model(column)).point = column
    for (name, level), sides in sorted(bounds.items()):
        if len(sides) == 2:
            models.setdefault(name, Model(name)).intervals[level] = sides["lo"], sides["hi"]
        elif chosen is None or name in chosen:
            raise ValueError(f"column {listed(list(sides.values()))} has no bound to pair with")
    if chosen is not None:
        names = (named(name, list(models), "model") for name in chosen)
        models = {name: models[name] for name in names}
    for model in models.values():
        for column in model.columns:
            require_numbers(schema, column, nested=column == model.draws)
    if not models:
        raise ValueError(f"none of the columns is a numeric forecast: {listed(schema.names)}")
    return tuple(models.values())


def holds_forecasts(kind: pa.DataType) -> bool:
    if pa.types.is_nested(kind):
        return hasattr(kind, "value_type") and is_numeric(kind.value_type)
    return is_numeric(kind) and not pa.types.is_boolean(kind)


def require_numbers(schema: pa.Schema, column: str, nested: bool = False) -> None:
    kind = schema.field(column).type
    if not (holds_forecasts(kind) if nested else is_numeric(kind)):
        raise ValueError(
            f"column {column!r} must be numeric, got {'text' if is_text(kind) else kind}"
        )
