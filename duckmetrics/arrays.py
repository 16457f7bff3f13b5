"""Every metric as a Python function of arrays, with no database."""

import inspect
import math
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from .kernels.calls import score_call
from .kernels.lists import Array, Lists, cores
from .kernels.scoring import Batch, score
from .language.expression import Per, argument
from .language.misuse import MisuseError
from .language.parameters import AXES, NESTED, PERIOD, Kind, Parameter
from .language.program import prepare
from .language.registry import Bundle, Metric
from .metrics import METRICS, scikit_learn


@cache
def array_function(name: str) -> Callable[..., Any]:
    metric = METRICS[name]
    by_output = metric.family is scikit_learn.metric
    signature = _signature(metric, by_output)

    def function(*args: Any, **keywords: Any) -> Any:
        try:
            bound = signature.bind(*args, **keywords)
        except TypeError as error:
            raise TypeError(f"{name}: {error}") from None
        bound.apply_defaults()
        try:
            return (_by_output if by_output else _by_row)(metric, bound.arguments)
        except MisuseError as error:
            raise ValueError(f"{name}: {error}") from None

    function.__name__ = function.__qualname__ = name
    function.__module__, function.__doc__ = "duckmetrics", inspect.getdoc(metric.formula)
    function.__signature__ = signature  # type: ignore[attr-defined]
    return function


def _signature(metric: Metric, by_output: bool) -> inspect.Signature:
    slot = inspect.Parameter
    slots = [
        slot(p.name, slot.POSITIONAL_OR_KEYWORD, default=slot.empty if p.required else p.default)
        for p in metric.parameters
    ]
    if by_output:
        slots.append(slot("multioutput", slot.KEYWORD_ONLY, default="uniform_average"))
    return inspect.Signature(slots)


def _by_row(metric: Metric, passed: dict[str, Any]) -> Any:
    """One score, or one for each row of a 2-D `actual`."""
    if metric.with_baseline and _is_baseline(metric, passed):
        passed["baseline"] = passed.pop(PERIOD.name)
        metric = METRICS[metric.with_baseline]
    values = {
        p: _numbers(p, passed[p.name])
        for p in metric.parameters
        if passed[p.name] is not None or not p.omissible
    }
    lead = metric.parameters[0]
    single = values[lead].ndim < 2 or lead.kind is Kind.CURVES
    rows = 1 if single else len(values[lead])
    arguments = {
        p.name: _number(p, values[p], rows, single) for p in values if p.kind is Kind.NUMBER
    }
    lists = [p for p in values if p.kind is not Kind.NUMBER]
    if any(values[p].ndim == 0 and np.isnan(values[p]) for p in lists):  # None, like a NULL list
        arguments |= {p.name: _nested(np.empty((rows, *[0] * _depth(p)))) for p in lists}
    else:
        arguments |= {p.name: _lists(p, values, rows, single) for p in lists}
    scores = score_call(Bundle((metric,)), arguments, cores())
    found = {
        name: column.astype(np.int64) if metric.is_count(name) else column
        for name, column in zip(metric.scores, scores, strict=True)
    }
    results = {name: column[0].item() if single else column for name, column in found.items()}
    return results.get(metric.name, results)


def _is_baseline(metric: Metric, passed: dict[str, Any]) -> bool:
    third = _numbers(PERIOD, passed[PERIOD.name]).ndim
    if third == 0 or third < _numbers(metric.parameters[0], passed["actual"]).ndim:
        return False
    if passed["history"] is not None or passed["order_by"] is not None:
        raise MisuseError("history and order_by go with a seasonal_period, not with a baseline")
    return True


def _numbers(parameter: Parameter, value: Any) -> Array:
    """The value as float64, or as it is where it only gives an order."""
    if isinstance(value, np.ma.MaskedArray):
        return np.where(np.ma.getmaskarray(value), np.nan, _numbers(parameter, value.data))
    try:
        array = np.asarray(value)
        if array.dtype == object:
            array = _from_objects(parameter, array)
    except MisuseError:
        raise
    except (TypeError, ValueError):
        message = f"{parameter.name} must be numbers, in rows of the same length"
        raise MisuseError(message) from None
    if parameter.kind is Kind.TIMES and array.dtype.kind in "iumM":
        return array
    if array.dtype.kind not in "biuf":
        kind = "text" if array.dtype.kind in "SUT" else array.dtype
        raise MisuseError(f"{parameter.name} must be numeric, got {kind}")
    return array.astype(np.float64, copy=False)


def _from_objects(parameter: Parameter, array: Array) -> Array:
    types = set(map(type, array.flat))
    if any(issubclass(each, str | bytes) for each in types):
        raise MisuseError(f"{parameter.name} must be numeric, got text")
    if parameter.kind is Kind.TIMES and any(hasattr(each, "toordinal") for each in types):
        stamps = [t.timestamp() if getattr(t, "tzinfo", None) else t for t in array.flat]
        aware = any(isinstance(stamp, float) for stamp in stamps)
        return np.array(stamps, float if aware else "datetime64[us]").reshape(array.shape)
    if gaps := {each for each in types if each.__name__ == "NAType"}:  # pandas' NA has no float
        array = np.where(np.vectorize(lambda x: type(x) in gaps)(array), np.nan, array)
    return array.astype(np.float64)


def _number(parameter: Parameter, value: Array, rows: int, single: bool) -> Any:
    if value.ndim and (single or value.shape != (rows,)):
        raise MisuseError(f"{parameter.name} must be one number, or one for each row")
    return value if value.ndim else float(value)


def _depth(parameter: Parameter) -> int:
    return 2 if parameter.kind in NESTED else 1


def _lists(parameter: Parameter, values: dict[Parameter, Array], rows: int, single: bool) -> Any:
    """The value in the layout that a kernel takes."""
    value, kind = values[parameter], parameter.kind
    if single:
        value = value[None]
    if kind is Kind.CURVES and value.ndim == 2:
        value = value[:, None]
    elif kind is Kind.FORECASTS and value.ndim == 2:
        levels = next(v for p, v in values.items() if p.kind in AXES)
        value = value[:, None].repeat(levels.shape[-1] if levels.ndim else 1, axis=1)
    elif kind is Kind.DRAWS and value.size == 0 and value.ndim == 2:
        value = value[..., None]
    elif (
        value.ndim == 1
        and not single
        and (kind in AXES or kind is Kind.TIMES or not parameter.required)
    ):
        value = np.broadcast_to(value, (rows, len(value)))
    if value.ndim != _depth(parameter) + 1 or len(value) != rows:
        shape = values[parameter].shape
        raise MisuseError(f"{parameter.name} has the wrong shape for this call, got {shape}")
    return _nested(value)


def _nested(value: Array) -> Any:
    nested: Any = value.ravel()
    for axis in range(value.ndim - 1, 0, -1):
        nested = Lists(nested, np.arange(math.prod(value.shape[:axis]) + 1) * value.shape[axis])
    return nested


def _by_output(metric: Metric, passed: dict[str, Any]) -> Any:
    """As in scikit-learn: a 2-D array is (samples, outputs), and the outputs are averaged."""
    mode = passed["multioutput"]
    for parameter in metric.parameters[:2]:
        value = _numbers(parameter, passed[parameter.name])
        passed[parameter.name] = value[None] if value.ndim == 1 else value.T
    scores = np.atleast_1d(_by_row(metric, passed))
    if not isinstance(mode, str):
        weights = _numbers(Parameter(Kind.POINTS, name="multioutput"), mode)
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
        weights = _numbers(metric.weights, passed[metric.weights.name])
        columns[metric.weights.name] = np.broadcast_to(weights, y_true.shape).ravel()
    formula = metric.output_weight(argument("y_true", Per.POINT))
    program = prepare([formula], metric.inputs, metric.weights if weighted else None)
    offsets = np.arange(len(y_true) + 1) * y_true.shape[1]
    [spreads] = score(program, Batch(offsets, columns, {}, {}), cores())
    return spreads if spreads.any() else np.ones(len(spreads))
