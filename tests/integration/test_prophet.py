"""Prophet's own output, unchanged, scores as it does in Prophet."""

import numpy as np
import pandas as pd
import pytest

import duckmetrics

pytestmark = [
    pytest.mark.integration,
    pytest.mark.filterwarnings("ignore:::prophet"),  # it uses pandas in ways that are deprecated
]


@pytest.fixture(scope="module")
def fitted():
    from prophet import Prophet

    days = np.arange(120)
    sales = 50 + 0.1 * days + 5 * np.sin(days * 2 * np.pi / 7)
    sales += np.random.default_rng(0).normal(size=len(days))
    history = pd.DataFrame({"ds": pd.date_range("2024-01-01", periods=len(days)), "y": sales})
    return Prophet(uncertainty_samples=100).fit(history[:110]), history


@pytest.fixture(params=["frame", "csv"])
def as_given(request, tmp_path):
    def saved(frame):
        frame.to_csv(path := tmp_path / "prophet.csv")
        return path

    return saved if request.param == "csv" else lambda frame: frame


def test_cross_validation(fitted, as_given):
    from prophet.diagnostics import cross_validation, performance_metrics

    model, history = fitted
    frame = cross_validation(model, "7 days", "7 days", "84 days", disable_tqdm=True)
    theirs = performance_metrics(frame, rolling_window=0)
    ours = duckmetrics.evaluate(as_given(frame), history=history, by="horizon").to_pandas()
    assert set(ours["model"]) == {"yhat"}
    assert ours["horizon"].tolist() == theirs["horizon"].dt.days.tolist()
    for name, factor in {"mae": 1, "rmse": 1, "coverage": 1, "mape": 100, "smape": 100}.items():
        np.testing.assert_allclose(ours[name], factor * theirs[name], 1e-9, err_msg=name)


def test_a_prediction_with_its_components(fitted, as_given):
    model, history = fitted
    frame = model.predict(history[110:][["ds"]])
    with pytest.raises(ValueError, match=r"'yhat' is a forecast, but 'trend'.*models="):
        duckmetrics.evaluate(as_given(frame), actuals=history)
    options = {"actuals": history, "models": "yhat", "interval": model.interval_width}
    (ours,) = duckmetrics.evaluate(as_given(frame), "mae, coverage", **options).to_pylist()
    actual = history["y"][110:].to_numpy()
    assert ours["mae"] == pytest.approx(abs(actual - frame["yhat"]).mean())
    inside = (frame["yhat_lower"] <= actual) & (actual <= frame["yhat_upper"])
    assert ours["coverage_80"] == inside.mean()
