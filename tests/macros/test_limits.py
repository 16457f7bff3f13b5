"""A list past the stated size is refused, and one of just that size is scored."""

import re
import sys

import duckdb
import pytest

import duckmetrics
from duckmetrics.language import misuse
from duckmetrics.macros.shipped import shipped

LEVELS = "list_transform(range({0}), lambda i: i / 10)"


@pytest.fixture(scope="module")
def small_limits(engine):
    """A connection that takes 6 points and 4 cells: a list of the real limit is 8 GB."""
    with duckmetrics.connect(engine=engine) as con, pytest.MonkeyPatch.context() as patch:
        sql = "".join(shipped(engine).values())
        for name, limit in {"LONGEST_LIST": 6, "MOST_CELLS": 4}.items():
            real = getattr(misuse, name)
            for module in (m for key, m in sys.modules.items() if "duckmetrics.kernels." in key):
                patch.setattr(module, name, limit, raising=False)
            sql = re.sub(rf"\b({real}|{real:,})\b", str(limit), sql)
        con.execute(sql)
        yield con


@pytest.mark.parametrize(
    ("call", "argument", "limit"),
    [
        ("ts_mae(range({0}), range({0}))", "actual", 6),
        ("ts_mase([1], [2], 1, history := range({0}))", "history", 6),
        ("ts_medae_agg(i, 0) FROM range({0}) t(i)", "actual", 6),
        ("ts_crps([1], [range({0})])", "samples", 4),
        ("ts_crps_agg(1, range({0}))", "samples", 4),
        (f"ts_mqloss([1], [2], {LEVELS})", "quantiles", 4),
        (f"ts_mqloss_agg(1, 2, {LEVELS})", "quantiles", 4),
        ("functional_mae(range({0}), range({0}), range({0}))", "argvals", 4),
    ],
)
def test_limit(small_limits, call, argument, limit):
    [(score,)] = small_limits.execute("SELECT " + call.format(limit)).fetchall()
    assert score is not None
    with pytest.raises(duckdb.Error, match=f"{argument} may hold at most {limit} values, got"):
        small_limits.execute("SELECT " + call.format(limit + 1)).fetchall()
