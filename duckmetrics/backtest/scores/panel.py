"""Forecasts for some whole series, in memory and in order, with their actuals and history."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, cached_property
from typing import Any

import numpy as np
import pyarrow.compute as pc

from ...inputs.arrow_types import numbers
from ...kernels.cells import Cells, Scattered
from ...kernels.lists import Array, has_nan, offsets_of
from ...kernels.scoring import Batch, score_each
from ...kernels.time_order import derived_columns
from ...language.parameters import Scale
from ..calendar.actuals import Joined, join
from ..calendar.aligned import Calendar
from ..calendar.facts import Facts
from ..calendar.history import History
from ..calendar.horizons import horizons
from ..calendar.spread import Spread, spread
from ..columns.tidy import tidy
from ..rows.arranging import timelines_of
from ..rows.timelines import Timelines
from ..setting import Setting
from .bindings import Inputs
from .jobs import Job

Scores = dict[tuple[str, str], Array]  # by label and model
Reader = Callable[[str], Array]
Tables = tuple[Any, ...]  # the forecasts, the history and the actuals; None for one not given


class Panel:
    """A unit is one series at one cutoff. Every array here runs unit by unit, in time order."""

    def __init__(
        self, setting: Setting, units: Timelines, calendar: Callable[[], Calendar]
    ) -> None:
        self.setting, self.units, self._calendar = setting, units, calendar
        self._scales: dict[str, Array] = {}

    @staticmethod
    def read(setting: Setting, tables: Tables, facts: Callable[[], Facts] | None = None) -> Panel:
        """`facts` gives those of the whole input, if these tables are only a part of it."""
        (data, history, actuals), layout, threads = tables, setting.layout, setting.threads
        units = timelines_of(
            "data",
            tidy(data, layout, threads),
            layout.keys,
            layout.time,
            threads,
            order=setting.order,
            hint=layout.hint,
        )
        return Panel(setting, units, lambda: Calendar.read(setting, units, history, actuals, facts))

    @staticmethod
    def of(calendar: Calendar) -> Panel:
        return Panel(calendar.setting, calendar.units, lambda: calendar)

    @cached_property
    def calendar(self) -> Calendar:
        return self._calendar()

    @property
    def offsets(self) -> Array:
        return self.units.offsets

    @cached_property
    def _joined(self) -> Joined | None:
        return join(self.calendar) if self.setting.actuals and self.calendar.actuals else None

    @cached_property
    def _history(self) -> History:
        return History(self.calendar)

    @cached_property
    def _spread(self) -> Spread | None:
        return spread(self.calendar, self._joined)

    @cached_property
    def horizons(self) -> Array:
        return horizons(self.calendar, self._joined)

    def column(self, name: str) -> Array:
        if name == self.setting.layout.actual and self._joined:
            return self._joined.values
        return self.units.numbers(name)

    def draws(self, name: str) -> Scattered:
        lists = self.units.column(name)
        counts = pc.list_value_length(lists).fill_null(0).to_numpy().astype(np.int64)
        starts, arrange = offsets_of(counts)[:-1], self.units.groups.arranged
        return Scattered(numbers(lists.flatten()), arrange(starts, 1), arrange(counts, 1))

    def scales(self, jobs: Iterable[Job]) -> dict[str, Array]:
        """The scales that these jobs need, for each unit."""
        wanted: tuple[Scale, ...] = tuple(dict.fromkeys(job.scale for job in jobs if job.scale))
        if missing := tuple(scale for scale in wanted if scale.name not in self._scales):
            self._scales |= self._history.scales(missing)
        return {scale.name: self._scales[scale.name] for scale in wanted}

    def absent(self, inputs: Inputs) -> Array | None:
        """The points that lack one of these inputs, or None if none does."""
        gaps = [
            np.isnan(self.column(name)) for name in inputs.sources if has_nan(self.column(name))
        ]
        if inputs.draws:
            draws = self.draws(inputs.draws)
            before = offsets_of(draws.values == draws.values)
            gaps.append(before[draws.starts + draws.counts] == before[draws.starts])
        return np.logical_or.reduce(gaps) if gaps else None

    def reader(self, shared: Sequence[Inputs]) -> Reader:
        """Gives columns, in which a point is missing unless it has all of the `shared` inputs."""
        gaps = [absent for inputs in shared if (absent := self.absent(inputs)) is not None]
        if not gaps:
            return self.column
        hidden = np.logical_or.reduce(gaps)
        return lambda name: np.where(hidden, np.nan, self.column(name))

    def score(self, jobs: Sequence[Job], shared: Sequence[Inputs] = ()) -> Scores:
        """Each job's scores for each unit."""
        read, scales = self.reader(shared), self.scales(jobs)
        found: Scores = {}
        for alike in _alike(jobs):
            scale = {each.name: scales[each.name] for each in filter(None, [alike[0].scale])}
            batches = self._batches(alike, read, scale)
            scored = score_each(alike[0].program(pooled=False), batches, self.setting.threads)
            for job in alike:
                with job.naming_faults(self.units.describe):
                    scores = zip(job.labels, next(scored), strict=True)
                found |= {(label, job.model): each for label, each in scores}
        return found

    def lagged(self, job: Job, read: Reader) -> dict[str, Array]:
        """The earlier values of its own unit that a point takes along when it is pooled."""
        if not job.in_time_order:
            return {}
        found = derived_columns(job.program(pooled=True), *self._batches([job], read, {}))
        if self._spread:
            size = int(self.offsets[-1])
            return {name: self._spread.gathered(each, size) for name, each in found.items()}
        return found

    def _batches(
        self, jobs: Sequence[Job], read: Reader, scale: Mapping[str, Array]
    ) -> list[Batch]:
        """A column that several of the jobs use is one array, so its work is done once."""
        offsets, draws = self.offsets, jobs[0].inputs.draws
        if jobs[0].in_time_order and self._spread:
            offsets, read = self._spread.offsets, self._spread.reader(read)
        read, cells = cache(read), self.draws(draws) if draws else None
        return [batch_for(job.inputs, offsets, read, cells, numbers=scale) for job in jobs]

    @property
    def step(self) -> str | None:
        """The table's step in words."""
        step = None if self.units.times is None else self.calendar.step
        return None if step is None else str(step)

    def times(self, unit: int) -> Array:
        """A unit's times as NumPy's dates or numbers. With no such times, its rows are counted."""
        units, places = self.units, np.arange(*self.offsets[unit : unit + 2])
        if units.times is None:
            return np.arange(1, len(places) + 1)
        return units.clock.plain(units.ticks[places])

    def recent_history(self, unit: int, count: int) -> tuple[Array, Array] | None:
        """The times and values of the last rows that a unit's scale may use."""
        if not (self.setting.has_history and self.units.time and self.calendar.history):
            return None
        return self._history.recent(unit, count)


def _alike(jobs: Sequence[Job]) -> Iterable[list[Job]]:
    """The jobs that differ only in their columns. Those with many values a point run alone."""
    found: dict[object, list[Job]] = {}
    for job in jobs:
        is_large = job.inputs.quantiles or job.inputs.draws
        key = job if is_large else (job.program(pooled=False), job.inputs.numbers)
        found.setdefault(key, []).append(job)
    return found.values()


def batch_for(
    inputs: Inputs,
    offsets: Array,
    read: Reader,
    draws: Scattered | None,
    numbers: Mapping[str, Any] | None = None,
    columns: Mapping[str, Array] | None = None,
) -> Batch:
    cells: dict[str, Cells] = {"samples": draws} if draws else {}
    if inputs.quantiles:
        cells["predicted"] = np.stack([read(column) for _, column in inputs.quantiles])
        cells["quantiles"] = np.array([[share] for share, _ in inputs.quantiles])
    named = {name: read(column) for name, column in inputs.columns}
    return Batch(
        offsets, {**named, **(columns or {})}, {**dict(inputs.numbers), **(numbers or {})}, cells
    )
