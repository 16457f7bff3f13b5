"""What the loops of every family share."""

import math
import sys
from fractions import Fraction
from itertools import pairwise
from math import inf, isinf, isnan, nan

EPSILON = sys.float_info.epsilon
ROUNDING = 100 * EPSILON


class Misuse(Exception):
    """The call must be refused, with a message that holds this text."""


def insist(holds, complaint):
    if not holds:
        raise Misuse(complaint)


def missing(value):
    return value is None or value != value


def ratio(top, bottom):
    return top / bottom if bottom else nan


def largest(values):
    values = list(values)
    return nan if not values or any(map(isnan, values)) else max(values)


def counted(*lists, weights=()):
    """Each point that counts, as its values and then its weight."""
    if weights is None or None in lists:
        return []
    weights = [1] * len(lists[0]) if weights == () else weights
    insist(all(len(each) == len(weights) for each in lists), "same length")
    points = [p for p in zip(*lists, weights, strict=True) if not any(map(missing, p))]
    insist(all(point[-1] >= 0 for point in points), "weight")
    return [point for point in points if point[-1]]


def total(points, loss):
    return sum(point[-1] * loss(*point[:-1]) for point in points) if points else nan


def mean(points, loss):
    return ratio(total(points, loss), sum(point[-1] for point in points))


def variance(points, value):
    """In exact arithmetic, so that it is a fair judge at any offset."""
    pairs = [(value(*point[:-1]), point[-1]) for point in points]
    if not pairs or not all(math.isfinite(x) and math.isfinite(w) for x, w in pairs):
        return nan
    pairs = [(Fraction(x), Fraction(w)) for x, w in pairs]
    whole = sum(w for _, w in pairs)
    centre = sum(w * x for x, w in pairs) / whole
    return float(sum(w * (x - centre) ** 2 for x, w in pairs) / whole)


def quantile(points, value, share):
    pairs = sorted((value(*point[:-1]), point[-1]) for point in points)
    whole, running = sum(w for _, w in pairs), 0
    if not pairs or isinf(whole) or any(isnan(x) for x, _ in pairs):
        return nan
    for (x, w), (following, _) in pairwise(pairs):
        running += w
        if math.isclose(running, share * whole, rel_tol=1e-12):
            return (x + following) / 2
        if running > share * whole:
            return x
    return pairs[-1][0]


def setting(name, value, valid):
    """Whether a number is known. One that is known must be valid."""
    insist(missing(value) or valid(value), name)
    return not missing(value)


def whole_number(lowest):
    return lambda x: lowest <= x < inf and x == int(x)


def is_share(x):
    return 0 <= x <= 1


def is_level(x):
    return 0 < x < 1


def on_points(score):
    def metric(actual, predicted, weights=(), **settings):
        return score(counted(actual, predicted, weights=weights), **settings)

    return metric
