"""Errors relative to the size of the actuals."""

import math

from ..language.parameters import Score, Series
from ..language.registry import LOSS, SIGNED, Family, Goal
from ..language.vocabulary import arctan2, mean, median, negligible, sqrt, total
from .point import cfe, rmse

metric = Family("Percentage errors", prefix="ts_", weights="weights", aggregates=True)


@metric(LOSS, "percent", bundle="errors")
def mape(actual: Series, predicted: Series) -> Score:
    """Mean absolute percentage error, over the points whose actual is not zero.

    100 mean |e / actual|

    NULL when every actual is zero.
    """
    return 100 * mean(abs(actual - predicted) / abs(actual), unless=negligible(abs(actual)))


@metric(LOSS, "percent", bundle="errors")
def mdape(actual: Series, predicted: Series) -> Score:
    """Median absolute percentage error, over the points whose actual is not zero.

    100 median |e / actual|

    NULL when every actual is zero.
    """
    return 100 * median(abs(actual - predicted) / abs(actual), unless=negligible(abs(actual)))


@metric(LOSS, "percent", bundle="errors")
def rmspe(actual: Series, predicted: Series) -> Score:
    """Root mean squared percentage error, over the points whose actual is not zero.

    100 √(mean (e / actual)²)

    NULL when every actual is zero.
    """
    return 100 * sqrt(mean(((actual - predicted) / actual) ** 2, unless=negligible(abs(actual))))


@metric(SIGNED, "percent", bundle="errors")
def mpe(actual: Series, predicted: Series) -> Score:
    """Mean percentage error, over the points whose actual is not zero.

    100 mean (e / actual)

    NULL when every actual is zero.
    """
    return 100 * mean((actual - predicted) / actual, unless=negligible(abs(actual)))


@metric(Goal(0, 200, best=0), "percent", bundle="errors")
def smape(actual: Series, predicted: Series) -> Score:
    """Symmetric percentage error, over the points where actual and forecast are not both zero.

    200 mean (|e| / (|actual| + |predicted|))

    NULL when every point is zero in both, or a value is infinite.
    """
    size = abs(actual) + abs(predicted)
    return 200 * mean(abs(actual - predicted) / size, unless=negligible(size))


@metric(LOSS, "percent", bundle="errors", ranks_pooled=True)
def wape(actual: Series, predicted: Series) -> Score:
    """Absolute error as a percentage of the total actual volume.

    100 Σ|e| / Σ|actual|

    NULL when every actual is zero.
    """
    return 100 * total(abs(actual - predicted)) / total(abs(actual))


@metric(SIGNED, "percent", bundle="errors")
def pbias(actual: Series, predicted: Series) -> Score:
    """Overshoot as a percentage of the total actual volume: positive when the forecast is too high.

    -100 Σe / Σ|actual|

    NULL when every actual is zero.
    """
    return 100 * -cfe(actual, predicted) / total(abs(actual))


@metric(LOSS, "percent", bundle="errors")
def wapeb(actual: Series, predicted: Series) -> Score:
    """WAPE plus the size of the percentage bias, so that a forecast gains nothing by running low.

    100 (Σ|e| + |Σe|) / Σ|actual|

    NULL when every actual is zero.
    """
    return wape(actual, predicted) + abs(pbias(actual, predicted))


@metric(LOSS, "ratio", bundle="errors")
def nrmse(actual: Series, predicted: Series) -> Score:
    """RMSE relative to the mean size of the actuals.

    √(mean e²) / mean |actual|

    NULL when every actual is zero.
    """
    return rmse(actual, predicted) / mean(abs(actual))


@metric(Goal(0, math.pi / 2, best=0), "ratio", bundle="errors")
def maape(actual: Series, predicted: Series) -> Score:
    """Mean arctangent absolute percentage error, in radians: bounded, and defined at zero.

    mean arctan |e / actual|, with 0/0 as 0
    """
    return mean(arctan2(abs(actual - predicted), abs(actual)))
