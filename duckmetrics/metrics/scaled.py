"""Errors relative to those of the seasonal naive forecast on the series' history."""

import math
from typing import Annotated

from ..language.expression import Expr
from ..language.parameters import Period, Scale, Score, Series
from ..language.registry import LOSS, Family
from ..language.time_order import lag
from ..language.vocabulary import NULL, largest, mean, sqrt, where, within_rounding
from .point import mae, mse

metric = Family("Scaled errors", prefix="ts_", weights="weights", aggregates=True)


def _unusable(step: Expr, later: Expr) -> Expr:
    # Where the step is that small, the earlier values are of the size of the later ones.
    return within_rounding(step, largest(abs(later))) | (step >= math.inf)


def absolute_scale(later: Expr, earlier: Expr) -> Expr:
    scale = mae(later, earlier)
    return where(_unusable(scale, later), NULL, scale)


def squared_scale(later: Expr, earlier: Expr) -> Expr:
    scale = mse(later, earlier)
    return where(_unusable(sqrt(scale), later), NULL, scale)


# Formulas divide each point by the scale, so points of many series can be pooled.
AbsoluteScale = Annotated[Expr, Scale(absolute_scale)]
SquaredScale = Annotated[Expr, Scale(squared_scale)]


@metric(LOSS, "ratio", bundle="scaled errors", with_baseline="ts_rmae")
def mase(actual: Series, predicted: Series, scale: AbsoluteScale) -> Score:
    """Mean absolute scaled error: below 1 beats the seasonal naive forecast's error in the past.

    mean |e| / mean |d|

    With a list of baseline forecasts in third place, it is ts_rmae.
    """
    return mean(abs(actual - predicted) / scale)


@metric(LOSS, "ratio", bundle="scaled errors")
def msse(actual: Series, predicted: Series, scale: SquaredScale) -> Score:
    """Mean squared scaled error.

    mean e² / mean d²
    """
    return mean((actual - predicted) ** 2 / scale)


@metric(LOSS, "ratio", bundle="scaled errors")
def rmsse(actual: Series, predicted: Series, scale: SquaredScale) -> Score:
    """Root mean squared scaled error, the measure of the M5 competition.

    √(mean e² / mean d²)
    """
    return sqrt(msse(actual, predicted, scale))


@metric(None, "other", scores_forecasts=False)
def scale(history: Series, seasonal_period: Period) -> dict[str, Score]:
    """The scale of a history, which a scaled aggregate takes in place of its period.

    absolute = mean |d|, squared = mean d²

    NULL when the history does not change from one period to the next, or is no longer than one.
    """
    earlier = lag(history, seasonal_period)
    return {
        "absolute": absolute_scale(history, earlier),
        "squared": squared_scale(history, earlier),
    }
