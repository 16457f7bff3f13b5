"""One series, or a series in each row, laid out as a kernel takes them."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from ..kernels.calls import checked_axis, score_call
from ..kernels.lists import Array, Lists, cores
from ..kernels.ordering import Times
from ..language.metric import Metric
from ..language.misuse import MisuseError
from ..language.parameters import AXES, HISTORY, NESTED, ORDER_BY, PERIOD, Kind, Parameter, Part
from ..language.registry import Bundle
from ..metrics import METRICS
from .reading import as_array, is_zoned


def by_row(metric: Metric, passed: dict[str, Any]) -> Any:
    """One score, or one for each row of a 2-D `actual`."""
    if metric.scale:
        metric = _meant_by_period(metric, passed)
    values = {
        p: as_array(p, passed[p.name])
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
        if (times := arguments.get(ORDER_BY.name)) and is_zoned(passed[ORDER_BY.name]):
            arguments[ORDER_BY.name] = Times(times.values, times.offsets, zoned=True)
    scores = score_call(Bundle((metric,)), arguments, cores())
    found = {
        name: column.astype(np.int64) if metric.is_count(name) else column
        for name, column in zip(metric.scores, scores, strict=True)
    }
    results = {name: column[0].item() if single else column for name, column in found.items()}
    return results.get(metric.name, results)


def _meant_by_period(metric: Metric, passed: dict[str, Any]) -> Metric:
    """The period's place may hold a scale or a baseline, which then goes under its own name."""
    assert metric.scale
    lead, period = metric.parameters[0], passed[PERIOD.name]
    actual = passed[lead.name] = as_array(lead, passed[lead.name])
    if isinstance(period, Mapping):
        what, meant = "scale", metric.with_scale
        passed[metric.scale.name] = _for_each_point(period, metric.scale.field, actual.shape)
    elif metric.with_baseline and as_array(PERIOD, period).ndim >= max(actual.ndim, 1):
        what, meant = "baseline", METRICS[metric.with_baseline]
        passed["baseline"] = period
    else:
        return metric
    if passed[HISTORY.name] is not None or passed[ORDER_BY.name] is not None:
        raise MisuseError(f"history and order_by go with a seasonal_period, not with a {what}")
    return meant


def _for_each_point(scales: Mapping[str, Any], field: str, shape: tuple[int, ...]) -> Array:
    if field not in scales:
        raise MisuseError(f"a scale must have the key {field!r}, as the result of ts_scale does")
    scale = as_array(Parameter(Kind.POINTS, name="scale"), scales[field])
    if scale.shape not in ((), shape[:-1], shape):
        raise MisuseError("a scale must be one number, one for each row or one for each point")
    scale = np.where(scale == 0, np.nan, scale)
    return np.broadcast_to(scale if scale.shape == shape else scale[..., None], shape)


def _number(parameter: Parameter, value: Array, rows: int, single: bool) -> Any:
    if value.ndim and (single or value.shape != (rows,)):
        raise MisuseError(f"{parameter.name} must be one number, or one for each row")
    return value if value.ndim else float(value)


def _depth(parameter: Parameter) -> int:
    return 2 if parameter.kind in NESTED else 1


def _lists(parameter: Parameter, values: dict[Parameter, Array], rows: int, single: bool) -> Any:
    """The value in the layout that a kernel takes."""
    value, kind = values[parameter], parameter.kind
    if value.ndim == 0 and parameter.part in (Part.SPREAD, Part.COLUMN):  # one for all points
        value = np.broadcast_to(value, next(iter(values.values())).shape)
    if single:
        value = value[None]
    if kind is Kind.CURVES and value.ndim == 2:
        value = value[:, None]
    elif kind is Kind.FORECASTS and value.ndim == 2:
        axis, levels = next((p, np.atleast_2d(v)) for p, v in values.items() if p.kind in AXES)
        if levels.ndim == 2:  # a level for each row of a table is refused before it is squared
            checked_axis(axis, _nested(levels))
        value = value[:, None].repeat(levels.shape[-1], axis=1)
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
