"""Errors of a point forecast."""

import math

from ..language.expression import Expr
from ..language.parameters import NonZero, Positive, Power, Score, Series
from ..language.registry import LOSS, SIGNED, Family, Goal
from ..language.vocabulary import (
    NULL,
    arctan2,
    bounded_below,
    count,
    equal,
    exp,
    largest,
    log,
    log1p,
    maximum,
    mean,
    median,
    negligible,
    priced,
    sqrt,
    total,
    where,
)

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


@metric(SIGNED, "percent", bundle="errors", ranks_pooled=True)
def pbias(actual: Series, predicted: Series) -> Score:
    """Overshoot as a percentage of the total actual volume: positive when the forecast is too high.

    -100 Σe / Σ|actual|

    NULL when every actual is zero.
    """
    return 100 * -cfe(actual, predicted) / total(abs(actual))


@metric(LOSS, "percent", bundle="errors", ranks_pooled=True)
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


def log_error(actual: Expr, predicted: Expr) -> Expr:
    actual, predicted = (
        bounded_below(x, lambda lowest: lowest > -1, "above -1") for x in (actual, predicted)
    )
    return log1p(actual) - log1p(predicted)


@metric(LOSS, "other", bundle="log errors")
def msle(actual: Series, predicted: Series) -> Score:
    """Mean squared logarithmic error.

    mean (ln(1 + actual) - ln(1 + predicted))²

    A value of -1 or less is an error.
    """
    return mean(log_error(actual, predicted) ** 2)


@metric(LOSS, "other", bundle="log errors")
def rmsle(actual: Series, predicted: Series) -> Score:
    """Root mean squared logarithmic error.

    √(mean (ln(1 + actual) - ln(1 + predicted))²)

    A value of -1 or less is an error.
    """
    return sqrt(msle(actual, predicted))


@metric(LOSS, "other", defaults={"delta": 1})
def huber(actual: Series, predicted: Series, delta: Positive) -> Score:
    """Huber loss: squared for errors up to delta, linear beyond.

    mean (e²/2 if |e| ≤ delta, else delta (|e| - delta/2))
    """
    miss = abs(actual - predicted)
    return mean(where(miss <= delta, miss**2 / 2, delta * (miss - delta / 2)))


@metric(LOSS, "other", defaults={"a": 1})
def linex(actual: Series, predicted: Series, a: NonZero) -> Score:
    """Linear-exponential loss: with a above 0, a forecast that is too low costs more.

    mean (exp(a e) - a e - 1)
    """
    z = a * (actual - predicted)
    # Near zero the closed form cancels to noise; the cap keeps it from infinity minus infinity.
    series = z**2 * (1 / 2 + z * (1 / 6 + z * (1 / 24 + z / 120)))
    return mean(where(abs(z) < 0.01, series, exp(z) + maximum(-z, -1000) - 1))


def unit_deviance(y: Expr, mu: Expr, power: Expr) -> Expr:
    poisson = where(equal(y, 0), mu, y * log(y / mu) - (y - mu))
    gamma = y / mu - 1 - log(y / mu)
    own = where(power < 0, maximum(y, 0), y) ** (2 - power) / ((1 - power) * (2 - power))
    general = own - priced(mu ** (1 - power), y / (1 - power) - mu / (2 - power))
    half = where(equal(power, 1), poisson, where(equal(power, 2), gamma, general))
    # The closed forms cancel to noise near a perfect forecast, and to nothing at infinity.
    r = (y - mu) / mu
    series = 1 - r * (power / 3) * (1 - r * ((power + 1) / 4) * (1 - r * ((power + 2) / 5)))
    far = where(equal(y + mu, where(power <= 2, math.inf, NULL)), abs(y - mu), 2 * half)
    near = mu ** (2 - power) * r**2 * series
    return where(equal(power, 0), (y - mu) ** 2, where(abs(y - mu) < 0.003 * mu, near, far))


@metric(LOSS, "other")
def tweedie_deviance(actual: Series, predicted: Series, power: Power) -> Score:
    """Mean Tweedie deviance: power 0 is squared error, 1 is Poisson and 2 is gamma.

    mean 2 (max(actual, 0)^(2-p) / ((1-p)(2-p)) - actual predicted^(1-p) / (1-p)
    + predicted^(2-p) / (2-p)), or its limit

    Unless the power is 0, forecasts must be above 0. Actuals must be at least 0 from power 1,
    and above 0 from power 2.
    """
    actual = bounded_below(
        actual,
        lambda lowest: (power < 1) | (lowest > 0) | ((power < 2) & (lowest >= 0)),
        "at least 0 from power 1 (Poisson) and above 0 from power 2 (gamma)",
    )
    predicted = bounded_below(
        predicted, lambda lowest: equal(power, 0) | (lowest > 0), "above 0 unless power is 0"
    )
    return mean(unit_deviance(actual, predicted, power))


@metric(LOSS, "ratio")
def rmae(actual: Series, predicted: Series, baseline: Series) -> Score:
    """MAE relative to a baseline forecast's, on the same points: below 1 beats the baseline.

    mean |e| / mean |actual - baseline|

    NULL when the baseline is perfect.
    """
    return mae(actual, predicted) / mae(actual, baseline)
