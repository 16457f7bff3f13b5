"""Every operation of a formula, declared once with its meaning in NumPy and in SQL.

An undefined value is NaN in NumPy. In SQL it is NULL or NaN, and DuckDB's functions treat the two
differently, so a template asks for the one that gives NumPy's answer: `{0:nan}` or `{0:null}`.
"""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

NAN, INFINITY = "'nan'::DOUBLE", "'inf'::DOUBLE"


@dataclass(frozen=True, eq=False, repr=False)
class Operation:
    """NumPy's evaluators run one that is not `Arithmetic` with their method of its name."""

    name: str
    _: KW_ONLY
    conditions: tuple[int, ...] = ()  # the places of the operands that are true or false

    def __post_init__(self) -> None:
        _DECLARED[self.name] = self

    def __repr__(self) -> str:
        return self.name

    def __reduce__(self) -> tuple[Any, ...]:
        return _declared, (self.name,)


_DECLARED: dict[str, Operation] = {}


def _declared(name: str) -> Operation:
    return _DECLARED[name]


@dataclass(frozen=True, eq=False, repr=False)
class Arithmetic(Operation):
    """Works value by value."""

    numpy: Callable[..., Any]  # takes `out`, as a ufunc does
    sql: str
    _: KW_ONLY
    stays_defined: bool = False  # whether defined operands always give a defined value
    as_macro: bool = False  # whether the SQL is long enough to be a private macro


class Condition(Arithmetic):
    """True or false. As in IEEE arithmetic, an undefined value is not less, greater or equal."""


@dataclass(frozen=True, eq=False, repr=False)
class Reduction(Operation):
    """Takes a value for every point of a series, and gives one for the series."""

    combine: np.ufunc | None = None  # joins the results for two parts of a series
    empty: float = np.nan  # the result for a part with no points
    over_rows: str | None = None  # DuckDB's aggregate
    over_list: str | None = None  # DuckDB's list function

    def __post_init__(self) -> None:
        super().__post_init__()
        REDUCTIONS.add(self)


@dataclass(frozen=True, eq=False, repr=False)
class CellReduction(Operation):
    """Takes a value for every cell of a point, and gives one for the point."""

    combine: np.ufunc | None = None
    over_list: str | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        CELL_REDUCTIONS.add(self)


REDUCTIONS: set[Operation] = set()
CELL_REDUCTIONS: set[Operation] = set()


def _priced(price: Any, x: Any, out: Any = None) -> Any:
    if not np.all(price):
        x = np.where((price == 0) & np.isinf(x), 0, x)
    return np.multiply(price, x, out=out)


def _nonzero(x: Any, out: Any = None) -> Any:
    return np.where(x == 0, np.nan, x)


CONSTANT = Operation("constant")
ARGUMENT = Operation("argument")
GIVEN = Operation("given")  # whether the caller passed an argument
RANK = Operation("rank")  # a cell's place in its point
OPERAND = Operation("function_operand")  # within a function's formula, any value at all
PLACE = Operation("place")  # where a quadrature reads its curve
REQUIRE = Operation("require")  # a check on the input, which a program sets apart

ADD = Arithmetic("add", np.add, "({0} + {1})")
SUBTRACT = Arithmetic("subtract", np.subtract, "({0} - {1})")
MULTIPLY = Arithmetic("multiply", np.multiply, "({0} * {1})")
DIVIDE = Arithmetic("divide", np.divide, "({0} / {1})")
PLAIN_DIVIDE = Arithmetic("plain_divide", np.divide, "({0} / {1})")  # by what cannot be zero
PRICED = Arithmetic("priced", _priced, "CASE WHEN {0} = 0 AND isinf({1}) THEN 0 ELSE {0} * {1} END")
NONZERO = Arithmetic("nonzero", _nonzero, "nullif({0}, 0)")
SQUARE = Arithmetic("square", np.square, "({0} * {0})", stays_defined=True)
POWER = Arithmetic("power", np.power, "pow({0:nan}, {1:nan})")
ABSOLUTE = Arithmetic("absolute", np.absolute, "abs({0})", stays_defined=True)
MAXIMUM = Arithmetic("maximum", np.maximum, "greatest({0:nan}, {1:nan})", stays_defined=True)
FLOOR = Arithmetic("floor", np.floor, "floor({0})", stays_defined=True)
EXP = Arithmetic("exp", np.exp, "exp({0})", stays_defined=True)
TANH = Arithmetic("tanh", np.tanh, "tanh({0})", stays_defined=True)
ARCTAN2 = Arithmetic("arctan2", np.arctan2, "atan2({0}, {1})", stays_defined=True)
# DuckDB 1.x raises an error where IEEE arithmetic has an answer for these.
SQRT = Arithmetic(
    "sqrt", np.sqrt, f"CASE WHEN {{0}} < 0 THEN {NAN} ELSE sqrt({{0}}) END", as_macro=True
)
LOG = Arithmetic(
    "log",
    np.log,
    f"CASE WHEN {{0}} > 0 THEN ln({{0}}) WHEN {{0}} = 0 THEN -{INFINITY} ELSE {NAN} END",
    as_macro=True,
)
LOG1P = Arithmetic(
    "log1p",
    np.log1p,
    # The first form keeps the digits of a small x that 1 + x loses.
    "CASE WHEN abs({0}) < 0.05 THEN 2 * atanh({0} / (2 + {0}))"
    f" WHEN {{0}} > -1 THEN ln(1 + {{0}}) WHEN {{0}} = -1 THEN -{INFINITY} ELSE {NAN} END",
    as_macro=True,
)

# DuckDB holds NaN to be equal to itself, and greater than every number.
LESS = Condition("less", np.less, "({0} < {1:null})")
LESS_EQUAL = Condition("less_equal", np.less_equal, "({0} <= {1:null})")
EQUAL = Condition("equal", np.equal, "({0} = {1:null})")
AND = Condition("logical_and", np.logical_and, "({0} AND {1})", conditions=(0, 1))
OR = Condition("logical_or", np.logical_or, "({0} OR {1})", conditions=(0, 1))
NOT = Condition("logical_not", np.logical_not, "({0} IS NOT TRUE)", conditions=(0,))
# Its second operand is the exact condition, which NumPy can often do without.
NEGLIGIBLE = Condition("negligible", lambda size, exactly: exactly, "{1}", conditions=(1,))
WHERE = Arithmetic(
    "where", np.where, "CASE WHEN {0} THEN {1} ELSE {2} END", conditions=(0,), stays_defined=True
)

# The condition, if there is one, marks the points to leave out.
TOTAL = Reduction("total", np.add, 0, "sum", "list_sum", conditions=(1,))
COUNT = Reduction("count", np.add, 0, "count", "list_count", conditions=(0,))
LARGEST = Reduction("largest", np.maximum, -np.inf, "max", "list_max")
SMALLEST = Reduction("smallest", np.minimum, np.inf, "min", "list_min")  # of defined values only
MEAN = Reduction("mean", over_rows="avg", over_list="list_avg", conditions=(1,))
QUANTILE = Reduction("quantile")  # needs all of the values at once

CELL_MEAN = CellReduction("cell_mean", over_list="list_avg")
CELL_LARGEST = CellReduction("cell_largest", np.maximum, "list_max")
CELL_SMALLEST = CellReduction("cell_smallest", np.minimum, "list_min")  # of defined values only
CELL_COUNT = CellReduction("cell_count", over_list="len")
NTH = CellReduction("nth")
INTEGRAL = CellReduction("integral")
QUADRATURE = CellReduction("quadrature")
