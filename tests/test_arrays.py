"""What only the array form has: shapes, keywords and Python's types."""

import inspect
import math

import numpy as np
import pyarrow as pa
import pytest

import duckmetrics
from support.forms import each_metric, same
from support.samples import clean_calls, optional


@each_metric()
def test_input_is_left_as_it_was(metric):
    [call] = clean_calls(metric, 1, points=9, cells=4, options=optional(metric))
    arrays = {name: np.array(value) for name, value in call.items()}
    function = getattr(duckmetrics, metric.name)
    assert same(function(**arrays), function(**call))
    assert {name: array.tolist() for name, array in arrays.items()} == call


def test_one_series_gives_plain_numbers():
    assert type(duckmetrics.ts_mae([1], [2])) is float
    assert type(duckmetrics.r2_score([1, 2], [2, 2])) is float
    assert type(duckmetrics.model_metrics([1], [2])["n"]) is int


def test_zero_has_no_sign():
    assert str(duckmetrics.ts_quantile_loss([1], [1], 0.3)) == "0.0"


def test_none_leaves_an_option_out_and_nan_makes_it_null():
    assert duckmetrics.ts_r2([1, 2, 3], [1, 2, 4], train_mean=None, weights=None) == 0.5
    assert math.isnan(duckmetrics.ts_r2([1, 2, 3], [1, 2, 4], train_mean=math.nan))


def test_rows_share_weights_history_and_order():
    actual, predicted = [[1, 2], [3, 4]], [[2, 4], [3, 8]]
    shared = {"weights": [1, 3], "history": [5, 1, 3], "order_by": [3, 1, 2]}
    assert duckmetrics.ts_mase(actual, predicted, 1, **shared).tolist() == [1.75 / 2, 3 / 2]


def test_mase_of_a_baseline():
    assert duckmetrics.ts_mase([10, 20], [11, 21], [12, 24]) == 1 / 3
    assert duckmetrics.ts_mase([[10, 20]], [[11, 21]], [[12, 24]]).tolist() == [1 / 3]


def test_no_rows_and_empty_rows():
    assert duckmetrics.ts_mase(np.empty((0, 3)), np.empty((0, 3)), 1).shape == (0,)
    assert duckmetrics.ts_crps(np.empty((0, 3)), np.empty((0, 3, 2))).shape == (0,)
    assert np.isnan(duckmetrics.ts_medae(np.empty((2, 0)), np.empty((2, 0)))).tolist() == [True] * 2


def test_arrow_nulls_are_missing():
    assert duckmetrics.ts_mae(pa.array([1, None, 3]), pa.chunked_array([[2, 2], [5]])) == 1.5


@pytest.mark.parametrize(
    ("name", "arguments", "complaint"),
    [
        ("ts_mae", (1, 2), "actual has the wrong shape"),
        ("ts_mae", ([1, 2], [[1], [2]]), r"predicted has the wrong shape .* \(2, 1\)"),
        ("ts_mae", ([[1, 2], [3, 4]], [1, 2]), "predicted has the wrong shape"),
        ("ts_mae", ([[[1]]], [[[1]]]), "actual has the wrong shape"),
        ("ts_mae", ([[1, 2], [3]], [1, 2]), "actual must be numbers, in rows of the same length"),
        ("ts_mae", ([1j], [1]), "actual must be numeric, got complex"),
        ("ts_mae", ([1, None, "3"], [1, 2, 3]), "actual must be numeric, got text"),
        ("ts_mae", (np.ma.array(["1"]), [1]), "actual must be numeric, got text"),
        ("ts_mase", ([1, 2], [1, 2], [[1, 2], [3]]), "seasonal_period must be numbers"),
        ("ts_crps", ([1, 2], [1, 2]), "samples has the wrong shape"),
        ("ts_quantile_loss", ([1, 2], [1, 2], [0.1, 0.9]), "quantile must be one number"),
        ("r2_score", ([[1, 2], [3, 4]], [1, 2]), "y_pred has the wrong shape"),
    ],
)
def test_wrong_arguments(name, arguments, complaint):
    with pytest.raises(ValueError, match=f"{name}: {complaint}"):
        getattr(duckmetrics, name)(*arguments)


@pytest.mark.parametrize("mode", ["variance_weighted", "average", [1], [1, -1]])
def test_wrong_multioutput(mode):
    with pytest.raises(ValueError, match="mean_absolute_error: multioutput"):
        duckmetrics.mean_absolute_error([[1, 2]], [[3, 4]], multioutput=mode)


def test_signature_and_help():
    assert (
        str(inspect.signature(duckmetrics.ts_huber)) == "(actual, predicted, delta=1, weights=None)"
    )
    assert duckmetrics.ts_huber.__doc__.startswith("Huber loss")
    with pytest.raises(TypeError, match=r"ts_max_error: .*weights"):
        duckmetrics.ts_max_error([1], [2], weights=[1])
