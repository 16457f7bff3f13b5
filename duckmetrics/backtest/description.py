"""A few lines on how a table was read."""

import textwrap
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, Self

import numpy as np

from ..kernels.lists import Array
from .columns.forecast_names import Holds
from .columns.layout import LongLayout
from .columns.models import Model
from .reading import Backtest
from .rows.timelines import key_codes
from .scores.panel import Panel
from .setting import Setting

WIDTH = 100
MOST_NAMES = 20


class Description(str):
    """Text that shows as it prints. `lines` has the same by heading, and the rest are counts."""

    lines: Mapping[str, str]
    points: int
    without_actual: int
    crossed: Mapping[str, int]  # points, for each model that has any
    infinite: Mapping[str, int]

    @classmethod
    def of(cls, lines: Mapping[str, str], seen: _Seen) -> Self:
        indent = max(map(len, lines)) + 2
        wrapped = (
            textwrap.fill(
                text,
                WIDTH,
                initial_indent=("" if at else heading).ljust(indent),
                subsequent_indent=" " * (indent + 2),
                break_on_hyphens=False,
            )
            for heading, texts in lines.items()
            for at, text in enumerate(texts.split("\n"))
        )
        description = cls("\n".join(wrapped))
        description.lines = lines
        description.points, description.without_actual = seen.points, seen.without_actual
        description.crossed, description.infinite = seen.crossed, seen.infinite
        return description

    def __repr__(self) -> str:
        return str(self)


def describe(backtest: Backtest) -> Description:
    """From the rows that the backtest holds already, so its source is not read again."""
    setting, layout, seen = backtest.setting, backtest.layout, _Seen()
    for panel in backtest.panels():
        seen.add(panel)
    long = layout.long
    series = _counted(seen.series, "series", "series")
    cutoffs = _counted(len(seen.cutoffs), "cutoff")
    left_out = [_names(layout.left_out)] if layout.left_out else []
    for kind, rows in sorted(long.rows_left_out.items()) if long else ():
        left_out.append(f"{_counted(rows, 'row')} of type {kind}")
    crossed = f"crossed for {_by_model(seen.crossed)}" if seen.crossed else "none crossed"
    has_bounds = any(len(model.quantiles) > 1 or model.bounds for model in layout.models)
    lines = {
        "Layout": _rows(long),
        "Actual": layout.actual_name + " in the actuals" * layout.actual_is_joined,
        "Series": f"{_names(layout.series) or 'no column'} ({series})",
        "Time": layout.time and layout.time + seen.period,
        "Step": seen.step,
        "Cutoff": layout.cutoff and f"{layout.cutoff} ({cutoffs})",
        "Horizon": layout.horizon,
        "Weights": layout.weights,
        "History": _history(setting),
        "Models": "\n".join(_models(layout.models)),
        "Left out": "; ".join(left_out),
        "Points": f"{seen.points:,}, of which {seen.without_actual:,} with no actual",
        "Bounds": crossed if has_bounds else None,
        "Infinite": _by_model(seen.infinite),
    }
    return Description.of({heading: text for heading, text in lines.items() if text}, seen)


class _Seen:
    """What the rows show, added up over the parts of the input."""

    def __init__(self) -> None:
        self.points = self.without_actual = self.series = 0
        self.cutoffs: set[Any] = set()
        self.crossed: Counter[str] = Counter()
        self.infinite: Counter[str] = Counter()
        self.step: str | None = None
        self._times: dict[Any, str] = {}

    def add(self, panel: Panel) -> None:
        layout, units = panel.setting.layout, panel.units
        if not len(units):
            return
        self.points += int(panel.offsets[-1])
        self.without_actual += int(np.isnan(panel.column(layout.actual)).sum())
        self.series += int(key_codes(units, layout.series).max()) + 1
        if layout.cutoff:
            self.cutoffs.update(units.keys.column(layout.cutoff).unique().to_pylist())
        for model in layout.models:
            self.crossed += Counter({model.name: _crossed(panel, model)})  # which drops a 0
            if model.point:
                infinite = int(np.isinf(panel.column(model.point)).sum())
                self.infinite += Counter({model.name: infinite})
        if units.times is not None:
            ends = units.first_ticks.min(), units.last_ticks.max()
            self._times |= {tick: units.clock.show(tick) for tick in ends}
            with suppress(ValueError):  # an error only where a score depends on the calendar
                self.step = self.step or panel.step

    @property
    def period(self) -> str:
        times = self._times
        if len(times) < 2:
            return "".join(f", {time}" for time in times.values())
        return f", from {times[min(times)]} to {times[max(times)]}"


def _crossed(panel: Panel, model: Model) -> int:
    """The points at which a bound or quantile lies below one that should be lower."""
    crossed = np.zeros(panel.offsets[-1], bool)
    for rising in (model.quantiles.values(), model.bounds or ()):
        highest: Array | float = -np.inf
        for values in map(panel.column, rising):
            crossed |= values < highest
            highest = np.fmax(highest, values)
    return int(crossed.sum())


def _rows(long: LongLayout | None) -> str:
    if long is None:
        return "wide, a row for each point"
    kinds = {"model": long.model, "quantile": long.quantile, "draw": long.sample}
    if long.output_type:
        kinds = {"model": long.model, "output": f"{long.output_type}, {long.quantile}"}
    each = " and ".join(f"{kind} ({column})" for kind, column in kinds.items() if column)
    return f"long, a row for each {each}; forecasts in {_names(long.forecasts.columns)}"


def _history(setting: Setting) -> str | None:
    if (past := setting.history or setting.actuals) is None:
        return None
    where = "" if setting.history else " in the actuals"
    return f"{_names(past.columns)}{where}; period {setting.period}"


def _models(models: Sequence[Model]) -> list[str]:
    """A line for the models that have the same columns."""
    alike = defaultdict(list)
    for model in models:
        parts = [h.value for h in (Holds.POINT, Holds.SD, Holds.DRAWS) if h in model.held]
        parts += ["bounds with no level"] * bool({Holds.LOWER, Holds.UPPER} & model.held.keys())
        if levels := [f"{level / 100:.7g}" for level in model.quantiles]:
            parts.append(f"quantile{'s' * (len(levels) > 1)} {', '.join(levels)}")
        parts += [holds for holds in model.held if isinstance(holds, str)]
        alike["; ".join(parts)].append(model.name)
    return [f"{_names(names)}: {parts}" for parts, names in alike.items()]


def _by_model(points: Mapping[str, int]) -> str:
    return _names([f"{model} at {_counted(count, 'point')}" for model, count in points.items()])


def _names(names: Sequence[str]) -> str:
    more = f" and {len(names) - MOST_NAMES:,} more" * (len(names) > MOST_NAMES)
    return ", ".join(names[:MOST_NAMES]) + more


def _counted(count: int, one: str, many: str | None = None) -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"
