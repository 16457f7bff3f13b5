"""The kinds of argument that a metric takes. A formula declares them with these annotations."""

import inspect
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import Annotated, get_args

from .expression import Expr, Per, argument
from .vocabulary import equal, floor


class Kind(Enum):
    POINTS = auto()  # a number for each point
    NUMBER = auto()  # one for the series
    HISTORY = auto()  # the values that give a scale
    TIMES = auto()  # what puts those values in order
    FORECASTS = auto()  # for each quantile level, a number for each point
    QUANTILES = auto()  # those levels
    DRAWS = auto()  # any count of numbers for each point
    CURVES = auto()  # for each curve, a number for each place on a grid
    GRID = auto()  # those places


class Part(Enum):
    """What an argument stands for, so that a backtest knows which column or number to give it."""

    ACTUAL = auto()
    POINT = auto()  # a model's point forecast
    BASELINE = auto()  # another model's
    LOWER = auto()
    UPPER = auto()
    QUANTILE_FORECAST = auto()  # of one quantile
    SPREAD = auto()  # the standard deviation of a normal forecast
    WEIGHTS = auto()
    SCALE = auto()  # of the point's series
    COLUMN = auto()  # any other number for each point
    LEVEL = auto()  # of an interval
    QUANTILE = auto()  # that a forecast is of
    PERIOD = auto()
    SETTING = auto()  # any other number for the series


# The parts that a plain `Series` plays under these names.
_USUAL_PARTS = {
    **dict.fromkeys(("actual", "y_true"), Part.ACTUAL),
    **dict.fromkeys(("predicted", "y_pred"), Part.POINT),
    "baseline": Part.BASELINE,
    "lower": Part.LOWER,
    "upper": Part.UPPER,
}
PAIRED = (Kind.POINTS, Kind.FORECASTS, Kind.DRAWS, Kind.CURVES)  # must list the same points
NESTED = (Kind.FORECASTS, Kind.DRAWS, Kind.CURVES)
AXES = (Kind.QUANTILES, Kind.GRID)


@dataclass(frozen=True)
class Parameter:
    kind: Kind
    rule: str = ""  # completes "<name> must be ..."
    valid: Callable[[Expr], Expr] | None = None
    name: str = ""
    required: bool = True
    default: float | None = None
    # Not compared, so that the metrics of a bundle share an argument whatever they take it for.
    part: Part | None = field(default=None, compare=False)
    by_row: bool = False  # whether an aggregate lets this number differ from row to row

    @property
    def omissible(self) -> bool:
        """Whether leaving it out means something other than passing a value."""
        return not self.required and self.default is None

    @property
    def expr(self) -> Expr:
        per = {Kind.NUMBER: Per.SERIES, Kind.POINTS: Per.POINT}.get(self.kind, Per.CELL)
        return argument(self.name, per)

    @property
    def complaint(self) -> str:
        return f"{self.name} must be {self.rule}"

    def as_column(self) -> Parameter:
        return replace(self, kind=Kind.POINTS)


@dataclass(frozen=True)
class Scale:
    """A number for the series, made from its history by a formula of `(later, earlier)` values."""

    formula: Callable[[Expr, Expr], Expr]

    @property
    def name(self) -> str:
        return self.formula.__name__

    @property
    def field(self) -> str:
        """Its name in the struct of scales."""
        return self.name.removesuffix("_scale")

    @property
    def expr(self) -> Expr:
        return argument(self.name, Per.SERIES)

    def as_column(self) -> Parameter:
        return Parameter(Kind.POINTS, "above 0", lambda x: x > 0, self.name, part=Part.SCALE)


def declared_by(
    formula: inspect.Signature, defaults: Mapping[str, float | None]
) -> list[Parameter | Scale]:
    """What the annotations of a formula say about each of its arguments."""
    found: list[Parameter | Scale] = []
    for name, slot in formula.parameters.items():
        notes = {type(note): note for note in get_args(slot.annotation)}
        declared = notes.get(Parameter) or notes.get(Scale)
        if isinstance(declared, Parameter):
            plain = {Kind.POINTS: _USUAL_PARTS.get(name, Part.COLUMN), Kind.NUMBER: Part.SETTING}
            part = notes.get(Part, plain.get(declared.kind))
            required, default = name not in defaults, defaults.get(name)
            declared = replace(declared, name=name, required=required, default=default, part=part)
        elif not isinstance(declared, Scale):
            raise TypeError(f"say what {name} is: write `{name}: Series` or `{name}: Number`")
        found.append(declared)
    return found


def _setting(rule: str = "", valid: Callable[[Expr], Expr] | None = None) -> Parameter:
    return Parameter(Kind.NUMBER, rule, valid)


def whole_number(lowest: int) -> Parameter:
    return _setting(
        f"a whole number from {lowest} up",
        lambda x: (x >= lowest) & (x < math.inf) & equal(x, floor(x)),
    )


_PROBABILITY = _setting("between 0 and 1", lambda x: (x >= 0) & (x <= 1))
_LEVEL = _setting("above 0 and below 1", lambda x: (x > 0) & (x < 1))

Score = Expr

Series = Annotated[Expr, Parameter(Kind.POINTS)]
Actual = Annotated[Series, Part.ACTUAL]
Point = Annotated[Series, Part.POINT]
Baseline = Annotated[Series, Part.BASELINE]
Lower = Annotated[Series, Part.LOWER]
Upper = Annotated[Series, Part.UPPER]
QuantileForecast = Annotated[Series, Part.QUANTILE_FORECAST]
Spread = Annotated[Series, Part.SPREAD]

Number = Annotated[Expr, _setting()]
Flag = Annotated[Expr, _setting("true or false", lambda x: equal(x, 0) | equal(x, 1))]
Positive = Annotated[Expr, _setting("above 0", lambda x: x > 0)]
NonZero = Annotated[Expr, _setting("other than 0", lambda x: abs(x) > 0)]
Power = Annotated[Expr, _setting("at most 0 or at least 1", lambda x: (x <= 0) | (x >= 1))]
Count = Annotated[Expr, whole_number(0)]
Steps = Annotated[Expr, whole_number(1)]
Period = Annotated[Steps, Part.PERIOD]
Probability = Annotated[Expr, _PROBABILITY]
Quantile = Annotated[Expr, replace(_PROBABILITY, by_row=True), Part.QUANTILE]
Level = Annotated[Expr, _LEVEL, Part.LEVEL]

Forecasts = Annotated[Expr, Parameter(Kind.FORECASTS)]
Quantiles = Annotated[Expr, replace(_PROBABILITY, kind=Kind.QUANTILES)]
Draws = Annotated[Expr, Parameter(Kind.DRAWS)]
Curves = Annotated[Expr, Parameter(Kind.CURVES)]
Grid = Annotated[Expr, Parameter(Kind.GRID)]

# A formula's `Scale` argument stands for these three in the function that users call.
PERIOD = replace(whole_number(1), name="seasonal_period", part=Part.PERIOD)
HISTORY = Parameter(Kind.HISTORY, name="history", required=False)
ORDER_BY = Parameter(Kind.TIMES, name="order_by", required=False)
