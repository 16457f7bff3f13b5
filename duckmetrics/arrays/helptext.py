"""What `help` says about a metric: its docstring, the shapes that it takes, and an example."""

import inspect
from collections.abc import Callable
from typing import Any

from ..language.examples import example_call
from ..language.metric import Metric
from ..language.parameters import PERIOD, Kind, Parameter

_SHAPES = {
    Kind.POINTS: "(points,), or (series, points)",
    Kind.HISTORY: "(past,), or (series, past): the values that give the scale; actual by default",
    Kind.TIMES: "the time of each value: numbers, or evenly spaced dates",
    Kind.FORECASTS: "(levels, points), or (series, levels, points); without levels, one for all",
    Kind.QUANTILES: "(levels,), or (series, levels)",
    Kind.DRAWS: "(points, draws), or (series, points, draws)",
    Kind.CURVES: "(places,), or (curves, places)",
    Kind.GRID: "(places,)",
}


def help_text(metric: Metric, function: Callable[..., Any], has_outputs: bool) -> str:
    sections = {
        "Shapes": [f"{p.name}: {_shape(metric, p, has_outputs)}" for p in metric.parameters],
        "Returns": [_returns(metric, has_outputs)],
        "Example": _example(metric, function),
    }
    parts = ("\n    ".join([f"{title}:", *lines]) for title, lines in sections.items() if lines)
    return "\n\n".join([inspect.getdoc(metric.formula) or metric.name, *parts])


def _shape(metric: Metric, parameter: Parameter, has_outputs: bool) -> str:
    if parameter.kind is Kind.NUMBER:
        or_scale = ", or the result of ts_scale" * (parameter is PERIOD)
        return (parameter.rule or "a number") + or_scale
    if has_outputs:
        return "(samples,)" + ", or (samples, outputs)" * (parameter is not metric.weights)
    return _SHAPES[parameter.kind]


def _returns(metric: Metric, has_outputs: bool) -> str:
    if has_outputs:
        several = ', or with multioutput="raw_values" one for each output'
    else:
        several = ", or an array with one for each series" * (not metric.parameter(Kind.CURVES))
    is_struct = metric.name not in metric.scores
    what = f"A dict of {', '.join(metric.scores)}. Each is a number" if is_struct else "A number"
    return f"{what}{several}. NaN if undefined."


def _example(metric: Metric, function: Callable[..., Any]) -> list[str]:
    arguments = example_call(metric).values()
    try:
        result = function(*arguments)
    except ValueError:  # a user's formula may have a domain of its own
        return []
    call = f"duckmetrics.{metric.name}({', '.join(map(repr, arguments))})"
    return [f">>> {call}", repr(result)]
