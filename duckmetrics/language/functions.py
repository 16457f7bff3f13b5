"""Operations that are themselves formulas. SQL has each one once, as a private macro."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from . import operations as ops
from .expression import Expr, Operand, Per, node, trace, walk

PLACE = node(ops.PLACE, per=Per.CELL)  # from 0 to 1 along the interval of a quadrature


@dataclass(frozen=True, eq=False, repr=False)
class Function(ops.Operation):
    """Works value by value. Its formula has no reduction."""

    formula: Callable[..., Expr]

    def __call__(self, *operands: Operand) -> Expr:
        return node(self, *operands)

    @cached_property
    def operands(self) -> list[Expr]:
        names = inspect.signature(self.formula).parameters
        return [node(ops.OPERAND, detail=name, per=Per.POINT) for name in names]

    @cached_property
    def body(self) -> Expr:
        return trace(self.formula, *self.operands)


FUNCTIONS: list[Function] = []


def function(formula: Callable[..., Expr]) -> Function:
    FUNCTIONS.append(Function(formula.__name__, formula))
    return FUNCTIONS[-1]


def integrate(height: Callable[[Expr], Expr], start: Operand, width: Operand) -> Expr:
    """The area under a smooth curve, in the formula of a `function`."""
    return width * node(ops.QUADRATURE, height(start + width * PLACE))


def held_fixed(quadrature: Expr) -> list[Expr]:
    """The parts of its curve that are the same at every place."""
    varying = (expr for expr in walk(quadrature.args) if expr.per == Per.CELL)
    return [arg for expr in varying for arg in expr.args if arg.per == Per.POINT]


@cache
def gauss_legendre() -> list[tuple[float, float]]:
    """The places from 0 to 1 at which a quadrature reads its curve, each with its weight."""
    places, weights = np.polynomial.legendre.leggauss(24)
    # Rounded, so that the SQL is the same on every platform.
    rule = np.round([(places + 1) / 2, weights / 2], 13)
    return list(zip(*rule.tolist(), strict=True))
