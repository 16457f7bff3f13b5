"""How columns are found, and how metrics are asked for."""

import pandas as pd
import pyarrow as pa
import pytest

from duckmetrics import evaluate
from support.backtests import DATA, FLAT, HISTORY, replaced

PAIR = {"y": [1.0, 4.0], "m": [2.0, 1.0]}


def test_default_columns():
    assert " ".join(evaluate(DATA, history=HISTORY).column_names) == (
        "unique_id cutoff model n mae rmse bias mape smape wape mase rmsse"
        " coverage_80 coverage_95 mqloss crps"
    )


def test_usual_names_in_any_case():
    data = {"Item ID": [1, 1], "DATE": [5, 6], "Actual": [1, 4], "m": [2, 1], "Fold": ["x", "x"]}
    history = {"unique_id": [1, 1], "ds": [1, 2], "y": [0, 4]}
    assert evaluate(data, "mase", history=history).to_pylist() == [
        {"Item ID": 1, "Fold": "x", "model": "m", "n": 2, "mase": 0.5}
    ]


@pytest.mark.parametrize("name", ["store_id", "Year", "h", "weight", "Unnamed: 0", "index"])
def test_numbers_that_describe_a_row_are_models_only_on_request(name):
    data = PAIR | {name: [1, 1], "promoted": [True, False], "region": ["n", "s"]}
    assert evaluate(data)["model"].to_pylist() == ["m"]
    assert evaluate(data, models=[name, "m"])["model"].to_pylist() == [name, "m"]


def test_a_named_column_is_no_candidate_for_another_part():
    assert evaluate(PAIR | {"target": [0, 0]}, "mae", models="Target")["mae"].to_pylist() == [2.5]


def test_actuals_as_weights():
    assert evaluate(PAIR, "mae", weights="y")["mae"].to_pylist() == [(1 + 4 * 3) / 5]


def test_series_of_several_columns():
    keys = {"store": [2, 1, None, 1], "item": ["a", "b", "a", "a"]}
    data = keys | {"ds": [9] * 4, "y": [12] * 4, "m": [0] * 4}
    history = {name: values * 2 for name, values in keys.items()}
    history |= {"ds": [0] * 4 + [1] * 4, "y": [0, 0, 0, 0, 1, 2, 3, 4]}
    found = evaluate(data, "mase", series=["store", "item"], history=history).to_pydict()
    assert (found["store"], found["item"]) == ([1, 1, 2, None], ["a", "b", "a", "a"])
    assert found["mase"] == [3, 6, 12, 4]


def test_a_horizon_column_is_used_as_it_stands():
    found = evaluate(PAIR | {"Horizon": [14, 7]}, "mae", by="horizon").to_pydict()
    assert (found["Horizon"], found["mae"]) == ([7, 14], [3, 1])


@pytest.mark.parametrize(
    ("metrics", "expected"),
    [
        ("MAE, ts_me", {"mae": 2, "me": 1}),
        ({"huber": {"delta": 2}, "mae": None}, {"huber": (0.5 + 4) / 2, "mae": 2}),
        (["huber", "huber(delta=2)"], {"huber": 1.5, "huber_2": 2.25}),
        ("r2(train_mean=0)", {"r2": 1 - 10 / 17}),
        ("quantile_loss_75", {"quantile_loss_75": (0.25 + 2.25) / 2}),
    ],
)
def test_options(metrics, expected):
    assert evaluate(PAIR, metrics).to_pylist() == [pytest.approx({"model": "m", "n": 2} | expected)]


def test_a_model_without_intervals_has_null_interval_scores():
    data = PAIR | {"q-lo-99.5": [0, 0], "q-hi-99.5": [1, 1]}
    assert evaluate(data, "mae, coverage").to_pydict() == {
        "model": ["m", "q"],
        "n": [2, 2],
        "mae": [2, None],
        "coverage_99.5": [None, 0.5],
    }


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (PAIR | {"Actual": [1, 2]}, {}, "any of 'y', 'Actual': choose with actual="),
        ({"m": [1]}, {}, "name the column of actual values"),
        ({"y": [1]}, {}, "none of the columns is a numeric forecast"),
        (pa.table([[1], [1], [1]], ["y", "m", "m"]), {}, "two columns are named 'm'"),
        (PAIR | {"y": ["1", "2"]}, {}, "'y' must be numeric, got text"),
        (PAIR | {"ets": ["1.5", "oops"]}, {}, "'ets' looks like forecasts but is text"),
        (PAIR | {"m-lo-80": ["?", "?"], "m-hi-80": [1, 2]}, {}, "'m-lo-80' must be numeric"),
        (PAIR, {"models": "ets"}, "no model 'ets' among 'm'"),
        (PAIR | {"id": [[1], [2]]}, {}, "'id' must hold text, numbers or dates, got list"),
        (PAIR | {"ds": [1, 2]}, {"history": HISTORY}, "history has series in 'unique_id'"),
        (PAIR, {"by": "store"}, "no column 'store'"),
        (PAIR, {"by": "horizon"}, "name the time column"),
        (PAIR | {"model": ["a", "b"]}, {"series": "model"}, "rename column 'model'"),
        (PAIR | {"w": [1, -1]}, {"weights": "w"}, "weights must be at least 0, got -1"),
        (PAIR, {"metrics": []}, "at least one metric"),
        (PAIR, {"metrics": "rsme"}, "no metric 'rsme': try .*rmse"),
        (PAIR, {"metrics": "huber_2"}, "no metric 'huber_2': try huber"),
        (PAIR, {"metrics": "huber(d=1)"}, "no option 'd': it takes delta"),
        (PAIR, {"metrics": "huber(delta=x)"}, "delta must be a number"),
        (PAIR, {"metrics": "huber(delta=-1)"}, "huber .*delta must be above 0, got -1"),
        (PAIR, {"metrics": "huber(delta="}, "write metrics like"),
        (PAIR, {"metrics": "tweedie_deviance"}, "needs a power"),
        (PAIR, {"metrics": "coverage"}, "needs columns named like"),
        (PAIR, {"metrics": "crps"}, "list of draws"),
        (PAIR, {"metrics": "mase"}, "mase needs history="),
        (FLAT, {"metrics": "coverage(level=80)"}, "level must be above 0 and below 1, got 80"),
        (FLAT, {"metrics": "calibration(quantile=90)"}, "quantile must be between 0 and 1"),
        (PAIR, {"history": HISTORY}, "name a column with time= or cutoff="),
        (FLAT, {"history": HISTORY.drop_columns("ds")}, "the history needs column 'ds'"),
        (FLAT, {"history": HISTORY, "series": "store"}, "the history needs column 'store'"),
        (FLAT, {"history": replaced(HISTORY, y=HISTORY["unique_id"])}, "'y' must be numeric"),
        (
            {"id": ["a", "b"], "y": [1, -3], "m": [1, 1]},
            {"metrics": "mae, msle"},
            "msle of model 'm' for id 'b': actual must be above -1",
        ),
    ],
)
def test_bad_input(data, options, message):
    with pytest.raises(ValueError, match=message):
        evaluate(data, **options)


@pytest.mark.parametrize("lead", ["horizon", "Lag"])
@pytest.mark.parametrize("more", [{}, {"model": ["m"] * 4}], ids=["wide", "long"])
def test_each_time_forecast_at_several_leads(lead, more):
    data = {"ds": [4, 5, 4, 5], lead: [1, 1, 2, 2], "y": [8] * 4, "yhat": [9, 9, 12, 12], **more}
    keywords = {"history": {"ds": [1, 2, 3, 4], "y": [2, 4, 6, 8]}, "by": lead}
    with pytest.raises(ValueError, match=f"once for each {lead}, pass cutoff='{lead}'"):
        evaluate(data, "mase", **keywords)
    found = evaluate(data, "mase", cutoff=lead, **keywords).to_pydict()
    assert (found[lead], found["mase"]) == ([1, 2], [0.5, 2])


def test_sums_over_time_at_each_lead():
    days = pd.date_range("2024-01-01", periods=14).repeat(2)
    data = {"ds": days, "horizon": [7, 14] * 14, "y": [0] * 28, "m": [1, 2] * 14}
    found = evaluate(data, "mae", cutoff="horizon", by="horizon", grain="week").to_pydict()
    assert (found["horizon"], found["mae"]) == ([7, 14], [7, 14])


@pytest.mark.parametrize("make", [pd.date_range, pd.period_range])
def test_an_index_of_dates_with_no_name(make):
    frame = pd.DataFrame({"y": [2, 4, 6, 8], "m": 9}, make("2024-01-01", periods=4, freq="D"))
    with pytest.raises(ValueError, match="with time=, perhaps among 'index'"):
        evaluate(frame, "pis")
    assert evaluate(frame[3:], "mase", history=frame, time="index")["mase"].to_pylist() == [0.5]
