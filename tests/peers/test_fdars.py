"""Parity with fdars, and the figures that its manual prints."""

import fdars.datasets
import fdars.scoring
import numpy as np
import pytest

import duckmetrics
from duckmetrics.metrics import METRICS, functional
from support.forms import array_form, assert_scores, each_metric, list_form


@each_metric(lambda metric: metric.family is functional.metric)
def test_random_curves(con, metric):
    rng, calls, answers = np.random.default_rng(0), [], []
    for places in (2, 3, 4, 5, 20, 21):
        # Steps this close in size give no panel a negative weight.
        for grid in (np.linspace(0, 3, places), rng.uniform(1, 1.9, places).cumsum()):
            y_true, y_pred = rng.uniform(1, 9, (2, 4, places))
            answers.append(getattr(fdars.scoring, metric.name)(y_true, y_pred, grid))
            calls.append(
                {"y_true": y_true.tolist(), "y_pred": y_pred.tolist(), "argvals": grid.tolist()}
            )
    assert_scores(list_form(con, metric, calls), answers, calls)
    assert_scores(array_form(metric, calls), answers, calls)


@pytest.mark.parametrize(
    ("name", "published"),
    [
        ("functional_mae", 64.8805),
        ("functional_mse", 33.6711),
        ("functional_explained_variance", 0.9644),
    ],
)
def test_tecator(con, name, published):
    tecator = fdars.datasets.load_tecator()
    spectra, grid = np.asarray(tecator.data.data), np.asarray(tecator.data.argvals)
    held_out = spectra[np.random.default_rng(42).choice(240, 12, replace=False)]
    baseline = np.tile(spectra.mean(axis=0), (12, 1))
    call = {"y_true": held_out.tolist(), "y_pred": baseline.tolist(), "argvals": grid.tolist()}
    assert round(getattr(duckmetrics, name)(held_out, baseline, grid), 4) == published
    assert round(list_form(con, METRICS[name], [call])[0], 4) == published
