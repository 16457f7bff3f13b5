"""Score a whole table of forecasts in one call."""

import inspect
from collections.abc import Callable
from typing import Any, Unpack

import pyarrow as pa

from .backtest import description
from .backtest.asking.options import Keywords, Options
from .backtest.asking.requests import MetricSpecs
from .backtest.reading import open_backtest
from .comparison.contest import hold_contests
from .comparison.leaderboard import leaderboard
from .inputs.sources import is_spark

__all__ = ["compare", "describe", "evaluate"]


def showing_keywords[Function: Callable[..., Any]](function: Function) -> Function:
    """Spell `**keywords` out for `help()` and notebooks, which do not follow `Unpack`."""
    empty = inspect.Parameter.empty
    *own, _ = inspect.signature(function).parameters.values()
    shared = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=getattr(Options, name))
        for name in Keywords.__annotations__
    ]
    signature = inspect.Signature([each.replace(annotation=empty) for each in own] + shared)
    function.__dict__["__signature__"] = signature
    function.__doc__ = f"{inspect.getdoc(function)}\n\n{inspect.getdoc(Keywords)}"
    return function


@showing_keywords
def evaluate(
    data: Any,
    metrics: MetricSpecs | None = None,
    **keywords: Unpack[Keywords],
) -> pa.Table:
    """Score every model: a row for each series, cutoff and model, or for each group of `by`.

    `metrics` are named without `ts_`, with any options in brackets: `["mae", "huber(delta=2)"]`.
    Spark frames give a Spark frame.
    """
    options = Options.of(None, metrics, **keywords)
    if is_spark(data):
        from .spark import evaluate_on_spark

        return evaluate_on_spark(data, options)
    with open_backtest(data, options) as backtest:
        return backtest.scores(options.requests, options.by)


@showing_keywords
def compare(
    data: Any,
    metric: MetricSpecs = "mae",
    *,
    baseline: str,
    **keywords: Unpack[Keywords],
) -> pa.Table:
    """A leaderboard on one metric, best first, over the points that every model forecast.

    `skill` is the gain over the model `baseline`, and `win_rate` the share of contests won against
    the other models. Each has 95% bounds. `by` and `hierarchy` give a leaderboard for each group
    and level.
    """
    options = Options.of(baseline, metric, **keywords)
    if is_spark(data):
        from .spark import compare_on_spark

        return compare_on_spark(data, metric, baseline, options)
    with open_backtest(data, options) as backtest:
        return leaderboard(hold_contests(backtest, metric, baseline, options.by or ()))


@showing_keywords
def describe(data: Any, **keywords: Unpack[Keywords]) -> description.Description:
    """A few lines on how `evaluate` and `compare` read this table with these keywords."""
    with open_backtest(data, Options.of(**keywords)) as backtest:
        return description.describe(backtest)
