"""The kinds of argument that a metric takes. A formula declares them with these annotations."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import Annotated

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


@dataclass(frozen=True)
class Scale:
    """A number for the series, made from its history by a formula of `(later, earlier)` values."""

    formula: Callable[[Expr, Expr], Expr]

    @property
    def name(self) -> str:
        return self.formula.__name__


def _whole_number(lowest: int) -> Parameter:
    return Parameter(
        Kind.NUMBER,
        f"a whole number from {lowest} up",
        lambda x: (x >= lowest) & (x < math.inf) & equal(x, floor(x)),
    )


_PROBABILITY = Parameter(Kind.NUMBER, "between 0 and 1", lambda x: (x >= 0) & (x <= 1))

Score = Expr
Series = Annotated[Expr, Parameter(Kind.POINTS)]
Number = Annotated[Expr, Parameter(Kind.NUMBER)]
Positive = Annotated[Expr, Parameter(Kind.NUMBER, "above 0", lambda x: x > 0)]
NonZero = Annotated[Expr, Parameter(Kind.NUMBER, "other than 0", lambda x: abs(x) > 0)]
Count = Annotated[Expr, _whole_number(0)]
Probability = Annotated[Expr, _PROBABILITY]
Level = Annotated[Expr, Parameter(Kind.NUMBER, "above 0 and below 1", lambda x: (x > 0) & (x < 1))]
Power = Annotated[
    Expr, Parameter(Kind.NUMBER, "at most 0 or at least 1", lambda x: (x <= 0) | (x >= 1))
]
Forecasts = Annotated[Expr, Parameter(Kind.FORECASTS)]
Quantiles = Annotated[Expr, replace(_PROBABILITY, kind=Kind.QUANTILES)]
Draws = Annotated[Expr, Parameter(Kind.DRAWS)]
Curves = Annotated[Expr, Parameter(Kind.CURVES)]
Grid = Annotated[Expr, Parameter(Kind.GRID)]

# A formula's `Scale` argument stands for these three in the function that users call.
PERIOD = replace(_whole_number(1), name="seasonal_period")
HISTORY = Parameter(Kind.HISTORY, name="history", required=False)
ORDER_BY = Parameter(Kind.TIMES, name="order_by", required=False)
