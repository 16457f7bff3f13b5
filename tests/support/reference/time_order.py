"""Metrics of a series in time order."""

from fractions import Fraction
from itertools import accumulate, pairwise
from math import isfinite, nan, sqrt

from scipy import stats

from .common import ROUNDING, insist, largest, missing, ratio, setting, whole_number


def in_time_order(*lists, order_by=()):
    """Each place's values, with NaN for a missing one."""
    if None in (*lists, order_by):
        return []
    insist(len(set(map(len, lists))) == 1, "same length")
    places = [[nan if missing(x) else x for x in place] for place in zip(*lists, strict=True)]
    if order_by == ():
        return places
    insist(len(order_by) == len(places) and not any(map(missing, order_by)), "order_by")
    insist(len(set(order_by)) == len(order_by), "order_by")
    return [place for _, place in sorted(zip(order_by, places, strict=True))]


def present(values):
    return not any(map(missing, values))


def changes(actual, predicted, **order):
    """The previous actual, the actual and the forecast, wherever all three are known."""
    places = in_time_order(actual, predicted, **order)
    return [(before[0], *now) for before, now in pairwise(places) if present([before[0], *now])]


def directional_accuracy(**call):
    hits = [(y > last) - (y < last) == (f > last) - (f < last) for last, y, f in changes(**call)]
    return ratio(sum(hits), len(hits))


def theil_u(**call):
    points = changes(**call)
    sizes = [abs(last) for last, _, _ in points]
    if not points or min(sizes) <= ROUNDING * max(sizes):
        return nan
    moved = sum(((y - last) / last) ** 2 for last, y, _ in points)
    return sqrt(ratio(sum(((y - f) / last) ** 2 for last, y, f in points), moved))


def pis(actual, predicted, **order):
    places = in_time_order(actual, predicted, **order)
    stock = accumulate(f - y if present([y, f]) else 0 for y, f in places)
    return sum(stock) if any(map(present, places)) else nan


def autocovariances(values, lags, magnitude):
    """Exact sums of products at lags 0 to `lags`, of values by place; None if they do not vary."""
    if not values or not all(map(isfinite, values.values())):
        return None
    centre = sum(map(Fraction, values.values())) / len(values)
    centred = {at: float(Fraction(x) - centre) for at, x in values.items()}
    sums = [sum(c * centred.get(at - k, 0) for at, c in centred.items()) for k in range(lags + 1)]
    return sums if sqrt(sums[0] / len(values)) > ROUNDING * magnitude else None


def autocorrelations(lags, actual, predicted, **order):
    """The number of errors, and their autocorrelation at each lag."""
    places = in_time_order(actual, predicted, **order)
    errors = {at: y - f for at, (y, f) in enumerate(places) if present([y, f])}
    magnitude = largest(abs(x) for at in errors for x in places[at])
    sums = autocovariances(errors, lags, magnitude)
    return len(errors), [each / sums[0] for each in sums[1:]] if sums else [nan] * lags


def acf1(**call):
    return autocorrelations(1, **call)[1][0]


def ljung_box(lags, **call):
    known = setting("lags", lags, whole_number(1))
    n, correlations = autocorrelations(int(lags) if known else 1, **call)
    if not known or lags >= n:
        return {"statistic": nan, "p_value": nan}
    statistic = n * (n + 2) * sum(r**2 / (n - k) for k, r in enumerate(correlations, 1))
    return {"statistic": statistic, "p_value": stats.chi2.sf(statistic, lags)}


def dm(actual, predicted, baseline, horizon=1, power=2, **order):
    known = setting("horizon", horizon, whole_number(1)) & setting("power", power, lambda p: p > 0)
    places = in_time_order(actual, predicted, baseline, **order)
    points = {at: place for at, place in enumerate(places) if present(place)}
    n, worst = len(points), largest(abs(y - x) for y, *both in points.values() for x in both)
    sums = None

    def loss(error):
        return error * error if power == 2 else abs(error) ** power

    if known and horizon < n and worst:
        gaps = {at: loss(y - f) - loss(y - b) for at, (y, f, b) in points.items()}
        size = largest(abs(y) for y, _, _ in points.values()) + worst
        sums = autocovariances(gaps, int(horizon) - 1, size * worst ** (power - 1))
    if not sums:
        return {"statistic": nan, "p_value": nan}
    variance = (2 * sum((1 - k / horizon) * each for k, each in enumerate(sums)) - sums[0]) / n**2
    factor = (n + 1 - 2 * horizon + horizon * (horizon - 1) / n) / n
    statistic = sum(gaps.values()) / n / sqrt(variance) * sqrt(factor)
    return {"statistic": statistic, "p_value": 2 * stats.t.sf(abs(statistic), n - 1)}


REFERENCE = {
    f"ts_{loop.__name__}": loop
    for loop in (directional_accuracy, theil_u, pis, acf1, ljung_box, dm)
}
