"""Which values can be undefined in SQL, and as what. Only those pay for a guard.

An argument of a counted point is defined. A number for the series is NULL when it is undefined.
Arithmetic can make a NaN, and a reduction can give either.
"""

import math
from functools import cache

from . import operations as ops
from .expression import Expr, Per


@cache
def can_be_null(expr: Expr) -> bool:
    if expr.op is ops.CONSTANT:
        return math.isnan(expr.detail)
    if isinstance(expr.op, ops.Condition) or nulls_become_nan(expr):
        return False
    return expr.per == Per.SERIES or any(map(can_be_null, expr.args))


@cache
def can_be_nan(expr: Expr) -> bool:
    if isinstance(expr.op, ops.Reduction):
        picks = expr.op in (ops.LARGEST, ops.SMALLEST)
        return can_be_nan(expr.args[0]) if picks else expr.op is not ops.COUNT
    if not expr.args or isinstance(expr.op, ops.Condition):
        return expr.op is ops.OPERAND
    if nulls_become_nan(expr) and any(map(can_be_null, expr.args)):
        return True
    return not _stays_defined(expr) or any(map(can_be_nan, expr.args))


def nulls_become_nan(expr: Expr) -> bool:
    """A reduction would skip a NULL that `where` picks at some points only, so it picks NaN."""
    if expr.op is ops.WHERE:
        return expr.per > Per.SERIES
    return isinstance(expr.op, ops.Arithmetic) and ":nan" in expr.op.sql


def _stays_defined(expr: Expr) -> bool:
    finite = [a.detail for a in expr.args if a.op is ops.CONSTANT and math.isfinite(a.detail)]
    if expr.op is ops.ADD and all(arg.op is ops.ABSOLUTE for arg in expr.args):
        return True
    if expr.op in (ops.ADD, ops.SUBTRACT):
        return bool(finite)
    if expr.op in (ops.MULTIPLY, ops.DIVIDE):
        return any(finite)
    if isinstance(expr.op, ops.Arithmetic):
        return expr.op.stays_defined
    return expr.op in (ops.CELL_LARGEST, ops.CELL_SMALLEST, ops.CELL_COUNT, ops.NTH, ops.REQUIRE)
