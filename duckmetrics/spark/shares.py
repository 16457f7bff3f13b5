"""A backtest dealt into buckets that each hold whole series, or whole sums of a hierarchy."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any

import pyarrow as pa

from ..backtest.asking.options import Options
from ..backtest.calendar.facts import Facts
from ..backtest.columns.layout import HistoryLayout, Layout
from ..backtest.columns.row_labels import with_models
from ..backtest.reading import Backtest
from ..backtest.scores.level import Level
from ..backtest.scores.panel import Panel, Tables
from ..backtest.setting import Setting, find_setting
from ..backtest.sums.partial import partial_sums, stacked
from ..inputs.sources import is_spark
from ..language.metric import Metric
from ..language.registry import METRICS, register
from .frames import in_buckets, schema_of, table_in
from .parcels import BUCKET, Parcel, collected, opened, sent, spread

BUCKETS_PER_PARTITION = 8  # a worker holds one bucket in memory at a time


@dataclass(frozen=True)
class Plan:
    """What a worker needs besides its rows."""

    setting: Setting
    schemas: tuple[pa.Schema | None, ...]  # of the forecasts, the history and the actuals
    buckets: int
    own_metrics: tuple[Metric, ...]

    @property
    def layouts(self) -> tuple[Layout | HistoryLayout | None, ...]:
        return self.setting.layout, self.setting.history, self.setting.actuals

    def blank(self) -> Backtest:
        """With no rows."""
        tables = tuple(None if each is None else each.empty_table() for each in self.schemas)
        return self._backtest(self.setting, tables, Facts())

    def levels(self, rows: pa.Table) -> Iterator[tuple[int, Level]]:
        """The level that a bucket holds a share of, with its number; none without forecasts."""
        if hierarchy := self.setting.layout.hierarchy:
            (at, *_), (facts, *_), sums = zip(*opened(rows), strict=True)
            yield at, self._backtest(self.setting.at(hierarchy[at]), stacked(sums), facts).levels[0]
        elif len((tables := self.tables(rows))[0]):
            yield 0, self._backtest(self.setting, tables, *opened(rows)).levels[0]

    def tables(self, rows: pa.Table) -> Tables:
        layouts = enumerate(self.layouts)
        return tuple(layout and table_in(rows, at, layout.columns) for at, layout in layouts)

    def own_facts(self, rows: pa.Table) -> Iterator[Parcel]:
        yield 0, Panel.read(self.setting, self.tables(rows)).calendar.own_facts

    def all_facts(self, rows: pa.Table) -> Iterator[Parcel]:
        facts = sum(opened(rows), Facts())
        return ((bucket, facts) for bucket in range(self.buckets))

    def sums(self, rows: pa.Table) -> Iterator[Parcel]:
        """A bucket's sums at each level, for the buckets that add them to those of the others."""
        if not len((tables := self.tables(rows))[0]):
            return
        [facts], levels = opened(rows), self.setting.layout.hierarchy or ()
        panel = Panel.read(self.setting, tables, lambda: facts)
        for at, (data, history) in enumerate(partial_sums(panel, levels, rows[BUCKET][0].as_py())):
            past = spread(history.select(levels[at]), len(history), self.buckets) if history else {}
            for bucket, places in spread(data.select(levels[at]), len(data), self.buckets).items():
                earlier = None if history is None else history.take(past.get(bucket, places[:0]))
                yield at * self.buckets + bucket, (at, facts, (data.take(places), earlier))

    def _backtest(self, setting: Setting, tables: Tables, facts: Facts | None = None) -> Backtest:
        for metric in self.own_metrics:  # a worker's process has not seen them defined
            if metric.name not in METRICS or METRICS[metric.name].formula is not metric.formula:
                register(metric)
        return Backtest(setting, lambda: [lambda: tables], facts=facts)


def shared_out(data: Any, options: Options) -> tuple[Plan, Any]:
    """The plan, and a frame whose buckets it can read."""
    frames = data, options.history, options.actuals
    if not all(frame is None or is_spark(frame) for frame in frames):
        raise ValueError("with Spark frames, pass every table as one")
    schemas = tuple(None if frame is None else schema_of(frame) for frame in frames)
    partitions = data.sparkSession.conf.get("spark.sql.shuffle.partitions")
    metrics = (request.metric for request in options.requests or ())
    plan = Plan(
        find_setting(options, 1, *schemas),
        schemas,
        BUCKETS_PER_PARTITION * (int(partitions) if partitions.isdigit() else 200),
        tuple(replace(metric) for metric in metrics if not metric.builtin),  # without its caches
    )
    parts = [
        in_buckets(frame, at, layout.columns, layout.series, plan.buckets)
        for at, (frame, layout) in enumerate(zip(frames, plan.layouts, strict=True))
        if layout
    ]
    if plan.setting.layout.long:
        plan = replace(plan, setting=replace(plan.setting, layout=_with_models(plan, parts[0])))
    shares = reduce(_union, parts)
    if plan.setting.needs_facts or plan.setting.has_history:
        shares = _union(shares, sent(sent(shares, plan.own_facts), plan.all_facts))
    return plan, sent(shares, plan.sums) if plan.setting.layout.hierarchy else shares


def _union(first: Any, second: Any) -> Any:
    return first.unionByName(second, allowMissingColumns=True)


def _with_models(plan: Plan, forecasts: Any) -> Layout:
    """A long table's models are found in one row for each, and on a worker."""
    layout = plan.setting.layout
    columns = forecasts.columns[: len(layout.columns)]
    labels = [columns[layout.columns.index(name)] for name in layout.labels]
    rows = forecasts.dropna("all", subset=columns)
    rows = rows.dropDuplicates(labels) if labels else rows.limit(1)

    def found(rows: pa.Table) -> Iterator[Parcel]:
        yield 0, with_models(layout, [table_in(rows, 0, layout.columns)])

    layouts = dict(collected(sent(rows.withColumn(BUCKET, 0 * rows[BUCKET]), found)))
    return layouts.get(0) or plan.blank().layout
