"""The expression graph that a formula builds, and the ways to walk and rewrite it."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from contextvars import ContextVar
from decimal import Decimal
from enum import IntEnum
from functools import partial
from numbers import Real
from operator import is_
from typing import Any

from . import operations as ops
from .mistakes import NOT_A_CONDITION, HasNoValue
from .operations import Operation


class Per(IntEnum):
    """What an expression has one value for."""

    SERIES = 0
    POINT = 1
    CELL = 2  # within a point: a quantile level, a draw, or a place on a curve's grid


type Operand = Expr | float
_tracing = ContextVar("tracing", default=False)


class Expr(HasNoValue):
    """A node of a formula. Equal nodes are one object, so shared work is found by identity."""

    __slots__ = ("args", "detail", "op", "per")
    op: Operation
    args: tuple[Expr, ...]
    detail: Any
    per: Per

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickled formula, as Spark's workers get it, is made of the nodes that are there."""
        return partial(node, detail=self.detail, per=self.per), (self.op, *self.args)

    def __add__(self, other: Operand) -> Expr:
        return node(ops.ADD, self, other)

    def __radd__(self, other: float) -> Expr:
        return node(ops.ADD, other, self)

    def __sub__(self, other: Operand) -> Expr:
        return node(ops.SUBTRACT, self, other)

    def __rsub__(self, other: float) -> Expr:
        return node(ops.SUBTRACT, other, self)

    def __mul__(self, other: Operand) -> Expr:
        return node(ops.SQUARE, self) if other is self else node(ops.MULTIPLY, self, other)

    def __rmul__(self, other: float) -> Expr:
        return node(ops.MULTIPLY, other, self)

    def __truediv__(self, other: Operand) -> Expr:
        # A series whose denominator is zero has no score.
        if isinstance(other, Expr) and other.per == Per.SERIES:
            other = node(ops.NONZERO, other)
        return node(ops.DIVIDE, self, other)

    def __rtruediv__(self, other: float) -> Expr:
        return as_expr(other) / self

    def __pow__(self, other: Operand) -> Expr:
        if as_expr(other) is as_expr(2):
            return node(ops.SQUARE, self)
        # At minus infinity, NumPy takes this power as a root and DuckDB does not.
        if as_expr(other) is as_expr(0.5):
            return node(ops.SQRT, self)
        return node(ops.POWER, self, other)

    def __rpow__(self, other: float) -> Expr:
        return node(ops.POWER, other, self)

    def __pos__(self) -> Expr:
        return self

    def __neg__(self) -> Expr:
        return 0 - self  # unlike a change of sign, this never gives -0.0

    def __abs__(self) -> Expr:
        return node(ops.ABSOLUTE, self)

    def __lt__(self, other: Operand) -> Expr:
        return node(ops.LESS, self, other)

    def __le__(self, other: Operand) -> Expr:
        return node(ops.LESS_EQUAL, self, other)

    def __gt__(self, other: Operand) -> Expr:
        return node(ops.LESS, other, self)

    def __ge__(self, other: Operand) -> Expr:
        return node(ops.LESS_EQUAL, other, self)

    def __eq__(self, other: Any) -> Any:
        """In a formula, a condition on the values. Elsewhere, whether the nodes are the same."""
        return node(ops.EQUAL, self, other) if _tracing.get() else self is other

    def __ne__(self, other: Any) -> Any:
        return ~(self == other) if _tracing.get() else self is not other

    __hash__ = object.__hash__

    def __invert__(self) -> Expr:
        return node(ops.NOT, self)

    def __and__(self, other: Expr) -> Expr:
        return node(ops.AND, self, other)

    def __or__(self, other: Expr) -> Expr:
        return node(ops.OR, self, other)


_NODES: dict[tuple[object, ...], Expr] = {}


def trace[Traced](formula: Callable[..., Traced], *arguments: Expr) -> Traced:
    """What a formula builds from these arguments."""
    token = _tracing.set(True)
    try:
        return formula(*arguments)
    finally:
        _tracing.reset(token)


def node(op: Operation, *operands: Operand, detail: object = None, per: Per | None = None) -> Expr:
    """The one node for this operation on these operands."""
    made = Expr()
    made.op = op
    made.args = tuple(
        _as_condition(operand) if at in op.conditions else as_number(operand)
        for at, operand in enumerate(operands)
    )
    made.detail = detail
    if per is not None:
        made.per = per
    elif op in ops.REDUCTIONS:
        made.per = Per.SERIES
    elif op in ops.CELL_REDUCTIONS:
        made.per = Per.POINT
    else:
        made.per = max((arg.per for arg in made.args), default=Per.SERIES)
    return _NODES.setdefault((op, made.args, repr(detail), made.per), made)


def as_expr(operand: Operand) -> Expr:
    if isinstance(operand, Expr):
        return operand
    if not isinstance(operand, Real | Decimal):
        raise TypeError(
            f"a formula holds only its arguments and single numbers, not {type(operand).__name__}."
            " Pass values for each point as an argument, such as `price: Series`"
        )
    return node(ops.CONSTANT, detail=float(operand))


def as_number(operand: Operand) -> Expr:
    """A condition counts as 1 where it holds, and as 0 elsewhere."""
    expr = as_expr(operand)
    return node(ops.WHERE, expr, 1, 0) if _is_condition(expr) else expr


def _as_condition(operand: Operand) -> Expr:
    if not _is_condition(expr := as_expr(operand)):
        raise TypeError(NOT_A_CONDITION)
    return expr


def _is_condition(expr: Expr) -> bool:
    return isinstance(expr.op, ops.Condition) or expr.op is ops.GIVEN


def argument(name: str, per: Per) -> Expr:
    """A value that the caller supplies."""
    return node(ops.ARGUMENT, detail=name, per=per)


def walk(roots: Iterable[Expr], stop_at: Collection[Operation] = ()) -> Iterator[Expr]:
    """Every node once, operands first, without looking inside the operations in `stop_at`."""
    seen: dict[Expr, None] = {}

    def visit(exprs: Iterable[Expr]) -> None:
        for expr in exprs:
            if expr not in seen:
                if expr.args and expr.op not in stop_at:
                    visit(expr.args)
                seen[expr] = None

    visit(roots)
    return iter(seen)


def outermost(roots: Iterable[Expr], wanted: Collection[Operation]) -> list[Expr]:
    """The nodes of these operations that are not only found inside one another."""
    return [expr for expr in walk(roots, stop_at=wanted) if expr.op in wanted]


def reused(roots: Collection[Expr]) -> set[Expr]:
    """The nodes whose value is needed more than once."""
    uses = Counter(arg for expr in walk(roots) for arg in expr.args) + Counter(roots)
    return {expr for expr, times in uses.items() if times > 1}


def stages(
    roots: Iterable[Expr], wanted: Collection[Operation], others: Collection[Expr] = ()
) -> list[list[Expr]]:
    """The nodes of these operations, and the `others`, in passes that need only earlier ones."""
    depth: dict[Expr, int] = {}
    passes: dict[int, list[Expr]] = {}
    for expr in walk(roots):
        depth[expr] = max((depth[arg] for arg in expr.args), default=0)
        if expr.op in wanted or expr in others:
            depth[expr] += 1
            passes.setdefault(depth[expr], []).append(expr)
    return [passes[number] for number in sorted(passes)]


def rewrite(root: Expr, rule: Callable[[Expr], Expr]) -> Expr:
    """The expression with `rule` applied to every node, operands first."""
    done: dict[Expr, Expr] = {}
    for expr in walk([root]):
        args = [done[arg] for arg in expr.args]
        unchanged = all(map(is_, args, expr.args, strict=True))
        done[expr] = rule(expr if unchanged else node(expr.op, *args, detail=expr.detail))
    return done[root]
