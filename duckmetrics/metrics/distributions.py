"""Scores of a forecast that is a named distribution, in closed form."""

import math

from ..language.expression import Expr
from ..language.functions import function
from ..language.parameters import Point, Score, Series, Spread
from ..language.registry import LOSS, Family, Goal
from ..language.special import LOG_ROOT_TAU, mills_ratio, normal_log_density, stirling_error
from ..language.vocabulary import bounded_below, exp, floor, log, maximum, minimum, over, where
from ..language.vocabulary import mean as average

metric = Family("Distributions", prefix="ts_", weights="weights", aggregates=True)

UNBOUNDED_LOSS = Goal(-math.inf, math.inf, best=-math.inf)  # a density can be as high as you like


def _not_negative(x: Expr) -> Expr:
    return bounded_below(x, lambda lowest: lowest >= 0, "at least 0")


@function
def normal_crps(miss: Expr, sd: Expr) -> Expr:
    z = miss / sd
    overshoot = exp(normal_log_density(z)) * (1 - z * mills_ratio(z))  # E max(Z - z, 0)
    return miss + sd * (2 * where(miss >= 40 * sd, 0, overshoot) - 1 / math.sqrt(math.pi))


@metric(LOSS, "data")
def crps_normal(actual: Series, mean: Point, sd: Spread) -> Score:
    """Continuous ranked probability score of a normal forecast.

    mean sd (z (2Φ(z) - 1) + 2φ(z) - 1/√π), where z = (actual - mean) / sd

    An sd of 0 is a point forecast, and one below 0 is an error.
    """
    return average(normal_crps(abs(actual - mean), _not_negative(sd)))


@function
def lognormal_crps(y: Expr, meanlog: Expr, sdlog: Expr) -> Expr:
    # By Mills ratios: the mean, which can overflow, times the density at z - sdlog is y φ(z).
    z = (log(maximum(y, 0)) - meanlog) / sdlog
    density = exp(normal_log_density(z))
    beyond = maximum(y, 0) * density * mills_ratio(abs(z - sdlog))
    mean_below = where(z < sdlog, beyond, exp(meanlog + sdlog**2 / 2) - beyond)
    spread = exp(meanlog + sdlog**2 / 4 - LOG_ROOT_TAU) * mills_ratio(sdlog / math.sqrt(2))
    balance = where(z < 0, -1, 1) * (1 - 2 * density * mills_ratio(abs(z)))
    score = y * balance + 2 * (spread - mean_below)
    is_point = (sdlog == 0) | (abs(meanlog) == math.inf)
    is_endless = (sdlog == math.inf) | (y == math.inf)
    return where(is_point, abs(y - exp(meanlog)), where(is_endless, math.inf, maximum(score, 0)))


@metric(LOSS, "other")
def crps_lognormal(actual: Series, meanlog: Series, sdlog: Series) -> Score:
    """Continuous ranked probability score of a lognormal forecast.

    mean (actual (2Φ(z) - 1) + 2 exp(meanlog + sdlog²/2) (Φ(-sdlog/√2) - Φ(z - sdlog))),
    where z = (ln actual - meanlog) / sdlog

    An sdlog of 0 is a point forecast of exp(meanlog), and one below 0 is an error.
    """
    return average(lognormal_crps(actual, meanlog, _not_negative(sdlog)))


def _normal_log_score(error: Expr, sd: Expr) -> Expr:
    of_a_point = where(error == 0, -math.inf, abs(error) * math.inf)
    return where(sd == 0, of_a_point, log(sd) - normal_log_density(error / sd))


@metric(UNBOUNDED_LOSS, "other")
def log_score_normal(actual: Series, mean: Point, sd: Spread) -> Score:
    """Log score of a normal forecast: lower is better.

    mean (ln sd + ln √(2π) + z²/2), where z = (actual - mean) / sd

    With an sd of 0, a miss is infinite and a hit is minus infinity. An sd below 0 is an error.
    """
    return average(_normal_log_score(actual - mean, _not_negative(sd)))


@function
def lognormal_log_score(log_y: Expr, meanlog: Expr, sdlog: Expr) -> Expr:
    return where(abs(log_y) < math.inf, log_y + _normal_log_score(log_y - meanlog, sdlog), math.inf)


@metric(UNBOUNDED_LOSS, "other")
def log_score_lognormal(actual: Series, meanlog: Series, sdlog: Series) -> Score:
    """Log score of a lognormal forecast: lower is better.

    mean (ln actual + ln sdlog + ln √(2π) + z²/2), where z = (ln actual - meanlog) / sdlog

    Infinite at an actual of 0 or less. An sdlog below 0 is an error.
    """
    return average(lognormal_log_score(log(actual), meanlog, _not_negative(sdlog)))


# The scores of counts are written around Stirling's formula. In the plain form, the logarithms of
# large counts or sizes cancel to noise.


@function
def log_ratio(above: Expr, below: Expr, rise: Expr) -> Expr:
    """ln(above / below) of two positive numbers, given their exact difference."""
    # Near 1 it is 2 atanh(u), whose series is exact there by its fourth term.
    u = over(rise, above + below)
    near = 2 * u * (1 + u**2 * (1 / 3 + u**2 * (1 / 5 + u**2 / 7)))
    return where(abs(u) < 0.01, near, log(over(above, below)))


def _of_a_count(y: Expr, mu: Expr, at_zero: Expr, above_zero: Expr) -> Expr:
    possible = (y > 0) & (y < math.inf) & (y == floor(y)) & (mu > 0) & (mu < math.inf)
    log_factorial_excess = LOG_ROOT_TAU + log(y) / 2 + stirling_error(y)  # ln y! - (y ln y - y)
    return where(possible, above_zero + log_factorial_excess, where(y == 0, at_zero, math.inf))


@function
def poisson_log_score(y: Expr, mu: Expr) -> Expr:
    return _of_a_count(y, mu, mu, y * log_ratio(y, mu, y - mu) - (y - mu))


@metric(LOSS, "other")
def log_score_poisson(actual: Series, mean: Point) -> Score:
    """Log score of a Poisson forecast of counts: lower is better.

    mean (mean - actual ln mean + ln actual!)

    Infinite at an actual that is not a whole number from 0 up. A mean below 0 is an error.
    """
    return average(poisson_log_score(actual, _not_negative(mean)))


@function
def negbin_log_score(y: Expr, mu: Expr, size: Expr) -> Expr:
    deviance = y * log_ratio(y * (1 + over(mu, size)), mu * (1 + over(y, size)), y - mu)
    deviance -= size * log_ratio(size + y, size + mu, y - mu)
    width = log(1 + over(y, size)) / 2 + stirling_error(size) - stirling_error(size + y)
    return _of_a_count(y, mu, size * log_ratio(size + mu, size, mu), deviance + width)


@metric(LOSS, "other")
def log_score_negbin(actual: Series, mean: Point, size: Series) -> Score:
    """Log score of a negative binomial forecast of counts, with variance mean + mean²/size.

    mean -ln(Γ(actual + size) / (Γ(size) actual!) (1 - p)^actual p^size),
    where p = size / (size + mean)

    Infinite at an actual that is not a whole number from 0 up. The mean must be at least 0, and
    the size above 0. An infinite size is the Poisson distribution.
    """
    size = bounded_below(size, lambda lowest: lowest > 0, "above 0")
    return average(negbin_log_score(actual, _not_negative(mean), minimum(size, 1e100)))
