# Written by `make generate`. Edit the formulas, not this file.
# ruff: noqa: E501
from collections.abc import Mapping, Sequence
from typing import Any

from numpy.typing import ArrayLike

from .api import compare as compare
from .api import describe as describe
from .api import evaluate as evaluate
from .loader import connect as connect
from .loader import install as install
from .loader import uninstall as uninstall
from .report import make_report as make_report
from .version import __version__ as __version__

type _Values = ArrayLike | Sequence[Any] | None
type _Number = float | _Values  # one, or one for each series
type _Score = Any  # a float for one series, an array for several

def ts_n(actual: _Values, predicted: _Values, weights: _Values = None) -> _Score:
    """The number of points that count: those with an actual, a forecast and a weight above 0."""

def ts_mae(actual: _Values, predicted: _Values, weights: _Values = None) -> _Score:
    """Mean absolute error."""

def ts_mse(actual: _Values, predicted: _Values, weights: _Values = None) -> _Score:
    """Mean squared error."""

def ts_rmse(actual: _Values, predicted: _Values, weights: _Values = None) -> _Score:
    """Root mean squared error."""

def ts_medae(actual: _Values, predicted: _Values, weights: _Values = None) -> _Score:
    """Median absolute error."""

def ts_max_error(actual: _Values, predicted: _Values) -> _Score:
    """Largest absolute error."""

def ts_me(actual: _Values, predicted: _Values, weights: _Values = None) -> _Score:
    """Mean error: positive when the forecast is too low."""

def ts_bias(actual: _Values, predicted: _Values, weights: _Values = None) -> _Score:
    """Mean overshoot: positive when the forecast is too high."""

def ts_cfe(actual: _Values, predicted: _Values, weights: _Values = None) -> _Score:
    """Cumulative forecast error: positive when the forecast is too low."""

def ts_tracking_signal(actual: _Values, predicted: _Values, weights: _Values = None) -> _Score:
    """Cumulative error in units of the mean absolute error."""

def ts_rmae(
    actual: _Values, predicted: _Values, baseline: _Values, weights: _Values = None
) -> _Score:
    """MAE relative to a baseline forecast's, on the same points: below 1 beats the baseline."""

def ts_mape(actual: _Values, predicted: _Values, weights: _Values = None) -> _Score:
    """Mean absolute percentage error, over the points whose actual is not zero."""

def ts_mdape(actual: _Values, predicted: _Values, weights: _Values = None) -> _Score:
    """Median absolute percentage error, over the points whose actual is not zero."""

def ts_rmspe(actual: _Values, predicted: _Values, weights: _Values = None) -> _Score:
    """Root mean squared percentage error, over the points whose actual is not zero."""

def ts_mpe(actual: _Values, predicted: _Values, weights: _Values = None) -> _Score:
    """Mean percentage error, over the points whose actual is not zero."""

def ts_smape(actual: _Values, predicted: _Values, weights: _Values = None) -> _Score:
    """Symmetric percentage error, over the points where actual and forecast are not both zero."""

def ts_wape(actual: _Values, predicted: _Values, weights: _Values = None) -> _Score:
    """Absolute error as a percentage of the total actual volume."""

def ts_pbias(actual: _Values, predicted: _Values, weights: _Values = None) -> _Score:
    """Overshoot as a percentage of the total actual volume: positive when the forecast is too high."""

def ts_wapeb(actual: _Values, predicted: _Values, weights: _Values = None) -> _Score:
    """WAPE plus the size of the percentage bias, so that a forecast gains nothing by running low."""

def ts_nrmse(actual: _Values, predicted: _Values, weights: _Values = None) -> _Score:
    """RMSE relative to the mean size of the actuals."""

def ts_maape(actual: _Values, predicted: _Values, weights: _Values = None) -> _Score:
    """Mean arctangent absolute percentage error, in radians: bounded, and defined at zero."""

def ts_msle(actual: _Values, predicted: _Values, weights: _Values = None) -> _Score:
    """Mean squared logarithmic error."""

def ts_rmsle(actual: _Values, predicted: _Values, weights: _Values = None) -> _Score:
    """Root mean squared logarithmic error."""

def ts_huber(
    actual: _Values, predicted: _Values, delta: _Number = 1, weights: _Values = None
) -> _Score:
    """Huber loss: squared for errors up to delta, linear beyond."""

def ts_linex(
    actual: _Values, predicted: _Values, a: _Number = 1, weights: _Values = None
) -> _Score:
    """Linear-exponential loss: with a above 0, a forecast that is too low costs more."""

def ts_tweedie_deviance(
    actual: _Values, predicted: _Values, power: _Number, weights: _Values = None
) -> _Score:
    """Mean Tweedie deviance: power 0 is squared error, 1 is Poisson and 2 is gamma."""

def ts_r2(
    actual: _Values, predicted: _Values, train_mean: _Number = None, weights: _Values = None
) -> _Score:
    """Coefficient of determination; out of sample when train_mean is given."""

def ts_explained_variance(actual: _Values, predicted: _Values, weights: _Values = None) -> _Score:
    """Share of the variance explained: R² that forgives a constant offset."""

def ts_corr(actual: _Values, predicted: _Values, weights: _Values = None) -> _Score:
    """Pearson's correlation. It forgives a wrong level and a wrong amplitude."""

def ts_concordance(actual: _Values, predicted: _Values, weights: _Values = None) -> _Score:
    """Lin's concordance: a correlation that also falls with a wrong level or amplitude."""

def model_metrics(
    actual: _Values, predicted: _Values, train_mean: _Number = None, n_predictors: _Number = None
) -> dict[str, _Score]:
    """The usual scores of a regression model in one struct, over the finite pairs."""

def ts_mase(
    actual: _Values,
    predicted: _Values,
    seasonal_period: _Number | Mapping[str, Any],
    history: _Values = None,
    order_by: _Values = None,
    weights: _Values = None,
) -> _Score:
    """Mean absolute scaled error: below 1 beats the seasonal naive forecast's error in the past."""

def ts_msse(
    actual: _Values,
    predicted: _Values,
    seasonal_period: _Number | Mapping[str, Any],
    history: _Values = None,
    order_by: _Values = None,
    weights: _Values = None,
) -> _Score:
    """Mean squared scaled error."""

def ts_rmsse(
    actual: _Values,
    predicted: _Values,
    seasonal_period: _Number | Mapping[str, Any],
    history: _Values = None,
    order_by: _Values = None,
    weights: _Values = None,
) -> _Score:
    """Root mean squared scaled error, the measure of the M5 competition."""

def ts_scale(
    history: _Values, seasonal_period: _Number, order_by: _Values = None
) -> dict[str, _Score]:
    """The scale of a history, which a scaled aggregate takes in place of its period."""

def ts_directional_accuracy(
    actual: _Values, predicted: _Values, order_by: _Values = None
) -> _Score:
    """Share of forecasts that move as the actual does from the last actual: up, down or level."""

def ts_theil_u(actual: _Values, predicted: _Values, order_by: _Values = None) -> _Score:
    """Theil's U: below 1 beats the forecast of no change, in relative terms."""

def ts_pis(actual: _Values, predicted: _Values, order_by: _Values = None) -> _Score:
    """Periods in stock: positive when ordering the forecast piles up stock."""

def ts_acf1(actual: _Values, predicted: _Values, order_by: _Values = None) -> _Score:
    """Autocorrelation of the errors at lag 1: away from 0, one error helps to predict the next."""

def ts_ljung_box(
    actual: _Values, predicted: _Values, lags: _Number, order_by: _Values = None
) -> dict[str, _Score]:
    """Ljung-Box test: a small p_value says that the errors are autocorrelated."""

def ts_dm(
    actual: _Values,
    predicted: _Values,
    baseline: _Values,
    horizon: _Number = 1,
    power: _Number = 2,
    order_by: _Values = None,
) -> dict[str, _Score]:
    """Diebold-Mariano test of equal accuracy: a negative statistic favours predicted."""

def ts_quantile_loss(
    actual: _Values, predicted: _Values, quantile: _Number, weights: _Values = None
) -> _Score:
    """Pinball loss of a forecast of one quantile."""

def ts_mqloss(
    actual: _Values, predicted: _Values, quantiles: _Values, weights: _Values = None
) -> _Score:
    """Pinball loss averaged over several quantiles."""

def ts_wis(
    actual: _Values, predicted: _Values, quantiles: _Values, weights: _Values = None
) -> _Score:
    """Weighted interval score, from a median and pairs of quantiles."""

def ts_overprediction(
    actual: _Values, predicted: _Values, quantiles: _Values, weights: _Values = None
) -> _Score:
    """The part of the weighted interval score that comes of forecasts that are too high."""

def ts_underprediction(
    actual: _Values, predicted: _Values, quantiles: _Values, weights: _Values = None
) -> _Score:
    """The part of the weighted interval score that comes of forecasts that are too low."""

def ts_dispersion(
    actual: _Values, predicted: _Values, quantiles: _Values, weights: _Values = None
) -> _Score:
    """The part of the weighted interval score that comes of the intervals' width."""

def ts_quantile_bias(
    actual: _Values, predicted: _Values, quantiles: _Values, weights: _Values = None
) -> _Score:
    """How far out among its quantiles an actual lies: positive when the forecast is too high."""

def ts_wql(
    actual: _Values, predicted: _Values, quantiles: _Values, weights: _Values = None
) -> _Score:
    """Weighted quantile loss: pinball loss relative to the size of the actuals."""

def ts_scaled_mqloss(
    actual: _Values,
    predicted: _Values,
    quantiles: _Values,
    seasonal_period: _Number | Mapping[str, Any],
    history: _Values = None,
    order_by: _Values = None,
    weights: _Values = None,
) -> _Score:
    """Mean pinball loss on the scale of MASE."""

def ts_calibration(actual: _Values, predicted: _Values, weights: _Values = None) -> _Score:
    """Share of actuals at or below a quantile forecast."""

def ts_coverage(actual: _Values, lower: _Values, upper: _Values, weights: _Values = None) -> _Score:
    """Share of actuals inside their interval, bounds included."""

def ts_interval_width(lower: _Values, upper: _Values, weights: _Values = None) -> _Score:
    """Mean width of the intervals. Read it beside their coverage."""

def ts_interval_score(
    actual: _Values, lower: _Values, upper: _Values, level: _Number, weights: _Values = None
) -> _Score:
    """Winkler score: an interval's width, plus a penalty for each actual outside it."""

def ts_msis(
    actual: _Values,
    lower: _Values,
    upper: _Values,
    level: _Number,
    seasonal_period: _Number | Mapping[str, Any],
    history: _Values = None,
    order_by: _Values = None,
    weights: _Values = None,
) -> _Score:
    """Mean scaled interval score, the interval measure of the M4 competition."""

def ts_crps(
    actual: _Values, samples: _Values, weights: _Values = None, fair: _Number = False
) -> _Score:
    """Continuous ranked probability score of draws from the forecast distribution."""

def ts_sample_coverage(
    actual: _Values, samples: _Values, level: _Number, weights: _Values = None
) -> _Score:
    """Share of actuals inside the central interval of their draws."""

def ts_crps_normal(actual: _Values, mean: _Values, sd: _Values, weights: _Values = None) -> _Score:
    """Continuous ranked probability score of a normal forecast."""

def ts_crps_lognormal(
    actual: _Values, meanlog: _Values, sdlog: _Values, weights: _Values = None
) -> _Score:
    """Continuous ranked probability score of a lognormal forecast."""

def ts_log_score_normal(
    actual: _Values, mean: _Values, sd: _Values, weights: _Values = None
) -> _Score:
    """Log score of a normal forecast: lower is better."""

def ts_log_score_lognormal(
    actual: _Values, meanlog: _Values, sdlog: _Values, weights: _Values = None
) -> _Score:
    """Log score of a lognormal forecast: lower is better."""

def ts_log_score_poisson(actual: _Values, mean: _Values, weights: _Values = None) -> _Score:
    """Log score of a Poisson forecast of counts: lower is better."""

def ts_log_score_negbin(
    actual: _Values, mean: _Values, size: _Values, weights: _Values = None
) -> _Score:
    """Log score of a negative binomial forecast of counts, with variance mean + mean²/size."""

def functional_mae(y_true: _Values, y_pred: _Values, argvals: _Values) -> _Score:
    """Integrated absolute error."""

def functional_mse(y_true: _Values, y_pred: _Values, argvals: _Values) -> _Score:
    """Integrated squared error."""

def functional_mape(y_true: _Values, y_pred: _Values, argvals: _Values) -> _Score:
    """Integrated relative error, as a fraction."""

def functional_msle(y_true: _Values, y_pred: _Values, argvals: _Values) -> _Score:
    """Integrated squared logarithmic error."""

def functional_explained_variance(y_true: _Values, y_pred: _Values, argvals: _Values) -> _Score:
    """Share of each curve's variation along the grid that is explained."""

def mean_absolute_error(
    y_true: _Values,
    y_pred: _Values,
    sample_weight: _Values = None,
    *,
    multioutput: str | _Values = "uniform_average",
) -> _Score:
    """Mean absolute error."""

def mean_squared_error(
    y_true: _Values,
    y_pred: _Values,
    sample_weight: _Values = None,
    *,
    multioutput: str | _Values = "uniform_average",
) -> _Score:
    """Mean squared error."""

def root_mean_squared_error(
    y_true: _Values,
    y_pred: _Values,
    sample_weight: _Values = None,
    *,
    multioutput: str | _Values = "uniform_average",
) -> _Score:
    """Root mean squared error."""

def median_absolute_error(
    y_true: _Values,
    y_pred: _Values,
    sample_weight: _Values = None,
    *,
    multioutput: str | _Values = "uniform_average",
) -> _Score:
    """Median absolute error."""

def max_error(
    y_true: _Values, y_pred: _Values, *, multioutput: str | _Values = "uniform_average"
) -> _Score:
    """Largest absolute error."""

def mean_absolute_percentage_error(
    y_true: _Values,
    y_pred: _Values,
    sample_weight: _Values = None,
    *,
    multioutput: str | _Values = "uniform_average",
) -> _Score:
    """Mean relative error, as a fraction. An actual of zero makes it enormous."""

def mean_squared_log_error(
    y_true: _Values,
    y_pred: _Values,
    sample_weight: _Values = None,
    *,
    multioutput: str | _Values = "uniform_average",
) -> _Score:
    """Mean squared logarithmic error."""

def root_mean_squared_log_error(
    y_true: _Values,
    y_pred: _Values,
    sample_weight: _Values = None,
    *,
    multioutput: str | _Values = "uniform_average",
) -> _Score:
    """Root mean squared logarithmic error."""

def mean_pinball_loss(
    y_true: _Values,
    y_pred: _Values,
    alpha: _Number = 0.5,
    sample_weight: _Values = None,
    *,
    multioutput: str | _Values = "uniform_average",
) -> _Score:
    """Pinball loss of a forecast of the alpha quantile."""

def mean_tweedie_deviance(
    y_true: _Values,
    y_pred: _Values,
    power: _Number = 0,
    sample_weight: _Values = None,
    *,
    multioutput: str | _Values = "uniform_average",
) -> _Score:
    """Mean Tweedie deviance."""

def mean_poisson_deviance(
    y_true: _Values,
    y_pred: _Values,
    sample_weight: _Values = None,
    *,
    multioutput: str | _Values = "uniform_average",
) -> _Score:
    """Mean Poisson deviance."""

def mean_gamma_deviance(
    y_true: _Values,
    y_pred: _Values,
    sample_weight: _Values = None,
    *,
    multioutput: str | _Values = "uniform_average",
) -> _Score:
    """Mean gamma deviance."""

def r2_score(
    y_true: _Values,
    y_pred: _Values,
    force_finite: _Number = True,
    sample_weight: _Values = None,
    *,
    multioutput: str | _Values = "uniform_average",
) -> _Score:
    """Coefficient of determination."""

def explained_variance_score(
    y_true: _Values,
    y_pred: _Values,
    force_finite: _Number = True,
    sample_weight: _Values = None,
    *,
    multioutput: str | _Values = "uniform_average",
) -> _Score:
    """Share of the variance explained."""

def d2_tweedie_score(
    y_true: _Values,
    y_pred: _Values,
    power: _Number = 0,
    sample_weight: _Values = None,
    *,
    multioutput: str | _Values = "uniform_average",
) -> _Score:
    """Share of the Tweedie deviance explained."""

def d2_pinball_score(
    y_true: _Values,
    y_pred: _Values,
    alpha: _Number = 0.5,
    sample_weight: _Values = None,
    *,
    multioutput: str | _Values = "uniform_average",
) -> _Score:
    """Share of the pinball loss explained."""

def d2_absolute_error_score(
    y_true: _Values,
    y_pred: _Values,
    sample_weight: _Values = None,
    *,
    multioutput: str | _Values = "uniform_average",
) -> _Score:
    """Share of the absolute error explained."""
