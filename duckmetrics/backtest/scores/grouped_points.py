"""A panel's points, group by group, with all that scoring them needs from their own series."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from ...kernels.cells import Scattered
from ...kernels.lists import Array, offsets_of, runs
from ...kernels.scoring import Batch
from ..rows.groups import Groups
from ..rows.timelines import rows_of
from .bindings import Inputs
from .jobs import Job
from .panel import Panel, batch_for


@dataclass(frozen=True)
class GroupedPoints:
    keys: pa.Table  # of the groups
    offsets: Array
    columns: Mapping[Hashable, Array | Path]  # a value for each point
    draws: Mapping[Hashable, Array | Path]  # two of the columns say where a point's draws are

    @staticmethod
    def of(
        panel: Panel, groups: Groups, keys: pa.Table, jobs: Sequence[Job], shared: Sequence[Inputs]
    ) -> GroupedPoints:
        read = panel.reader(shared)
        columns: dict[Hashable, Array] = {}
        draws: dict[Hashable, Array] = {}

        def keep(key: Hashable, values: Array) -> None:
            columns[key] = groups.arranged(values, panel.setting.threads)

        for name in dict.fromkeys(name for job in jobs for name in job.inputs.sources):
            keep(name, read(name))
        for name, scale in panel.scales(jobs).items():
            keep(("scale", name), scale.repeat(panel.units.lengths))
        for job in jobs:
            for name, values in panel.lagged(job, read).items():
                keep((job.model, job.labels, name), values)
        for name in dict.fromkeys(job.inputs.draws for job in jobs if job.inputs.draws):
            found = panel.draws(name)
            draws[name] = found.values
            keep(("starts", name), found.starts)
            keep(("counts", name), found.counts)
        return GroupedPoints(keys, groups.offsets, columns, draws)

    def batch(self, job: Job, offsets: Array) -> Batch:
        own = {
            key[-1]: self._column(key)
            for key in self.columns
            if isinstance(key, tuple) and key[:-1] == (job.model, job.labels)
        }
        if job.scale:
            own[job.scale.name] = self._column(("scale", job.scale.name))
        draws = self._draws(job.inputs.draws) if job.inputs.draws else None
        return batch_for(job.inputs, offsets, self._column, draws, columns=own)

    def saved(self, stem: Path) -> GroupedPoints:
        """The same points, waiting in files until they are needed."""

        def save(kind: str, arrays: Mapping[Hashable, Array | Path]) -> dict[Hashable, Path]:
            files = {key: Path(f"{stem}-{kind}-{at}.npy") for at, key in enumerate(arrays)}
            for key, file in files.items():
                np.save(file, _loaded(arrays[key]))
            return files

        return replace(self, columns=save("column", self.columns), draws=save("draws", self.draws))

    def only(self, groups: Array) -> GroupedPoints:
        lengths = np.diff(self.offsets)[groups]
        places = runs(self.offsets[groups], lengths)
        columns, draws = {key: self._column(key)[places] for key in self.columns}, {}
        for name in self.draws:
            counts = columns["counts", name]
            draws[name] = self._draws(name).values[runs(columns["starts", name], counts)]
            columns["starts", name] = offsets_of(counts)[:-1]
        return GroupedPoints(rows_of(self.keys, groups), offsets_of(lengths), columns, draws)

    def _column(self, key: Hashable) -> Array:
        return _loaded(self.columns[key])

    def _draws(self, name: Hashable) -> Scattered:
        starts, counts = self._column(("starts", name)), self._column(("counts", name))
        return Scattered(_loaded(self.draws[name]), starts, counts)


def _loaded(values: Array | Path) -> Array:
    return np.asarray(np.load(values, mmap_mode="r")) if isinstance(values, Path) else values
