"""Scores of intervals, and of draws."""

import math

from ..language.expression import Expr
from ..language.parameters import Draws, Flag, Level, Score, Series
from ..language.registry import LOSS, SHARE, Family
from ..language.vocabulary import cell_count, cell_mean, floor, maximum, mean, nth, rank, where
from .quantiles import pinball
from .scaled import AbsoluteScale

metric = Family("Intervals and draws", prefix="ts_", weights="weights", aggregates=True)


def _winkler(actual: Expr, lower: Expr, upper: Expr, level: Expr) -> Expr:
    outside = maximum(lower - actual, 0) + maximum(actual - upper, 0)
    return upper - lower + 2 * outside / (1 - level)


@metric(SHARE, "ratio")
def coverage(actual: Series, lower: Series, upper: Series) -> Score:
    """Share of actuals inside their interval, bounds included.

    share of lower ≤ actual ≤ upper
    """
    return mean(where((lower <= actual) & (actual <= upper), 1, 0))


@metric(LOSS, "data")
def interval_width(lower: Series, upper: Series) -> Score:
    """Mean width of the intervals. Read it beside their coverage.

    mean |upper - lower|
    """
    return mean(abs(upper - lower))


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


@metric(LOSS, "data", defaults={"fair": False})
def crps(actual: Series, samples: Draws, *, fair: Flag) -> Score:
    """Continuous ranked probability score of draws from the forecast distribution.

    mean (E|X - actual| - E|X - X'| / 2), over all M² pairs of a point's M draws

    With fair, over the M(M - 1) pairs of different draws, so that a few draws score as many would
    on average. It is then NULL if a point has only one draw.
    """
    # The sum over pairs equals twice the pinball loss of the sorted draws at their mid-ranks.
    levels = (rank() - (1 + fair) / 2) / (cell_count(samples) - fair)
    return 2 * mean(cell_mean(pinball(actual, samples, levels)))


def _inwards(outer: Expr, inner: Expr, part: Expr) -> Expr:
    """This part of the way from one draw to the next."""
    return where((part > 0) & (abs(outer) < math.inf), outer + part * (inner - outer), outer)


@metric(SHARE, "ratio")
def sample_coverage(actual: Series, samples: Draws, level: Level) -> Score:
    """Share of actuals inside the central interval of their draws.

    coverage between the linear (1 - level)/2 and (1 + level)/2 quantiles of the draws
    """
    draws = cell_count(samples)
    # Rounded, or a level such as 0.7 would put a bound a hair past the draw that it lies on.
    cut = floor((draws - 1) * ((1 - level) * 5e8) + 0.5) / 1e9
    outside, part = floor(cut), cut - floor(cut)
    lower = _inwards(nth(samples, outside + 1), nth(samples, outside + 2), part)
    upper = _inwards(nth(samples, draws - outside), nth(samples, draws - outside - 1), part)
    return coverage(actual, lower, upper)
