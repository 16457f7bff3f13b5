"""The operations that work value by value."""

from functools import cache
from typing import Any

import numpy as np

from ..language.expression import Expr, reused
from ..language.functions import PLACE, Function, gauss_legendre, held_fixed
from ..language.operations import CONSTANT, Arithmetic, Condition
from .lists import select


class Evaluator:
    """Gives the value of an expression. A method named after an operation takes it over."""

    def __init__(self, known: dict[Expr, Any], shared: frozenset[Expr]) -> None:
        self.known, self.shared = known, shared

    def __call__(self, expr: Expr) -> Any:
        value = self.known.get(expr)
        if value is None:
            value = getattr(self, expr.op.name, self._calculate)(expr)
            if expr in self.shared:
                self.known[expr] = value
        return value

    def operand(self, arg: Expr, of: Expr) -> Any:
        """The value of `arg`, in a shape that `of` can use."""
        return self(arg)

    def is_scratch(self, value: Any) -> bool:
        """Whether this is an array that nothing else will read, so that it can be overwritten."""
        is_own = type(value) is np.ndarray and value.base is None and value.ndim > 0
        return is_own and id(value) not in map(id, self.known.values())

    def constant(self, expr: Expr) -> Any:
        return expr.detail

    def where(self, expr: Expr) -> Any:
        test, then, otherwise = expr.args
        holds = self.operand(test, expr)
        if np.ndim(holds) == 0:
            return self.operand(then if holds else otherwise, expr)
        if (then.detail, otherwise.detail) == (1, 0) and then.op is otherwise.op is CONSTANT:
            return holds.astype(np.float64)
        return select(holds, self.operand(then, expr), self.operand(otherwise, expr))

    def _calculate(self, expr: Expr) -> Any:
        values = [self.operand(arg, expr) for arg in expr.args]
        if isinstance(expr.op, Function):
            return _apply(expr.op, values)
        assert isinstance(expr.op, Arithmetic), f"{type(self).__name__} has no {expr.op}"
        shapes = {getattr(value, "shape", ()) for value in values} - {()}
        if len(shapes) == 1 and not isinstance(expr.op, Condition):
            for value in filter(self.is_scratch, values):
                return expr.op.numpy(*values, out=value)
        return expr.op.numpy(*values)


def _apply(function: Function, values: list[Any]) -> Any:
    known = dict(zip(function.operands, values, strict=True))
    result = _Body(known, _shared_in(function))(function.body)
    shape = np.broadcast_shapes(*map(np.shape, values))
    return result if np.shape(result) == shape else np.full(shape, result)


@cache
def _shared_in(function: Function) -> frozenset[Expr]:
    return frozenset(reused([function.body]))


class _Body(Evaluator):
    """The formula of a function."""

    def where(self, expr: Expr) -> Any:
        test, then, otherwise = expr.args
        holds = self(test)
        if not (times := np.count_nonzero(holds)):
            return self(otherwise)
        if times == np.size(holds):
            return self(then)
        return select(holds, self(then), self(otherwise))

    def quadrature(self, expr: Expr) -> Any:
        fixed = {part: self(part) for part in held_fixed(expr)}
        together = np.broadcast(0, *fixed.values())
        area = 0
        # Several places at a time for a few values, and one at a time for many.
        rule = np.array(gauss_legendre())
        for part in np.array_split(rule, min(together.size // 1000 + 1, len(rule))):
            places, weights = part.T.reshape(2, -1, *[1] * together.ndim)
            heights = Evaluator(fixed | {PLACE: places}, self.shared)(expr.args[0])
            area += (weights * heights).sum(axis=0)
        return area
