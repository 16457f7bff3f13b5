"""Keywords are checked before a table is read."""

from datetime import timedelta

import pytest

from duckmetrics import evaluate
from duckmetrics.backtest.asking.options import Options


@pytest.mark.parametrize(
    ("given", "step"),
    [
        ("2 Weeks", (14, "day")),
        ("quarter", (3, "month")),
        ("15 minutes", (900_000_000, "microsecond")),
        (timedelta(days=7), (7, "day")),
        (timedelta(hours=36), (129_600_000_000, "microsecond")),
        ("0.5", 0.5),
        (7, 7),
    ],
)
def test_steps(given, step):
    assert Options.of(step=given).step == step


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"time": ["ds"]}, "time= takes the name of one column, got a list"),
        ({"actual": {"y": [1]}}, "pass a table as actuals="),
        ({"hierarchy": True}, "hierarchy= must list the columns"),
        *(({"period": p}, "period must be a whole") for p in (0, 1.5, "7", None, 1e30)),
        *(({"step": s}, "step= must be") for s in (0, -1, "0 days", "1W", True, timedelta(0))),
        *(({"hierarchy": h}, "columns of each level") for h in ("state", ["state", "store"], [])),
        ({"models": []}, "at least one model"),
        ({"interval": 80}, "interval= must be above 0 and below 1, such as 0.8, got 80"),
        ({"absent": "null"}, "absent= must be one of missing, zero, closed"),
        ({"grain": "day"}, "grain= must be one of week, month, quarter, year"),
        ({"trim_zeros": "no"}, "trim_zeros= must be True or False"),
    ],
)
def test_bad_values(keywords, message):
    with pytest.raises(ValueError, match=message):
        evaluate("no such file.csv", **keywords)


def test_an_unknown_keyword():
    with pytest.raises(TypeError, match="no keyword 'baseline'"):
        evaluate({}, baseline="naive")
