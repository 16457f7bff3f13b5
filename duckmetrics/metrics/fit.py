"""Goodness of fit."""

from ..language.expression import Expr
from ..language.parameters import Count, Number, Score, Series
from ..language.registry import FIT, Family, Goal
from ..language.vocabulary import (
    NULL,
    count,
    covariance,
    given,
    largest,
    maximum,
    minimum,
    negligible,
    sqrt,
    variance,
    where,
    within_rounding,
)
from .percentage import mape, smape
from .point import mae, me, mse, rmse

metric = Family("Goodness of fit", prefix="ts_", weights="weights", aggregates=True)
summary = Family("Goodness of fit", prefix="", weights=None, aggregates=True)


AGREEMENT = Goal(-1, 1, best=1)


def _is_flat(spread: Expr, values: Expr) -> Expr:
    return within_rounding(sqrt(spread), largest(abs(values)))


def _share_explained(residual: Expr, spread: Expr, actual: Expr) -> Expr:
    return where(_is_flat(spread, actual), NULL, 1 - residual / spread)


def _within_one(x: Expr) -> Expr:
    """Rounding can take a perfect agreement a hair past its bound."""
    return minimum(maximum(x, -1), 1)


@metric(FIT, "ratio", bundle="errors", defaults={"train_mean": None})
def r2(actual: Series, predicted: Series, train_mean: Number) -> Score:
    """Coefficient of determination; out of sample when train_mean is given.

    1 - Σe² / Σ(actual - m)², where m is train_mean, or else the mean of the actuals

    NULL when the actuals do not vary about m, or train_mean is passed and NULL.
    """
    spread = where(given(train_mean), mse(actual, train_mean), variance(actual))
    return _share_explained(mse(actual, predicted), spread, actual)


@metric(FIT, "ratio", bundle="errors")
def explained_variance(actual: Series, predicted: Series) -> Score:
    """Share of the variance explained: R² that forgives a constant offset.

    1 - Var e / Var actual

    NULL when the actuals do not vary.
    """
    return _share_explained(variance(actual - predicted), variance(actual), actual)


@metric(AGREEMENT, "ratio", bundle="errors")
def corr(actual: Series, predicted: Series) -> Score:
    """Pearson's correlation. It forgives a wrong level and a wrong amplitude.

    Cov(actual, predicted) / √(Var actual Var predicted)

    NULL when the actuals or the forecasts do not vary.
    """
    flat = _is_flat(variance(actual), actual) | _is_flat(variance(predicted), predicted)
    spread = sqrt(variance(actual)) * sqrt(variance(predicted))
    return where(flat, NULL, _within_one(covariance(actual, predicted) / spread))


@metric(AGREEMENT, "ratio", bundle="errors")
def concordance(actual: Series, predicted: Series) -> Score:
    """Lin's concordance: a correlation that also falls with a wrong level or amplitude.

    2 Cov(actual, predicted) / (Var actual + Var predicted + (mean e)²), with population moments

    NULL when actuals and forecasts are all one value.
    """
    spread = variance(actual) + variance(predicted) + me(actual, predicted) ** 2
    agreement = _within_one(2 * covariance(actual, predicted) / spread)
    return where(_is_flat(spread, actual), NULL, agreement)


@summary(None, "other", finite_only=True, defaults={"train_mean": None, "n_predictors": None})
def model_metrics(
    actual: Series, predicted: Series, train_mean: Number, n_predictors: Count
) -> dict[str, Score]:
    """The usual scores of a regression model in one struct, over the finite pairs.

    n, rmse, mae, mape, smape, r2, adj_r2 = 1 - (1 - r2)(n - 1) / (n - n_predictors - 1),
    and n_mape and n_smape, the points that each percentage error kept

    Each score is NULL when its own function is. adj_r2 is NULL without n_predictors, or when no
    degree of freedom is left.
    """
    n, fit = count(), r2(actual, predicted, train_mean)
    return {
        "n": n,
        "rmse": rmse(actual, predicted),
        "mae": mae(actual, predicted),
        "mape": mape(actual, predicted),
        "smape": smape(actual, predicted),
        "r2": fit,
        "adj_r2": 1 - (1 - fit) * (n - 1) / maximum(n - n_predictors - 1, 0),
        "n_mape": count(unless=negligible(abs(actual))),
        "n_smape": count(unless=negligible(abs(actual) + abs(predicted))),
    }
