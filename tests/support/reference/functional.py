"""Curves."""

import math
from math import inf, isinf, nan

from .common import (
    ROUNDING,
    insist,
    missing,
    ratio,
)
from .point import mae, mse, msle


def simpson(heights, grid, signed=False):
    def trapezoid(i):
        return (grid[i + 1] - grid[i]) * (heights[i] + heights[i + 1]) / 2

    area = trapezoid(len(grid) - 2) if len(grid) % 2 == 0 else 0
    for i in range(0, len(grid) - 2, 2):
        # The parabola through the panel's three points, in Newton's form.
        (a, b, c), (t0, t1, t2) = heights[i : i + 3], grid[i : i + 3]
        slope, width = (b - a) / (t1 - t0), t2 - t0
        bend = ((c - b) / (t2 - t1) - slope) / width
        panel = a * width + slope * width**2 / 2 + bend * width**2 * (width / 3 - (t1 - t0) / 2)
        area += panel if signed or panel >= 0 else trapezoid(i) + trapezoid(i + 1)
    return area


def on_curves(score):
    """`score` takes a curve's (true, predicted) pairs and its grid. None skips the curve."""

    def metric(y_true, y_pred, argvals):
        if None in (y_true, y_pred, argvals):
            return nan
        insist(not any(map(missing, argvals)) and len(set(argvals)) == len(argvals), "argvals")
        y_true, y_pred = (
            curves if any(isinstance(each, list) for each in curves) else [curves]
            for curves in (y_true, y_pred)
        )
        insist(len(y_true) == len(y_pred), "same length")
        scores = []
        for true, predicted in zip(y_true, y_pred, strict=True):
            insist(all(len(c) == len(argvals) for c in (true, predicted) if c), "same length")
            if true and predicted and len(true) > 1 and not any(map(missing, true + predicted)):
                places = sorted(zip(argvals, true, predicted, strict=True))
                scores.append(score([place[1:] for place in places], sorted(argvals)))
        scores = [each for each in scores if each is not None]
        return ratio(sum(scores), len(scores))

    return metric


def curve_mape(pairs, grid):
    sizes = [abs(y) for y, _ in pairs]
    insist(isinf(min(sizes)) or min(sizes) > 1e-10 * max(sizes), "zero")
    return simpson([abs((y - f) / y) for y, f in pairs], grid)


def curve_explained_variance(pairs, grid):
    def spread(curve):
        curve, span = [x - curve[0] for x in curve], grid[-1] - grid[0]
        centre = simpson(curve, grid, signed=True) / span
        return simpson([(x - centre) * (x - centre) for x in curve], grid) / span

    true = [y for y, _ in pairs]
    if math.sqrt(spread(true)) <= ROUNDING * max(map(abs, true)) < inf:
        return None
    return 1 - spread([y - f for y, f in pairs]) / spread(true)


def integrated(loss):
    return on_curves(lambda pairs, grid: simpson([loss([(*pair, 1)]) for pair in pairs], grid))


REFERENCE = {
    "functional_mae": integrated(mae),
    "functional_mse": integrated(mse),
    "functional_mape": on_curves(curve_mape),
    "functional_msle": integrated(msle),
    "functional_explained_variance": on_curves(curve_explained_variance),
}
