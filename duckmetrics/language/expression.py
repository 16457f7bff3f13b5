"""The expression graph that a formula builds, and the ways to walk and rewrite it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from enum import IntEnum
from typing import Any, TypeAlias


class Per(IntEnum):
    """What an expression has one value for."""

    SERIES = 0
    POINT = 1
    CELL = 2  # within a point: a quantile level, a draw, or a place on a curve's grid


# Each takes a value for every point of a series and gives one for the series.
REDUCTIONS = frozenset({"total", "mean", "count", "largest", "smallest", "quantile"})
# Each takes a value for every cell of a point and gives one for the point.
CELL_REDUCTIONS = frozenset(
    {"cell_mean", "cell_largest", "cell_smallest", "cell_count", "nth", "integral"}
)

Operand: TypeAlias = "Expr | float"


class Expr:
    """A node of a formula. Equal nodes are one object, so shared work is found by identity."""

    __slots__ = ("args", "detail", "op", "per")
    op: str
    args: tuple[Expr, ...]
    detail: Any
    per: Per

    def __add__(self, other: Operand) -> Expr:
        return node("add", self, other)

    def __radd__(self, other: float) -> Expr:
        return node("add", other, self)

    def __sub__(self, other: Operand) -> Expr:
        return node("subtract", self, other)

    def __rsub__(self, other: float) -> Expr:
        return node("subtract", other, self)

    def __mul__(self, other: Operand) -> Expr:
        return node("multiply", self, other)

    def __rmul__(self, other: float) -> Expr:
        return node("multiply", other, self)

    def __truediv__(self, other: Operand) -> Expr:
        # A series whose denominator is zero has no score.
        if isinstance(other, Expr) and other.per == Per.SERIES:
            other = node("nonzero", other)
        return node("divide", self, other)

    def __pow__(self, other: Operand) -> Expr:
        return node("square", self) if other == 2 else node("power", self, other)

    def __neg__(self) -> Expr:
        return 0 - self  # unlike a change of sign, this never gives -0.0

    def __abs__(self) -> Expr:
        return node("absolute", self)

    def __lt__(self, other: Operand) -> Expr:
        return node("less", self, other)

    def __le__(self, other: Operand) -> Expr:
        return node("less_equal", self, other)

    def __gt__(self, other: Operand) -> Expr:
        return node("less", other, self)

    def __ge__(self, other: Operand) -> Expr:
        return node("less_equal", other, self)

    def __and__(self, other: Expr) -> Expr:
        return node("logical_and", self, other)

    def __or__(self, other: Expr) -> Expr:
        return node("logical_or", self, other)

    def __bool__(self) -> bool:
        raise TypeError("a formula has no value yet: branch with where(), not with if")


_NODES: dict[tuple[object, ...], Expr] = {}


def node(op: str, *operands: Operand, detail: object = None, per: Per | None = None) -> Expr:
    """The one node for this operation on these operands."""
    made = Expr()
    made.op, made.args, made.detail = op, tuple(map(as_expr, operands)), detail
    if per is not None:
        made.per = per
    elif op in REDUCTIONS:
        made.per = Per.SERIES
    elif op in CELL_REDUCTIONS:
        made.per = Per.POINT
    else:
        made.per = max((arg.per for arg in made.args), default=Per.SERIES)
    return _NODES.setdefault((op, made.args, repr(detail), made.per), made)


def as_expr(operand: Operand) -> Expr:
    return operand if isinstance(operand, Expr) else node("constant", detail=float(operand))


def argument(name: str, per: Per) -> Expr:
    """A value that the caller supplies."""
    return node("argument", detail=name, per=per)


def walk(roots: Iterable[Expr], stop_at: Collection[str] = ()) -> Iterator[Expr]:
    """Every node once, operands first, without looking inside the operations in `stop_at`."""
    seen: set[Expr] = set()

    def visit(expr: Expr) -> Iterator[Expr]:
        if expr not in seen:
            seen.add(expr)
            if expr.op not in stop_at:
                for arg in expr.args:
                    yield from visit(arg)
            yield expr

    for root in roots:
        yield from visit(root)


def outermost(roots: Iterable[Expr], ops: Collection[str]) -> list[Expr]:
    """The nodes of these operations that are not only found inside one another."""
    return [expr for expr in walk(roots, stop_at=ops) if expr.op in ops]


def reused(roots: Collection[Expr]) -> set[Expr]:
    """The nodes whose value is needed more than once."""
    uses = Counter(arg for expr in walk(roots) for arg in expr.args) + Counter(roots)
    return {expr for expr, times in uses.items() if times > 1}


def stages(
    roots: Iterable[Expr], ops: Collection[str], others: Collection[Expr] = ()
) -> list[list[Expr]]:
    """The nodes of these operations, and the `others`, in passes that need only earlier ones."""
    depth: dict[Expr, int] = {}
    passes: dict[int, list[Expr]] = {}
    for expr in walk(roots):
        depth[expr] = max((depth[arg] for arg in expr.args), default=0)
        if expr.op in ops or expr in others:
            depth[expr] += 1
            passes.setdefault(depth[expr], []).append(expr)
    return [passes[number] for number in sorted(passes)]


def rewrite(root: Expr, rule: Callable[[Expr], Expr]) -> Expr:
    """The expression with `rule` applied to every node, operands first."""
    done: dict[Expr, Expr] = {}
    for expr in walk([root]):
        args = tuple(done[arg] for arg in expr.args)
        done[expr] = rule(expr if args == expr.args else node(expr.op, *args, detail=expr.detail))
    return done[root]
