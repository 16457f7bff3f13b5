"""Scores of groups that cut across series, such as a store or a horizon."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from ...inputs.chunks import whole
from ...kernels.cells import Scattered
from ...kernels.lists import BLOCK, Array, distinct
from ...kernels.scoring import Batch, score, score_pooled
from ..rows.grouping import group_rows
from ..rows.groups import Groups
from ..rows.key_codes import number_rows
from .bindings import Inputs
from .grouped_points import GroupedPoints
from .jobs import Job
from .panel import Panel, Scores


@dataclass(frozen=True)
class Pooled:
    keys: pa.Table
    size: int
    scores: Scores


def gather(
    panel: Panel, by: Sequence[str], jobs: Sequence[Job], shared: Sequence[Inputs]
) -> GroupedPoints:
    groups = group_rows(_codes(panel, by), int(panel.offsets[-1]), panel.setting.threads)
    return GroupedPoints.of(panel, groups, labels_at(panel, by, groups.firsts), jobs, shared)


def pool(gathered: Iterable[GroupedPoints], jobs: Sequence[Job], threads: int) -> Pooled:
    programs = [job.program(pooled=True) for job in jobs]  # which may refuse, before the work
    parts = list(gathered)
    keys = stacked_keys([part.keys for part in parts])
    by = keys.column_names
    counts = [len(part.offsets) - 1 for part in parts]
    codes, rows = number_rows(list(map(whole, keys.columns)), sum(counts), 1)
    size = len(rows) if by else 1
    found: Scores = {}
    for job, program in zip(jobs, programs, strict=True):

        def batches(job: Job = job) -> Iterator[tuple[Batch, Array]]:
            """In pieces that fit the cache, with the group of each piece."""
            for part, numbers in zip(parts, np.split(codes, np.cumsum(counts)[:-1]), strict=True):
                cuts = distinct(part.offsets, np.arange(0, part.offsets[-1], BLOCK))
                owners = np.searchsorted(part.offsets, cuts[:-1], side="right") - 1
                yield part.batch(job, cuts), numbers[owners]

        with job.naming_faults():
            scores = score_pooled(program, batches, size, threads)
        found |= {(label, job.model): s for label, s in zip(job.labels, scores, strict=True)}
    return Pooled(keys.take(rows) if by else keys, size, found)


class Pieces(Panel):
    """A panel whose units are cut into a piece for each group that they have points in."""

    def __init__(self, panel: Panel, groups: Groups) -> None:
        super().__init__(panel.setting, panel.units, lambda: panel.calendar)
        self._panel, self.groups = panel, groups
        self._columns: dict[str, Array] = {}

    @property
    def offsets(self) -> Array:
        return self.groups.offsets

    def column(self, name: str) -> Array:
        if name not in self._columns:
            self._columns[name] = self._arranged(self._panel.column(name))
        return self._columns[name]

    def draws(self, name: str) -> Scattered:
        draws = self._panel.draws(name)
        return Scattered(draws.values, self._arranged(draws.starts), self._arranged(draws.counts))

    def score(self, jobs: Sequence[Job], shared: Sequence[Inputs] = ()) -> Scores:
        points = GroupedPoints.of(self._panel, self.groups, pa.table({}), jobs, shared)
        found: Scores = {}
        for job in jobs:
            with job.naming_faults():
                batch = points.batch(job, self.offsets)
                scores = score(job.program(pooled=True), batch, self.setting.threads)
            found |= {(label, job.model): s for label, s in zip(job.labels, scores, strict=True)}
        return found

    def _arranged(self, values: Array) -> Array:
        return self.groups.arranged(values, self.setting.threads)


def cut_by(panel: Panel, by: Sequence[str]) -> tuple[Panel, Groups]:
    """The panel itself, if no unit has points in two groups. Also the places of each piece."""
    units = panel.units
    if cutting := [name for name in by if name not in units.keys.column_names]:
        keys = [pa.array(units.owners), *_codes(panel, cutting)]
        groups = group_rows(keys, len(units.owners), units.threads)
        if len(groups.offsets) > len(units.offsets):
            return Pieces(panel, groups), groups
    return panel, Groups(units.offsets)


def labels_at(panel: Panel, by: Sequence[str], places: Array) -> pa.Table:
    def labels(name: str) -> pa.Array:
        if name in panel.setting.summed_over:
            return pa.nulls(len(places))
        if panel.setting.is_counted(name):
            return pa.array(panel.horizons[places])
        return panel.units.labels(name, places)

    return pa.table({name: labels(name) for name in by})


def stacked_keys(parts: Sequence[pa.Table]) -> pa.Table:
    """A part with no rows may not know the type of a column that is worked out."""
    filled = [part for part in parts if len(part)] or parts[:1]
    return pa.concat_tables(filled, promote_options="permissive")


def _codes(panel: Panel, by: Sequence[str]) -> list[pa.Array]:
    """For each column to group by, a number for each point: its text is never copied."""
    setting = panel.setting
    return [
        pa.array(panel.horizons if setting.is_counted(name) else panel.units.codes(name))
        for name in by
        if name not in setting.summed_over
    ]
