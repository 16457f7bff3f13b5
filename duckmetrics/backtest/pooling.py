"""Scores of groups that cut across series, such as a store or a horizon."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa

from ..inputs.arrow_types import whole
from ..kernels.cells import Scattered
from ..kernels.lists import BLOCK, Array, distinct
from ..kernels.scoring import Batch, score, score_pooled
from .bindings import Inputs
from .grouping import group_rows
from .groups import Groups
from .jobs import Job
from .key_codes import codes_of
from .panel import Panel, Scores, batch_for


class _Points:
    """One panel's points, group by group. With a `stem`, they wait in files until needed."""

    def __init__(
        self,
        panel: Panel,
        groups: Groups,
        jobs: Sequence[Job],
        shared: Sequence[Inputs],
        stem: Path | None = None,
    ) -> None:
        self.offsets, self._stem, self._files = groups.offsets, stem, 0
        read, threads = panel.reader(shared), panel.setting.threads

        def kept(values: Array) -> Callable[[], Array]:
            return self._kept(groups.arranged(values, threads))

        sources = dict.fromkeys(name for job in jobs for name in job.inputs.sources)
        self._columns = {name: kept(read(name)) for name in sources}
        scales = panel.scales(jobs).items()
        self._scales = {name: kept(each.repeat(panel.units.lengths)) for name, each in scales}
        self._lagged = {
            job: {name: kept(each) for name, each in panel.lagged(job, read).items()}
            for job in jobs
        }
        self._draws = {}
        for name in dict.fromkeys(job.inputs.draws for job in jobs if job.inputs.draws):
            draws = panel.draws(name)
            self._draws[name] = self._kept(draws.values), kept(draws.starts), kept(draws.counts)

    def _kept(self, values: Array) -> Callable[[], Array]:
        if self._stem is None:
            return lambda: values
        self._files += 1
        np.save(file := f"{self._stem}-{self._files}.npy", values)
        return lambda: np.asarray(np.load(file, mmap_mode="r"))

    def batch(self, job: Job, offsets: Array) -> Batch:
        name = job.inputs.draws
        draws = Scattered(*(part() for part in self._draws[name])) if name else None
        own = self._lagged[job] | (
            {job.scale.name: self._scales[job.scale.name]} if job.scale else {}
        )
        columns = {name: column() for name, column in own.items()}
        return batch_for(job.inputs, offsets, lambda n: self._columns[n](), draws, columns=columns)


@dataclass(frozen=True)
class Pooled:
    keys: pa.Table
    size: int
    scores: Scores


def pool(
    panels: Iterable[Panel],
    by: Sequence[str],
    jobs: Sequence[Job],
    shared: Sequence[Inputs],
    folder: Path | None,
    threads: int,
) -> Pooled:
    """With a folder, points wait there."""
    programs = [job.program(pooled=True) for job in jobs]
    parts, labels = [], []
    for number, panel in enumerate(panels):
        groups = group_rows(_codes(panel, by), int(panel.offsets[-1]), threads)
        parts.append(_Points(panel, groups, jobs, shared, folder and folder / f"pooled-{number}"))
        labels.append(labels_at(panel, by, groups.firsts))
    keys = stacked_keys(labels)
    counts = [len(part.offsets) - 1 for part in parts]
    codes = codes_of(list(map(whole, keys.columns))) if by else np.zeros(sum(counts), np.int64)
    size = int(codes.max(initial=-1)) + 1 if by else 1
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
    return Pooled(keys.take(np.unique(codes, return_index=True)[1]) if by else keys, size, found)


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
        points = _Points(self._panel, self.groups, jobs, shared)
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
