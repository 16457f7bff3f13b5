"""As in scikit-learn: a 2-D array is (samples, outputs), and the outputs are averaged."""

from dataclasses import replace
from functools import cache, wraps
from typing import Any

import numpy as np

from ..language.metric import Metric
from ..language.misuse import MisuseError
from ..language.parameters import Kind, Parameter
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
        weights = by_row(_output_weight(metric), passed)
        if len(scores) == 1 or not weights.any():
            weights = np.ones(len(scores))
    elif mode == "uniform_average":
        weights = np.ones(len(scores))
    else:
        raise MisuseError(f"multioutput does not take {mode!r}")
    with np.errstate(all="ignore"):
        return float((scores * weights).sum() / weights.sum())


@cache
def _output_weight(metric: Metric) -> Metric:
    """Each output's weight, as a metric of the same arguments and so of the same points."""
    weight = metric.output_weight
    assert weight
    return replace(metric, formula=wraps(metric.formula)(lambda y_true, **_: weight(y_true)))
