"""Every metric as a plain loop. It shares no code with the package, so the two check each other.

A call is a dict of arguments by name. None is NULL, and an argument that was left out has no key.
An undefined score is NaN.
"""

import math
import sys
from decimal import Decimal, localcontext
from fractions import Fraction
from itertools import pairwise
from math import inf, isinf, isnan, nan

EPSILON = sys.float_info.epsilon
ROUNDING = 100 * EPSILON


class Misuse(Exception):
    """The call must be refused, with a message that holds this text."""


def expected(name, call):
    return REFERENCE[name](**call)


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


# Point errors. These take the counted points; `on_points` gives them a caller's signature.


def on_points(score):
    def metric(actual, predicted, weights=(), **settings):
        return score(counted(actual, predicted, weights=weights), **settings)

    return metric


def mae(points):
    return mean(points, lambda y, f: abs(y - f))


def mse(points):
    return mean(points, lambda y, f: (y - f) * (y - f))


def rmse(points):
    return math.sqrt(mse(points))


def me(points):
    return mean(points, lambda y, f: y - f)


def cfe(points):
    return total(points, lambda y, f: y - f)


def mean_size(points):
    return mean(points, lambda y, *_: abs(y))


def without_zeros(points, denominator):
    floor = ROUNDING * largest(denominator(y, f) for y, f, _ in points)
    return [(y, f, w) for y, f, w in points if denominator(y, f) > floor]


def with_an_actual(points):
    return without_zeros(points, lambda y, f: abs(y))


def with_a_size(points):
    return without_zeros(points, lambda y, f: abs(y) + abs(f))


def mape(points):
    return 100 * mean(with_an_actual(points), lambda y, f: abs((y - f) / y))


def smape(points):
    return 200 * mean(with_a_size(points), lambda y, f: abs(y - f) / (abs(y) + abs(f)))


def wape(points):
    return 100 * ratio(total(points, lambda y, f: abs(y - f)), total(points, lambda y, f: abs(y)))


def msle(points):
    insist(all(y > -1 and f > -1 for y, f, _ in points), "-1")
    return mse([(math.log1p(y), math.log1p(f), w) for y, f, w in points])


def huber(points, delta=1):
    def loss(y, f):
        miss = abs(y - f)
        return miss * miss / 2 if miss <= delta else delta * miss - delta * delta / 2

    return mean(points, loss) if setting("delta", delta, lambda x: x > 0) else nan


def linex(points, a=1):
    def loss(y, f):
        z = a * (y - f)
        if abs(z) < 1e-3:
            return sum(z**k / math.factorial(k) for k in range(2, 8))
        return inf if z > math.log(sys.float_info.max) else math.expm1(z) - z

    return mean(points, loss) if setting("a must", a, lambda x: x != 0) else nan


def deviance(y, mu, p):
    if y == mu or p == 0 or isnan(mu):
        return (y - mu) * (y - mu)
    if isinf(y) or (isinf(mu) and p <= 2):
        return inf
    log = math.log
    if abs(y - mu) < mu / 100:  # here the terms cancel, so take more digits
        y, mu, p, log = Decimal(y), Decimal(mu), Decimal(p), Decimal.ln
    with localcontext(prec=40):
        if p == 1:
            half = (y * log(y / mu) if y else 0) - y + mu
        elif p == 2:
            half = log(mu / y) + y / mu - 1
        else:
            own = max(y, 0) ** (2 - p) / ((1 - p) * (2 - p))
            half = own - y * mu ** (1 - p) / (1 - p) + mu ** (2 - p) / (2 - p)
    return 2 * float(half)


def tweedie(points, power=0):
    if not setting("power", power, lambda x: x <= 0 or x >= 1):
        return nan
    for y, mu, _ in points:
        insist(power == 0 or mu > 0, "must be")
        insist(power < 1 or y > 0 or (y == 0 and power < 2), "must be")
    return mean(points, lambda y, mu: deviance(y, mu, power))


def rmae(actual, predicted, baseline, weights=()):
    points = counted(actual, predicted, baseline, weights=weights)
    return ratio(mean(points, lambda y, f, b: abs(y - f)), mean(points, lambda y, f, b: abs(y - b)))


# Goodness of fit.


def explained(points, residual, spread):
    flat = math.sqrt(spread) <= ROUNDING * largest(abs(y) for y, _, _ in points)
    return nan if flat else 1 - ratio(residual, spread)


def r2(points, train_mean=()):
    if train_mean == ():
        return explained(points, mse(points), variance(points, lambda y, f: y))
    if missing(train_mean):
        return nan
    return explained(points, mse(points), mse([(y, train_mean, w) for y, _, w in points]))


def variances(points):
    return variance(points, lambda y, f: y - f), variance(points, lambda y, f: y)


def model_metrics(points, train_mean=(), n_predictors=None):
    points = [(y, f, w) for y, f, w in points if not isinf(y) and not isinf(f)]
    n, fit, adjusted = len(points), r2(points, train_mean), nan
    if setting("n_predictors", n_predictors, whole_number(0)) and n - n_predictors - 1 > 0:
        adjusted = 1 - (1 - fit) * (n - 1) / (n - n_predictors - 1)
    return {
        "n": n,
        "rmse": rmse(points),
        "mae": mae(points),
        "mape": mape(points),
        "smape": smape(points),
        "r2": fit,
        "adj_r2": adjusted,
        "n_mape": len(with_an_actual(points)),
        "n_smape": len(with_a_size(points)),
    }


# Quantiles, intervals and draws.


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


# Scaled errors.


def scale(values, period, order_by, size):
    if not setting("seasonal_period", period, whole_number(1)) or None in (values, order_by):
        return nan
    if order_by != ():
        insist(len(order_by) == len(values) and not any(map(missing, order_by)), "order_by")
        insist(len(set(order_by)) == len(order_by), "order_by")
        values = [x for _, x in sorted(zip(order_by, values, strict=True))]
    later = values[int(period) :]
    pairs = counted(later, values[: len(later)])
    magnitude = largest(max(abs(a), abs(b)) for a, b, _ in pairs)
    return size(pairs) if size(pairs) > ROUNDING * magnitude else nan


def scaled(unscaled, size=mae, power=1):
    def metric(actual, seasonal_period, history=(), order_by=(), **rest):
        unit = scale(actual if history == () else history, seasonal_period, order_by, size)
        return (unscaled(actual, **rest) / unit) ** power

    return metric


# Curves.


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


# scikit-learn's conventions.


def as_in_scikit_learn(score):
    def metric(y_true, y_pred, sample_weight=(), **settings):
        return score(counted(y_true, y_pred, weights=sample_weight), **settings)

    return metric


def finite_share(residual, spread, force_finite=True):
    if missing(force_finite) or isnan(residual):
        return nan
    if spread:
        return 1 - residual / spread
    if force_finite:
        return 0 if residual else 1
    return -inf if residual else nan


def r2_score(points, force_finite=True):
    spread = variance(points, lambda y, f: y)
    return finite_share(mse(points), spread, force_finite) if len(points) > 1 else nan


def d2_tweedie(points, power=0):
    loss = tweedie(points, power)
    if isnan(loss) or len({y for y, _, _ in points}) < 2:
        return nan
    centre = mean(points, lambda y, f: y)
    return 1 - ratio(loss, mean(points, lambda y, f: deviance(y, centre, power)))


def pinball_loss(points, alpha=0.5):
    return quantile_loss(points, alpha) if setting("alpha", alpha, is_share) else nan


def d2_pinball(points, alpha=0.5):
    loss = pinball_loss(points, alpha)
    if isnan(loss) or len(points) < 2:
        return nan
    best = quantile(points, lambda y, f: y, alpha)
    return finite_share(loss, mean(points, lambda y, f: pinball(y, best, alpha)))


ON_POINTS = {
    "ts_mae": mae,
    "ts_mse": mse,
    "ts_rmse": rmse,
    "ts_medae": lambda points: quantile(points, lambda y, f: abs(y - f), 0.5),
    "ts_max_error": lambda points: largest(abs(y - f) for y, f, _ in points),
    "ts_me": me,
    "ts_bias": lambda points: mean(points, lambda y, f: f - y),
    "ts_cfe": cfe,
    "ts_tracking_signal": lambda points: ratio(cfe(points), mae(points)),
    "ts_mape": mape,
    "ts_mpe": lambda points: 100 * mean(with_an_actual(points), lambda y, f: (y - f) / y),
    "ts_smape": smape,
    "ts_wape": wape,
    "ts_nrmse": lambda points: ratio(rmse(points), mean_size(points)),
    "ts_maape": lambda points: mean(points, lambda y, f: math.atan2(abs(y - f), abs(y))),
    "ts_msle": msle,
    "ts_rmsle": lambda points: math.sqrt(msle(points)),
    "ts_huber": huber,
    "ts_linex": linex,
    "ts_tweedie_deviance": tweedie,
    "ts_r2": r2,
    "ts_explained_variance": lambda points: explained(points, *variances(points)),
    "model_metrics": model_metrics,
    "ts_quantile_loss": quantile_loss,
    "ts_calibration": lambda points: mean(points, lambda y, f: y <= f),
}
SCIKIT_LEARN = {
    "mean_absolute_error": mae,
    "mean_squared_error": mse,
    "root_mean_squared_error": rmse,
    "median_absolute_error": ON_POINTS["ts_medae"],
    "max_error": ON_POINTS["ts_max_error"],
    "mean_absolute_percentage_error": lambda points: mean(
        points, lambda y, f: abs(y - f) / max(abs(y), EPSILON)
    ),
    "mean_squared_log_error": msle,
    "root_mean_squared_log_error": ON_POINTS["ts_rmsle"],
    "mean_pinball_loss": pinball_loss,
    "mean_tweedie_deviance": tweedie,
    "mean_poisson_deviance": lambda points: tweedie(points, 1),
    "mean_gamma_deviance": lambda points: tweedie(points, 2),
    "r2_score": r2_score,
    "explained_variance_score": lambda points, **rest: finite_share(*variances(points), **rest),
    "d2_tweedie_score": d2_tweedie,
    "d2_pinball_score": d2_pinball,
    "d2_absolute_error_score": d2_pinball,
}
REFERENCE = {
    **{name: on_points(score) for name, score in ON_POINTS.items()},
    **{name: as_in_scikit_learn(score) for name, score in SCIKIT_LEARN.items()},
    "ts_rmae": rmae,
    "ts_mase": scaled(on_points(mae)),
    "ts_msse": scaled(on_points(rmse), rmse, power=2),
    "ts_rmsse": scaled(on_points(rmse), rmse),
    "ts_msis": scaled(interval_score),
    "ts_scaled_mqloss": scaled(mqloss),
    "ts_mqloss": mqloss,
    "ts_wis": lambda **call: 2 * mqloss(**call),
    "ts_wql": wql,
    "ts_coverage": coverage,
    "ts_interval_width": interval_width,
    "ts_interval_score": interval_score,
    "ts_crps": crps,
    "ts_sample_coverage": sample_coverage,
    "functional_mae": integrated(mae),
    "functional_mse": integrated(mse),
    "functional_mape": on_curves(curve_mape),
    "functional_msle": integrated(msle),
    "functional_explained_variance": on_curves(curve_explained_variance),
}
