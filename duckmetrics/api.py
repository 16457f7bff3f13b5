"""Score a whole table of forecasts in one call."""

from typing import Any, Unpack

import pyarrow as pa

from .backtest.options import Keywords, Options
from .backtest.reading import open_backtest
from .backtest.requests import MetricSpecs
from .comparison.contest import hold_contests
from .comparison.leaderboard import leaderboard
from .inputs.sources import is_spark

__all__ = ["compare", "evaluate"]


def evaluate(
    data: Any,
    metrics: MetricSpecs | None = None,
    **keywords: Unpack[Keywords],
) -> pa.Table:
    """Score every model: a row for each series, cutoff and model, or for each group of `by`.

    `data` and `history` are each a pandas or Polars frame, anything Arrow, a DuckDB relation, the
    name of a table on `con`, or a CSV or Parquet path or glob. Spark frames give a Spark frame.

    `metrics` are named without `ts_`, with any options in brackets: `["mae", "huber(delta=2)"]`.
    `actual`, `models`, `series`, `time` and `cutoff` name columns, and are found by their usual
    names if left out. `weights` names a column too. Scaled metrics take their scale from the
    rows of `history` that precede each forecast, at lag `period`.
    """
    options = Options.of(None, metrics, **keywords)
    if is_spark(data):
        from .spark import evaluate_on_spark

        return evaluate_on_spark(data, options, options.requests)
    with open_backtest(data, options) as backtest:
        return backtest.scores(options.requests, options.by)


def compare(
    data: Any,
    metric: MetricSpecs,
    *,
    baseline: str,
    **keywords: Unpack[Keywords],
) -> pa.Table:
    """A leaderboard on one metric, best first, over the points that every model forecast.

    `skill` is the gain over the model `baseline`, and `win_rate` the share of contests won against
    the other models. Each has 95% bounds. The other arguments are those of `evaluate`; `by` and
    `hierarchy` give a leaderboard for each group and level.
    """
    options = Options.of(baseline, metric, **keywords)
    with open_backtest(data, options) as backtest:
        return leaderboard(hold_contests(backtest, metric, baseline, options.by or ()))
