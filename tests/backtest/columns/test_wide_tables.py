"""Which columns of a wide table are models, and which are their quantiles, bounds and spreads."""

import pytest
from pytest import approx

from duckmetrics import compare, evaluate
from support.backtests import scores


def row(**columns):
    return {name: [value] for name, value in {"y": 20, **columns}.items()}


def with_quantiles(names, **columns):
    return row(**columns, **dict(zip(names.split(","), (10, 14, 24), strict=True)))


# Pinball losses at 0.1, 0.5 and 0.9 are 1, 3 and 0.4.
WIS = 2 * 4.4 / 3


@pytest.mark.parametrize(
    "names",
    [
        "ets-lo-80,ets-median,ets-hi-80",
        "ETS_lo_80.0,ets_median,ETS hi 80",
        "ets-lo-0.8,ets-q-50,ets_upper_80",
        "ets-q-10,ets-q-0.5,ets-q-90",
        "ets_q0.100,ets_q0.500,ets_q0.900",
        "ets_ql0.1,ets_ql0.5,ets_ql0.9",
        "ets_p10,ets_P50,ets_p90",
        "0.1,0.5,0.9",
        "q10,median,q90",
        "P10,P50,P90",
        "10%,50%,90%",
        "ets 10.0%,ets 50.0%,ets 90.0%",
        "Lo 80,median,Hi 80",
        "80%_lower,quantile_0.5,80%_upper",
    ],
)
def test_spellings_of_quantiles(names):
    found = evaluate(with_quantiles(names, ets=17), "mae, wis, interval_width").to_pylist()
    assert found == [
        approx({"model": "ets", "n": 1, "mae": 3, "wis": WIS, "interval_width_80": 14})
    ]


@pytest.mark.parametrize(
    ("names", "model"),
    [
        ("p10,p50,p90", "forecast"),
        ("y_q0.10,y_q0.50,y_q0.90", "y"),
        ("N-lo-80,N-median,N-hi-80", "N"),
    ],
)
def test_the_median_serves_as_the_point_forecast(names, model):
    assert scores(with_quantiles(names), "mae") == {model: 6}


@pytest.mark.parametrize(
    ("names", "level"),
    [("p5,p50,p95", 90), ("q05,q50,q95", 90), ("p2.5,p50,p97.5", 95), ("p0.5,p50,p99.5", 99)],
)
def test_small_levels(names, level):
    assert scores(with_quantiles(names), f"interval_width_{level}") == {"forecast": 14}


def test_names_that_only_resemble_a_part():
    names = ["ar_p2", "ses_0.1", "rolling_mean", "rolling_median", "lstm_p365", "flagship"]
    assert list(scores(row(**dict.fromkeys(names, 1)), "mae")) == names


def test_a_listed_column_is_a_model():
    data = row(yhat=18, yhat_lower=15, ar_p12=19, unit_price=16)
    chosen = ["yhat_lower", "ar_p12", "unit_price"]
    assert scores(data, "mae", models=chosen) == dict(zip(chosen, (5, 1, 4), strict=True))


def test_a_listed_quantile_leaves_the_others_to_their_model():
    data = with_quantiles("0.1,0.5,0.9", mean=17)
    assert scores(data, "wis", models=["mean", "0.9"]) == {"mean": approx(WIS), "0.9": None}


def test_only_wis_and_its_parts_borrow_the_point_forecast():
    data = row(m=14, m_p10=10, m_p90=24)
    found = evaluate(data, "wis, mqloss, wql, overprediction, underprediction").to_pylist()[0]
    expected = {"wis": WIS, "mqloss": 0.7, "wql": 0.07, "overprediction": 0, "underprediction": 2}
    assert found == approx({"model": "m", "n": 1} | expected)


def test_a_quantile_that_a_model_lacks_is_null():
    data = row(a=1, a_p75=24, b=1, b_p90=24, point=16, c=1, c_lower=0, c_upper=30)
    assert scores(data, "quantile_loss_75") == {"a": 1, "b": None, "point": 3, "c": None}


def test_models_that_share_only_a_median_are_not_compared_on_it():
    data = row(a=1, a_p10=0, a_p90=2, b=1, b_p20=0, b_p80=2)
    with pytest.raises(ValueError, match="no interval level in common"):
        compare(data, "wis", baseline="a")


@pytest.mark.parametrize(
    "bounds", ["pred_lower pred_upper", "y_lower y_upper", "lower upper", "LOWER_BOUND UPPER_BOUND"]
)
def test_bounds_with_no_level(bounds):
    data = row(pred=15, **dict(zip(bounds.split(), (12, 18), strict=True)))
    assert evaluate(data).select(["coverage", "interval_width"]).to_pylist() == [
        {"coverage": 0, "interval_width": 6}
    ]
    assert scores(data, "interval_score_50", interval=0.5) == {"pred": 6 + 4 * 2}
    for metric in ("interval_score", "wis", "quantile_loss(quantile=0.9)", "coverage_80"):
        with pytest.raises(ValueError, match=r"needs the level of .* give it with interval="):
            evaluate(data, metric)


def test_bare_bounds_go_to_the_forecast_and_not_the_baseline():
    data = row(naive=1, forecast=15, lower=12, upper=22)
    assert scores(data, "coverage") == {"naive": None, "forecast": 1}
    assert scores(row(a=1, b=2, lower=12, upper=22), "coverage", models="b") == {"b": 1}


@pytest.mark.parametrize("names", [("m", "m-sd"), ("mean", "sd")])
def test_a_normal_forecast(names):
    data = row(**dict(zip(names, (20, 2), strict=True)))
    assert evaluate(data)["crps_normal"].to_pylist() == [approx(2 * 0.2336949773)]


@pytest.mark.parametrize(
    "name", ["UnitPrice", "cost", "lag7", "abs_error", "Residuals", "pct change", "store", "MAPE"]
)
def test_other_measures_are_not_models(name):
    assert scores(row(ets=18, **{name: 1}), "mae") == {"ets": 2}


def test_a_forecast_of_revenue_is_one_where_that_is_the_actual():
    data = {"revenue": [9], "revenue_forecast": [7], "revenue_forecast_error": [2], "naive": [8]}
    assert scores(data, "mae", actual="revenue") == {"revenue_forecast": 2, "naive": 1}


def test_what_the_history_has_is_not_a_model():
    history = {"ds": [1, 2], "y": [1, 3], "Temperature": [9, 9]}
    assert scores(row(ds=3, ets=18, temperature=9), "mase", history=history) == {"ets": 1}


def test_a_table_may_be_its_own_history():
    data = {"ds": [1, 2], "y": [1, 3], "ets": [1, 2]}
    assert scores(data, "mae", history=data) == {"ets": 0.5}


def test_beside_a_usual_name_only_baselines_are_models():
    data = row(forecast=18, SeasonalNaive=17, last_year=16)
    with pytest.raises(ValueError, match="'last_year' may not be: list the models with models="):
        evaluate(data)
    board = compare(data, "mae", baseline="last_year")
    assert board["model"].to_pylist() == ["forecast", "SeasonalNaive", "last_year"]
    assert scores(data, "mae", predicted="last_year") == {"last_year": 4}


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (row(a=1, b=2, q10=0, q90=3), "'q10', 'q90' could belong to any of 'a', 'b'.*models="),
        (row(m=1, q025=0, q975=3), "'q025', 'q975' may be a model, or a part of one.*models="),
        (row(y_s0=1, y_s1=0, y_s2=3), "'y_s0' may be a model.*draws in one list column"),
        (row(m=1, m_p10=0, m_lo_80=0), "'m_p10' and 'm_lo_80' both hold the quantile 0.1"),
        (row(m=1, m_p10="?"), "'m_p10' must be numeric"),
        (row(price=1), "none of the columns is a numeric forecast.*models="),
    ],
)
def test_what_cannot_be_told_is_refused(data, message):
    with pytest.raises(ValueError, match=message):
        evaluate(data)


def test_lag_llama_is_no_lagged_value():
    data = row(**{"Lag-Llama": 18, "LagLlama": 17, "lag_llama_error": 2, "lag7": 0})
    assert scores(data, "mae") == {"Lag-Llama": 2, "LagLlama": 3}


def test_a_model_of_quantiles_alone_is_one_in_any_letter_case():
    assert scores(with_quantiles("ets-lo-80,ETS-median,Ets-hi-80"), "wis") == {"ets": approx(WIS)}


def test_levels_with_a_decimal_comma_are_quantiles():
    data = row(**{"0,1": 10, "0,5": 14, "0,9": 24})
    assert scores(data, "wis") == {"forecast": approx(WIS)}


def test_a_percentage_with_no_partner_is_a_model():
    assert scores(row(plan=21, **{"plan 5%": 22, "plan 50%": 23}), "mae") == {
        "plan": 1,
        "plan 5%": 2,
        "plan 50%": 3,
    }


@pytest.mark.parametrize("names", [("h1", "h2"), ("Horizon 1", "Horizon 2"), ("t+1", "t+2")])
def test_a_column_for_each_horizon_is_refused(names):
    table = row(**dict.fromkeys(names, 21))
    with pytest.raises(ValueError, match="forecasts for each horizon: turn them into rows"):
        evaluate(table)
    assert scores(table, "mae", models=names) == dict.fromkeys(names, 1)


def test_the_baseline_of_a_metric_need_not_be_listed():
    assert scores(row(a=21, b=24, c=0), "rmae(baseline=b)", models="a") == {"a": 0.25, "b": 1}
