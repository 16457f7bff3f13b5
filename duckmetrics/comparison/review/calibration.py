"""Whether forecasts keep their promises: their totals, their intervals and their quantiles."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ...backtest.asking.requests import Request
from ...backtest.scores.jobs import N, jobs_for
from ...backtest.scores.level import Level
from ...backtest.scores.results import MODEL
from ...kernels.lists import Array
from ..contest import Contest
from ..rules import Rules
from ..standings import Units, standings

Z_975 = 1.959964


@dataclass(frozen=True)
class Coverage:
    held: float
    margin: float  # how far from its promise chance alone puts a true interval, 19 times in 20


def bias(level: Level, rules: Rules) -> dict[str, float]:
    if not any(model.point for model in level.layout.models):
        return {}
    return {model: share / 100 for model, _, share in _pooled(level, rules, "pbias")}


def quantile_shares(level: Level, rules: Rules, models: list[str]) -> dict[str, dict[float, float]]:
    found: dict[str, dict[float, float]] = {}
    if with_levels := [model for model in models if len(level.layout.model(model).quantiles) > 1]:
        for model, quantile, share in _pooled(level, rules, "calibration"):
            if quantile is not None and model in with_levels:
                found.setdefault(model, {})[quantile] = share
    return {model: found[model] for model in models if model in found}


def coverage(level: Level, contest: Contest) -> dict[float, dict[str, Coverage]]:
    if not any(model.intervals for model in level.layout.models):
        return {}
    bindings = [binding for binding in level.bind([Request("coverage")]) if binding.nominal]
    jobs, shared = jobs_for(bindings, level.layout), [b.inputs for b in contest.rules.bindings]
    scores = level.by_unit(lambda panel: panel.score(jobs, shared)).scores
    found: dict[float, dict[str, Coverage]] = {}
    for binding in bindings:
        shares, promised = scores[binding.label, binding.model], binding.nominal or 0
        if (points := np.where(np.isnan(shares), 0, scores[N, binding.model])).any():
            measured = _coverage(contest.units, shares, points, promised)
            found.setdefault(promised, {})[binding.model] = measured
    return dict(sorted(found.items()))


def _coverage(units: Units, shares: Array, points: Array, promised: float) -> Coverage:
    """Points of one series or date miss together, so the leaderboard's test sets the margin.

    It is never less than that of independent points.
    """
    totals = np.stack([promised * points, shares * points], axis=1)
    board = standings(replace(units, totals=totals, weights=points), ["0", "1"], "0", -math.inf)
    [row] = (row for row in board.to_pylist() if row[MODEL] == "1")
    clustered = 0 if row["skill_low"] is None else promised * (row["skill"] - row["skill_low"])
    independent = Z_975 * math.sqrt(promised * (1 - promised) / points.sum())
    return Coverage(row["score"], max(clustered, independent))


def _pooled(level: Level, rules: Rules, metric: str) -> Iterator[tuple[str, float | None, float]]:
    """Each model, level of the metric, and score over all common points."""
    requests = [Request(metric)]
    table = level.scores(requests, [], [binding.inputs for binding in rules.bindings])
    rows = {row[MODEL]: row for row in table.to_pylist()}
    for binding in level.bind(requests):
        if (score := rows[binding.model][binding.label]) is not None:
            yield binding.model, binding.nominal, score
