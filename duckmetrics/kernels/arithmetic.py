"""The operations that work value by value."""

from typing import Any

import numpy as np

from ..language.expression import Expr
from ..language.operations import CONSTANT, Arithmetic, Condition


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
        return np.where(holds, self.operand(then, expr), self.operand(otherwise, expr))

    def _calculate(self, expr: Expr) -> Any:
        assert isinstance(expr.op, Arithmetic), f"{type(self).__name__} has no {expr.op}"
        values = [self.operand(arg, expr) for arg in expr.args]
        shapes = {getattr(value, "shape", ()) for value in values} - {()}
        if len(shapes) == 1 and not isinstance(expr.op, Condition):
            for value in filter(self.is_scratch, values):
                return expr.op.numpy(*values, out=value)
        return expr.op.numpy(*values)
