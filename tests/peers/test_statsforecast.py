"""A real cross-validation needs no column names, and scores as it does in utilsforecast."""

from functools import partial

import numpy as np
import pytest
from statsforecast import StatsForecast
from statsforecast.models import Naive, SeasonalNaive
from utilsforecast import evaluation, losses
from utilsforecast.data import generate_series

import duckmetrics
from support.backtests import assert_same

PERIOD, LEVELS, MODELS = 7, [80, 95], ["Naive", "SeasonalNaive"]
# Our column, then their name for it and the factor that makes it ours.
COLUMNS = {
    **{name: (name, 1) for name in ("mae", "rmse", "bias", "mase", "rmsse", "mqloss")},
    **{f"coverage_{level}": (f"coverage_level{level}", 1) for level in LEVELS},
    "mape": ("mape", 100),
    "smape": ("smape", 200),
    "wape": ("wape", 100),
}


def cross_validation(engine, freq):
    history = generate_series(5, min_length=60, max_length=90, engine=engine, seed=0)
    forecaster = StatsForecast([Naive(), SeasonalNaive(PERIOD)], freq=freq)
    frame = forecaster.cross_validation(df=history, h=7, n_windows=3, step_size=4, level=LEVELS)
    return frame, history


@pytest.mark.parametrize(("engine", "freq"), [("pandas", "D"), ("polars", "1d")])
def test_cross_validation(engine, freq):
    frame, history = cross_validation(engine, freq)
    ours = duckmetrics.evaluate(frame, history=history, period=PERIOD).to_pandas()
    assert list(ours.columns[:4]) == ["unique_id", "cutoff", "model", "n"]
    assert set(ours.columns[4:]) == set(COLUMNS)
    assert len(ours) == 5 * 3 * len(MODELS)

    metrics = [losses.mae, losses.rmse, losses.bias, losses.mape, losses.smape, losses.wape]
    metrics += [partial(loss, seasonality=PERIOD) for loss in (losses.mase, losses.rmsse)]
    metrics += [losses.coverage, losses.mqloss]
    theirs = evaluation.evaluate(frame, metrics, train_df=history, level=LEVELS)
    theirs = theirs if engine == "pandas" else theirs.to_pandas()
    theirs = theirs.astype({"unique_id": str}).sort_values(["unique_id", "cutoff"])
    for column, (name, factor) in COLUMNS.items():
        expected = factor * theirs[theirs["metric"] == name][MODELS].to_numpy().ravel()
        np.testing.assert_allclose(ours[column], expected, rtol=1e-5, atol=1e-6, err_msg=column)


def test_saved_as_csv_and_without_the_actuals(tmp_path):
    frame, history = cross_validation("pandas", "D")
    frame.to_csv(saved := tmp_path / "forecasts.csv")
    history.to_csv(sales := tmp_path / "sales.csv")
    options = {"metrics": "mae, mase, coverage, wis", "period": PERIOD, "by": "horizon"}
    expected = duckmetrics.evaluate(frame, history=history, **options)
    assert expected["model"].to_pylist() == MODELS * 7
    assert_same(duckmetrics.evaluate(saved, history=sales, **options), expected)
    assert_same(duckmetrics.evaluate(frame.drop(columns="y"), actuals=sales, **options), expected)
