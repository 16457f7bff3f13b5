"""The vocabulary that metrics are written in, beside the arithmetic of `Expr` itself.

Formulas never mention missing points or weights: every reduction sees the counted points only,
and `weighted` turns a formula into its weighted form.
"""

import math
import sys
from collections.abc import Callable
from typing import Any

from . import operations as ops
from .expression import Expr, Operand, Per, as_expr, node, rewrite
from .undefined import can_be_nan

NULL = as_expr(math.nan)
EPSILON = sys.float_info.epsilon
ROUNDING = 100 * EPSILON  # a value this far below the largest in its series counts as zero
WEIGHT_TOLERANCE = 1e-12  # how near a running weight must be to a quantile to lie exactly on it


def where(condition: Expr, then: Operand, otherwise: Operand) -> Expr:
    return node(ops.WHERE, condition, then, otherwise)


def equal(left: Operand, right: Operand) -> Expr:
    return node(ops.EQUAL, left, right)


def maximum(left: Operand, right: Operand) -> Expr:
    return node(ops.MAXIMUM, left, right)


def minimum(left: Operand, right: Operand) -> Expr:
    return -maximum(-left, -right)


def sign(x: Expr) -> Expr:
    return where(x < 0, -1, where(x > 0, 1, x))


def over(above: Operand, below: Expr) -> Expr:
    """The quotient, for a divisor that cannot be zero. SQL then needs no guard."""
    return node(ops.PLAIN_DIVIDE, above, below)


def priced(price: Expr, x: Expr) -> Expr:
    """The product, but an infinite `x` costs nothing at a price of zero."""
    return node(ops.PRICED, price, x)


def sqrt(x: Expr) -> Expr:
    return node(ops.SQRT, x)


def exp(x: Expr) -> Expr:
    return node(ops.EXP, x)


def log(x: Expr) -> Expr:
    return node(ops.LOG, x)


def log1p(x: Expr) -> Expr:
    return node(ops.LOG1P, x)


def tanh(x: Expr) -> Expr:
    return node(ops.TANH, x)


def floor(x: Expr) -> Expr:
    return node(ops.FLOOR, x)


def arctan2(rise: Expr, run: Expr) -> Expr:
    return node(ops.ARCTAN2, rise, run)


def given(optional: Expr) -> Expr:
    """Whether the caller passed this argument, even if its value turns out to be missing."""
    return node(ops.GIVEN, detail=optional.detail)


def total(x: Expr, unless: Expr | None = None) -> Expr:
    return node(ops.TOTAL, x, *_optional(unless))


def mean(x: Expr, unless: Expr | None = None) -> Expr:
    return node(ops.MEAN, x, *_optional(unless))


def count(unless: Expr | None = None) -> Expr:
    """The number of points, whatever their weights."""
    return node(ops.COUNT, *_optional(unless))


def largest(x: Expr) -> Expr:
    return node(ops.LARGEST, x)


def smallest(x: Expr) -> Expr:
    x = as_expr(x)
    # DuckDB's min() would pass over a NaN.
    return -largest(-x) if can_be_nan(x) else node(ops.SMALLEST, x)


def quantile(x: Expr, share: Operand) -> Expr:
    """The value with this share of the points at or below it; midway where two values qualify."""
    share = as_expr(share)
    if share.per > Per.SERIES or (share.op is ops.CONSTANT and not 0 <= share.detail <= 1):
        raise TypeError("a quantile takes one share from 0 to 1, such as quantile(x, 0.9)")
    return node(ops.QUANTILE, x, share)


def median(x: Expr, unless: Expr | None = None) -> Expr:
    if unless is None:
        return quantile(x, 0.5)
    # The points that are left out go to the top, and the middle moves down to make up for them.
    kept = mean(where(unless, 0, 1))
    return where(kept > 0, quantile(where(unless, math.inf, x), kept / 2), NULL)


def covariance(x: Expr, y: Expr) -> Expr:
    # The second term cancels the rounding error of the means, so a constant series stays flat.
    x, y = x - mean(x), y - mean(y)
    return mean(x * y) - mean(x) * mean(y)


def variance(x: Expr) -> Expr:
    return maximum(covariance(x, x), 0)


def negligible(size: Expr) -> Expr:
    """Whether a point's non-negative `size` is zero at the scale of its series."""
    return node(ops.NEGLIGIBLE, size, size <= ROUNDING * largest(size))


def within_rounding(spread: Expr, magnitude: Expr) -> Expr:
    """Whether a spread is no more than the rounding error of values of this magnitude."""
    return spread <= ROUNDING * magnitude


def cell_mean(x: Expr) -> Expr:
    return node(ops.CELL_MEAN, x)


def cell_largest(x: Expr) -> Expr:
    return node(ops.CELL_LARGEST, x)


def cell_smallest(x: Expr) -> Expr:
    return -cell_largest(-x) if can_be_nan(x) else node(ops.CELL_SMALLEST, x)


def cell_count(cells: Expr) -> Expr:
    return node(ops.CELL_COUNT, cells)


def rank() -> Expr:
    """A cell's place in its point, from 1. Draws are in ascending order."""
    return node(ops.RANK, per=Per.CELL)


def nth(cells: Expr, place: Operand) -> Expr:
    return node(ops.NTH, cells, place)


def integral(x: Expr, grid: Expr, *, signed: bool = False) -> Expr:
    """Composite Simpson's rule. Unless `signed`, a panel that comes out negative is a trapezoid."""
    return node(ops.INTEGRAL, x, grid, detail=signed)


def simpson_weights(left: Any, right: Any) -> tuple[Any, Any, Any]:
    """The weights of a panel's three points, from its two widths: expressions or arrays."""
    sixth = (left + right) / 6
    return (
        sixth * (2 - right / left),
        sixth * ((left + right) / left) * ((left + right) / right),
        sixth * (2 - left / right),
    )


def trapezoid(width: Any, first: Any, last: Any) -> Any:
    return width * (first + last) / 2


def require(x: Expr, valid: Expr, rule: str, got: Expr) -> Expr:
    """`x`, in a formula that is an error wherever `got` is known and not `valid`."""
    return node(ops.REQUIRE, x, where(valid, NULL, got), detail=rule)


def bounded_below(x: Expr, valid: Callable[[Expr], Expr], rule: str) -> Expr:
    """The argument `x`, whose lowest value in each series must be `valid`."""
    lowest = smallest(cell_smallest(x) if x.per == Per.CELL else x)
    return require(x, valid(lowest), f"{x.detail} must be {rule}", got=lowest)


def weighted(formula: Expr, weight: Expr) -> Expr:
    """The formula with each point counted `weight` times."""

    def weigh(expr: Expr) -> Expr:
        if expr.op is ops.QUANTILE:
            return where(largest(weight) < math.inf, node(ops.QUANTILE, *expr.args, weight), NULL)
        if expr.op in (ops.TOTAL, ops.MEAN):
            x, *unless = expr.args
            summed = total(weight * x, *unless)
            return summed / total(weight, *unless) if expr.op is ops.MEAN else summed
        return expr

    return rewrite(formula, weigh)


def _optional(unless: Expr | None) -> tuple[Expr, ...]:
    if unless is not None and as_expr(unless).per == Per.SERIES:
        raise TypeError("unless must be a condition on each point, such as unless=actual == 0")
    return () if unless is None else (unless,)
