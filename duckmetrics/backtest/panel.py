"""Forecasts for some whole series, in memory and in order, with their history."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..inputs.arrow_types import numbers
from ..kernels.cells import Cells, Scattered
from ..kernels.lists import Array, has_nan, offsets_of
from ..kernels.scoring import Batch, score
from ..language.parameters import Scale
from .bindings import Inputs
from .column_parts import HistoryLayout, Layout
from .history import History
from .jobs import Job
from .timelines import Timelines

Scores = dict[tuple[str, str], Array]  # by label and model


@dataclass(frozen=True)
class Setting:
    layout: Layout
    history: HistoryLayout | None
    period: int
    needs_order: bool
    threads: int


class Panel:
    """A unit is one series at one cutoff. Every array here runs unit by unit, in time order."""

    def __init__(self, setting: Setting, data: pa.Table, history: pa.Table | None) -> None:
        self.setting, self._history_rows = setting, history
        layout = setting.layout
        self.units = Timelines(
            "data",
            data,
            layout.keys,
            layout.time,
            needs_order=setting.needs_order,
            threads=setting.threads,
        )
        self._columns: dict[str, Array] = {}
        self._history: History | None = None
        self._scales: dict[str, Array] = {}

    @property
    def offsets(self) -> Array:
        return self.units.groups.offsets

    @property
    def history(self) -> History:
        if self._history is None:
            assert self.setting.history
            columns, layout = self.setting.history, self.setting.layout
            self._history = History(self._history_rows, columns, self.units, layout)
        return self._history

    def column(self, name: str) -> Array:
        if name not in self._columns:
            self._columns[name] = self.units.numbers(name)
        return self._columns[name]

    def draws(self, name: str) -> Scattered:
        lists = self.units.column(name)
        counts = pc.list_value_length(lists).fill_null(0).to_numpy().astype(np.int64)
        starts, arrange = offsets_of(counts)[:-1], self.units.groups.arranged
        return Scattered(numbers(lists.flatten()), arrange(starts, 1), arrange(counts, 1))

    def scales(self, jobs: Iterable[Job]) -> dict[str, Array]:
        """The scales that these jobs need, for each unit."""
        wanted: tuple[Scale, ...] = tuple(dict.fromkeys(job.scale for job in jobs if job.scale))
        if missing := tuple(scale for scale in wanted if scale.name not in self._scales):
            self._scales |= self.history.scales(missing, self.setting.period)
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

    def reader(self, shared: Sequence[Inputs]) -> Callable[[str], Array]:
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
        for job in jobs:
            draws = self.draws(job.inputs.draws) if job.inputs.draws else None
            scale = {job.scale.name: scales[job.scale.name]} if job.scale else {}
            batch = batch_for(job.inputs, self.offsets, read, draws, numbers=scale)
            with job.naming_faults(self.units.describe):
                scores = score(job.program(pooled=False), batch, self.setting.threads)
            found |= {(label, job.model): s for label, s in zip(job.labels, scores, strict=True)}
        return found


def batch_for(
    inputs: Inputs,
    offsets: Array,
    read: Callable[[str], Array],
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
