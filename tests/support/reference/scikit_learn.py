"""scikit-learn's conventions."""

from math import inf, isnan, nan

from .common import (
    EPSILON,
    counted,
    is_share,
    mean,
    missing,
    quantile,
    ratio,
    setting,
    variance,
)
from .point import (
    ON_POINTS,
    deviance,
    mae,
    mse,
    msle,
    rmse,
    tweedie,
    variances,
)
from .probabilistic import pinball, quantile_loss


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
REFERENCE = {name: as_in_scikit_learn(score) for name, score in SCIKIT_LEARN.items()}
