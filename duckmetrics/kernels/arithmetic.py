"""The operations that work value by value."""

from typing import Any

import numpy as np

from ..language.expression import Expr


def _priced(price: Any, x: Any, out: Any = None) -> Any:
    if not np.all(price):
        x = np.where((price == 0) & np.isinf(x), 0, x)
    return np.multiply(price, x, out=out)


# The vocabulary uses NumPy's names for all but the first.
ARITHMETIC: dict[str, Any] = {"priced": _priced} | {
    name: getattr(np, name)
    for name in (
        *("add", "subtract", "multiply", "divide", "square", "power", "absolute", "maximum"),
        *("sqrt", "exp", "log", "log1p", "floor", "arctan2"),
    )
}
TESTS = {
    name: getattr(np, name) for name in ("less", "less_equal", "equal", "logical_and", "logical_or")
}


class Evaluator:
    """Gives the value of an expression. A subclass adds an operation as a method of its name."""

    def __init__(self, known: dict[Expr, Any], shared: frozenset[Expr]) -> None:
        self.known, self.shared = known, shared

    def __call__(self, expr: Expr) -> Any:
        value = self.known.get(expr)
        if value is None:
            if expr.op in ARITHMETIC:
                value = self._calculate(expr)
            elif expr.op in TESTS:
                value = TESTS[expr.op](*(self.operand(arg, expr) for arg in expr.args))
            else:
                value = getattr(self, expr.op)(expr)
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

    def nonzero(self, expr: Expr) -> Any:
        value = self(expr.args[0])
        return np.where(value == 0, np.nan, value)

    def where(self, expr: Expr) -> Any:
        test, then, otherwise = expr.args
        holds = self.operand(test, expr)
        if np.ndim(holds) == 0:
            return self.operand(then if holds else otherwise, expr)
        if (then.detail, otherwise.detail) == (1, 0) and then.op == otherwise.op == "constant":
            return holds.astype(np.float64)
        return np.where(holds, self.operand(then, expr), self.operand(otherwise, expr))

    def _calculate(self, expr: Expr) -> Any:
        values = [self.operand(arg, expr) for arg in expr.args]
        shapes = {getattr(value, "shape", ()) for value in values} - {()}
        if len(shapes) == 1:
            for value in filter(self.is_scratch, values):
                return ARITHMETIC[expr.op](*values, out=value)
        return ARITHMETIC[expr.op](*values)
