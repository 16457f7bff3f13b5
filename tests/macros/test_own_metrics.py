"""A user's formula, in shapes that no built-in has."""

import pytest

import duckmetrics
from duckmetrics.formula import AbsoluteScale, Series, metric, quantile, total
from duckmetrics.metrics import METRICS

ROWS = """(VALUES (1, 10, 11, {'absolute': 2, 'squared': 4}),
    (2, 14, 8, {'absolute': 4, 'squared': 9}),
    (3, 18, 26, {'absolute': 1, 'squared': 1})) t(ds, y, f, scale)"""


@pytest.fixture(scope="module")
def con(engine):
    @metric
    def mdase(actual: Series, predicted: Series, scale: AbsoluteScale):
        return quantile(abs(actual - predicted) / scale, 0.5)

    @metric
    def spare(points: Series, counts: Series):
        return total(counts - points, unless=counts < points)

    with duckmetrics.connect(engine=engine) as con:
        del METRICS["ts_mdase"], METRICS["ts_spare"]
        yield con


@pytest.mark.parametrize(
    ("call", "wanted"),
    [
        ("ts_mdase_agg(y, f, 1, ds)", 6 / 4),
        ("ts_mdase_agg(y, f, scale, weights := ds * ds)", 8 / 1),
        ("ts_spare_agg(y, f)", 1 + 8),
        ("ts_spare(list(y), list(f), weights := list(ds))", 1 + 3 * 8),
        ("ts_spare(list(y), list(-f))", 0),
        ("ts_spare_agg(y, -f)", 0),
    ],
)
def test_score(con, call, wanted):
    assert con.execute(f"SELECT {call} FROM {ROWS}").fetchall() == [(wanted,)]
