"""The operations that work value by value."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypeAlias

from ..language import operations as ops
from ..language.expression import Expr
from ..language.undefined import can_be_nan, can_be_null, nulls_become_nan
from .text import PRIVATE, Macro, private

Known: TypeAlias = Mapping[Expr, str]  # the SQL for arguments and for reductions


def render(expr: Expr, known: Known) -> str:
    """The SQL for a value. A known reduction or number must be NULL, not NaN, when undefined."""
    if expr in known:
        return known[expr]
    if expr.op is ops.CONSTANT:
        return _constant(expr.detail)
    assert isinstance(expr.op, ops.Arithmetic), f"the SQL for {expr.op} is not known"
    if expr.op.as_macro:
        return private(expr.op.name, *(render(arg, known) for arg in expr.args))
    operands = [_Operand(arg, known) for arg in expr.args]
    if expr.op is ops.WHERE:
        test, *branches = operands
        kind = "nan" if nulls_become_nan(expr) else ""
        return expr.op.sql.format(test, *(_double(format(each, kind)) for each in branches))
    return expr.op.sql.format(*operands)


def defined(number: str) -> str:
    """NULL in place of NaN."""
    return f"nullif({number}, {ops.NAN})"


@dataclass(frozen=True)
class _Operand:
    """Fills a place in an operation's template."""

    expr: Expr
    known: Known

    def __format__(self, undefined_as: str) -> str:
        sql = render(self.expr, self.known)
        if undefined_as == "null" and can_be_nan(self.expr):
            return defined(sql)
        if undefined_as == "nan" and can_be_null(self.expr):
            return ops.NAN if sql == "NULL" else f"coalesce({sql}, {ops.NAN})"
        return sql


def _constant(value: float) -> str:
    if math.isnan(value):
        return "NULL"
    if math.isinf(value):
        return f"'{value}'::DOUBLE"
    if value.is_integer() and abs(value) < 1e9:
        return str(int(value))
    return repr(value) if "e" in repr(value) else f"{value}e0"  # an exponent makes it a DOUBLE


def _double(sql: str) -> str:
    """A choice between whole numbers would be an INTEGER, which can overflow."""
    return f"{sql}e0" if sql.lstrip("-").isdigit() else sql


HELPERS = [
    Macro(PRIVATE + op.name, ["x"], op.sql.format("x"))
    for op in vars(ops).values()
    if isinstance(op, ops.Arithmetic) and op.as_macro
]
