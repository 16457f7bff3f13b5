"""All that a report shows, from one reading of the rows. None of it grows with the data."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...backtest.asking.options import Keywords, Options
from ...backtest.asking.requests import MetricSpecs
from ...backtest.columns.layout import LEVEL
from ...backtest.description import Description, describe
from ...backtest.reading import open_backtest
from ...backtest.scores.results import MODEL
from ...progress import progress
from ..contest import hold_contests
from ..leaderboard import ALL_LEVELS, leaderboard
from ..rules import Rules
from .calibration import Coverage, bias, coverage, quantile_shares
from .trends import Trend, by_cutoff, by_horizon
from .worst import Case, worst_cases

__all__ = ["Case", "Coverage", "Keywords", "MetricSpecs", "Options", "Review", "Trend", "review"]

MOST_LINES = 5  # more cannot be told apart in one chart


@dataclass(frozen=True)
class Review:
    """A section that the table does not allow is the reason, in words."""

    leaderboard: pa.Table  # for each level and group
    rows: list[dict[str, Any]]  # the leaderboard of everything
    levels: dict[str, dict[str, float | None]]  # each model's score at each level of a hierarchy
    rules: Rules
    description: Description
    is_summed: bool  # over a hierarchy or over time
    # The rest is for the level that has the most series.
    level: str | None
    n_series: int
    n_units: int
    n_unscored: int  # units that some model has no score for
    missing: dict[str, int]  # points with an actual, that a model did not forecast
    drawn: list[str]  # the leading models and the baseline
    horizons: Trend | str
    cutoffs: Trend | str
    bias: dict[str, float]  # total forecast less total actual, as a share of the volume
    coverage: dict[float, dict[str, Coverage]]  # by the share promised, then by model
    quantiles: dict[str, dict[float, float]]  # for each model, the share below each quantile
    worst: list[Case]


def review(data: Any, metric: MetricSpecs, baseline: str, options: Options) -> Review:
    with open_backtest(data, options) as backtest:
        progress.info("ranking the models")
        contests = hold_contests(backtest, metric, baseline)
        asked = overall = leaderboard(contests)
        if options.by:
            asked = leaderboard(hold_contests(backtest, metric, baseline, options.by))
        levels: dict[str, dict[str, float | None]] = {}
        if contests[0].level is not None:
            for row in overall.to_pylist():
                levels.setdefault(row[LEVEL], {})[row[MODEL]] = row["score"]
            overall = overall.filter(pc.field(LEVEL) == ALL_LEVELS)
        level, contest = max(
            zip(backtest.levels, contests, strict=True), key=lambda pair: len(pair[1].table)
        )
        rules = contest.rules
        ranked = overall.column(MODEL).to_pylist()[: len(rules.ranked)]
        rivals = [model for model in ranked if model != rules.baseline][: MOST_LINES - 1]
        drawn = [model for model in ranked if model in (*rivals, rules.baseline)]
        progress.info("measuring bias, calibration and error by horizon")
        missing = zip(rules.ranked, contest.missing.sum(axis=0).tolist(), strict=False)
        return Review(
            leaderboard=asked,
            rows=overall.to_pylist(),
            levels=levels,
            rules=rules,
            description=describe(backtest),
            is_summed=backtest.layout.summed,
            level=contest.level,
            n_series=int(contest.series.max()) + 1,
            n_units=len(contest.table),
            n_unscored=int(np.isnan(contest.units.totals).any(axis=1).sum()),
            missing={model: count for model, count in missing if count},
            drawn=drawn,
            horizons=by_horizon(level, rules, metric, drawn),
            cutoffs=by_cutoff(level, contest, drawn),
            bias=bias(level, rules),
            coverage=coverage(level, contest),
            quantiles=quantile_shares(level, rules, drawn),
            worst=worst_cases(level, contest, ranked[0]),
        )
