"""Losses with a shape of their own: logarithmic, robust, lopsided, or from a likelihood."""

import math

from ..language.expression import Expr
from ..language.parameters import NonZero, Positive, Power, Score, Series
from ..language.registry import LOSS, Family
from ..language.vocabulary import (
    NULL,
    bounded_below,
    exp,
    log,
    log1p,
    maximum,
    mean,
    priced,
    sqrt,
    where,
)

metric = Family("Other losses", prefix="ts_", weights="weights", aggregates=True)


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
    poisson = where(y == 0, mu, y * log(y / mu) - (y - mu))
    gamma = y / mu - 1 - log(y / mu)
    own = where(power < 0, maximum(y, 0), y) ** (2 - power) / ((1 - power) * (2 - power))
    general = own - priced(mu ** (1 - power), y / (1 - power) - mu / (2 - power))
    half = where(power == 1, poisson, where(power == 2, gamma, general))
    # The closed forms cancel to noise near a perfect forecast, and to nothing at infinity.
    r = (y - mu) / mu
    series = 1 - r * (power / 3) * (1 - r * ((power + 1) / 4) * (1 - r * ((power + 2) / 5)))
    far = where(y + mu == where(power <= 2, math.inf, NULL), abs(y - mu), 2 * half)
    near = mu ** (2 - power) * r**2 * series
    return where(power == 0, (y - mu) ** 2, where(abs(y - mu) < 0.003 * mu, near, far))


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
        predicted, lambda lowest: (power == 0) | (lowest > 0), "above 0 unless power is 0"
    )
    return mean(unit_deviance(actual, predicted, power))
