"""A table of forecasts that has been read once, and can be scored in any number of ways."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from ..inputs.temporary import temporary_folder
from ..kernels.lists import cores
from ..progress import progress
from .asking.options import Options
from .asking.requests import Request
from .calendar.facts import Facts
from .columns.layout import LEVEL, Layout
from .columns.models import refuse_numbers_as_text
from .columns.row_labels import with_models
from .rows.opening import open_table
from .rows.partitions import Input, Parts, partition
from .scores.bindings import Inputs
from .scores.level import Level
from .scores.panel import Panel, Tables
from .setting import Setting, find_setting
from .sums.partial import Partial, partial_sums, stacked, summed_panels

Columns = tuple[str, ...]
TABLES = "forecasts", "history", "actuals"
FEW_ROWS = 2**20  # partial sums of fewer rows are not yet worth adding up


@contextmanager
def open_backtest(data: Any, options: Options) -> Iterator[Backtest]:
    given = data, options.history, options.actuals
    sources = [None if each is None else open_table(each, options) for each in given]
    setting = find_setting(options, cores(), *(each and each.schema for each in sources))
    layouts = setting.layout, setting.history, setting.actuals
    inputs = [
        Input(source, layout.columns, layout.series, name) if source and layout else None
        for source, layout, name in zip(sources, layouts, TABLES, strict=True)
    ]
    with ExitStack() as stack:
        folder = cache(lambda: stack.enter_context(temporary_folder()))
        yield Backtest(setting, lambda: partition(inputs, folder), folder)


class Backtest:
    """`facts` are those of the whole input, if `read` gives only a share of it."""

    def __init__(
        self,
        setting: Setting,
        read: Callable[[], Sequence[Callable[[], Tables]]],
        folder: Callable[[], Path] | None = None,
        facts: Facts | None = None,
    ) -> None:
        self._found, self._read, self._folder, self._given_facts = setting, read, folder, facts

    @cached_property
    def setting(self) -> Setting:
        """The models of a long table are known only from its rows."""
        if (layout := self._found.layout).long is None or layout.models:
            return self._found
        tables = (read()[0] for read in self._partitions)
        return replace(self._found, layout=with_models(layout, tables))

    @property
    def layout(self) -> Layout:
        return self.setting.layout

    @cached_property
    def _partitions(self) -> Sequence[Callable[[], Tables]]:
        partitions = self._read()
        for name in self._found.layout.unused_text:
            columns = (read()[0].column(name) for read in partitions)
            refuse_numbers_as_text(name, [chunk for column in columns for chunk in column.chunks])
        return partitions

    @cached_property
    def _facts(self) -> Callable[[], Facts]:
        """These cost a pass over the parts, so a panel asks only if a score depends on them."""
        return cache(partial(_facts_of, self.setting, self._partitions, self._given_facts))

    @cached_property
    def _only_panel(self) -> Panel:
        facts = self._facts if self._given_facts else None
        return Panel.read(self.setting, self._partitions[0](), facts)

    def panels(self) -> Iterator[Panel]:
        """The series as they were given, before any sums."""
        if len(partitions := self._partitions) == 1:
            yield self._only_panel
            return
        for number, read in enumerate(partitions, 1):
            progress.info("scoring part %d of %d", number, len(partitions))
            yield Panel.read(self.setting, read(), self._facts)

    @property  # if kept, these would hold the rows in a cycle, until the collector ran
    def levels(self) -> list[Level]:
        """One for each level of the hierarchy, or else one with no name."""
        setting = self.setting
        if not self.layout.summed:
            return [Level(setting, None, self.panels, self._pooling_folder)]
        return [
            Level(
                setting if columns is None else setting.summed_to(columns),
                None if columns is None else "/".join(columns) or "total",
                partial(self._summed_panels, columns),
                self._pooling_folder,
            )
            for columns in self.layout.hierarchy or [None]
        ]

    def scores(
        self,
        requests: Sequence[Request] | None,
        by: Sequence[str] | None = None,
        shared: Sequence[Inputs] = (),
    ) -> pa.Table:
        """The scores of each level, one after another."""
        tables = [level.scores(requests, by, shared) for level in self.levels]
        if self.layout.hierarchy is None:
            return tables[0]
        names = [name for table in tables for name in table.column_names]
        if LEVEL in map(str.lower, names):
            raise ValueError(f"rename column {LEVEL!r}: the result has one of that name")
        levels = pa.array([level.level for level in self.levels])
        found = pa.concat_tables(tables, promote_options="permissive")
        found = found.select(list(dict.fromkeys(self.setting.level_columns * (by is None) + names)))
        rows = np.arange(len(tables)).repeat(list(map(len, tables)))
        return found.add_column(0, LEVEL, levels.take(rows))

    def _pooling_folder(self) -> Path | None:
        parts = self._partitions
        is_tight = isinstance(parts, Parts) and not parts.has_room
        return self._folder() if self._folder and is_tight else None

    def _summed_panels(self, columns: Columns | None) -> Iterator[Panel]:
        if columns in self._held_sums:
            panels = iter([self._held_sums[columns]])
        else:  # no sum crosses from one part to another
            levels = None if columns is None else [columns]
            panels = (summed_panels(panel, levels)[0] for panel in self.panels())
        units = 0
        for panel in panels:
            units += len(panel.units)
            yield panel
        if units or self._given_facts:  # another share of the input may have some
            return
        if self.setting.grain and any(len(panel.units) for panel in self.panels()):
            raise ValueError(
                f"no forecast covers a whole {self.setting.grain}: choose a shorter grain=, or say"
                " how far apart the rows are with step="
            )

    @cached_property
    def _held_sums(self) -> dict[Columns | None, Panel]:
        """The levels that are summed ahead: all in one part, else those that cross the parts."""
        levels = self.layout.hierarchy
        if len(self._partitions) == 1:
            return dict(zip(levels or [None], summed_panels(self._only_panel, levels), strict=True))
        crossing = [level for level in levels or () if not set(self.layout.series) <= set(level)]
        held: dict[Columns, list[Partial]] = {level: [] for level in crossing}

        def read(level: Columns) -> Panel:
            return Panel.read(self.setting.at(level), stacked(held[level]), self._facts)

        for part, panel in enumerate(self.panels() if crossing else ()):
            for level, sums in zip(crossing, partial_sums(panel, crossing, part), strict=True):
                held[level].append(sums)
                rows = [sum(map(len, filter(None, each))) for each in held[level]]
                if sum(rows) > 2 * rows[0] + FEW_ROWS:
                    held[level] = partial_sums(read(level), [level], part)
        return {level: summed_panels(read(level), [level])[0] for level in crossing}


def _facts_of(
    setting: Setting, parts: Sequence[Callable[[], Tables]], given: Facts | None
) -> Facts:
    own = (Panel.read(setting, read()).calendar.own_facts for read in parts)
    return given or sum(own, Facts())
