"""The operations that work value by value."""

import math
from collections.abc import Mapping
from typing import TypeAlias

from ..language.expression import Expr, Per
from .text import INFINITY, PRIVATE, Macro, case, present, private

Known: TypeAlias = Mapping[Expr, str]  # the SQL for arguments and for reductions

TEMPLATES = {
    "add": "({} + {})",
    "subtract": "({} - {})",
    "multiply": "({} * {})",
    "priced": "CASE WHEN {0} = 0 AND isinf({1}) THEN 0 ELSE {0} * {1} END",
    "divide": "({} / {})",
    "square": "({0} * {0})",
    "less": "({} < {})",
    "less_equal": "({} <= {})",
    "equal": "({} = {})",
    "logical_and": "({} AND {})",
    "logical_or": "({} OR {})",
    "where": "CASE WHEN {} THEN {} ELSE {} END",
    "negligible": "{1}",
    "nonzero": "nullif({}, 0)",
    "power": "pow({}, {})",
    "absolute": "abs({})",
    "maximum": "greatest({}, {})",
    "sqrt": "sqrt(abs({}))",  # or DuckDB 1.x would raise its own error for a negative weight
    "exp": "exp({})",
    "floor": "floor({})",
    "arctan2": "atan2({}, {})",
    "log": PRIVATE + "log({})",
    "log1p": PRIVATE + "log1p({})",
}


def render(expr: Expr, known: Known) -> str:
    if expr in known:
        return known[expr]
    if expr.op == "constant":
        return _constant(expr.detail)
    operands = [render(arg, known) for arg in expr.args]
    if expr.per == Per.SERIES:
        if expr.op == "maximum":
            return private("maximum", *operands)
        if expr.op in ("less", "less_equal") and expr.args[1].args and expr.args[1] not in known:
            operands[1] = defined(operands[1])  # DuckDB finds every number less than NaN
    return TEMPLATES[expr.op].format(*operands)


def defined(number: str) -> str:
    """NULL in place of NaN."""
    return f"nullif({number}, 'nan'::DOUBLE)"


def _constant(value: float) -> str:
    if math.isnan(value):
        return "NULL"
    if math.isinf(value):
        return f"'{value}'::DOUBLE"
    if value.is_integer():
        return str(int(value))
    return repr(value) if "e" in repr(value) else f"{value}e0"  # an exponent makes it a DOUBLE


HELPERS = [
    # DuckDB 1.x raises an error where IEEE arithmetic has an answer.
    Macro(
        PRIVATE + "log",
        ["x"],
        case(("x > 0", "ln(x)"), ("x = 0", f"-{INFINITY}"), otherwise="'nan'::DOUBLE"),
    ),
    # The last factor makes up for the digits of a small x that 1 + x loses.
    Macro(
        PRIVATE + "log1p",
        ["x"],
        case(
            ("1 + x = 1", "x"),
            ("abs(x) < 0.5", "ln(1 + x) * (x / ((1 + x) - 1))"),
            otherwise=private("log", "1 + x"),
        ),
    ),
    # Unlike greatest(), this is undefined when x is.
    Macro(PRIVATE + "maximum", ["x", "y"], case(("x < y", "y"), (present("x"), "x"))),
]
