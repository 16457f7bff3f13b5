"""Which columns hold the forecasts of each model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import pyarrow as pa
import pyarrow.compute as pc

from ...inputs.arrow_types import is_numeric, is_text, spread_sample
from ...inputs.spellings import looks_numeric
from ...inputs.usual_names import plain
from .forecast_names import Holding, Holds, Role, bound_levels, in_words, percent, roles_of

UNNAMED = "forecast"  # the model of bare quantiles in a table with no point forecast

type Held = list[tuple[Holding, str]]  # what each of a model's columns holds


@dataclass(frozen=True)
class Model:
    name: str
    held: Mapping[Holding, str] = field(default_factory=dict)

    @property
    def quantiles(self) -> dict[float, str]:
        found = {level: c for level, c in self.held.items() if isinstance(level, float)}
        if Holds.MEDIAN in self.held:
            found.setdefault(50.0, self.held[Holds.MEDIAN])
        return dict(sorted(found.items()))

    @property
    def point(self) -> str | None:
        """The point forecast, or else the median."""
        return self.held.get(Holds.POINT, self.held.get(Holds.MEDIAN, self.held.get(50)))

    @property
    def intervals(self) -> dict[float, tuple[str, str]]:
        """The symmetric pairs of quantiles, by their level in percent."""
        quantiles = self.quantiles
        return {
            percent(1 - low / 50): (lower, upper)
            for low, lower in reversed(quantiles.items())
            if low < 50 and (upper := quantiles.get(percent(1 - low / 100)))
        }

    @property
    def bounds(self) -> tuple[str, str] | None:
        """An interval whose level is not known."""
        lower, upper = self.held.get(Holds.LOWER), self.held.get(Holds.UPPER)
        return (lower, upper) if lower and upper else None

    @property
    def sd(self) -> str | None:
        return self.held.get(Holds.SD)

    @property
    def draws(self) -> str | None:
        return self.held.get(Holds.DRAWS)

    def only(self, *kept: Holding) -> Model:
        return Model(self.name, {holds: c for holds, c in self.held.items() if holds in kept})

    @property
    def columns(self) -> list[str]:
        """Each once, the point forecast first."""
        first = [] if self.point is None else [self.point]
        return list(dict.fromkeys([*first, *self.quantiles.values(), *self.held.values()]))


def gather(schema: pa.Schema, columns: Sequence[str], arguments: Sequence[str]) -> dict[str, Held]:
    """The columns by the model that their names give, in the table's order."""
    roles = roles_of(columns, arguments)
    names = {plain(column): column for column in columns if column not in roles}
    found: dict[str, Held] = {}
    for column in columns:
        if pa.types.is_nested(schema.field(column).type):
            role = Role(column.removesuffix("-samples"), Holds.DRAWS)
        else:
            role = roles.get(column, Role(column, Holds.POINT))
        name = (
            role.model if role.model in columns else names.setdefault(plain(role.model), role.model)
        )
        found.setdefault(name, []).append((role.holds, column))
    return found


def assemble(schema: pa.Schema, name: str, columns: Held, interval: float | None) -> Model:
    levels: dict[Holding, Holding] = {}
    if interval:
        levels[Holds.LOWER], levels[Holds.UPPER] = bound_levels(percent(interval))
    held: dict[Holding, str] = {}
    for holds, column in columns:
        require_numbers(schema, column, nested=holds is Holds.DRAWS)
        holds = levels.get(holds, holds)
        if held.setdefault(holds, column) != column:
            raise ValueError(
                f"columns {held[holds]!r} and {column!r} both hold the {in_words(holds)} of model"
                f" {name!r}: drop or rename one"
            )
    return Model(name, held)


def refuse_numbers_as_text(name: str, chunks: Sequence[pa.Array]) -> None:
    """A model whose column was read as text must not go unnoticed."""
    sample = spread_sample(chunks)
    if looks_numeric(sample):
        odd = sample.filter(pc.invert(pc.match_substring_regex(sample, r"^-?\d*\.?\d+$")))
        raise ValueError(
            f"column {name!r} looks like forecasts but is text, such as"
            f" {(odd if len(odd) else sample)[0].as_py()!r}: make it numeric, or list the models"
            " with models=; or if it is an id, name it in series="
        )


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
