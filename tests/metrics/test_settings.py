"""No score depends on what DuckDB makes of a division by zero."""

import pytest

import duckmetrics
from support.forms import assert_scores, each_metric, list_form
from support.samples import awkward_calls, optional, with_answers


@pytest.fixture(scope="module")
def strict():
    with duckmetrics.connect(engine="sql", config={"ieee_floating_point_ops": False}) as con:
        yield con


@each_metric(lambda metric: metric.name.startswith("ts_"))
def test_without_ieee_arithmetic(strict, metric):
    calls = awkward_calls(metric, lengths=(1, 4), options=optional(metric))
    calls, answers = with_answers(metric, calls)
    assert_scores(list_form(strict, metric, calls), answers, calls)
