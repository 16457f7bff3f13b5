"""Every model scored on equal terms, so that none gains by what it leaves out.

The result is an Arrow table with a row for each unit, and those of any whole series can be stacked.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, wraps

import numpy as np
import pyarrow as pa

from ..backtest.scores.bindings import Inputs
from ..backtest.scores.jobs import jobs_for
from ..backtest.scores.level import Level
from ..backtest.scores.panel import Panel, Scores
from ..kernels.lists import Array, offsets_of
from ..language import operations as ops
from ..language.expression import Expr
from ..language.metric import Metric
from ..language.vocabulary import sign, total
from .rules import Rules

# The columns. A unit's series, cutoff and columns of `by` go by their names, after a prefix.
SERIES, CUTOFF, GROUP = "series ", "cutoff ", "group "
WEIGHT, OPENS, CLOSES = "weight", "opens", "closes"
TOTAL, MISSING = "total", "missing"  # each is followed by the model's place in the rules
_NOT_MADE = "not made"  # a label that no metric can have


def score_units(level: Level, rules: Rules, by: Sequence[str] = ()) -> pa.Table:
    inputs = {binding.model: binding.inputs for binding in rules.bindings}
    shared, bindings = list(inputs.values()), rules.bindings
    if rules.metric.ranks_pooled:
        parts = _as_fraction(rules.metric)
        bindings = [replace(binding, metric=parts, field=TOTAL) for binding in bindings]
        bindings.append(replace(bindings[0], label=WEIGHT, field=WEIGHT))
    jobs = jobs_for(bindings)

    def score(panel: Panel) -> Scores:
        scores = panel.score(jobs, shared)
        _mark_diverged(panel, rules, scores)
        return scores | {(_NOT_MADE, m): _not_forecast(panel, inputs.get(m)) for m in rules.models}

    units = level.by_unit(score, by, shared)
    totals = [units.scores[rules.label, model] for model in rules.ranked]
    weight = np.ones(units.size)
    if rules.metric.ranks_pooled:
        weight = units.scores[WEIGHT, rules.ranked[0]]
        totals = [np.where(np.isfinite(weight), each, np.nan) for each in totals]
    elif units.weight is not None:
        weight = np.where(units.weight > 0, units.weight, np.nan)
        totals = [each * weight for each in totals]
    unknown, keys = np.full(units.size, np.nan), units.keys
    return pa.table(
        {
            **{SERIES + name: keys.column(name) for name in level.layout.series},
            **{CUTOFF + name: keys.column(name) for name in [level.layout.cutoff] if name},
            **{GROUP + name: units.groups.column(name) for name in units.groups.column_names},
            WEIGHT: weight,
            OPENS: unknown if units.first is None else units.first,
            CLOSES: unknown if units.last is None else units.last,
            **{f"{TOTAL} {at}": each for at, each in enumerate(totals)},
            **{f"{MISSING} {at}": units.scores[_NOT_MADE, m] for at, m in enumerate(rules.models)},
        }
    )


@cache
def _as_fraction(metric: Metric) -> Metric:
    """A ratio's two sums. A unit with no volume has no ratio, yet its errors count in the pool."""

    @wraps(metric.formula)
    def formula(**arguments: Expr) -> dict[str, Expr]:
        ratio = metric.formula(**arguments)
        assert isinstance(ratio, Expr) and ratio.op is ops.DIVIDE
        errors, unless_zero = ratio.args
        [volume] = unless_zero.args
        # A mean becomes a sum by the points' total weight.
        size = total(sign(abs(arguments["actual"]) + 1)) if volume.op is ops.MEAN else 1
        return {TOTAL: errors * size, WEIGHT: volume * size}

    return replace(metric, formula=formula)


def _not_forecast(panel: Panel, inputs: Inputs | None) -> Array:
    """In each unit, the points with an actual for which a model lacks these inputs, or has none."""
    absent = True if inputs is None else panel.absent(inputs.forecasts)
    if absent is None:
        return np.zeros(len(panel.offsets) - 1, np.int64)
    return _counts(panel, absent & ~np.isnan(panel.column(panel.setting.layout.actual)))


def _mark_diverged(panel: Panel, rules: Rules, scores: Scores) -> None:
    """An infinite forecast that leaves a score undefined, as it does sMAPE, gets the worst one."""
    undefined = np.isnan([scores[rules.label, model] for model in rules.ranked])
    for binding, units in zip(rules.bindings, undefined & ~undefined.all(axis=0), strict=True):
        for name in binding.inputs.forecasts.sources if units.any() else ():
            diverged = _counts(panel, np.isinf(panel.column(name))) > 0
            scores[rules.label, binding.model][units & diverged] = rules.goal.worst


def _counts(panel: Panel, points: Array) -> Array:
    return np.diff(offsets_of(points)[panel.offsets])
