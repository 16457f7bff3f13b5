"""Errors between curves, integrated over their grid. A curve is a point; its grid is the cells."""

import math

from ..language.curves import mean_along, variance_along
from ..language.parameters import Curves, Grid, Score
from ..language.registry import FIT, LOSS, Family
from ..language.vocabulary import (
    cell_largest,
    cell_smallest,
    equal,
    integral,
    mean,
    require,
    smallest,
    sqrt,
    where,
    within_rounding,
)
from .losses import log_error

metric = Family("Curves", prefix="functional_", weights=None, aggregates=False)


@metric(LOSS, "data")
def mae(y_true: Curves, y_pred: Curves, argvals: Grid) -> Score:
    """Integrated absolute error.

    mean over curves of ∫|e| dt
    """
    return mean(integral(abs(y_true - y_pred), argvals))


@metric(LOSS, "squared")
def mse(y_true: Curves, y_pred: Curves, argvals: Grid) -> Score:
    """Integrated squared error.

    mean over curves of ∫e² dt
    """
    return mean(integral((y_true - y_pred) ** 2, argvals))


@metric(LOSS, "ratio")
def mape(y_true: Curves, y_pred: Curves, argvals: Grid) -> Score:
    """Integrated relative error, as a fraction.

    mean over curves of ∫|e / y_true| dt

    A value of y_true that is at most 1e-10 of its curve's largest is an error.
    """
    size = abs(y_true)
    least = cell_smallest(size)
    near_zero = smallest(where(least <= 1e-10 * cell_largest(size), least, math.inf))
    rule = "y_true must stay away from zero: above 1e-10 of its curve's largest value"
    size = require(size, equal(near_zero, math.inf), rule, got=near_zero)
    return mean(integral(abs(y_true - y_pred) / size, argvals))


@metric(LOSS, "other")
def msle(y_true: Curves, y_pred: Curves, argvals: Grid) -> Score:
    """Integrated squared logarithmic error.

    mean over curves of ∫(ln(1 + y_true) - ln(1 + y_pred))² dt

    A value of -1 or less is an error.
    """
    return mean(integral(log_error(y_true, y_pred) ** 2, argvals))


@metric(FIT, "ratio")
def explained_variance(y_true: Curves, y_pred: Curves, argvals: Grid) -> Score:
    """Share of each curve's variation along the grid that is explained.

    mean over curves of 1 - ∫(e - mean e)² dt / ∫(y_true - mean y_true)² dt

    A flat curve is NULL.
    """
    spread = variance_along(y_true, argvals)
    magnitude = abs(mean_along(y_true, argvals))  # a flat curve lies at its mean
    flat = within_rounding(sqrt(spread), magnitude)
    return mean(1 - variance_along(y_true - y_pred, argvals) / spread, unless=flat)
