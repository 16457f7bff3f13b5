"""What only the array form has: shapes, keywords and Python's types."""

import doctest
import inspect
import math

import numpy as np
import pandas as pd
import polars as pl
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


def test_one_spread_serves_every_point():
    assert duckmetrics.ts_crps_normal([[1, 5], [2, 2]], [[2, 2]] * 2, 0).tolist() == [2, 0]


def test_mase_of_a_baseline():
    assert duckmetrics.ts_mase([10, 20], [11, 21], [12, 24]) == 1 / 3
    assert duckmetrics.ts_mase([[10, 20]], [[11, 21]], [[12, 24]]).tolist() == [1 / 3]


def test_no_rows_and_empty_rows():
    assert duckmetrics.ts_mase(np.empty((0, 3)), np.empty((0, 3)), 1).shape == (0,)
    assert duckmetrics.ts_crps(np.empty((0, 3)), np.empty((0, 3, 2))).shape == (0,)
    assert np.isnan(duckmetrics.ts_medae(np.empty((2, 0)), np.empty((2, 0)))).tolist() == [True] * 2


@pytest.mark.parametrize(
    "actual",
    [
        *(pd.Series([1, None, 0], dtype=kind) for kind in ("Float64", "boolean", "int64[pyarrow]")),
        pd.Series([1, pd.NA, 0]),
        pl.Series([1, None, 0]),
        pl.Series([True, None, False]),
    ],
    ids=lambda actual: str(actual.dtype),
)
def test_the_missing_values_of_a_column_and_a_frame(actual):
    assert duckmetrics.ts_mae(actual, pa.chunked_array([[2, 2], [2]])) == 1.5
    assert duckmetrics.mean_absolute_error(actual.to_frame(), pa.array([2, 2, 2])) == 1.5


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
        ("ts_mqloss", ([9] * 4, [8, 9] * 2, [0.1, 0.5] * 2), "quantiles must not repeat.* row per"),
        ("ts_wis", ([9] * 3, [[8, 9]] * 3, [0.1, 0.9]), "predicted must .* a list for each level"),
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


MASKED = np.ma.masked_equal([1, -9999, 3], -9999)
ENCODED = pa.array([1.0, None, 3]).dictionary_encode()
WITH_A_GAP = {
    "masked": MASKED,
    "masked values": list(MASKED),
    "dictionary": ENCODED,
    "chunked dictionary": pa.chunked_array([ENCODED[:1], ENCODED[1:]]),
    "NULL in the dictionary": pa.array([1, None, 3]).dictionary_encode(null_encoding="encode"),
    "Arrow list": pa.array([[1, None, 3]])[0],
    "Arrow": pa.array([1, None, 3]),
    "nullable": pd.Series([1, None, 3], dtype="Int64"),
    "categories": pd.Series([1, None, 3], dtype="category"),
    "dictionary in pandas": pd.Series(pd.arrays.ArrowExtensionArray(ENCODED)),
    "Polars": pl.Series([1, None, 3]),
}


@pytest.mark.parametrize("gappy", WITH_A_GAP.values(), ids=WITH_A_GAP)
def test_a_gap_stays_missing_at_any_depth(gappy):
    assert duckmetrics.ts_mae(gappy, [2, 2, 3]) == 0.5
    assert duckmetrics.ts_mae([[2, 2, 2], gappy], [[2, 2, 3]] * 2).tolist() == [1 / 3, 0.5]
    assert duckmetrics.ts_mqloss([[2, 2, 3]], [(gappy,)], [0.5]).tolist() == [0.25]


def test_tables_and_columns_of_lists():
    table = pa.table({"a": WITH_A_GAP["chunked dictionary"], "b": [2, 2, 2]})
    assert duckmetrics.ts_mae(table, [[2, 2]] * 3).tolist() == [0.5, 0, 0.5]
    draws = pa.array([[1, None, 3], [2, 2, 2]])
    for column in (draws, draws.to_pandas(), pl.Series(draws)):
        assert duckmetrics.ts_crps([2, 2], column) == 0.25


def test_the_same_labels_in_another_order_are_refused():
    y = pd.Series([10, 20, 40], pd.date_range("2024-01-01", periods=3))
    frame = pd.DataFrame({"a": y, "b": 2 * y})
    for name, arguments in [
        ("ts_mae", (y, y[::-1])),
        ("ts_mae", (y, y, y[::-1])),
        (
            "ts_mae",
            [y.set_axis(pd.CategoricalIndex(c, categories=c)) for c in ([*"abc"], [*"cba"])],
        ),
        ("ts_mae", ([y, y], [y, y[::-1]])),
        ("ts_mqloss", (y, [y, y[::-1]], [0.1, 0.9])),
        ("ts_crps", (y, frame[::-1])),
        ("r2_score", (frame, frame[["b", "a"]])),
    ]:
        with pytest.raises(ValueError, match="same index or column labels in another order"):
            getattr(duckmetrics, name)(*arguments)
    assert duckmetrics.ts_mae(y[1:], y[:-1]) == 15
    assert duckmetrics.ts_mae(y[::-1], y[::-1].reset_index(drop=True)) == 0


def huge(*shape):
    return np.broadcast_to(np.int8(1), shape)


@pytest.mark.parametrize(
    ("name", "arguments", "complaint"),
    [
        ("ts_mae", (huge(10**12), huge(10**12)), "actual may hold at most 1,000,000,000 values"),
        ("ts_mae", ([1], range(10**12)), "predicted may hold at most"),
        ("ts_mase", ([1], [1], 1, huge(10**12)), "history may hold at most"),
        ("r2_score", (huge(10**12, 2), huge(10**12, 2)), "y_true may hold at most"),
        ("ts_crps", ([1], [huge(10**12)]), "each list in samples may hold at most 10,000,000"),
        ("ts_mqloss", [huge(10**6)] * 3, "quantiles must not repeat a value"),
        ("ts_mqloss", ([1], [1], huge(10**12)), "quantiles may hold at most 10,000,000"),
    ],
)
def test_too_much_is_refused_before_it_is_copied(name, arguments, complaint):
    with pytest.raises(ValueError, match=complaint):
        getattr(duckmetrics, name)(*arguments)


@each_metric()
def test_help_gives_shapes_and_an_example_that_runs(metric):
    text = getattr(duckmetrics, metric.name).__doc__
    assert all(f"\n    {p.name}: " in text for p in metric.parameters)
    [example] = doctest.DocTestParser().get_examples(text)
    assert repr(eval(example.source)) == example.want.strip()
    assert "nan" not in example.want or metric.name == "model_metrics"
