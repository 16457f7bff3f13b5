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
from .point import mae, mean_size


def pinball(y, f, q):
    if isnan(y - f):
        return nan
    price = q if y >= f else 1 - q
    return price * abs(y - f) if price else 0


def quantile_loss(points, quantile):
    known = setting("quantile", quantile, is_share)
    return mean(points, lambda y, f: pinball(y, f, quantile)) if known else nan


def quantile_points(actual, predicted, quantiles, weights):
    """Points of the actual, its (forecast, level) pairs, and the weight."""
    if None in (actual, predicted, quantiles, weights):
        return []
    if not any(isinstance(each, list) for each in predicted):
        predicted = [predicted] * len(quantiles)
    if None in predicted:
        return []
    insist(all(not missing(q) and is_share(q) for q in quantiles), "quantiles")
    insist(len(predicted) == len(quantiles), "quantiles")
    points = counted(actual, *predicted, weights=weights)
    return [(y, list(zip(each, quantiles, strict=True)), w) for y, *each, w in points if each]


def over_levels(loss):
    def metric(actual, predicted, quantiles, weights=()):
        points = quantile_points(actual, predicted, quantiles, weights)
        return mean(points, lambda y, pairs: sum(loss(y, f, q) for f, q in pairs) / len(pairs))

    return metric


mqloss = over_levels(pinball)


def wql(actual, predicted, quantiles, weights=()):
    points = quantile_points(actual, predicted, quantiles, weights)
    return ratio(2 * mqloss(actual, predicted, quantiles, weights), mean_size(points))


def overprediction(y, f, q):
    if isnan(f - y):
        return nan
    return (f - y) * (1 if q == 0.5 else 2) if f > y and q <= 0.5 else 0


def underprediction(y, f, q):
    return overprediction(-y, -f, 1 - q)


def dispersion(y, f, q):
    if isinf(y - f):  # the limit
        return 0 if q in (0, 0.5, 1) else (y - f) * (0.5 - q)
    return 2 * pinball(y, f, q) - overprediction(y, f, q) - underprediction(y, f, q)


def quantile_bias(actual, predicted, quantiles, weights=()):
    def bias(y, pairs):
        insist(0.5 in quantiles, "quantiles")
        [median] = (f for f, q in pairs if q == 0.5)
        if y < median:
            return 1 - 2 * max((q for f, q in pairs if f <= y), default=0)
        return 1 - 2 * min((q for f, q in pairs if f >= y), default=1) if y > median else 0

    return mean(quantile_points(actual, predicted, quantiles, weights), bias)


def coverage(actual, lower, upper, weights=()):
    return mean(counted(actual, lower, upper, weights=weights), lambda y, lo, hi: lo <= y <= hi)


def interval_width(lower, upper, weights=()):
    return mae(counted(lower, upper, weights=weights))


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


def crps(actual, samples, weights=(), fair=False):
    def loss(y, draws):
        pairs = len(draws) * (len(draws) - fair)
        if not pairs or any(isnan(x - y) for x in draws):
            return nan
        if fair:  # the limit: it makes no difference how far out an outermost draw is
            draws = [
                max(draws[0], min(y, draws[1])),
                *draws[1:-1],
                min(draws[-1], max(y, draws[-2])),
            ]
        if any(isinf(x) for x in (y, *draws)):
            return inf
        y, draws = Fraction(y), list(map(Fraction, draws))
        miss = sum(abs(x - y) for x in draws) / len(draws)
        return float(miss - sum(abs(x - other) for x in draws for other in draws) / int(pairs) / 2)

    points = with_draws(actual, samples, weights)
    return mean(points, loss) if setting("fair", fair, lambda x: x in (0, 1)) else nan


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
    "ts_overprediction": over_levels(overprediction),
    "ts_underprediction": over_levels(underprediction),
    "ts_dispersion": over_levels(dispersion),
    "ts_quantile_bias": quantile_bias,
    "ts_wql": wql,
    "ts_coverage": coverage,
    "ts_interval_width": interval_width,
    "ts_interval_score": interval_score,
    "ts_crps": crps,
    "ts_sample_coverage": sample_coverage,
}
