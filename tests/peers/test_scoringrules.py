"""Parity with scoringrules and SciPy. They score each point, so the mean is taken here."""

import numpy as np
import pytest
import scoringrules
from scipy import stats

import duckmetrics
from duckmetrics.metrics import METRICS
from support.forms import array_form, assert_scores, list_form
from support.samples import clean_calls

LEVELS = [0.05, 0.25, 0.5, 0.75, 0.95]


@pytest.fixture(autouse=True)
def without_numba():
    """Compiling would take longer than the tests."""
    with scoringrules.config_context(numba=False):
        yield


def _wis(actual, predicted, quantiles):
    """Its definition: half the median's error, and each interval's score times alpha / 2."""
    parts = [abs(actual - predicted[2]) / 2]
    for at in (0, 1):
        alpha, bounds = 2 * quantiles[at], (predicted[at], predicted[-1 - at])
        parts.append(alpha / 2 * scoringrules.interval_score(actual, *bounds, alpha))
    return sum(parts) / 2.5


PER_POINT = {
    "ts_crps": lambda actual, samples: scoringrules.crps_ensemble(actual, samples, estimator="nrg"),
    "ts_quantile_loss": lambda actual, predicted, quantile: scoringrules.quantile_score(
        actual, predicted, quantile
    ),
    "ts_interval_score": lambda actual, lower, upper, level: scoringrules.interval_score(
        actual, lower, upper, 1 - level
    ),
    "ts_mqloss": lambda actual, predicted, quantiles: (
        scoringrules.crps_quantile(actual, predicted.T, quantiles) / 2
    ),
    "ts_wis": _wis,
    "ts_crps_normal": lambda actual, mean, sd: scoringrules.crps_normal(actual, mean, sd),
    "ts_crps_lognormal": lambda actual, meanlog, sdlog: scoringrules.crps_lognormal(
        actual, meanlog, sdlog
    ),
    "ts_log_score_normal": lambda actual, mean, sd: -stats.norm.logpdf(actual, mean, sd),
    "ts_log_score_lognormal": lambda actual, meanlog, sdlog: (
        -stats.lognorm.logpdf(actual, sdlog, scale=np.exp(meanlog))
    ),
    "ts_log_score_poisson": lambda actual, mean: -stats.poisson.logpmf(actual, mean),
    "ts_log_score_negbin": lambda actual, mean, size: (
        -stats.nbinom.logpmf(actual, size, size / (size + mean))
    ),
}


@pytest.mark.parametrize("options", [(), ("weights",)], ids=["plain", "weighted"])
@pytest.mark.parametrize("name", PER_POINT)
def test_random_series(con, name, options):
    metric, answers = METRICS[name], []
    calls = clean_calls(metric, 10, points=15, cells=5, options=options)
    for call in calls:
        if "quantiles" in call:
            call |= {"quantiles": LEVELS, "predicted": np.sort(call["predicted"], 0).tolist()}
        if "quantile" in call:  # it takes neither 0 nor 1
            call["quantile"] = min(max(call["quantile"], 0.01), 0.99)
        if "sdlog" in call:  # its closed form cancels for a very wide forecast
            call["sdlog"] = [sd / 10 for sd in call["sdlog"]]
        arrays = {key: np.array(value) for key, value in call.items() if key != "weights"}
        answers.append(np.average(PER_POINT[name](**arrays), weights=call.get("weights")))
    assert_scores(list_form(con, metric, calls), answers, calls)
    assert_scores(array_form(metric, calls), answers, calls)


def test_the_fair_crps():
    rng = np.random.default_rng(0)
    actual, samples = rng.normal(size=20), rng.normal(size=(20, 7))
    theirs = scoringrules.crps_ensemble(actual, samples, estimator="fair")
    assert duckmetrics.ts_crps(actual, samples, fair=True) == pytest.approx(theirs.mean(), 1e-9)


def test_its_numpy_weighted_interval_score_is_wrong():
    """The median misses by 2 and the 80% interval scores 13: (2/2 + 0.1 * 13) / 1.5."""
    by_hand = 2.3 / 1.5
    assert duckmetrics.ts_wis([10], [[6], [8], [9]], [0.1, 0.5, 0.9]) == pytest.approx(by_hand)
    arguments = map(np.array, ([10.0], [8.0], [[6.0]], [[9.0]], [0.2]))
    theirs = scoringrules.weighted_interval_score(*arguments)
    assert theirs.item() != pytest.approx(by_hand)
