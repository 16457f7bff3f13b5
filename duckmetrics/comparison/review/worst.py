"""The series on which the winning model does worst, with the points to draw."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...backtest.scores.level import Level
from ...backtest.scores.panel import Panel
from ...kernels.cells import Scattered
from ...kernels.lists import Array
from ..contest import Contest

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


def worst_cases(level: Level, contest: Contest, winner: str) -> list[Case]:
    """By what they add to its loss. Each series appears once, at its worst cutoff."""
    column = contest.rules.ranked.index(winner)
    loss, scores = contest.losses[:, column] * contest.units.weights, contest.scores
    left = ~np.isnan(scores).any(axis=1)
    units: list[int] = []
    while left.any() and len(units) < CASES:
        units.append(int(np.flatnonzero(left)[loss[left].argmax()]))
        left &= contest.series != contest.series[units[-1]]
    models = list(dict.fromkeys([winner, contest.rules.baseline]))
    found = {}
    for panel in level.panels():
        for unit in units:
            if (at := _place(panel, contest.keys, unit)) is not None:
                found[unit] = _case(panel, at, models, float(scores[unit, column]))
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
    times = panel.times(unit)

    def line(name: str) -> Line:
        return _thinned(times, panel.column(name)[places])

    recent = panel.recent_history(unit, max(len(places), 2 * panel.setting.period, 12))
    history = _thinned(*recent) if recent else None
    band, forecasts, some = None, {}, slice(None, None, len(places) // (2 * SLICES) + 1)
    for model in map(layout.model, models):
        if model.point:
            forecasts[model.name] = line(model.point)
        elif model.draws:
            lower, median, upper = _deciles(panel.draws(model.draws), places[some])
            forecasts[model.name] = times[some], median
            band = (80.0, times[some], lower, upper) if model.name == models[0] else band
    if intervals := layout.model(models[0]).intervals:
        lower, upper = (panel.column(name)[places[some]] for name in intervals[min(intervals)])
        band = min(intervals), times[some], lower, upper
    keys = {name: shown(timelines.keys.column(name)[unit]) for name in layout.keys}
    series, cutoff = [keys[name] for name in layout.series], keys.get(layout.cutoff or "")
    return Case(series, cutoff, score, line(layout.actual), history, forecasts, band)


def _deciles(draws: Scattered, places: Array) -> Array:
    """The first, fifth and ninth decile of each point's draws, as three rows."""
    found = np.full((3, len(places)), np.nan)
    for at, place in enumerate(places):
        own = draws.values[draws.starts[place] :][: draws.counts[place]]
        if len(own := own[np.isfinite(own)]):
            found[:, at] = np.quantile(own, [0.1, 0.5, 0.9])
    return found


def shown(key: Any) -> str:
    if pa.types.is_duration(key.type):
        return str(key.as_py()).removesuffix(", 0:00:00")
    text = key.cast(pa.string()).as_py()
    if text and pa.types.is_timestamp(key.type):
        return str(text).partition(".")[0].removesuffix(" 00:00:00")
    return "(no name)" if text is None else str(text)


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
