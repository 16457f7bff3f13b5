"""The numbers that the report shows. None of them grows with the data."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..backtest.bindings import Binding
from ..backtest.reading import Backtest
from ..backtest.requests import Request, parse_metrics
from ..backtest.results import MODEL
from ..comparison.contest import Contest, hold_contest
from ..comparison.leaderboard import leaderboard
from ..inputs.arrow_types import is_text, numbers, whole
from ..inputs.usual_names import HORIZON
from ..kernels.lists import Array
from ..progress import progress
from .worst import Case, worst_cases

MOST_LINES = 5  # more cannot be told apart in one chart
MOST_STEPS = 120


@dataclass(frozen=True)
class Horizons:
    steps: Array | list[str]
    scores: dict[str, Array]
    merged: int  # how many steps each point stands for


@dataclass(frozen=True)
class Findings:
    board: pa.Table
    binding: Binding  # any model's: it says which metric was used
    baseline: str
    n_series: int
    n_units: int
    has_cutoffs: bool
    horizons: Horizons | None
    bias: dict[str, float]  # total forecast less total actual, as a share of the volume
    coverage: dict[float, dict[str, float]]  # by the share promised, then by model
    worst: list[Case]


def gather(backtest: Backtest, metric: str, baseline: str) -> Findings:
    progress.info("ranking the models")
    contest = hold_contest(backtest, metric, baseline)
    board = leaderboard(contest)
    ranked = board.column(MODEL).to_pylist()[: len(contest.bindings)]
    rivals = [model for model in ranked if model != contest.baseline][: MOST_LINES - 1]
    drawn = [model for model in ranked if model in (*rivals, contest.baseline)]
    progress.info("measuring bias and error by horizon")
    return Findings(
        board,
        contest.bindings[0],
        contest.baseline,
        int(contest.series.max()) + 1,
        len(contest.series),
        backtest.layout.cutoff is not None,
        _horizons(backtest, contest, metric, drawn),
        *_bias_and_coverage(backtest, contest),
        worst_cases(backtest, contest, ranked[0]),
    )


def _horizons(
    backtest: Backtest, contest: Contest, metric: str, models: list[str]
) -> Horizons | None:
    if not (backtest.layout.time or backtest.layout.horizon):
        return None
    requests = [
        Request(r.name, {"baseline": contest.baseline, **r.options}) if r.takes("baseline") else r
        for r in parse_metrics(metric)
    ]
    table = backtest.scores(requests, [HORIZON], [b.inputs for b in contest.bindings])
    if is_text(table.column(0).type):  # such as "10 weeks" and "2 weeks": no order to draw
        return None
    table = table.filter(table.column(0).is_valid())
    rows = {model: table.filter(pc.field(MODEL) == model) for model in models}
    steps = whole(rows[models[0]].column(0))
    merged = max(-(-len(steps) // MOST_STEPS), 1)
    starts = np.arange(0, len(steps), merged)
    scores = {
        model: _means(numbers(whole(own.column(contest.bindings[0].label))), starts)
        for model, own in rows.items()
    }
    if len(steps) < 2 or not any(np.isfinite(each).any() for each in scores.values()):
        return None
    steps = steps.take(starts)
    is_number = pa.types.is_integer(steps.type) or pa.types.is_floating(steps.type)
    return Horizons(numbers(steps) if is_number else [str(s) for s in steps], scores, merged)


def _means(values: Array, starts: Array) -> Array:
    defined = ~np.isnan(values)
    with np.errstate(all="ignore"):
        totals = np.add.reduceat(np.where(defined, values, 0), starts)
        means: Array = totals / np.add.reduceat(defined.astype(np.int64), starts)
    return means


def _bias_and_coverage(
    backtest: Backtest, contest: Contest
) -> tuple[dict[str, float], dict[float, dict[str, float]]]:
    models = backtest.layout.models
    names = ["bias", "mae", "wape"] * any(model.point for model in models)
    names += ["coverage"] * any(model.intervals for model in models)
    if not names:
        return {}, {}
    requests = parse_metrics(names)
    table = backtest.scores(requests, [], [b.inputs for b in contest.bindings])
    rows = {row[MODEL]: row for row in table.to_pylist()}
    bias = {}
    for model, row in rows.items():
        if row.get("wape") is not None:
            # WAPE / MAE is one over the mean volume.
            share = row["bias"] / row["mae"] * row["wape"] / 100 if row["mae"] else 0.0
            bias[model] = row["bias"] if np.isinf(row["mae"]) and row["bias"] else share
    coverage: dict[float, dict[str, float]] = {}
    for binding in backtest.bind(requests):
        if binding.nominal and (share := rows[binding.model][binding.label]) is not None:
            coverage.setdefault(binding.nominal, {})[binding.model] = share
    bias = {model: share for model, share in bias.items() if not np.isnan(share)}
    return bias, dict(sorted(coverage.items()))
