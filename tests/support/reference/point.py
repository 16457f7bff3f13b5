"""Point errors and goodness of fit. Most take the counted points: see `on_points`."""

import math
import sys
from decimal import Decimal, localcontext
from fractions import Fraction
from math import inf, isinf, isnan, nan

from .common import (
    ROUNDING,
    counted,
    insist,
    largest,
    mean,
    missing,
    on_points,
    quantile,
    ratio,
    setting,
    total,
    variance,
    whole_number,
)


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


def pbias(points):
    return 100 * ratio(total(points, lambda y, f: f - y), total(points, lambda y, f: abs(y)))


def rmspe(points):
    return 100 * math.sqrt(mean(with_an_actual(points), lambda y, f: ((y - f) / y) ** 2))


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


def moments(points):
    """The variances of actuals and forecasts and their covariance, in exact arithmetic."""
    if not points or not all(math.isfinite(x) for point in points for x in point):
        return nan, nan, nan
    points = [tuple(map(Fraction, point)) for point in points]
    level, forecast = mean(points, lambda y, f: y), mean(points, lambda y, f: f)
    return (
        mean(points, lambda y, f: (y - level) ** 2),
        mean(points, lambda y, f: (f - forecast) ** 2),
        mean(points, lambda y, f: (y - level) * (f - forecast)),
    )


def corr(points):
    *spreads, together = moments(points)
    for side, spread in enumerate(spreads):
        if math.sqrt(spread) <= ROUNDING * largest(abs(point[side]) for point in points):
            return nan
    return together / math.sqrt(math.prod(spreads))


def concordance(points):
    of_actuals, of_forecasts, together = moments(points)
    spread = of_actuals + of_forecasts + me(points) ** 2
    flat = math.sqrt(spread) <= ROUNDING * largest(abs(y) for y, _, _ in points)
    return nan if flat else 2 * together / spread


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


ON_POINTS = {
    "ts_n": len,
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
    "ts_mdape": lambda points: (
        100 * quantile(with_an_actual(points), lambda y, f: abs((y - f) / y), 0.5)
    ),
    "ts_rmspe": rmspe,
    "ts_smape": smape,
    "ts_wape": wape,
    "ts_pbias": pbias,
    "ts_wapeb": lambda points: wape(points) + abs(pbias(points)),
    "ts_nrmse": lambda points: ratio(rmse(points), mean_size(points)),
    "ts_maape": lambda points: mean(points, lambda y, f: math.atan2(abs(y - f), abs(y))),
    "ts_msle": msle,
    "ts_rmsle": lambda points: math.sqrt(msle(points)),
    "ts_huber": huber,
    "ts_linex": linex,
    "ts_tweedie_deviance": tweedie,
    "ts_r2": r2,
    "ts_explained_variance": lambda points: explained(points, *variances(points)),
    "ts_corr": corr,
    "ts_concordance": concordance,
    "model_metrics": model_metrics,
}
REFERENCE = {
    **{name: on_points(score) for name, score in ON_POINTS.items()},
    "ts_rmae": rmae,
}
