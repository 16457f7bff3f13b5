"""Parity with scikit-learn, under its names and under ours."""

import inspect

import numpy as np
import pyarrow as pa
import pytest
import sklearn.metrics

import duckmetrics
from duckmetrics.metrics import METRICS, scikit_learn
from support.forms import array_form, assert_scores, each_metric, list_form
from support.samples import clean_calls, optional

THEIRS = {
    name: function
    for name, function in vars(sklearn.metrics).items()
    if getattr(function, "__module__", "") == "sklearn.metrics._regression"
}
OURS = {
    "ts_mae": "mean_absolute_error",
    "ts_mse": "mean_squared_error",
    "ts_rmse": "root_mean_squared_error",
    "ts_medae": "median_absolute_error",
    "ts_msle": "mean_squared_log_error",
    "ts_rmsle": "root_mean_squared_log_error",
    "ts_r2": "r2_score",
    "ts_explained_variance": "explained_variance_score",
}
MODES = {
    "raw_values": "list(score ORDER BY output)",
    "uniform_average": "avg(score)",
    "variance_weighted": "sum(score * spread) / sum(spread)",
}


def keywords(name):
    return inspect.signature(THEIRS[name]).parameters


def outputs():
    rng = np.random.default_rng(0)
    y_true = rng.uniform(1, 9, (30, 3)) * [1, 5, 20]
    return y_true, y_true * rng.uniform(0.6, 1.5, y_true.shape), rng.uniform(0, 2, 30)


def test_all_seventeen_with_their_keywords():
    ours = [name for name, metric in METRICS.items() if metric.family is scikit_learn.metric]
    assert len(ours) == 17
    assert sorted(ours) == sorted(THEIRS)
    for name in ours:
        here = inspect.signature(getattr(duckmetrics, name)).parameters
        assert {key: here[key].default for key in keywords(name)} == {
            key: slot.default for key, slot in keywords(name).items()
        }


@each_metric(lambda metric: metric.name in THEIRS)
def test_random_series(con, metric):
    for options in ((), optional(metric)):
        calls = clean_calls(metric, 8, points=20, options=options)
        tied = clean_calls(metric, 8, points=9, options=options, flavours=["tied"])
        whole = {"sample_weight": [2, 1, 0, 1, 1, 3, 0, 1, 1]} if "sample_weight" in options else {}
        calls += [call | whole for call in tied]
        for call in (call for call in calls if "force_finite" in call):
            call["force_finite"] = bool(call["force_finite"])
        answers = [THEIRS[metric.name](**call) for call in calls]
        assert_scores(list_form(con, metric, calls), answers, calls)
        assert_scores(array_form(metric, calls), answers, calls)


@pytest.mark.parametrize("name", OURS)
def test_our_names(name):
    y_true, y_pred, weights = outputs()
    wanted = THEIRS[OURS[name]](y_true, y_pred, sample_weight=weights, multioutput="raw_values")
    got = getattr(duckmetrics, name)(y_true.T, y_pred.T, weights=weights)
    assert got == pytest.approx(wanted, rel=1e-9)


@pytest.mark.parametrize("name", [name for name in THEIRS if "multioutput" in keywords(name)])
def test_several_outputs(name):
    y_true, y_pred, weights = outputs()
    modes = [*MODES][: 3 if "force_finite" in keywords(name) else 2]
    for mode in [*modes, [3, 0, 1]]:
        for options in ({"multioutput": mode}, {"multioutput": mode, "sample_weight": weights}):
            got = getattr(duckmetrics, name)(y_true, y_pred, **options)
            assert got == pytest.approx(THEIRS[name](y_true, y_pred, **options), rel=1e-9)


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("name", ["r2_score", "explained_variance_score"])
def test_several_outputs_in_sql(con, name, mode):
    y_true, y_pred, _ = outputs()
    rows = pa.table({"output": [0, 1, 2] * 30, "y": y_true.ravel(), "f": y_pred.ravel()})  # noqa: F841
    query = f"""SELECT {MODES[mode]} FROM (
        SELECT output, {name}(LIST(y), LIST(f)) AS score, var_pop(y) AS spread
        FROM rows GROUP BY output)"""
    [(got,)] = con.execute(query).fetchall()
    assert got == pytest.approx(THEIRS[name](y_true, y_pred, multioutput=mode), rel=1e-9)


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("y_true", [[[2, 1], [2, 3]], [[2, 1], [2, 1]]], ids=["one", "all"])
def test_constant_outputs(y_true, mode):
    y_pred = [[2, 1], [2, 2]]
    wanted = sklearn.metrics.r2_score(y_true, y_pred, multioutput=mode)
    assert duckmetrics.r2_score(y_true, y_pred, multioutput=mode) == pytest.approx(wanted)


def test_constant_actuals_whose_mean_is_rounded():
    """By its own rule the score is 0, but scikit-learn divides by the rounding error."""
    y_true, y_pred = [0.1, 0.1, 0.1], [0.1, 0.1, 0.2]
    assert duckmetrics.r2_score(y_true, y_pred) == 0
    assert sklearn.metrics.r2_score(y_true, y_pred) < -1e20
