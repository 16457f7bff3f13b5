"""`evaluate` and `compare` on Spark: workers score whole series with a single machine's code."""

from collections.abc import Iterator
from typing import Any

import pyarrow as pa

from ..backtest.asking.options import Options
from ..backtest.asking.requests import MetricSpecs
from ..backtest.columns.layout import LEVEL
from ..backtest.scores.pooling import stacked_keys
from ..comparison.contest import Contest
from ..comparison.leaderboard import leaderboard
from ..comparison.rules import rules_for
from ..comparison.unit_scores import score_units
from .frames import as_frame, frame_of
from .parcels import Parcel, collected, opened, sent, spread
from .shares import shared_out


def evaluate_on_spark(data: Any, options: Options) -> Any:
    plan, shares = shared_out(data, options)
    requests, by = options.requests, options.by
    # Scoring no rows raises what is wrong with the request now, and gives the result's columns.
    schema = plan.blank().scores(requests, by).schema

    def named(at: int, scores: pa.Table) -> pa.Table:
        name = plan.blank().levels[at].level
        return scores.append_column(LEVEL, pa.repeat(name, len(scores))) if name else scores

    def by_unit(rows: pa.Table) -> Iterator[pa.Table]:
        for at, level in plan.levels(rows):
            yield named(at, level.scores(requests))

    def by_group(rows: pa.Table) -> Iterator[Parcel]:
        for at, level in plan.levels(rows):
            for points in level.gather(requests, by or ()):
                buckets = spread(points.keys, len(points.offsets) - 1, plan.buckets)
                for bucket, groups in buckets.items():
                    yield at * plan.buckets + bucket, (at, points.only(groups))

    def pooled(rows: pa.Table) -> Iterator[pa.Table]:
        (at, *_), points = zip(*opened(rows), strict=True)
        yield named(at, plan.blank().levels[at].scores(requests, by, gathered=points))

    if by is None:
        return frame_of(shares, by_unit, schema)
    return frame_of(sent(shares, by_group), pooled, schema)


def compare_on_spark(data: Any, metric: MetricSpecs, baseline: str, options: Options) -> Any:
    """The driver ranks the units' scores, which are all that it receives."""
    plan, shares = shared_out(data, options)
    by, levels = options.by or (), plan.blank().levels
    rules = rules_for(levels[0], metric, baseline)
    tables = [[score_units(level, rules, by)] for level in levels]

    def scored(rows: pa.Table) -> Iterator[Parcel]:
        for at, level in plan.levels(rows):
            yield at, score_units(level, rules_for(level, metric, baseline), by)

    for at, units in collected(sent(shares, scored)):
        tables[at].append(units)
    contests = [
        Contest(rules, level.level, stacked_keys(units))
        for level, units in zip(levels, tables, strict=True)
    ]
    return as_frame(data.sparkSession, leaderboard(contests))
