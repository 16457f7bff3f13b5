"""The series on which the winning model does worst, with the points to draw."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..backtest.panel import Panel
from ..backtest.reading import Backtest
from ..backtest.timelines import ordinal
from ..comparison.contest import Contest
from ..comparison.leaderboard import losses
from ..inputs.arrow_types import is_text
from ..kernels.lists import Array

CASES = 6
SLICES = 100  # a longer line keeps only the highest and lowest point of each slice

Line = tuple[Array, Array]  # times and values


@dataclass(frozen=True)
class Case:
    series: list[str]
    cutoff: str | None
    score: float
    actual: Line
    history: Line | None
    forecasts: dict[str, Line]
    band: tuple[float, Array, Array, Array] | None  # level in percent, times, lower, upper


def worst_cases(backtest: Backtest, contest: Contest, winner: str) -> list[Case]:
    """Each series appears once, at its worst cutoff."""
    column = [binding.model for binding in contest.bindings].index(winner)
    loss = losses(contest)[:, column]
    left = ~np.isnan(contest.scores).any(axis=1)
    units: list[int] = []
    while left.any() and len(units) < CASES:
        units.append(int(np.where(left, loss, -1).argmax()))
        left &= contest.series != contest.series[units[-1]]
    models = list(dict.fromkeys([winner, contest.baseline]))
    found = {}
    for panel in backtest.panels():
        for unit in units:
            if (at := _place(panel, contest.keys, unit)) is not None:
                found[unit] = _case(panel, at, models, float(contest.scores[unit, column]))
    return [found[unit] for unit in units if unit in found]


def _place(panel: Panel, keys: pa.Table, unit: int) -> int | None:
    same = np.ones(len(panel.units), bool)
    for name in keys.column_names:
        wanted = keys.column(name)[unit : unit + 1].combine_chunks()
        same &= pc.is_in(panel.units.keys.column(name), wanted).to_numpy()
    return int(same.argmax()) if same.any() else None


def _case(panel: Panel, unit: int, models: list[str], score: float) -> Case:
    layout, timelines = panel.setting.layout, panel.units
    places = np.arange(*panel.offsets[unit : unit + 2])
    times: Array = np.arange(1, len(places) + 1)
    clock = layout.time or layout.horizon
    if clock and (layout.time or not is_text(timelines.column(clock).type)):
        column = timelines.column(clock)
        times = _plottable(ordinal(clock, column).take(timelines.groups.rows(places)))
        order = times.argsort(kind="stable")
        places, times = places[order], times[order]

    def line(name: str) -> Line:
        return _thinned(times, panel.column(name)[places])

    history = None
    if panel.setting.history and layout.time and (past := panel.history.past).times is not None:
        end, reach = panel.history.ends[unit], max(len(places), 2 * panel.setting.period, 12)
        recent = np.arange(max(panel.history.starts[unit], end - reach), end)
        if len(recent):
            then = _plottable(past.times.take(past.groups.rows(recent)))
            history = _thinned(then, panel.history.values[recent])
    band = None
    if intervals := layout.model(models[0]).intervals:
        level, some = min(intervals), slice(None, None, len(places) // (2 * SLICES) + 1)
        lower, upper = (panel.column(name)[places[some]] for name in intervals[level])
        band = level, times[some], lower, upper
    points = {model: layout.model(model).point for model in models}
    keys = {name: _shown(timelines.keys.column(name)[unit]) for name in layout.keys}
    return Case(
        [keys[name] for name in layout.series],
        keys.get(layout.cutoff or ""),
        score,
        line(layout.actual),
        history,
        {model: line(point) for model, point in points.items() if point},
        band,
    )


def _shown(key: Any) -> str:
    text = key.cast(pa.string()).as_py()
    if text and pa.types.is_timestamp(key.type):
        return str(text).partition(".")[0].removesuffix(" 00:00:00")
    return "(no name)" if text is None else str(text)


def _plottable(times: pa.Array) -> Array:
    values: Array = times.to_numpy(zero_copy_only=False)
    return values if values.dtype.kind in "iufM" else np.arange(len(values))


def _thinned(times: Array, values: Array) -> Line:
    if len(values) <= 2 * SLICES:
        return times, values
    kept = []
    for part in np.array_split(np.arange(len(values)), SLICES):
        finite = part[np.isfinite(values[part])]
        if len(finite):
            kept += [finite[values[finite].argmin()], finite[values[finite].argmax()]]
    rows = np.unique(np.array(kept, np.int64))
    return times[rows], values[rows]
