"""Scores of forecasts of quantiles."""

import math

from ..language.expression import Expr
from ..language.parameters import Forecasts, Quantile, QuantileForecast, Quantiles, Score, Series
from ..language.registry import LOSS, SHARE, SIGNED, Family, Goal
from ..language.vocabulary import (
    NULL,
    cell_largest,
    cell_mean,
    cell_smallest,
    largest,
    maximum,
    mean,
    priced,
    require,
    where,
)
from .scaled import AbsoluteScale

metric = Family("Quantiles", prefix="ts_", weights="weights", aggregates=True)


def pinball(actual: Expr, predicted: Expr, quantile: Expr) -> Expr:
    error = actual - predicted
    return maximum(priced(quantile, error), priced(quantile - 1, error))


@metric(LOSS, "data")
def quantile_loss(actual: Series, predicted: QuantileForecast, quantile: Quantile) -> Score:
    """Pinball loss of a forecast of one quantile.

    mean max(q e, (q - 1) e)
    """
    return mean(pinball(actual, predicted, quantile))


@metric(LOSS, "data", bundle="quantile losses")
def mqloss(actual: Series, predicted: Forecasts, quantiles: Quantiles) -> Score:
    """Pinball loss averaged over several quantiles.

    mean over points and quantiles of max(q e, (q - 1) e)
    """
    return mean(cell_mean(pinball(actual, predicted, quantiles)))


@metric(LOSS, "data", bundle="quantile losses", takes_median=True)
def wis(actual: Series, predicted: Forecasts, quantiles: Quantiles) -> Score:
    """Weighted interval score, from a median and pairs of quantiles.

    2 MQLoss
    """
    return 2 * mqloss(actual, predicted, quantiles)


def _penalty(miss: Expr, past_the_median: Expr) -> Expr:
    price = where(past_the_median > 0, 2, where(past_the_median < 0, 0, 1))
    return mean(cell_mean(priced(price, maximum(miss, 0))))


@metric(LOSS, "data", bundle="quantile losses", takes_median=True)
def overprediction(actual: Series, predicted: Forecasts, quantiles: Quantiles) -> Score:
    """The part of the weighted interval score that comes of forecasts that are too high.

    mean over points and quantiles of max(-e, 0), times 2 if q < 0.5, 1 if q = 0.5, and else 0
    """
    return _penalty(predicted - actual, 0.5 - quantiles)


@metric(LOSS, "data", bundle="quantile losses", takes_median=True)
def underprediction(actual: Series, predicted: Forecasts, quantiles: Quantiles) -> Score:
    """The part of the weighted interval score that comes of forecasts that are too low.

    mean over points and quantiles of max(e, 0), times 2 if q > 0.5, 1 if q = 0.5, and else 0
    """
    return _penalty(actual - predicted, quantiles - 0.5)


@metric(SIGNED, "data", bundle="quantile losses", takes_median=True)
def dispersion(actual: Series, predicted: Forecasts, quantiles: Quantiles) -> Score:
    """The part of the weighted interval score that comes of the intervals' width.

    WIS - overprediction - underprediction

    It can be negative only if quantiles cross, or their levels do not pair up around 0.5.
    """
    # What is left of the pinball loss, so that an infinite penalty is never subtracted.
    price = where(quantiles < 0.5, quantiles, where(quantiles > 0.5, quantiles - 1, 0))
    return 2 * mean(cell_mean(priced(price, actual - predicted)))


@metric(Goal(-1, 1, best=0), "ratio", takes_median=True)
def quantile_bias(actual: Series, predicted: Forecasts, quantiles: Quantiles) -> Score:
    """How far out among its quantiles an actual lies: positive when the forecast is too high.

    mean (1 - 2 q), where q is the highest level whose forecast is at most the actual (or 0) if the
    actual is below the median, the lowest whose forecast is at least the actual (or 1) if it is
    above, and 0.5 if it is the median

    The quantiles must include 0.5.
    """
    median = cell_largest(where(quantiles == 0.5, predicted, -math.inf))
    from_below = cell_largest(where(predicted <= actual, quantiles, 0))
    from_above = cell_smallest(where(predicted >= actual, quantiles, 1))
    level = where(actual < median, from_below, where(actual > median, from_above, 0.5))
    off_centre = abs(quantiles - 0.5)
    central = largest(cell_largest(where(off_centre == cell_smallest(off_centre), quantiles, 0)))
    rule = "quantiles must have the median, 0.5, as their most central level"
    bias = where(central == 0.5, mean(1 - 2 * level), NULL)
    return require(bias, central == 0.5, rule, got=central)


@metric(LOSS, "ratio", bundle="quantile losses", ranks_pooled=True)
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
    return mean(cell_mean(pinball(actual, predicted, quantiles)) / scale)


@metric(SHARE, "ratio", bundle="errors")
def calibration(actual: Series, predicted: QuantileForecast) -> Score:
    """Share of actuals at or below a quantile forecast.

    share of actual ≤ predicted
    """
    return mean(where(actual <= predicted, 1, 0))
