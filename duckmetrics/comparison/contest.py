"""Every model scored on equal terms, so that none gains by what it leaves out."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from ..backtest.bindings import Binding, Inputs, on_common_quantiles
from ..backtest.grouping import codes_of, sorted_order
from ..backtest.jobs import jobs_for
from ..backtest.panel import Panel, Scores
from ..backtest.reading import Backtest
from ..backtest.requests import MetricSpecs, Request, parse_metrics
from ..inputs.arrow_types import whole
from ..kernels.lists import Array, offsets_of


@dataclass(frozen=True)
class Contest:
    """One metric for each unit and model, on the points that all of the models forecast."""

    bindings: list[Binding]  # one for each model that has the columns that the metric needs
    baseline: str
    keys: pa.Table  # sorted
    series: Array  # the number of each unit's series
    scores: Array  # a row for each unit, a column for each binding
    missing: dict[str, int]  # for every model, the points that it did not forecast


def hold_contest(backtest: Backtest, metric: MetricSpecs, baseline: str) -> Contest:
    layout = backtest.layout
    baseline = layout.model(baseline).name
    requests = [
        Request(r.name, {"baseline": baseline, **r.options}) if r.takes("baseline") else r
        for r in parse_metrics(metric)
    ]
    bindings = backtest.bind(requests)
    if len(labels := list(dict.fromkeys(binding.label for binding in bindings))) > 1:
        raise ValueError(f"compare takes one metric: choose from {', '.join(labels)}")
    bindings = on_common_quantiles(bindings)
    inputs = {binding.model: binding.inputs for binding in bindings}
    if baseline not in inputs:
        raise ValueError(f"the baseline {baseline!r} lacks the columns that {labels[0]} needs")
    jobs, missing = jobs_for(bindings), dict.fromkeys((m.name for m in layout.models), 0)

    def score(panel: Panel) -> Scores:
        for model in missing:
            missing[model] += _not_forecast(panel, inputs.get(model))
        scores = panel.score(jobs, list(inputs.values()))
        _mark_diverged(panel, bindings, scores)
        return scores

    keys, size, scores = backtest.by_unit(score)
    order = sorted_order(keys, size)
    keys = keys.take(order) if keys.num_columns else keys
    names = [whole(keys.column(name)) for name in layout.series]
    series = codes_of(names) if names else np.zeros(size, np.int64)
    table = np.stack([scores[b.label, b.model][order] for b in bindings], axis=1)
    return Contest(bindings, baseline, keys, series, table, missing)


def _not_forecast(panel: Panel, inputs: Inputs | None) -> int:
    """The points with an actual value for which a model lacks these inputs, or has none."""
    absent = True if inputs is None else panel.absent(inputs.forecasts)
    if absent is None:
        return 0
    return int(np.count_nonzero(absent & ~np.isnan(panel.column(panel.setting.layout.actual))))


def _mark_diverged(panel: Panel, bindings: Sequence[Binding], scores: Scores) -> None:
    """An infinite forecast that leaves a score undefined, as it does sMAPE, gets the worst one."""
    undefined = np.isnan([scores[binding.label, binding.model] for binding in bindings])
    for binding, units in zip(bindings, undefined & ~undefined.all(axis=0), strict=True):
        assert binding.metric.goal
        for name in binding.inputs.forecasts.sources if units.any() else ():
            diverged = np.diff(offsets_of(np.isinf(panel.column(name)))[panel.offsets]) > 0
            scores[binding.label, binding.model][units & diverged] = binding.metric.goal.worst
