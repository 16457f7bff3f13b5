"""Scores of groups that cut across series, such as a store or a horizon."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa

from ..inputs.arrow_types import pick, whole
from ..inputs.usual_names import HORIZON
from ..kernels.cells import Scattered
from ..kernels.lists import BLOCK, Array, distinct
from ..kernels.scoring import Batch, score_pooled
from .bindings import Inputs
from .grouping import codes_of, group_rows
from .jobs import Job
from .panel import Panel, Scores, batch_for


@dataclass(frozen=True)
class _Part:
    """One panel's points, group by group. Each array is fetched only while it is needed."""

    keys: pa.Table
    offsets: Array
    arrays: dict[tuple[str, str], Callable[[], Array]]

    def batch(self, job: Job) -> tuple[Batch, Array]:
        """The job's arguments, in pieces that fit the cache, and the group of each piece."""
        draws = None
        if name := job.inputs.draws:
            draws = Scattered(
                *(self.arrays[part, name]() for part in ("draws", "starts", "counts"))
            )
        scale = {job.scale.name: self.arrays["scale", job.scale.name]()} if job.scale else {}
        cuts = distinct(self.offsets, np.arange(0, self.offsets[-1], BLOCK))
        batch = batch_for(
            job.inputs, cuts, lambda column: self.arrays["column", column](), draws, columns=scale
        )
        return batch, np.searchsorted(self.offsets, cuts[:-1], side="right") - 1


def pool(
    panels: Iterable[Panel],
    by: Sequence[str],
    jobs: Sequence[Job],
    shared: Sequence[Inputs],
    folder: Path | None,
    threads: int,
) -> tuple[pa.Table, int, Scores]:
    """The groups' keys, their count and their scores. With a folder, points wait there."""
    parts = [
        _part(panel, by, jobs, shared, folder and folder / f"pooled-{number}")
        for number, panel in enumerate(panels)
    ]
    keys = pa.concat_tables(part.keys for part in parts)
    counts = [len(part.offsets) - 1 for part in parts]
    codes = codes_of(list(map(whole, keys.columns))) if by else np.zeros(sum(counts), np.int64)
    size = int(codes.max(initial=-1)) + 1 if by else 1
    groups = np.split(codes, np.cumsum(counts)[:-1])
    found: Scores = {}
    for job in jobs:

        def batches(job: Job = job) -> Iterator[tuple[Batch, Array]]:
            for part, numbers in zip(parts, groups, strict=True):
                batch, owners = part.batch(job)
                yield batch, numbers[owners]

        with job.naming_faults():
            scores = score_pooled(job.program(pooled=True), batches, size, threads)
        found |= {(label, job.model): s for label, s in zip(job.labels, scores, strict=True)}
    return keys.take(np.unique(codes, return_index=True)[1]) if by else keys, size, found


def _part(
    panel: Panel,
    by: Sequence[str],
    jobs: Sequence[Job],
    shared: Sequence[Inputs],
    stem: Path | None,
) -> _Part:
    threads, size = panel.setting.threads, int(panel.offsets[-1])
    labels = {name: _labels(panel, name) for name in by}
    groups = group_rows(list(labels.values()), size, threads)
    arrays: dict[tuple[str, str], Callable[[], Array]] = {}

    def keep(kind: str, name: str, values: Array) -> None:
        if stem is None:
            arrays[kind, name] = lambda: values
        else:
            np.save(file := f"{stem}-{len(arrays)}.npy", values)
            arrays[kind, name] = lambda: np.asarray(np.load(file, mmap_mode="r"))

    read = panel.reader(shared)
    for name in dict.fromkeys(name for job in jobs for name in job.inputs.sources):
        keep("column", name, groups.arranged(read(name), threads))
    for name, scale in panel.scales(jobs).items():
        keep("scale", name, groups.arranged(scale.repeat(np.diff(panel.offsets)), threads))
    for name in dict.fromkeys(job.inputs.draws for job in jobs if job.inputs.draws):
        draws = panel.draws(name)
        keep("draws", name, draws.values)
        keep("starts", name, groups.arranged(draws.starts, threads))
        keep("counts", name, groups.arranged(draws.counts, threads))
    keys = pa.table({name: pick(column, groups.firsts) for name, column in labels.items()})
    return _Part(keys, groups.offsets, arrays)


def _labels(panel: Panel, name: str) -> pa.Array:
    """Each point's value in a column to pool by."""
    units, layout = panel.units, panel.setting.layout
    if name == HORIZON and layout.horizon is None:
        steps = np.arange(1, panel.offsets[-1] + 1)
        return pa.array(steps - panel.offsets[:-1].repeat(units.groups.lengths))
    column, order = units.column(name), units.groups.order
    return column if order is None else pick(column, order)
