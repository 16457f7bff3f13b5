"""The table in docs/conventions.md, a test for each row."""

import math

import fdars.scoring as fdars
import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn import metrics as sklearn
from utilsforecast import losses

import duckmetrics as ours

Y, F = np.array([10.0, 20, 40]), np.array([11.0, 22, 44])  # always 10% too high
GRID = np.array([0, 0.5, 1])
sklearn_mape = sklearn.mean_absolute_percentage_error


def frame(y, **columns):
    return pd.DataFrame({"unique_id": 0, "ds": range(len(y)), "y": y} | columns)


def utils(loss, y, f, **options):
    return loss(frame(y, f=f), ["f"], **options)["f"].item()


def curves(*values):
    return [np.array([value], float) for value in values]


def test_mape():
    assert ours.ts_mape(Y, F) == approx(10)
    fractions = [sklearn_mape(Y, F), utils(losses.mape, Y, F)]
    fractions += (library.functional_mape(*curves(Y, F), GRID) for library in (ours, fdars))
    assert fractions == approx([0.1] * 4)


def test_mape_at_zero():
    y = [0, 20, 40]
    assert (ours.ts_mape(y, F), utils(losses.mape, y, F)) == approx((10, 0.1))
    assert sklearn_mape(y, F) == approx(11 / np.finfo(float).eps / 3)
    for library in (ours, fdars):
        with pytest.raises(ValueError, match="zero"):
            library.functional_mape(*curves(y, F), GRID)


def test_mape_of_tiny_values():
    y, f = Y * 1e-21, F * 1e-21
    assert (ours.ts_mape(y, f), utils(losses.mape, y, f)) == approx((10, 0.1))
    assert ours.functional_mape(y, f, GRID) == approx(0.1)
    assert sklearn_mape(y, f) < 1e-4
    with pytest.raises(ValueError, match="zero"):
        fdars.functional_mape(*curves(y, f), GRID)


def test_smape():
    assert (ours.ts_smape([1], [0]), utils(losses.smape, [1], [0])) == (200, 1)
    assert (ours.ts_smape([1, 0], [0, 0]), utils(losses.smape, [1, 0], [0, 0])) == (200, 0.5)


def test_wape():
    assert (ours.ts_wape(Y, F), utils(losses.wape, Y, F)) == approx((10, 0.1))


def test_signs():
    assert [ours.ts_bias(Y, F), utils(losses.bias, Y, F), -ours.ts_me(Y, F)] == approx([7 / 3] * 3)
    assert (ours.ts_cfe(Y, F), utils(losses.cfe, Y, F)) == (-7, 7)


def test_scale_of_mase():
    theirs = utils(losses.mase, Y, F, seasonality=1, train_df=frame([0.0, 7], ds=[-2, -1]))
    assert [ours.ts_mase(Y, F, 1, history=[0, 7]), theirs] == approx([1 / 3] * 2)
    assert (ours.ts_mase(Y, F, 1), ours.ts_mase(Y, F, Y + 1)) == approx((7 / 45, 7 / 3))


def test_r2_of_constant_actuals():
    assert math.isnan(ours.ts_r2([1, 1], [1, 1]))
    for library in (sklearn, ours):
        assert [library.r2_score([1, 1], f) for f in ([1, 1], [1, 2])] == [1, 0]


def test_missing_forecast():
    f = [11, 22, math.nan]
    assert ours.ts_mae(Y, f) == ours.mean_absolute_error(Y, f) == utils(losses.mae, Y, f) == 1.5
    assert (ours.ts_wape(Y, f), utils(losses.wape, Y, f)) == approx((10, 3 / 70))
    with pytest.raises(ValueError, match="NaN"):
        sklearn.mean_absolute_error(Y, f)
    pair = np.array([Y, Y]), np.array([f, Y + 1]), GRID
    assert ours.functional_mae(*pair) == approx(1)
    assert math.isnan(fdars.functional_mae(*pair))


def test_very_uneven_grid():
    """The error falls from 1 to 0 over the first unit, a triangle of area 1/2."""
    arguments = *curves([1, 0, 0], [0, 0, 0]), np.array([0.0, 1, 10])
    assert ours.functional_mae(*arguments) == 0.5
    assert round(fdars.functional_mae(*arguments), 2) == -11.67


def test_two_dimensions():
    y, f = np.array([Y, Y]), np.array([Y + 1, Y + 3])
    assert ours.ts_mae(y, f).tolist() == [1, 3]
    assert sklearn.mean_absolute_error(y, f, multioutput="raw_values").tolist() == [2, 2, 2]
    assert [library.functional_mae(y, f, GRID) for library in (ours, fdars)] == approx([2, 2])


def test_periods_in_stock():
    assert (ours.ts_pis(Y, F), utils(losses.pis, Y, F)) == (1 + 3 + 7, 1 + 2 + 4)
