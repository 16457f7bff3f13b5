"""The regression functions of scikit-learn, under its names and with its conventions."""

import math

from ..language.expression import Expr, as_expr
from ..language.parameters import Number, Power, Probability, Score, Series
from ..language.registry import FIT, LOSS, Family
from ..language.vocabulary import (
    EPSILON,
    NULL,
    count,
    largest,
    maximum,
    mean,
    quantile,
    smallest,
    variance,
    where,
)
from . import losses, point
from .quantiles import quantile_loss

metric = Family("scikit-learn's names", prefix="", weights="sample_weight", aggregates=False)


def _zero_if_constant(x: Expr, spread: Expr) -> Expr:
    """Exactly zero for a constant series, however its mean was rounded."""
    return where(largest(x) == smallest(x), 0 * spread, spread)


def _variance(x: Expr) -> Expr:
    return _zero_if_constant(x, variance(x))


def _share_explained(residual: Expr, spread: Expr, force_finite: Expr) -> Expr:
    forced, unforced = where(residual > 0, 0, 1), where(residual > 0, -math.inf, NULL)
    flat = where(residual >= 0, where(force_finite == 0, unforced, forced), NULL)
    return where(spread == 0, flat, 1 - residual / spread)


def _from_two_points(score: Expr) -> Expr:
    return where(count() < 2, NULL, score)


@metric(LOSS, "data", bundle="sklearn errors")
def mean_absolute_error(y_true: Series, y_pred: Series) -> Score:
    """Mean absolute error.

    mean |e|
    """
    return point.mae(y_true, y_pred)


@metric(LOSS, "squared", bundle="sklearn errors")
def mean_squared_error(y_true: Series, y_pred: Series) -> Score:
    """Mean squared error.

    mean e²
    """
    return point.mse(y_true, y_pred)


@metric(LOSS, "data", bundle="sklearn errors")
def root_mean_squared_error(y_true: Series, y_pred: Series) -> Score:
    """Root mean squared error.

    √(mean e²)
    """
    return point.rmse(y_true, y_pred)


@metric(LOSS, "data", bundle="sklearn errors")
def median_absolute_error(y_true: Series, y_pred: Series) -> Score:
    """Median absolute error.

    median |e|
    """
    return point.medae(y_true, y_pred)


@metric(LOSS, "data", bundle="sklearn errors", weighable=False)
def max_error(y_true: Series, y_pred: Series) -> Score:
    """Largest absolute error.

    max |e|
    """
    return point.max_error(y_true, y_pred)


@metric(LOSS, "ratio", bundle="sklearn errors")
def mean_absolute_percentage_error(y_true: Series, y_pred: Series) -> Score:
    """Mean relative error, as a fraction. An actual of zero makes it enormous.

    mean (|e| / max(|y_true|, ε))
    """
    return mean(abs(y_true - y_pred) / maximum(abs(y_true), EPSILON))


@metric(LOSS, "other", bundle="sklearn log errors")
def mean_squared_log_error(y_true: Series, y_pred: Series) -> Score:
    """Mean squared logarithmic error.

    mean (ln(1 + y_true) - ln(1 + y_pred))²

    A value of -1 or less is an error.
    """
    return losses.msle(y_true, y_pred)


@metric(LOSS, "other", bundle="sklearn log errors")
def root_mean_squared_log_error(y_true: Series, y_pred: Series) -> Score:
    """Root mean squared logarithmic error.

    √(mean (ln(1 + y_true) - ln(1 + y_pred))²)

    A value of -1 or less is an error.
    """
    return losses.rmsle(y_true, y_pred)


@metric(LOSS, "data", defaults={"alpha": 0.5})
def mean_pinball_loss(y_true: Series, y_pred: Series, alpha: Probability) -> Score:
    """Pinball loss of a forecast of the alpha quantile.

    mean max(alpha e, (alpha - 1) e)
    """
    return quantile_loss(y_true, y_pred, alpha)


@metric(LOSS, "other", defaults={"power": 0})
def mean_tweedie_deviance(y_true: Series, y_pred: Series, power: Power) -> Score:
    """Mean Tweedie deviance.

    that of ts_tweedie_deviance, with its domains
    """
    return losses.tweedie_deviance(y_true, y_pred, power)


@metric(LOSS, "data")
def mean_poisson_deviance(y_true: Series, y_pred: Series) -> Score:
    """Mean Poisson deviance.

    mean 2 (y_true ln(y_true / y_pred) - e)

    Actuals must be at least 0, and forecasts above 0.
    """
    return losses.tweedie_deviance(y_true, y_pred, as_expr(1))


@metric(LOSS, "ratio")
def mean_gamma_deviance(y_true: Series, y_pred: Series) -> Score:
    """Mean gamma deviance.

    mean 2 (ln(y_pred / y_true) + y_true / y_pred - 1)

    Actuals and forecasts must be above 0.
    """
    return losses.tweedie_deviance(y_true, y_pred, as_expr(2))


@metric(FIT, "ratio", defaults={"force_finite": True}, output_weight=_variance)
def r2_score(y_true: Series, y_pred: Series, force_finite: Number) -> Score:
    """Coefficient of determination.

    1 - mean e² / Var y_true

    NULL for fewer than two points. Constant actuals score 1 if the forecast is perfect and 0 if
    not; without force_finite, NULL and minus infinity.
    """
    return _from_two_points(
        _share_explained(point.mse(y_true, y_pred), _variance(y_true), force_finite)
    )


@metric(FIT, "ratio", defaults={"force_finite": True}, output_weight=_variance)
def explained_variance_score(y_true: Series, y_pred: Series, force_finite: Number) -> Score:
    """Share of the variance explained.

    1 - Var e / Var y_true

    Constant actuals score 1 if the error is constant and 0 if not; without force_finite, NULL and
    minus infinity.
    """
    return _share_explained(_variance(y_true - y_pred), _variance(y_true), force_finite)


@metric(FIT, "ratio", defaults={"power": 0})
def d2_tweedie_score(y_true: Series, y_pred: Series, power: Power) -> Score:
    """Share of the Tweedie deviance explained.

    1 - deviance / the deviance of the mean of y_true

    NULL when the actuals do not vary.
    """
    null_deviance = _zero_if_constant(
        y_true, mean(losses.unit_deviance(y_true, mean(y_true), power))
    )
    return 1 - losses.tweedie_deviance(y_true, y_pred, power) / null_deviance


@metric(FIT, "ratio", defaults={"alpha": 0.5})
def d2_pinball_score(y_true: Series, y_pred: Series, alpha: Probability) -> Score:
    """Share of the pinball loss explained.

    1 - pinball loss / that of the alpha quantile of y_true

    NULL for fewer than two points. Where that quantile has no loss, the score is 1 if the
    forecast has none and 0 if not.
    """
    loss, null_loss = (quantile_loss(y_true, x, alpha) for x in (y_pred, quantile(y_true, alpha)))
    return _from_two_points(_share_explained(loss, null_loss, force_finite=as_expr(1)))


@metric(FIT, "ratio")
def d2_absolute_error_score(y_true: Series, y_pred: Series) -> Score:
    """Share of the absolute error explained.

    1 - mean |e| / mean |y_true - median y_true|

    NULL for fewer than two points. Constant actuals score 1 if the forecast is perfect and 0 if
    not.
    """
    return d2_pinball_score(y_true, y_pred, as_expr(0.5))
