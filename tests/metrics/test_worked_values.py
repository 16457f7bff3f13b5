"""Calls with values worked out by hand. Text is what the error must say."""

from math import atan, e, erfc, inf, log, pi, sqrt

import duckdb
import pytest

INF, NAN = "'inf'::DOUBLE", "'nan'::DOUBLE"

POINT = {
    "ts_mae([12,14,15,15,17,18,20,22,25,31,38,55], [15,12,19,12,19,14,23,20,29,28,40,52])": 35 / 12,
    "ts_rmse([1,2,3], [2,2,5])": sqrt(5 / 3),
    "ts_medae([1,2,3,4], [2,4,6,14])": (2 + 3) / 2,
    "ts_max_error([1,2], [2,9])": 7,
    "ts_me([100], [110])": -10,
    "ts_bias([100], [110])": 10,
    "ts_cfe([10,10], [9,13])": -2,
    "ts_tracking_signal([10,10], [9,7])": 4 / 2,
    "ts_mape([100], [110])": 10,
    "ts_mpe([100,-50], [110,-45])": (-10 + 10) / 2,
    "ts_smape([100], [110])": 200 * 10 / 210,
    "ts_wape([10,10], [12,NULL])": 20,
    "ts_nrmse([-2,6], [1,9])": 3 / 4,
    "ts_maape([100], [110])": atan(0.1),
    "ts_maape([0,0], [0,7])": (0 + pi / 2) / 2,
    "ts_msle([1], [3])": log(2) ** 2,
    "ts_rmsle([1], [3])": log(2),
    "ts_huber([0,0], [0.5,3])": (0.125 + 2.5) / 2,
    "ts_linex([1], [0])": e - 2,
    "ts_tweedie_deviance([4], [4], 1.5)": 0,
    "ts_tweedie_deviance([4], [1], 1.5)": 2 * (-8 + 8 + 2),
    "ts_tweedie_deviance([0], [3], 1)": 6,
    "ts_rmae([10,20], [11,21], [12,24])": 1 / 3,
    "ts_n([1,NULL,3,4,5], [1,2,NULL,4,5], weights := [1,1,1,0,7])": 2,
    "ts_n(NULL, [1])": 0,
    "ts_n_agg(i, i) FROM range(0) t(i)": 0,
    "ts_mdape([50,0,0,10,200,4], [55,1,2,13,300,8])": (30 + 50) / 2,
    "ts_rmspe([100,0,10], [101,3,10.7])": 5,
    "ts_pbias([20,-30], [25,-31])": 100 * 4 / 50,
    "ts_wapeb([20,30], [15,31])": 100 * (6 + 4) / 50,
    "anofox_fcst_ts_mae([1,2], [2,4])": 1.5,
    "ts_mae_agg(y, f) FROM (VALUES (1,2), (2,4), (NULL,9)) t(y, f)": 1.5,
}
FIT = {
    "ts_r2([1,2,3], [11,12,13])": 1 - 300 / 2,
    "ts_r2([1,2,3], [1,2,4], train_mean := 0)": 1 - 1 / 14,
    "ts_explained_variance([1,2,3], [6,7,8])": 1,
    "ts_corr([1,2,3], [1,3,2])": 1 / 2,
    "ts_corr([1e9+1,1e9+2,1e9+3], [30,20,10])": -1,
    "ts_concordance([1,2,3], [2,3,4])": (4 / 3) / (4 / 3 + 1),
    "ts_concordance([2,2,2], [1,2,3])": 0,
    "model_metrics([0,0,2,4], [0,1,1,4]).n_mape": 2,
    "model_metrics([0,0,2,4], [0,1,1,4]).n_smape": 3,
    f"model_metrics([1,2,3], [1,{INF},4]).n": 2,
    "model_metrics([], []).n": 0,
    "model_metrics([1,2,3], [1,2,4]).adj_r2": None,
    "model_metrics([1,2,3,4], [1,2,3,5], n_predictors := 1).adj_r2": 1 - 0.2 * 3 / 2,
    "mean_absolute_percentage_error([100], [110])": 0.1,
    "mean_absolute_percentage_error([0], [1])": 2**52,
    "r2_score([2,2], [2,2])": 1,
    "r2_score([2,2], [2,3])": 0,
    "r2_score([2,2], [2,3], force_finite := false)": -inf,
    "mean_pinball_loss([10], [8], alpha := 0.9)": 1.8,
}
SCALED = {
    "ts_mase([1,2,4,8], [2,3,5,9], 2)": 1 / 4.5,
    "ts_mase([10,20], [11,21], 1, history := [1,2,3])": 1,
    "ts_mase([10,20], [11,21], [12,24])": 1 / 3,
    "ts_msse([10,20], [13,24], 1, history := [1,3,5])": 12.5 / 4,
    "ts_rmsse([10,20], [13,24], 1, history := [1,3,5])": sqrt(12.5 / 4),
    "ts_msis([10], [6], [9], 0.8, 1, history := [1,3,5])": 13 / 2,
    "ts_scaled_mqloss([10], [8], [0.9], 1, history := [1,3,5])": 1.8 / 2,
    "ts_mase([4,1,8,2], [5,2,9,3], 1, order_by := [3,1,4,2])": 1 / (7 / 3),
    "ts_mase([5], [6], 1, history := [4,1,8,2], order_by := [3,1,4,2])": 1 / (7 / 3),
    "ts_mase_agg(y, y + 1, 1, -y, history := [1,3,5]) FROM range(9) t(y)": 1 / 2,
}
PROBABILISTIC = {
    "ts_coverage([1,2,3,4], [1,0,4,0], [2,2,5,3])": 2 / 4,
    "ts_calibration([1,2,3,4], [1,1,4,3])": 2 / 4,
    "ts_interval_width([1,2], [2,6])": 2.5,
    "ts_interval_width([1,6], [2,2])": 2.5,
    "ts_interval_score([10], [6], [9], 0.8)": 3 + 10 * 1,
    "ts_quantile_loss([10], [8], 0.9)": 1.8,
    "ts_mqloss([10,10], [8,13], [0.1,0.5,0.6])": (2 * 0.4 + 3 * 0.6) / 2,
    "ts_mqloss([10,10], [[8,7],[10,11],[13,12]], [0.1,0.5,0.9])": (0.5 + 0.5 + 0.5) / 6,
    "ts_wis([10], [[6],[8],[9]], [0.1,0.5,0.9])": 2 * (0.4 + 1 + 0.9) / 3,
    "ts_wis([10], [[9],[6],[8]], [0.9,0.1,0.5])": 2 * (0.4 + 1 + 0.9) / 3,
    "ts_wis([5], [[1],[3],[5],[7],[9]], [0,0.25,0.5,0.75,1])": 2 * (0.5 + 0.5) / 5,
    "ts_underprediction([10], [[6],[8],[9]], [0.1,0.5,0.9])": (2 + 2 * 1) / 3,
    "ts_overprediction([5], [[9],[6],[8]], [0.9,0.1,0.5])": (3 + 2 * 1) / 3,
    "ts_dispersion([10], [[6],[8],[9]], [0.1,0.5,0.9])": 2 * 0.1 * (9 - 6) / 3,
    "ts_quantile_bias([7,8,8.5,10], [[6,6,6,6],[8,8,8,8],[9,9,9,9]], [0.2,0.5,0.9])": (
        0.6 + 0 - 0.8 - 1
    )
    / 4,
    "ts_wql([10], [[6],[8],[9]], [0.1,0.5,0.9])": 2 * (0.4 + 1 + 0.9) / 3 / 10,
    "ts_crps([2], [[1,2,4]])": 1 - 12 / 9 / 2,
    "ts_crps([0], [[1,2,4]], fair := true)": 7 / 3 - 12 / 6 / 2,
    "ts_crps([2,0], [[1,2,4],[5]], [1,0])": 1 / 3,  # the weights keep their place
    "ts_sample_coverage([2,4.5], [[1,2,3,4,5],[1,2,3,4,5]], 0.5)": 1 / 2,
    "ts_sample_coverage([3,17], [range(21),range(21)], 0.7)": 1,
}
DISTRIBUTIONS = {
    "ts_crps_normal([7], [7], [3])": 3 * (sqrt(2) - 1) / sqrt(pi),
    "ts_crps_normal([7], [4.5], [0])": 2.5,
    "ts_crps_lognormal([0], [0], [2])": e**2 * erfc(1),
    "ts_crps_lognormal([5], [0], [0])": 4,
    "ts_log_score_normal([8], [2], [3])": log(3 * sqrt(2 * pi)) + 2,
    "ts_log_score_lognormal([exp(1)], [0], [1])": 1 + log(sqrt(2 * pi)) + 1 / 2,
    "ts_log_score_lognormal([0], [0], [1])": inf,
    "ts_log_score_poisson([3], [2])": -log(e**-2 * 8 / 6),
    "ts_log_score_poisson([1e15], [1e15])": log(2 * pi * 1e15) / 2,
    "ts_log_score_poisson([1], [0])": inf,
    "ts_log_score_negbin([2], [3], [3])": -log(6 / 2**5),
    "ts_log_score_negbin([3], [2], [1e15])": -log(e**-2 * 8 / 6),
    "ts_log_score_negbin([-1], [2], [1])": inf,
}
CURVES = {
    "functional_mse([0,1,3], [0,0,0], [0,1,3])": 27 / 3,
    "functional_mae([0,4,1], [0,0,0], [0,2,1])": 8 / 3,
    "functional_mae([0,1,4,9], [0,0,0,0], [0,1,2,3])": 8 / 3 + 13 / 2,
    "functional_mae([1,0,0], [0,0,0], [0,1,10])": 1 / 2,
    "functional_mae([[1,1,1],[2,2,2]], [[0,0,0],[0,0,0]], [0,0.5,1])": 1.5,
    "functional_mape([2,2,2], [1,1,1], [0,1,2])": 2 * 0.5,
    "functional_msle([1,1], [3,3], [0,3])": 3 * log(2) ** 2,
    "functional_explained_variance([1e-7,2e-7,3e-7], [1.5e-7,2e-7,2.5e-7], [0,1,2])": 1 - 1 / 4,
}
MISSING = {
    "ts_mae([1,NULL,3], [1,2,NULL])": 0,
    f"ts_mae([1,{NAN}], [2,5])": 1,
    "ts_coverage([1,NULL], [0,0], [2,2])": 1,
    f"ts_mase([5], [6], 1, history := [{NAN},1,2,3])": 1,
    "ts_mase([5], [6], 1, history := [1,NULL,10,12])": 1 / 2,
    "ts_crps([2,9,9], [[1,NULL,2,4],[],NULL])": 1 / 3,
}
INFINITE = {
    f"ts_mae([1,2], [1,{INF}])": inf,
    f"ts_mae([1,{INF}], [1,{INF}])": None,
    f"ts_coverage([1,9], [-{INF},-{INF}], [5,5])": 1 / 2,
    f"ts_mqloss([5], [[-{INF}],[7],[{INF}]], [0,0.5,1])": (0 + 1 + 0) / 3,
    f"ts_tweedie_deviance([1], [{INF}], 1)": inf,
    f"explained_variance_score([1,2], [{INF},{INF}])": None,
    "ts_mse([1e200], [-1e200])": inf,
    "ts_cfe([1e308,1e308], [0,0])": inf,
    "ts_mae_agg(1e308, 0) FROM range(2)": inf,
    "ts_linex([1000], [0])": inf,
}
UNDEFINED = {
    "ts_mae([], [])": None,
    "ts_mae(NULL, [1])": None,
    "ts_mape([0,0], [1,2])": None,
    "ts_wape([10,10], [NULL,NULL]::DOUBLE[])": None,
    "ts_r2([0.1,0.1,0.1]::DOUBLE[], [0.1,0.1,0.2])": None,
    "ts_mdape([0,0], [1,2])": None,
    "ts_corr([1,2,3], [0.1,0.1,0.1]::DOUBLE[])": None,
    "ts_concordance([2,2], [2,2])": None,
    "ts_crps([1,1], [[1,2],[3]], fair := true)": None,
    "ts_mase([5,5,5], [4,5,6], 1)": None,
    "ts_mase([1,2,3], [1,2,4], 7)": None,
    "ts_mase([1,2,4], [1,2,5], 1, history := NULL::DOUBLE[])": None,
    "ts_mqloss([1], [2], [])": None,
    "ts_mqloss([1], [[2],NULL], [0.1,0.9])": None,
}
ZEROS_AND_TYPES = {
    "ts_mape([1,0], [2,1])": 100,
    "ts_mape([1,5e-17], [2,1])": 100,
    "ts_mape([1e-20,2e-20], [2e-20,2e-20])": 50,
    "ts_smape([0,1], [0,3])": 100,
    "ts_r2([1e9,1e9+1,1e9+2], [1e9,1e9+1,1e9+3])": 1 / 2,
    "ts_mse([0]::UTINYINT[], [16]::UTINYINT[])": 16**2,
    "ts_mse([0]::INTEGER[], [50000]::INTEGER[])": 50000**2,
    "ts_mse_agg(0::INTEGER, 50000::INTEGER)": 50000**2,
    "ts_mae([true,false], [0.75,0.25])": 0.25,
}
WEIGHTED = {
    "ts_mae([1,2], [2,4], weights := [1,3])": 7 / 4,
    "ts_mase([1,2], [2,4], 1, weights := [1,3])": 7 / 4,
    f"ts_mae([1,2], [2,{INF}], weights := [1,0])": 1,
    "ts_medae([1,2,9], [0,0,0], weights := [1,1,2])": (2 + 9) / 2,
    "ts_mae([1,2], [2,4], weights := NULL)": 3 / 2,
    "ts_mae([1,2], [2,4], weights := NULL::DOUBLE[])": None,
}
MISUSE = {
    "ts_mae([1,2,3], [1,2])": "same length, got 3 and 2",
    "ts_mae(['1','2'], [1,2])": "actual must be a numeric list, got VARCHAR",
    "ts_mae([1,2], [1,2], weights := [1,-1])": "weights must be at least 0, got -1",
    "ts_quantile_loss([1], [1], 90)": "quantile must be between 0 and 1, got 90",
    "ts_mase([1,2], [1,2], 0)": "seasonal_period must be a whole number from 1 up, got 0",
    "ts_mase([1,2,3], [1,2,4], 1, order_by := [1,1,2])": "order_by must not repeat",
    "ts_quantile_bias([1], [[1],[2]], [0.4,0.9])": "must have the median, 0.5, .* got 0.4",
    "ts_log_score_normal([1], [1], [-2])": "sd must be at least 0, got -2",
    "ts_log_score_negbin([1], [1], [0])": "size must be above 0, got 0",
    "ts_msle([-1], [1])": "actual must be above -1, got -1",
    "functional_mape([1,0,1], [1,1,1], [0,1,2])": "y_true must stay away from zero",
    "functional_msle([0,0,0], [0,-1,0], [0,1,2])": "y_pred must be above -1, got -1",
    "functional_mae([1,1,1], [0,0,0], [0,1,1])": "argvals must not repeat",
}
VALUES = POINT | FIT | SCALED | PROBABILISTIC | DISTRIBUTIONS | CURVES
VALUES |= MISSING | INFINITE | UNDEFINED | ZEROS_AND_TYPES | WEIGHTED


@pytest.mark.parametrize("call", VALUES)
def test_value(con, call):
    [(got,)] = con.execute(f"SELECT {call}").fetchall()
    wanted = VALUES[call]
    assert got is None if wanted is None else got == pytest.approx(wanted, rel=1e-9)


@pytest.mark.parametrize("call", MISUSE)
def test_error(con, call):
    with pytest.raises(duckdb.Error, match=MISUSE[call]):
        con.execute(f"SELECT {call}").fetchall()
