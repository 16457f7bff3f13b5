"""Errors of a point forecast."""

from ..language.parameters import Score, Series
from ..language.registry import LOSS, SIGNED, Family
from ..language.vocabulary import count, largest, mean, median, sqrt, total

metric = Family("Point errors", prefix="ts_", weights="weights", aggregates=True)


@metric(None, "ratio", bundle="errors")
def n(actual: Series, predicted: Series) -> Score:
    """The number of points that count: those with an actual, a forecast and a weight above 0.

    count of points

    0, not NULL, when there are none.
    """
    return count()


@metric(LOSS, "data", bundle="errors")
def mae(actual: Series, predicted: Series) -> Score:
    """Mean absolute error.

    mean |e|
    """
    return mean(abs(actual - predicted))


@metric(LOSS, "squared", bundle="errors")
def mse(actual: Series, predicted: Series) -> Score:
    """Mean squared error.

    mean e²
    """
    return mean((actual - predicted) ** 2)


@metric(LOSS, "data", bundle="errors")
def rmse(actual: Series, predicted: Series) -> Score:
    """Root mean squared error.

    √(mean e²)
    """
    return sqrt(mse(actual, predicted))


@metric(LOSS, "data", bundle="errors")
def medae(actual: Series, predicted: Series) -> Score:
    """Median absolute error.

    median |e|
    """
    return median(abs(actual - predicted))


@metric(LOSS, "data", bundle="errors", weighable=False)
def max_error(actual: Series, predicted: Series) -> Score:
    """Largest absolute error.

    max |e|
    """
    return largest(abs(actual - predicted))


@metric(SIGNED, "data", bundle="errors")
def me(actual: Series, predicted: Series) -> Score:
    """Mean error: positive when the forecast is too low.

    mean e
    """
    return mean(actual - predicted)


@metric(SIGNED, "data", bundle="errors")
def bias(actual: Series, predicted: Series) -> Score:
    """Mean overshoot: positive when the forecast is too high.

    -mean e
    """
    return -me(actual, predicted)


@metric(SIGNED, "data", bundle="errors")
def cfe(actual: Series, predicted: Series) -> Score:
    """Cumulative forecast error: positive when the forecast is too low.

    Σe
    """
    return total(actual - predicted)


@metric(SIGNED, "ratio", bundle="errors")
def tracking_signal(actual: Series, predicted: Series) -> Score:
    """Cumulative error in units of the mean absolute error.

    Σe / mean |e|

    NULL when every error is zero.
    """
    return cfe(actual, predicted) / mae(actual, predicted)


@metric(LOSS, "ratio")
def rmae(actual: Series, predicted: Series, baseline: Series) -> Score:
    """MAE relative to a baseline forecast's, on the same points: below 1 beats the baseline.

    mean |e| / mean |actual - baseline|

    NULL when the baseline is perfect.
    """
    return mae(actual, predicted) / mae(actual, baseline)
