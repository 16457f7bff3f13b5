"""As in scikit-learn: a 2-D array is (samples, outputs), and the outputs are averaged."""

from typing import Any

import numpy as np

from ..kernels.lists import Array, cores
from ..kernels.scoring import Batch, score
from ..language.expression import Per, argument, trace
from ..language.metric import Metric
from ..language.misuse import MisuseError
from ..language.parameters import Kind, Parameter
from ..language.program import prepare
from .reading import as_array
from .rows import by_row


def by_output(metric: Metric, passed: dict[str, Any]) -> Any:
    mode = passed["multioutput"]
    for parameter in metric.parameters[:2]:
        value = as_array(parameter, passed[parameter.name])
        passed[parameter.name] = value[None] if value.ndim == 1 else value.T
    scores = np.atleast_1d(by_row(metric, passed))
    if not isinstance(mode, str):
        weights = as_array(Parameter(Kind.POINTS, name="multioutput"), mode)
        if weights.shape != scores.shape or not (weights >= 0).all():
            raise MisuseError(f"multioutput must hold {len(scores)} weights from 0 up, got {mode}")
    elif mode == "raw_values":
        return scores
    elif mode == "variance_weighted" and metric.output_weight:
        weights = _output_weights(metric, passed) if len(scores) > 1 else np.ones(1)
    elif mode == "uniform_average":
        weights = np.ones(len(scores))
    else:
        raise MisuseError(f"multioutput does not take {mode!r}")
    with np.errstate(all="ignore"):
        return float((scores * weights).sum() / weights.sum())


def _output_weights(metric: Metric, passed: dict[str, Any]) -> Array:
    assert metric.output_weight and metric.weights
    y_true, y_pred = (passed[p.name] for p in metric.parameters[:2])
    columns = {"y_true": y_true.ravel(), "y_pred": y_pred.ravel()}
    if weighted := passed[metric.weights.name] is not None:
        weights = as_array(metric.weights, passed[metric.weights.name])
        columns[metric.weights.name] = np.broadcast_to(weights, y_true.shape).ravel()
    formula = trace(metric.output_weight, argument("y_true", Per.POINT))
    program = prepare([formula], metric.inputs, metric.weights if weighted else None)
    offsets = np.arange(len(y_true) + 1) * y_true.shape[1]
    [spreads] = score(program, Batch(offsets, columns, {}, {}), cores())
    return spreads if spreads.any() else np.ones(len(spreads))
