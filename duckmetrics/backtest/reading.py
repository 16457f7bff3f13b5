"""A table of forecasts that has been read once, and can be scored in any number of ways."""

import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cache, cached_property
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from ..inputs.sources import connector, open_source
from ..kernels.lists import cores
from ..progress import progress
from .bindings import Binding, Inputs, bind, counted_inputs, default_requests
from .column_parts import find_history_layout, find_layout
from .jobs import Job, N, jobs_for
from .model_columns import refuse_numbers_as_text
from .options import Options
from .panel import Panel, Scores, Setting
from .partitions import Input, Partition, partition
from .pooling import pool
from .requests import Request
from .results import scores_table

N_UNSCALED = "n_unscaled"


def find_setting(
    data: pa.Schema, history: pa.Schema | None, options: Options, threads: int
) -> Setting:
    period = options.period
    lag = float(period) if isinstance(period, Real) else 0.0
    if not (1 <= lag < 2**62 and lag.is_integer()):
        raise ValueError(f"period must be a whole number from 1 up, got {period!r}")
    layout = find_layout(data, options)
    past = None if history is None else find_history_layout(history, layout)
    derives_horizon = len(layout.groups) < len(options.by or ()) and layout.horizon is None
    if derives_horizon and layout.time is None:
        raise ValueError("a horizon is counted in time order: name the time column with time=")
    return Setting(layout, past, int(lag), past is not None or derives_horizon, threads)


@contextmanager
def open_backtest(data: Any, options: Options) -> Iterator["Backtest"]:
    connect = connector(options.con)
    forecasts = open_source(data, connect)
    past = None if options.history is None else open_source(options.history, connect)
    setting = find_setting(forecasts.schema, past and past.schema, options, cores())
    inputs = [Input(forecasts, setting.layout.columns, setting.layout.series)]
    if past and setting.history:
        inputs.append(Input(past, setting.history.columns, setting.history.series))
    with ExitStack() as stack:

        @cache
        def folder() -> Path:
            return Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="duckmetrics-")))

        yield Backtest(setting, lambda: partition(inputs, folder), folder)


class Backtest:
    def __init__(
        self,
        setting: Setting,
        read: Callable[[], Sequence[Callable[[], Partition]]],
        folder: Callable[[], Path] | None = None,
    ) -> None:
        self.setting, self.layout = setting, setting.layout
        self._read, self._folder = read, folder
        self._only_panel: Panel | None = None

    @cached_property
    def _partitions(self) -> Sequence[Callable[[], Partition]]:
        partitions = self._read()
        for name in self.layout.unused_text:
            columns = (read()[0].column(name) for read in partitions)
            refuse_numbers_as_text(name, [chunk for column in columns for chunk in column.chunks])
        return partitions

    def panels(self) -> Iterator[Panel]:
        partitions = self._partitions
        if len(partitions) == 1:
            self._only_panel = self._only_panel or Panel(self.setting, *partitions[0]())
            yield self._only_panel
            return
        for number, read in enumerate(partitions, 1):
            progress.info("scoring part %d of %d", number, len(partitions))
            yield Panel(self.setting, *read())

    def bind(self, requests: Sequence[Request] | None) -> list[Binding]:
        has_history = self.setting.history is not None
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
    ) -> pa.Table:
        """A row for each unit or group and each model, on the points with all `shared` inputs."""
        bindings = self.bind(requests)
        jobs = jobs_for(bindings, self.layout)
        labels = [N, *dict.fromkeys(binding.label for binding in bindings)]
        if by is None:
            keys, size, scores = self.by_unit(lambda panel: panel.score(jobs, shared))
        else:
            keys, size, scores = self._pooled(by, jobs, shared)
            if any(job.scale for job in jobs):
                labels.insert(1, N_UNSCALED)
        return scores_table(keys, size, scores, labels, [m.name for m in self.layout.models])

    def by_unit(self, score: Callable[[Panel], Scores]) -> tuple[pa.Table, int, Scores]:
        """The keys of all units, their count, and what `score` gives for them."""
        keys, sizes, parts = zip(
            *((panel.units.keys, len(panel.units), score(panel)) for panel in self.panels()),
            strict=True,
        )
        scores = {key: np.concatenate([part.pop(key) for part in parts]) for key in list(parts[0])}
        return pa.concat_tables(keys), sum(sizes), scores

    def _pooled(
        self, by: Sequence[str], jobs: Sequence[Job], shared: Sequence[Inputs]
    ) -> tuple[pa.Table, int, Scores]:
        columns = list(dict.fromkeys(map(self.layout.pooling_column, by)))
        scale = next((job.scale for job in jobs if job.scale), None)
        if scale:
            models = self.layout.models
            counts = [(m.name, counted_inputs(m, self.layout)) for m in models]
            jobs = [*jobs, *(Job(*each, scale, (N_UNSCALED,), (None,)) for each in counts)]
        folder = self._folder() if self._folder and len(self._partitions) > 1 else None
        keys, size, scores = pool(
            self.panels(), columns, jobs, shared, folder, self.setting.threads
        )
        for model in self.layout.models if scale else ():
            scores[N_UNSCALED, model.name] = scores[N, model.name] - scores[N_UNSCALED, model.name]
        return keys, size, scores
