"""On NumPy arrays."""

from functools import partial
from importlib import import_module

import numpy as np

from duckmetrics.metrics import METRICS, functional, scikit_learn

from . import data
from .race import Entry, Race

OPTIONS = {
    "mean_tweedie_deviance": {"power": 1.5},
    "d2_tweedie_score": {"power": 1.5},
    "mean_pinball_loss": {"alpha": 0.9},
    "d2_pinball_score": {"alpha": 0.9},
}


def _calls(module, name, arguments, **options):
    return Entry(lambda: partial(getattr(import_module(module), name), *arguments(), **options))


def _curves():
    # A percentage of a curve that touches zero is an error, so these are lifted clear of it.
    curves = (1 + each.reshape(-1, data.LENGTH) for each in data.values(data.ROWS))
    return *curves, np.linspace(0, 1, data.LENGTH)


def _draws():
    actual, draws = data.values(data.ROWS)
    return actual[:: data.LENGTH].copy(), draws.reshape(-1, data.LENGTH)


def _scoringrules(estimator):
    def prepare():
        import scoringrules

        scoringrules.set_config(numba=True)
        return partial(scoringrules.crps_ensemble, *_draws(), estimator=estimator)

    return Entry(prepare, np.mean)


def _pairs(name):
    actual, predicted = data.values(data.ROWS)
    return actual + ("gamma" in name), predicted  # the gamma deviance has no zeros


def _names(family):
    return [name for name, metric in METRICS.items() if metric.family is family.metric]


def races():
    for name in _names(functional):
        ours, rival = (_calls(module, name, _curves) for module in ("duckmetrics", "fdars.scoring"))
        yield Race(f"`{name}`", "fdars", 5, ours, (rival,), headline="variance" in name)
    rivals = tuple(map(_scoringrules, ("qd", "int")))  # its fastest estimators of this definition
    ours = _calls("duckmetrics", "ts_crps", _draws)
    yield Race("`ts_crps`", "scoringrules with numba", 3, ours, rivals)
    for name in _names(scikit_learn):
        ours, rival = (
            _calls(module, name, partial(_pairs, name), **OPTIONS.get(name, {}))
            for module in ("duckmetrics", "sklearn.metrics")
        )
        yield Race(
            f"`{name}`", "scikit-learn", 1, ours, (rival,), pool="the 17 regression functions"
        )
