"""The special functions match SciPy, in NumPy and in SQL."""

from math import inf, nan

import duckdb
import numpy as np
import pyarrow as pa
import pytest
from scipy import special as scipy_special
from scipy import stats

from duckmetrics.kernels.arithmetic import Evaluator
from duckmetrics.language import special
from duckmetrics.language.expression import Per, argument, walk
from duckmetrics.macros.arithmetic import helpers_for, render

SIZES = np.geomspace(1e-9, 1e9, 181)
DEGREES = np.array([1, 2, 3, 4, 5, 7, 12, 30, 101, 1e3, 1e4, 1e5, 1e6])[:, None]


@pytest.fixture(params=["numpy", "sql"])
def apply(request):
    def run(function, *operands):
        shape = np.broadcast_shapes(*map(np.shape, operands))
        columns = {
            argument(f"x{at}", Per.POINT): np.broadcast_to(operand, shape).astype(float).ravel()
            for at, operand in enumerate(operands)
        }
        expr = function(*columns)
        if request.param == "numpy":
            with np.errstate(all="ignore"):
                return Evaluator(columns, frozenset())(expr).reshape(shape)
        with duckdb.connect() as con:
            for macro in helpers_for(*(each.op for each in walk([expr]))):
                con.execute(macro.sql)
            con.register("operands", pa.table({x.detail: v for x, v in columns.items()}))
            sql = render(expr, {x: x.detail for x in columns})
            return np.reshape(con.execute(f"SELECT {sql} FROM operands").fetchall(), shape)

    return run


def assert_close(got, wanted, rtol=1e-10, atol=1e-300):
    np.testing.assert_allclose(got, wanted, rtol=rtol, atol=atol)


def test_the_normal_distribution(apply):
    z = np.r_[np.linspace(-37, 37, 741), -SIZES, SIZES, -1e100, -inf, inf, nan]
    assert_close(apply(special.normal_cdf, z), scipy_special.ndtr(z))
    assert_close(apply(special.normal_log_cdf, z), scipy_special.log_ndtr(z))


def test_lgamma(apply):
    x = np.r_[SIZES, np.linspace(0, 20, 201), 1e-300, 1e300, inf, nan]
    assert_close(apply(special.lgamma, x), scipy_special.gammaln(x), atol=1e-12)
    assert np.isnan(apply(special.lgamma, [-0.5, -3])).all()


def test_the_tail_of_t(apply):
    t = np.r_[0, SIZES[50:], -np.linspace(0.1, 37, 124), 1e100, inf, -inf, nan]
    assert_close(apply(special.t_tail, t, DEGREES), 2 * stats.t.sf(abs(t), DEGREES), 1e-9)


def test_the_tail_of_t_near_zero(apply):
    t = SIZES[:90]
    assert_close(apply(special.t_tail, t, 1), 1 - 2 * np.arctan(t) / np.pi, 1e-9)


def test_the_quantile_of_t(apply):
    df = np.r_[1:60, SIZES[90:], inf, 0, nan]
    assert_close(apply(special.t_975, df), stats.t.ppf(0.975, df))


def test_the_tail_of_chi_squared(apply):
    around_the_mean = DEGREES + np.linspace(-4, 40, 177) * np.sqrt(2 * DEGREES)
    for x in (around_the_mean, np.r_[0, SIZES, 1:1400:7, inf, nan]):
        assert_close(apply(special.chi2_tail, x, DEGREES), stats.chi2.sf(x, DEGREES), 1e-9)
