"""Metrics of a series in time order. A missing point keeps its place."""

import math

from ..language.expression import Expr, as_expr
from ..language.parameters import Positive, Score, Series, Steps
from ..language.registry import LOSS, SIGNED, Family, Goal
from ..language.special import chi2_tail, t_tail
from ..language.time_order import lag, over_lags, periods_left
from ..language.vocabulary import (
    NULL,
    count,
    largest,
    maximum,
    mean,
    smallest,
    sqrt,
    total,
    where,
    within_rounding,
)

metric = Family("In time order", prefix="ts_", weights=None, aggregates=True)


@metric(Goal(0, 1, best=1), "ratio", bundle="changes")
def directional_accuracy(actual: Series, predicted: Series) -> Score:
    """Share of forecasts that move as the actual does from the last actual: up, down or level.

    share of sign(actual - previous actual) = sign(predicted - previous actual)
    """
    previous = lag(actual)
    same_side = ((actual > previous) & (predicted > previous)) | (
        (actual < previous) & (predicted < previous)
    )
    return mean(where(same_side | ((actual == previous) & (predicted == previous)), 1, 0))


@metric(LOSS, "ratio", bundle="changes")
def theil_u(actual: Series, predicted: Series) -> Score:
    """Theil's U: below 1 beats the forecast of no change, in relative terms.

    √(Σ (e / previous actual)² / Σ ((actual - previous actual) / previous actual)²)

    NULL when a previous actual is zero, or the actuals never change.
    """
    previous = lag(actual)
    misses = total(((actual - predicted) / previous) ** 2)
    changes = ((actual - previous) / previous) ** 2
    undefined = within_rounding(sqrt(mean(changes)), as_expr(1)) | within_rounding(
        smallest(abs(previous)), largest(abs(previous))
    )
    return where(undefined, NULL, sqrt(misses / total(changes)))


@metric(SIGNED, "data")
def pis(actual: Series, predicted: Series) -> Score:
    """Periods in stock: positive when ordering the forecast piles up stock.

    Σ of the running totals of (predicted - actual)

    The stock stands unchanged through a missing point.
    """
    return total((predicted - actual) * periods_left())


def _centred(x: Expr, magnitude: Expr) -> tuple[Expr, Expr]:
    """The deviations of `x` from its mean, and the sum of their squares unless that is noise."""
    rough = x - mean(x)
    deviation = rough - mean(rough)  # which cancels the rounding error of the first mean
    squares = total(deviation**2)
    return deviation, where(within_rounding(sqrt(squares / count()), magnitude), NULL, squares)


def _centred_errors(actual: Expr, predicted: Expr) -> tuple[Expr, Expr]:
    return _centred(actual - predicted, largest(maximum(abs(actual), abs(predicted))))


@metric(Goal(-1, 1, best=0), "ratio")
def acf1(actual: Series, predicted: Series) -> Score:
    """Autocorrelation of the errors at lag 1: away from 0, one error helps to predict the next.

    Σ c(t) c(t - 1) / Σ c², with c = e - mean e

    NULL when the errors do not vary.
    """
    errors, squares = _centred_errors(actual, predicted)
    return over_lags(errors, 1, lambda _, products: products) / squares


@metric(None, "ratio")
def ljung_box(actual: Series, predicted: Series, lags: Steps) -> dict[str, Score]:
    """Ljung-Box test: a small p_value says that the errors are autocorrelated.

    statistic = n (n + 2) Σ r(k)² / (n - k) for k up to lags, where r(k) is the autocorrelation of
    e at lag k; p_value from χ² on lags degrees of freedom

    NULL when the errors do not vary, or there are no more points than lags.
    """
    (errors, squares), n = _centred_errors(actual, predicted), count()
    terms = over_lags(errors, lags, lambda k, products: (products / squares) ** 2 / (n - k))
    statistic = where((lags < n) & (squares < math.inf), n * (n + 2) * terms, NULL)
    return {"statistic": statistic, "p_value": chi2_tail(statistic, lags)}


@metric(None, "ratio", defaults={"horizon": 1, "power": 2})
def dm(
    actual: Series, predicted: Series, baseline: Series, horizon: Steps, power: Positive
) -> dict[str, Score]:
    """Diebold-Mariano test of equal accuracy: a negative statistic favours predicted.

    statistic = mean g / its standard error, with g = |e|^power - |actual - baseline|^power;
    p_value from a two-sided t on n - 1 degrees of freedom

    The standard error has Bartlett weights up to lag horizon - 1, and the small-sample factor of
    Harvey, Leybourne and Newbold. NULL when g does not vary, or there are no more points than
    horizon.
    """
    ours, theirs, n = abs(actual - predicted), abs(actual - baseline), count()
    gap = where(power == 2, ours**2 - theirs**2, ours**power - theirs**power)
    worst = largest(maximum(ours, theirs))
    # An error is rounded at the size of the data, and the loss magnifies that by its slope.
    gaps, squares = _centred(gap, (largest(abs(actual)) + worst) * worst ** (power - 1))
    spread = squares + 2 * over_lags(gaps, horizon, lambda k, sums: (1 - k / horizon) * sums)
    factor = where(horizon < n, (n - horizon) * (n - horizon + 1), NULL)
    statistic = mean(gap) * sqrt(factor / spread)
    return {"statistic": statistic, "p_value": t_tail(statistic, n - 1)}
