"""How the score moves with the horizon, and from one cutoff to the next."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...backtest.asking.requests import MetricSpecs, parse_metrics
from ...backtest.scores.level import Level
from ...backtest.scores.results import MODEL
from ...inputs.arrow_types import is_numeric, is_text, numbers
from ...inputs.chunks import whole
from ...inputs.usual_names import HORIZON
from ...kernels.lists import Array
from ..contest import Contest, in_order
from ..rules import Rules
from .worst import shown

MOST_STEPS = 120


@dataclass(frozen=True)
class Trend:
    steps: Array | list[str]
    scores: dict[str, Array]
    merged: int  # how many steps each point stands for


def by_horizon(level: Level, rules: Rules, metric: MetricSpecs, models: list[str]) -> Trend | str:
    if not (level.layout.time or level.layout.horizon):
        return "The table has no time or horizon column."
    if not rules.metric.pools:
        return "This metric describes a whole series, and has no value at one horizon."
    requests = [request.against(rules.baseline) for request in parse_metrics(metric)]
    try:
        table = level.scores(requests, [HORIZON], [binding.inputs for binding in rules.bindings])
    except ValueError as error:  # the ranking did not need the calendar, and stands without it
        return f"The steps ahead cannot be counted: {error}."
    if is_text(table.column(0).type):
        return "The horizons are text, which has no order to draw them in."
    table = table.filter(table.column(0).is_valid())
    rows = {model: table.filter(pc.field(MODEL) == model) for model in models}
    scores = {model: numbers(whole(own.column(rules.label))) for model, own in rows.items()}
    return _trend(whole(rows[models[0]].column(0)), scores, "horizon")


def by_cutoff(level: Level, contest: Contest, models: list[str]) -> Trend | str:
    if (name := level.layout.cutoff) is None:
        return "The table has no cutoff column."
    if len(contest.table) == contest.series.max() + 1:
        return "Each series has only one cutoff."
    cutoffs, places = in_order(contest.keys.select([name]), len(contest.table))
    units, rules, size = contest.units, contest.rules, len(cutoffs)
    scored = ~np.isnan(units.totals).any(axis=1)
    totals = abs(units.totals) if rules.best == 0 else units.totals  # as in the leaderboard

    def summed(values: Array | float) -> Array:
        return np.bincount(places, np.where(scored, values, 0), size)

    # By their times where those are known, since "run 10" sorts before "run 2".
    np.fmin.at(opens := np.full(size, np.inf), places, units.opens)
    order = opens.argsort(kind="stable")
    with np.errstate(all="ignore"):
        weights = summed(units.weights)
        scores = {m: (summed(totals[:, rules.ranked.index(m)]) / weights)[order] for m in models}
    return _trend(whole(cutoffs.column(0).take(order)), scores, "cutoff")


def _trend(steps: pa.Array, scores: dict[str, Array], what: str) -> Trend | str:
    if len(steps) < 2:
        return f"There is only one {what}."
    if not any(np.isfinite(each).any() for each in scores.values()):
        return f"No {what} has a finite score."
    merged = -(-len(steps) // MOST_STEPS)
    steps = steps.take(starts := np.arange(0, len(steps), merged))
    means = {model: _means(each, starts) for model, each in scores.items()}
    labels = numbers(steps) if is_numeric(steps.type) else list(map(shown, steps))
    return Trend(labels, means, merged)


def _means(values: Array, starts: Array) -> Array:
    defined = ~np.isnan(values)
    with np.errstate(all="ignore"):
        totals = np.add.reduceat(np.where(defined, values, 0), starts)
        means: Array = totals / np.add.reduceat(defined.astype(np.int64), starts)
    return means
