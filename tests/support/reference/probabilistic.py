"""Quantiles, intervals and draws."""

import math
from fractions import Fraction
from math import inf, isinf, isnan, nan

from .common import (
    counted,
    insist,
    is_level,
    is_share,
    mean,
    missing,
    on_points,
    ratio,
    setting,
)
from .point import me, mean_size


def pinball(y, f, q):
    if isnan(y - f):
        return nan
    price = q if y >= f else 1 - q
    return price * abs(y - f) if price else 0


def quantile_loss(points, quantile):
    known = setting("quantile", quantile, is_share)
    return mean(points, lambda y, f: pinball(y, f, quantile)) if known else nan


def quantile_points(actual, predicted, quantiles, weights):
    """Points of the actual, the mean pinball loss over the levels, and the weight."""
    if None in (actual, predicted, quantiles, weights):
        return []
    if not any(isinstance(each, list) for each in predicted):
        predicted = [predicted] * len(quantiles)
    if None in predicted:
        return []
    insist(all(not missing(q) and is_share(q) for q in quantiles), "quantiles")
    insist(len(predicted) == len(quantiles), "quantiles")
    found = []
    for y, *forecasts, w in counted(actual, *predicted, weights=weights):
        losses = [pinball(y, f, q) for f, q in zip(forecasts, quantiles, strict=True)]
        found.append((y, ratio(sum(losses), len(losses)), w))
    return found


def mqloss(actual, predicted, quantiles, weights=()):
    return mean(quantile_points(actual, predicted, quantiles, weights), lambda y, loss: loss)


def wql(actual, predicted, quantiles, weights=()):
    points = quantile_points(actual, predicted, quantiles, weights)
    return ratio(2 * mean(points, lambda y, loss: loss), mean_size(points))


def coverage(actual, lower, upper, weights=()):
    return mean(counted(actual, lower, upper, weights=weights), lambda y, lo, hi: lo <= y <= hi)


def interval_width(lower, upper, weights=()):
    return -me(counted(lower, upper, weights=weights))


def interval_score(actual, lower, upper, level, weights=()):
    def winkler(y, lo, hi):
        if isnan(lo - y) or isnan(y - hi):
            return nan
        return hi - lo + 2 / (1 - level) * ((lo - y if y < lo else 0) + (y - hi if y > hi else 0))

    points = counted(actual, lower, upper, weights=weights)
    return mean(points, winkler) if setting("level", level, is_level) else nan


def with_draws(actual, samples, weights):
    if samples is not None:
        samples = [sorted(x for x in draws or [] if not missing(x)) or None for draws in samples]
    return counted(actual, samples, weights=weights)


def crps(actual, samples, weights=()):
    def loss(y, draws):
        miss = sum(abs(x - y) for x in draws) / len(draws)
        if not math.isfinite(miss):
            return miss
        return miss - sum(abs(x - other) for x in draws for other in draws) / len(draws) ** 2 / 2

    return mean(with_draws(actual, samples, weights), loss)


def sample_coverage(actual, samples, level, weights=()):
    def bound(draws, side):
        place = (len(draws) - 1) * (1 + side * Fraction(str(level))) / 2
        below, above = draws[math.floor(place)], draws[math.ceil(place)]
        if isinf(below) and isinf(above) and below != above:
            return side * inf
        if isinf(below) or isinf(above):
            return below + above
        return Fraction(below) + (Fraction(above) - Fraction(below)) * (place % 1)

    points = with_draws(actual, samples, weights)
    if not setting("level", level, is_level):
        return nan
    return mean(points, lambda y, draws: bound(draws, -1) <= y <= bound(draws, 1))


REFERENCE = {
    "ts_quantile_loss": on_points(quantile_loss),
    "ts_calibration": on_points(lambda points: mean(points, lambda y, f: y <= f)),
    "ts_mqloss": mqloss,
    "ts_wis": lambda **call: 2 * mqloss(**call),
    "ts_wql": wql,
    "ts_coverage": coverage,
    "ts_interval_width": interval_width,
    "ts_interval_score": interval_score,
    "ts_crps": crps,
    "ts_sample_coverage": sample_coverage,
}
