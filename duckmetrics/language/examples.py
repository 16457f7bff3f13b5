"""A small call of any metric, for `help` and the manual."""

from typing import Any

from .metric import Metric
from .parameters import Kind, Parameter, Part

_ACTUAL, _POINT = [10, 20, 40, 30], [12, 18, 35, 30]
_LOWER, _UPPER = [8, 15, 30, 25], [14, 22, 38, 35]
_BY_ROLE: dict[Part | Kind, Any] = {
    Part.ACTUAL: _ACTUAL,
    Part.POINT: _POINT,
    Part.BASELINE: [10, 10, 20, 40],
    Part.LOWER: _LOWER,
    Part.UPPER: _UPPER,
    Part.QUANTILE_FORECAST: _UPPER,
    Part.LEVEL: 0.8,
    Part.QUANTILE: 0.9,
    Kind.POINTS: [2, 3, 4, 3],
    Kind.NUMBER: 1,
    Kind.FORECASTS: [_LOWER, _POINT, _UPPER],
    Kind.QUANTILES: [0.1, 0.5, 0.9],
    Kind.DRAWS: [[8, 11, 13], [15, 18, 19], [30, 38, 45], [25, 30, 35]],
    Kind.GRID: [0, 1, 2, 3],
}
# For the arguments whose role does not say what values suit them.
_BY_NAME = {
    "y_true": _ACTUAL,
    "y_pred": _POINT,
    "history": _ACTUAL,
    "power": 1.5,
    "meanlog": [2.5, 2.9, 3.6, 3.4],
    "sdlog": [0.2, 0.2, 0.3, 0.3],
}


def example_call(metric: Metric) -> dict[str, Any]:
    """A value for each required argument. Its `repr` is valid in Python and in SQL."""
    return {p.name: _example(p) for p in metric.parameters if p.required}


def _example(parameter: Parameter) -> Any:
    role = parameter.part if parameter.part in _BY_ROLE else None
    return _BY_NAME.get(parameter.name) or _BY_ROLE[role or parameter.kind]
