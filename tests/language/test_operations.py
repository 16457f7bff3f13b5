"""Each operation means the same in NumPy and in SQL, on awkward values."""

import math
import pickle
from itertools import product
from math import inf, nan

import duckdb
import numpy as np
import pyarrow as pa
import pytest

from duckmetrics.kernels.arithmetic import Evaluator
from duckmetrics.language import operations as ops
from duckmetrics.language.expression import Per, argument, node, trace
from duckmetrics.language.vocabulary import minimum, sign, sqrt, where
from duckmetrics.macros.arithmetic import HELPERS, defined, render

VALUES = [0.0, 1.0, -1.0, 2.0, -4.0, 0.25, -0.5, 1e-300, 1e300, inf, -inf, nan]
X, Y = (argument(name, Per.SERIES) for name in "xy")
DECLARED = [op for op in vars(ops).values() if isinstance(op, ops.Arithmetic)]


@pytest.fixture(scope="module")
def con():
    with duckdb.connect() as con:
        yield con.execute("".join(macro.sql for macro in HELPERS))


def on_both(con, expr, x, y):
    with np.errstate(all="ignore"):
        found = Evaluator({X: np.array(x), Y: np.array(y)}, frozenset({X, Y}))(expr)
    pairs = pa.table({"x": x, "y": y})  # noqa: F841
    sql = render(expr, {X: defined("x"), Y: defined("y")})
    rows = con.execute(f"SELECT {sql} FROM pairs").fetchall()
    return found.tolist(), [nan if value is None else value for (value,) in rows]


def applied(op, x, y):
    if op in (ops.AND, ops.OR, ops.NOT):
        x, y = x < 1, y < 1
    if op is ops.WHERE:
        return where(x < y, x, y)
    made = node(op, x, y) if "{1" in op.sql else node(op, x)
    return where(made, 1, 0) if isinstance(op, ops.Condition) else made


@pytest.mark.parametrize("undefined", ["NULL", "NaN"])
@pytest.mark.parametrize("op", [op for op in DECLARED if op is not ops.NEGLIGIBLE], ids=repr)
def test_numpy_and_sql_agree(con, op, undefined):
    # An undefined number is NULL, and to the power of 1 it is NaN.
    operands = (X, Y) if undefined == "NULL" else (X**1, Y**1)
    x, y = map(list, zip(*product(VALUES, repeat=2), strict=True))
    in_numpy, in_sql = on_both(con, applied(op, *operands), x, y)
    wrong = [
        case
        for *case, same in zip(
            x, y, in_numpy, in_sql, np.isclose(in_numpy, in_sql, 1e-14, 0, True), strict=True
        )
        if not same
    ]
    assert not wrong


@pytest.mark.parametrize(
    ("formula", "wanted"),
    [
        (lambda x, y: where(x == y, 1, 0), [1, 0, 0, 0]),
        (lambda x, y: where(x != y, 1, 0), [0, 1, 1, 1]),
        (lambda x, y: where(~(x < 0), 1, 0), [1, 0, 1, 1]),
        (lambda x, y: sqrt(x), [2, nan, 0, nan]),
        (lambda x, y: x**0.5, [2, nan, 0, nan]),
        (lambda x, y: 1 / x, [0.25, -0.25, nan, nan]),
        (lambda x, y: 2**x, [16, 1 / 16, 1, nan]),
        (lambda x, y: sign(x), [1, -1, 0, nan]),
        (lambda x, y: minimum(x, y), [4, -4, 0, nan]),
        (lambda x, y: where(x > 0, 10**8, 0) ** 2, [1e16, 0, 0, 0]),
    ],
)
def test_python_spellings(con, formula, wanted):
    for found in on_both(con, trace(formula, X, Y), [4, -4, 0, nan], [4, 1, math.pi, nan]):
        assert found == pytest.approx(wanted, nan_ok=True)


def test_outside_a_formula_nodes_compare_by_identity():
    assert X + 1 in [Y, X + 1]
    assert X not in [Y, X + 1]


def test_a_pickled_node_is_the_same_node():
    expr = where(X < Y, nan, sqrt(X))
    assert pickle.loads(pickle.dumps(expr)) is expr
