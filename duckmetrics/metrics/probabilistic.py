"""Scores of quantiles, intervals and draws."""

import math

from ..language.expression import Expr
from ..language.parameters import Draws, Forecasts, Level, Probability, Quantiles, Score, Series
from ..language.registry import LOSS, SHARE, Family
from ..language.vocabulary import (
    cell_count,
    cell_mean,
    equal,
    floor,
    maximum,
    mean,
    nth,
    priced,
    rank,
    where,
)
from .scaled import AbsoluteScale

metric = Family("Quantiles, intervals and draws", prefix="ts_", weights="weights", aggregates=True)


def _pinball(actual: Expr, predicted: Expr, quantile: Expr) -> Expr:
    error = actual - predicted
    return maximum(priced(quantile, error), priced(quantile - 1, error))


def _winkler(actual: Expr, lower: Expr, upper: Expr, level: Expr) -> Expr:
    outside = maximum(lower - actual, 0) + maximum(actual - upper, 0)
    return upper - lower + 2 * outside / (1 - level)


def _bound(samples: Expr, level: Expr, side: int) -> Expr:
    """The lower (-1) or upper (1) end of the draws' central interval."""
    share = (1 + side * level) / 2
    # Rounded, or a level such as 0.7 would put a bound a hair past the draw that it lies on.
    place = 1 + floor((cell_count(samples) - 1) * share * 1e9 + 0.5) / 1e9
    below, above = nth(samples, floor(place)), nth(samples, -floor(-place))
    part = place - floor(place)
    between = where(equal(below, above), below, (1 - part) * below + part * above)
    return where(equal(below, -math.inf) & equal(above, math.inf), side * math.inf, between)


@metric(LOSS, "data")
def quantile_loss(actual: Series, predicted: Series, quantile: Probability) -> Score:
    """Pinball loss of a forecast of one quantile.

    mean max(q e, (q - 1) e)
    """
    return mean(_pinball(actual, predicted, quantile))


@metric(LOSS, "data", bundle="quantile losses")
def mqloss(actual: Series, predicted: Forecasts, quantiles: Quantiles) -> Score:
    """Pinball loss averaged over several quantiles.

    mean over points and quantiles of max(q e, (q - 1) e)
    """
    return mean(cell_mean(_pinball(actual, predicted, quantiles)))


@metric(LOSS, "data", bundle="quantile losses")
def wis(actual: Series, predicted: Forecasts, quantiles: Quantiles) -> Score:
    """Weighted interval score, from a median and pairs of quantiles.

    2 MQLoss
    """
    return 2 * mqloss(actual, predicted, quantiles)


@metric(LOSS, "ratio", bundle="quantile losses")
def wql(actual: Series, predicted: Forecasts, quantiles: Quantiles) -> Score:
    """Weighted quantile loss: pinball loss relative to the size of the actuals.

    2 MQLoss / mean |actual|

    NULL when every actual is zero.
    """
    return wis(actual, predicted, quantiles) / mean(abs(actual))


@metric(LOSS, "ratio")
def scaled_mqloss(
    actual: Series, predicted: Forecasts, quantiles: Quantiles, scale: AbsoluteScale
) -> Score:
    """Mean pinball loss on the scale of MASE.

    MQLoss / mean |d|
    """
    return mean(cell_mean(_pinball(actual, predicted, quantiles)) / scale)


@metric(SHARE, "ratio", bundle="errors")
def calibration(actual: Series, predicted: Series) -> Score:
    """Share of actuals at or below a quantile forecast.

    share of actual ≤ predicted
    """
    return mean(where(actual <= predicted, 1, 0))


@metric(SHARE, "ratio")
def coverage(actual: Series, lower: Series, upper: Series) -> Score:
    """Share of actuals inside their interval, bounds included.

    share of lower ≤ actual ≤ upper
    """
    return mean(where((lower <= actual) & (actual <= upper), 1, 0))


@metric(LOSS, "data")
def interval_width(lower: Series, upper: Series) -> Score:
    """Mean width of the intervals. Read it beside their coverage.

    mean (upper - lower)
    """
    return mean(upper - lower)


@metric(LOSS, "data")
def interval_score(actual: Series, lower: Series, upper: Series, level: Level) -> Score:
    """Winkler score: an interval's width, plus a penalty for each actual outside it.

    mean (upper - lower + 2 / (1 - level) * distance outside the interval)
    """
    return mean(_winkler(actual, lower, upper, level))


@metric(LOSS, "ratio")
def msis(actual: Series, lower: Series, upper: Series, level: Level, scale: AbsoluteScale) -> Score:
    """Mean scaled interval score, the interval measure of the M4 competition.

    interval score / mean |d|
    """
    return mean(_winkler(actual, lower, upper, level) / scale)


@metric(LOSS, "data")
def crps(actual: Series, samples: Draws) -> Score:
    """Continuous ranked probability score of draws from the forecast distribution.

    mean (E|X - actual| - E|X - X'| / 2), over all M² pairs of a point's M draws
    """
    # The sum over pairs equals twice the pinball loss of the sorted draws at their mid-ranks.
    return 2 * mean(cell_mean(_pinball(actual, samples, (rank() - 0.5) / cell_count(samples))))


@metric(SHARE, "ratio")
def sample_coverage(actual: Series, samples: Draws, level: Level) -> Score:
    """Share of actuals inside the central interval of their draws.

    coverage between the linear (1 - level)/2 and (1 + level)/2 quantiles of the draws
    """
    return coverage(actual, _bound(samples, level, -1), _bound(samples, level, 1))
