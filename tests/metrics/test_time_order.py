"""The metrics in time order, and scales that are passed in, on values worked out by hand."""

import math

import numpy as np
import pytest

import duckmetrics
from duckmetrics.kernels.time_order import FOURIER_LAGS
from duckmetrics.metrics import METRICS
from support.forms import array_form, assert_scores, list_form, same
from support.samples import clean_calls, with_answers

# Against a forecast of 0, these have c = -2, 0, -1, 3: Σc² = 14, and products of -3 and 2.
ERRORS, ZEROS = [1, 3, 2, 6], [0, 0, 0, 0]
LJUNG_BOX = 4 * 6 * ((3 / 14) ** 2 / 3 + (2 / 14) ** 2 / 2)
WORKED = [
    # Up and up, level and up, down and down. The first forecast is not needed.
    ("ts_directional_accuracy([5, 7, 7, 4], [NULL, 6, 8, 1])", 2 / 3),
    ("ts_directional_accuracy([5, NULL, 7], [5, 6, 8])", None),
    ("ts_theil_u([2, 4, 2], [9, 3, 4])", math.sqrt((1 / 4 + 1 / 4) / (1 + 1 / 4))),
    ("ts_theil_u([2, 0, 2], [9, 3, 4])", None),
    ("ts_pis([1, 4, 0], [3, 1, 2])", 2 - 1 + 1),
    ("ts_pis([1, NULL, 0], [3, 1, 2])", 2 + 2 + 4),
    (f"ts_acf1({ERRORS}, {ZEROS})", -3 / 14),
    ("ts_acf1([1, 3, 2, NULL, 6], [0, 0, 0, 0, 0])", 0),
    ("ts_acf1([100.1, 200.2, 300.3], [100, 200.1, 300.2])", None),
    (f"ts_ljung_box({ERRORS}, {ZEROS}, 2).statistic", LJUNG_BOX),
    (f"ts_ljung_box({ERRORS}, {ZEROS}, 2).p_value", math.exp(-LJUNG_BOX / 2)),
    (f"ts_ljung_box({ERRORS}, {ZEROS}, 4).statistic", None),
    (f"ts_dm({ZEROS}, {ERRORS}, {ZEROS}, power := 1).statistic", 3 / math.sqrt(14 / 3 / 4)),
    (
        f"ts_dm({ZEROS}, {ZEROS}, {ERRORS}, horizon := 2, power := 1).statistic",
        -3 * (6 / 11) ** 0.5,
    ),
    (f"ts_dm({ZEROS}, [1, 9, 4, 36], {ZEROS}, power := 0.5).statistic", 3 / math.sqrt(14 / 3 / 4)),
    ("ts_dm([900.1, 700.2, 500.3], [900, 700.1, 500.2], [899.9, 700, 500.1]).statistic", None),
    ("ts_scale([1, 5, 4, NULL, 5], 2).absolute", (3 + 1) / 2),
    ("ts_scale([1, 5, 4, NULL, 5], 2).squared", (9 + 1) / 2),
]


@pytest.mark.parametrize(("call", "wanted"), WORKED)
def test_worked_values(con, call, wanted):
    assert con.execute(f"SELECT {call}").fetchone()[0] == (wanted and pytest.approx(wanted, 1e-9))


@pytest.mark.parametrize(("name", "setting"), [("ts_ljung_box", "lags"), ("ts_dm", "horizon")])
def test_many_lags(con, name, setting):
    metric, lags = METRICS[name], FOURIER_LAGS + 5
    calls = [
        call | {setting: float(lags)}
        for points in (lags, 2 * lags, 3 * lags)
        for call in clean_calls(metric, 1, points, flavours=["gappy"])
    ]
    calls, answers = with_answers(metric, calls)
    assert_scores(list_form(con, metric, calls), answers, calls)
    assert_scores(array_form(metric, calls), answers, calls)


@pytest.mark.parametrize("name", [name for name, metric in METRICS.items() if metric.scale])
def test_a_scale_takes_the_place_of_a_period_and_history(name):
    function = getattr(duckmetrics, name)
    for call in clean_calls(METRICS[name], 5, 9, cells=3, options=["history", "weights"]):
        wanted = function(**call)
        call["seasonal_period"] = duckmetrics.ts_scale(call.pop("history"), call["seasonal_period"])
        assert same(function(**call), wanted)


def test_a_scale_for_each_row_or_point():
    actual, predicted = [[5, 5], [5, 5]], [[3, 1], [8, 6]]
    scales = duckmetrics.ts_scale([[0, 2, 4], [7, 7, 7]], 1)
    np.testing.assert_equal(duckmetrics.ts_mase(actual, predicted, scales), [1.5, np.nan])
    assert duckmetrics.ts_msse([5] * 4, [3, 1, 8, 6], {"squared": [4, 8, 0, None]}) == 1.5
    for scale, complaint in [
        ({"absolute": -1}, "scale must be above 0, got -1"),
        ({"squared": 1}, "must have the key 'absolute'"),
        ({"absolute": [1, 2, 3]}, "one for each row or one for each point"),
    ]:
        with pytest.raises(ValueError, match=complaint):
            duckmetrics.ts_mase(actual, predicted, scale)
