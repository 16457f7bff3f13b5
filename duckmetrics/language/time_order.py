"""The vocabulary for a series in time order. A formula that uses it gets `order_by`.

A lag is a derived column: it is made from the ordered series before any point is left out, so it
neither jumps over a missing point nor crosses into another series.
"""

from collections.abc import Callable, Iterable

from . import operations as ops
from .expression import Expr, Operand, Per, as_expr, node, outermost, walk
from .parameters import whole_number
from .vocabulary import require

SHIFT = ops.Operation("shift")
PERIODS_LEFT = ops.Operation("periods_left")
OVER_LAGS = ops.Reduction("over_lags")
# What the term of `over_lags` is written in.
LAG = node(ops.Operation("lag"), per=Per.CELL)
PRODUCTS = node(ops.Operation("products"), per=Per.CELL)


def lag(x: Expr, steps: Operand = 1) -> Expr:
    """`x` as it was this many places earlier. A point counts only if it has such a value."""
    steps = as_expr(steps)
    return _in_whole_steps(_shifted(x, steps), steps)


def periods_left() -> Expr:
    """The number of places from a point to the end of its series, its own included."""
    return node(PERIODS_LEFT, per=Per.POINT)


def over_lags(x: Expr, lags: Operand, term: Callable[[Expr, Expr], Expr]) -> Expr:
    """The sum of `term(k, products)` for each lag k up to `lags` that fits in the series.

    `products` is the sum of `x` times `x` k places earlier, over the pairs of counted points.
    """
    return _in_whole_steps(node(OVER_LAGS, x, lags, term(LAG, PRODUCTS)), as_expr(lags))


def derived_in(formulas: Iterable[Expr]) -> list[Expr]:
    return [expr for expr in walk(formulas) if expr.op in (SHIFT, PERIODS_LEFT)]


def needs_whole_series(formulas: Iterable[Expr]) -> bool:
    """Whether the score cannot be put together from parts of a series, or from several."""
    return any(expr.op is OVER_LAGS for expr in walk(formulas))


def _shifted(x: Expr, steps: Expr) -> Expr:
    """Only arguments are shifted, so the rest of the formula is arithmetic as usual."""
    if x.per == Per.SERIES:
        return x
    if x.op is ops.ARGUMENT:
        return node(SHIFT, x, steps)
    if x.op is SHIFT:
        return node(SHIFT, x.args[0], x.args[1] + steps)
    if x.op is PERIODS_LEFT:
        return x + steps
    return node(x.op, *(_shifted(arg, steps) for arg in x.args), detail=x.detail)


def _in_whole_steps(x: Expr, steps: Expr) -> Expr:
    """`x`, in a formula that is an error unless `steps` is a whole number from 1 up."""
    rule = whole_number(1)
    if steps.op is ops.CONSTANT and steps.detail >= 1 and steps.detail.is_integer():
        return x
    if steps.op is ops.CONSTANT or steps.per != Per.SERIES or outermost([steps], ops.REDUCTIONS):
        raise TypeError(f"a lag must be {rule.rule}, or an argument such as `steps: Steps`")
    assert rule.valid
    name = steps.detail if steps.op is ops.ARGUMENT else "a lag"
    return require(x, rule.valid(steps), f"{name} must be {rule.rule}", steps)
