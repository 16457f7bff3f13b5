"""A backtest's series at one level, scored unit by unit or pooled."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa

from ...inputs.usual_names import plain
from ...kernels.lists import Array
from ..asking.requests import Request
from ..calendar.aligned import cutoff_times
from ..columns.layout import LEVEL, Layout
from ..rows.clock import Clock
from ..rows.groups import Groups
from ..rows.timelines import rows_of
from ..setting import Setting
from .bindings import Binding, Inputs, bind, counted_inputs, default_requests
from .grouped_points import GroupedPoints
from .jobs import Job, N, jobs_for
from .panel import Panel, Scores
from .pooling import Pooled, cut_by, gather, labels_at, pool, stacked_keys
from .results import N_UNSCALED, scores_table


@dataclass(frozen=True)
class Units:
    """An entry for each unit or, where `by` cuts one, for each of its pieces."""

    size: int
    keys: pa.Table  # the series and the cutoff
    groups: pa.Table  # the columns of `by`
    scores: Scores
    weight: Array | None  # the mean over the common points
    # Times, as numbers that keep their order: its unit's cutoff, or just before that unit's first
    # target, and its own last target.
    first: Array | None
    last: Array | None


@dataclass(frozen=True)
class Level:
    setting: Setting
    level: str | None  # its name, in a hierarchy
    panels: Callable[[], Iterator[Panel]]
    folder: Callable[[], Path | None]  # for points to wait in, if they do not fit in memory

    @property
    def layout(self) -> Layout:
        return self.setting.layout

    def bind(self, requests: Sequence[Request] | None) -> list[Binding]:
        has_history = self.setting.has_history
        requests = default_requests(self.layout, has_history) if requests is None else requests
        for request in requests:
            if request.metric.scale and not has_history:
                raise ValueError(
                    f"{request.name} needs history=, the rows that precede the forecasts"
                )
        return bind(requests, self.layout, self.setting.period)

    def scores(
        self,
        requests: Sequence[Request] | None,
        by: Sequence[str] | None = None,
        shared: Sequence[Inputs] = (),
        gathered: Iterable[GroupedPoints] | None = None,
    ) -> pa.Table:
        """A row for each unit or group and each model, on the points with all `shared` inputs.

        The groups' points are this level's own, unless they were `gathered` elsewhere.
        """
        bindings = self.bind(requests)
        jobs = jobs_for(bindings, self.layout)
        labels = [N, *dict.fromkeys(binding.label for binding in bindings)]
        if by is None:
            found = _joined([_whole_units(p, p.score(jobs, shared)) for p in self.panels()])
        else:
            found = self._pooled(jobs, gathered or self.gather(requests, by, shared))
            labels[1:1] = [N_UNSCALED] * any(job.scale for job in jobs)
        models = [model.name for model in self.layout.models]
        return scores_table(found.keys, found.size, found.scores, labels, models)

    def gather(
        self, requests: Sequence[Request] | None, by: Sequence[str], shared: Sequence[Inputs] = ()
    ) -> Iterator[GroupedPoints]:
        jobs = self._counting_scaled(jobs_for(self.bind(requests), self.layout))
        columns, folder = self._columns(by), self.folder()
        for number, panel in enumerate(self.panels()):
            points = gather(panel, columns, jobs, shared)
            yield points.saved(folder / f"pooled-{number}") if folder else points

    def by_unit(
        self,
        score: Callable[[Panel], Scores],
        by: Sequence[str] = (),
        shared: Sequence[Inputs] = (),
    ) -> Units:
        """`score` is given panels whose units are the pieces."""
        columns, scored, groups, facts = self._columns(by), [], [], []
        for whole in self.panels():
            panel, pieces = cut_by(whole, columns)
            keys = rows_of(whole.units.keys, whole.units.owner(pieces.firsts))
            scored.append(Pooled(keys, len(pieces.firsts), score(panel)))
            groups.append(labels_at(whole, columns, pieces.firsts))
            facts.append([_mean_weight(panel, shared), *_period(whole, pieces)])
        found = _joined(scored)
        weight, first, last = (
            None if parts[0] is None else np.concatenate(parts)
            for parts in zip(*facts, strict=True)
        )
        return Units(
            found.size, found.keys, stacked_keys(groups), found.scores, weight, first, last
        )

    def _columns(self, by: Sequence[str]) -> list[str]:
        """Each result is by model and by level in any case."""
        layout = self.layout
        given = filter(None, [layout.long.model if layout.long else None, self.level and LEVEL])
        implied = set(map(plain, given))
        asked = (name for name in by if plain(name) not in implied)
        return list(dict.fromkeys(map(layout.pooling_column, asked)))

    def _counting_scaled(self, jobs: Sequence[Job]) -> Sequence[Job]:
        """With a job for each model that counts its points that have a scale."""
        scale = next((job.scale for job in jobs if job.scale), None)
        counts = [(m.name, counted_inputs(m, self.layout)) for m in self.layout.models if scale]
        return [*jobs, *(Job(*each, scale, (N_UNSCALED,), (None,)) for each in counts)]

    def _pooled(self, jobs: Sequence[Job], gathered: Iterable[GroupedPoints]) -> Pooled:
        found = pool(gathered, self._counting_scaled(jobs), self.setting.threads)
        scores = found.scores
        for model in self.layout.models if any(job.scale for job in jobs) else ():
            scores[N_UNSCALED, model.name] = scores[N, model.name] - scores[N_UNSCALED, model.name]
        return found


def _whole_units(panel: Panel, scores: Scores) -> Pooled:
    return Pooled(panel.units.keys, len(panel.units), scores)


def _joined(parts: Sequence[Pooled]) -> Pooled:
    names = list(parts[0].scores)
    scores = {key: np.concatenate([part.scores.pop(key) for part in parts]) for key in names}
    keys = stacked_keys([part.keys for part in parts])
    return Pooled(keys, sum(part.size for part in parts), scores)


def _mean_weight(panel: Panel, shared: Sequence[Inputs]) -> Array | None:
    if (name := panel.setting.layout.weights) is None:
        return None
    weights, starts = panel.reader(shared)(name), panel.offsets[:-1]
    known = ~np.isnan(weights)
    with np.errstate(invalid="ignore"):
        total = np.add.reduceat(np.where(known, weights, 0), starts)
        return np.asarray(total / np.add.reduceat(known, starts, dtype=np.int64))


def _period(panel: Panel, pieces: Groups) -> tuple[Array | None, Array | None]:
    units = panel.units
    if units.times is None:
        return None, None
    tick = float(units.clock.tick)
    opens = np.nextafter(units.first_ticks * tick, -np.inf)
    if (cutoffs := cutoff_times(panel.setting, units)) is not None:
        clock, known = Clock(cutoffs.type), cutoffs.is_valid().to_numpy(zero_copy_only=False)
        opens = np.fmin(opens, np.where(known, clock.ticks(cutoffs) * float(clock.tick), np.nan))
    closes = units.ticks[pieces.rows(pieces.offsets[1:] - 1)] * tick
    return opens[units.owner(pieces.firsts)], closes
