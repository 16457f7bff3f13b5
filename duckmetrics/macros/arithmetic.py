"""The operations that work value by value."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache

import numpy as np

from .. import metrics  # noqa: F401  (the formulas declare functions of their own)
from ..language import operations as ops
from ..language import special  # noqa: F401
from ..language.expression import Expr, Per, stages, walk
from ..language.functions import FUNCTIONS, PLACE, Function, gauss_legendre, held_fixed
from ..language.undefined import can_be_nan, can_be_null, nulls_become_nan
from .reuse import worth_naming
from .scope import Scope
from .text import PRIVATE, Macro, case, private

type Known = Mapping[Expr, str]  # the SQL for arguments and for reductions

_POLE = f"CASE WHEN signbit(y) THEN -{ops.INFINITY} ELSE {ops.INFINITY} END"
# The body of a private macro of x and y, and what an undefined operand must be. Some settings make
# an error or a NULL of a division by zero; the other two only save spelling out an operand twice.
_MACROS: dict[ops.Operation, tuple[str, str]] = {
    ops.DIVIDE: (f"CASE WHEN y = 0 THEN x * {_POLE} ELSE x / y END", ""),
    ops.POWER: (f"CASE WHEN x = 0 AND y < 0 THEN {ops.INFINITY} ELSE pow(x, y) END", "nan"),
    ops.SQUARE: (ops.SQUARE.sql.format("x"), ""),
    ops.PRICED: (ops.PRICED.sql.format("x", "y"), ""),
}


def render(expr: Expr, known: Known) -> str:
    """The SQL for a value. A known number must be NULL, not NaN, when undefined."""
    if expr in known:
        return known[expr]
    if (value := _value(expr)) is not None and not isinstance(expr.op, ops.Condition):
        return _constant(value)
    if expr.op is ops.WHERE and (holds := _value(expr.args[0])) is not None:
        return _double(format(_Operand(expr.args[1 if holds else 2], known), _in_branch(expr)))
    if _is_macro(expr.op):
        return private(expr.op.name, *(render(arg, known) for arg in expr.args))
    assert isinstance(expr.op, ops.Arithmetic), f"the SQL for {expr.op} is not known"
    operands = [_Operand(arg, known) for arg in expr.args]
    if expr.op is ops.WHERE:
        test, *branches = operands
        kind = _in_branch(expr)
        then, otherwise = (_double(format(each, kind)) for each in branches)
        return case((format(test), then), otherwise=None if otherwise == "NULL" else otherwise)
    if _needs_macro(expr):
        return private(expr.op.name, *(format(each, _MACROS[expr.op][1]) for each in operands))
    return expr.op.sql.format(*operands)


@cache
def _value(expr: Expr) -> float | None:
    """The value of a formula of constants. Under integer_division, SQL would make 0 of 1 / 3."""
    if expr.op is ops.CONSTANT:
        return float(expr.detail)
    if not isinstance(expr.op, ops.Arithmetic):
        return None
    operands = [_value(arg) for arg in expr.args]
    with np.errstate(all="ignore"):
        return None if None in operands else float(expr.op.numpy(*operands))


def _in_branch(where: Expr) -> str:
    return "nan" if nulls_become_nan(where) else ""


def _needs_macro(expr: Expr) -> bool:
    if expr.op not in _MACROS:
        return False
    last = expr.args[-1]
    if expr.op is ops.DIVIDE:
        return not (last.op is ops.NONZERO or (last.op is ops.CONSTANT and last.detail != 0))
    if expr.op is ops.POWER:
        return not (last.op is ops.CONSTANT and last.detail >= 0)
    return bool(last.args)


def defined(number: str) -> str:
    """A DOUBLE, with NULL in place of NaN."""
    return f"nullif({number}, 'nan')"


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
    if value.is_integer() and abs(value) < 1e9:
        return str(int(value))
    return f"'{value!r}'::DOUBLE"  # a backup of DuckDB 1.4 would turn 0.5e0 into a DECIMAL


def _double(sql: str) -> str:
    """A choice between whole numbers would be an INTEGER, which can overflow."""
    return f"{sql}::DOUBLE" if sql.lstrip("-").isdigit() else sql


def helpers_for(*operations: ops.Operation) -> list[Macro]:
    """The private macros of these operations, each after those that it calls."""
    found: dict[str, Macro] = {}
    for op in operations:
        if op in _MACROS:
            parameters = ["x"] if op is ops.SQUARE else ["x", "y"]
            found[PRIVATE + op.name] = Macro(PRIVATE + op.name, parameters, _MACROS[op][0])
        elif isinstance(op, Function):
            inner = helpers_for(*(expr.op for expr in walk([op.body])))
            found |= {macro.name: macro for macro in (*inner, _function_macro(op))}
        elif isinstance(op, ops.Arithmetic) and op.as_macro:
            found[PRIVATE + op.name] = Macro(PRIVATE + op.name, ["x"], op.sql.format("x"))
    return list(found.values())


def _is_macro(op: ops.Operation) -> bool:
    return isinstance(op, Function) or (isinstance(op, ops.Arithmetic) and op.as_macro)


@cache
def _function_macro(function: Function) -> Macro:
    """Each operand is worked out once, and so is each part that would be long to repeat."""
    scope = Scope("_" + "".join(word[0] for word in function.name.split("_")))
    nodes = list(walk([function.body]))
    quadratures = [expr for expr in nodes if expr.op is ops.QUADRATURE]
    named = worth_naming([function.body], Per.POINT)
    named |= {part for each in quadratures for part in held_fixed(each) if part.args}

    def value(expr: Expr, known: Known) -> str:
        def weighted_height(place: str) -> str:
            return f"{place}[2] * {render(expr.args[0], {**known, PLACE: f'{place}[1]'})}"

        if expr.op is not ops.QUADRATURE:
            return render(expr, known)
        rule = ", ".join(f"[{place}e0, {weight}e0]" for place, weight in gauss_legendre())
        return f"list_sum({scope.each(f'[{rule}]', weighted_height)})"

    def step(stage: list[Expr]) -> Callable[[Known], Known]:
        return lambda known: {expr: value(expr, known) for expr in stage}

    body = scope.let(
        {
            operand: f"coalesce({operand.detail}::DOUBLE, {ops.NAN})"
            for operand in function.operands
        },
        lambda known: render(function.body, known),
        [step(stage) for stage in stages([function.body], {ops.QUADRATURE}, named)],
    )
    return Macro(PRIVATE + function.name, [operand.detail for operand in function.operands], body)


HELPERS = helpers_for(ops.SQRT, ops.LOG, ops.LOG1P, *_MACROS, *FUNCTIONS)
