"""A call of a list or array function: its arguments checked against one another, then scored."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..language.expression import Expr
from ..language.misuse import (
    LEVEL_COUNT,
    LONGEST_LIST,
    MOST_CELLS,
    REPEATED_LEVEL,
    MisuseError,
    incomplete,
    repeated,
    unequal_lengths,
)
from ..language.parameters import AXES, HISTORY, ORDER_BY, PAIRED, PERIOD, Kind, Parameter
from ..language.registry import Bundle
from .arithmetic import Evaluator
from .cells import Cells, Scattered
from .lists import Array, Lists, check_size, has_nan, offsets_of, runs
from .ordering import in_order, time_order
from .scales import scales_of
from .scoring import Batch, score


def score_call(bundle: Bundle, arguments: Mapping[str, Any], threads: int = 1) -> list[Array]:
    """The bundle's scores for each series.

    A number is a float, or an array with one for each series. Anything else is `Lists`, with a
    list for each series; those of a nested argument hold `Lists` in turn.
    """
    passed = [p for p in bundle.parameters if p.name in arguments]
    lead = arguments[passed[0].name]
    check_size(passed[0].name, lead.lengths, LONGEST_LIST)
    axis = next((p for p in passed if p.kind in AXES), None)
    columns, numbers, cells = {}, {}, {}
    if axis:
        cells[axis.name] = _axis(axis, arguments[axis.name], lead.lengths)
    for parameter in passed:
        name, value = parameter.name, arguments[parameter.name]
        if parameter.kind is Kind.NUMBER:
            numbers[name] = value
        elif parameter.kind is Kind.FORECASTS and axis:
            cells[name] = _forecasts(passed[0].name, lead, name, value, arguments[axis.name])
        elif parameter.kind in PAIRED:
            _check_lengths(passed[0].name, lead.lengths, name, value.lengths)
            if parameter.kind is Kind.POINTS:
                columns[name] = value.values
            else:
                cells[name] = _inner_lists(name, value, axis, arguments)
    times = arguments.get(ORDER_BY.name)
    if bundle.scales:
        name = HISTORY.name if HISTORY.name in arguments else passed[0].name
        history = arguments[name]
        check_size(name, history.lengths, LONGEST_LIST)
        if times and (order := _time_order(name, history, times, threads)) is not None:
            history = Lists(history.values.take(order), history.offsets)
        numbers |= scales_of(bundle.scales, history, arguments[PERIOD.name], threads)
    elif times and (order := _time_order(passed[0].name, lead, times, threads)) is not None:
        columns = {name: column.take(order) for name, column in columns.items()}
    return score(bundle.program(arguments), Batch(lead.offsets, columns, numbers, cells), threads)


def _check_lengths(first: str, expected: Array, second: str, lengths: Array) -> None:
    if len(wrong := np.flatnonzero(expected != lengths)):
        message = unequal_lengths(first, second)
        raise MisuseError(message.format(expected[wrong[0]], lengths[wrong[0]]))


def _time_order(name: str, values: Lists[Array], times: Lists[Array], threads: int) -> Array | None:
    _check_lengths(name, values.lengths, ORDER_BY.name, times.lengths)
    return time_order(times, threads)


def checked_axis(axis: Parameter, places: Lists[Array]) -> Lists[Array]:
    """Each series' quantile levels or grid, or one list if it is the same for all."""
    values, lengths = places.values, places.lengths
    check_size(axis.name, lengths, MOST_CELLS)
    if has_nan(values):
        raise MisuseError(incomplete(axis.name))
    if len(values) and (lengths == lengths[0]).all():
        rows = values.reshape(len(lengths), -1)
        if (rows == rows[0]).all():
            places = Lists(rows[0], places.offsets[:2])
    if axis.valid:
        known: dict[Expr, Any] = {axis.expr: places.values}
        if len(wrong := places.values[~Evaluator(known, frozenset())(axis.valid(axis.expr))]):
            raise MisuseError(f"{axis.complaint}, got {wrong[0]}")
    twice = REPEATED_LEVEL if axis.kind is Kind.QUANTILES else repeated(axis.name)
    in_order(places, places.values, twice, lambda place: places.values[place])
    return places


def _axis(axis: Parameter, places: Lists[Array], points: Array) -> Cells:
    """The quantile levels or the grid that go with each point."""
    places = checked_axis(axis, places)
    if len(places.lengths) == 1:
        return places.values[:, None]
    starts, counts = places.offsets[:-1].repeat(points), places.lengths.repeat(points)
    return Scattered(places.values, starts, counts)


def _forecasts(
    actual: str, lead: Lists[Any], name: str, forecasts: Lists[Lists[Array]], levels: Lists[Array]
) -> Cells:
    if len(wrong := np.flatnonzero(forecasts.lengths != levels.lengths)):
        raise MisuseError(LEVEL_COUNT.format(forecasts.lengths[wrong[0]], levels.lengths[wrong[0]]))
    points, inner = lead.lengths, forecasts.values
    _check_lengths(actual, points.repeat(levels.lengths), name, inner.lengths)
    if len(inner.values) and np.ptp(points) == np.ptp(levels.lengths) == 0:
        by_series = inner.values.reshape(len(points), levels.lengths[0], points[0])
        return by_series.swapaxes(0, 1).reshape(levels.lengths[0], -1)
    starts = runs(offsets_of(points * levels.lengths)[:-1], points)
    return Scattered(inner.values, starts, levels.lengths.repeat(points), points.repeat(points))


def _inner_lists(
    name: str, nested: Lists[Lists[Array]], grid: Parameter | None, arguments: Mapping[str, Any]
) -> Cells:
    """Draws or curves. An empty one is a missing point."""
    inner = nested.values
    if grid:
        places = arguments[grid.name].lengths.repeat(nested.lengths)
        _check_lengths(name, np.where(inner.lengths, inner.lengths, places), grid.name, places)
    if len(inner.values) and np.ptp(inner.lengths) == 0:
        return inner.values.reshape(len(inner.lengths), -1).T
    return Scattered(inner.values, inner.offsets[:-1], inner.lengths)
