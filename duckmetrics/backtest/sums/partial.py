"""Summing before scoring: the checks that come first, and sums that are made part by part."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...inputs.arrow_types import is_text
from ...inputs.spellings import OFF_UTC
from ..calendar.actuals import join
from ..calendar.aligned import Calendar
from ..calendar.gaps import refuse_uneven_forecasts
from ..calendar.history import History
from ..calendar.past import Past
from ..rows.timelines import Timelines, rows_of
from ..scores.panel import Panel
from ..setting import PART
from .grain import Periods, in_periods
from .hierarchy import at_levels, with_attributes
from .period_actuals import actuals_by_period
from .totals import summed_columns

Partial = tuple[pa.Table, pa.Table | None]  # forecasts and history


def summed_panels(panel: Panel, levels: Sequence[tuple[str, ...]] | None) -> list[Panel]:
    """One for each level, or with no levels one in all, in periods if there is a grain."""
    bottom = _summable(panel.calendar)
    calendars = [bottom] if levels is None else at_levels(bottom, levels)
    if panel.setting.grain and len(bottom.units):
        calendars = list(map(in_periods, calendars))
    return list(map(Panel.of, calendars))


def partial_sums(panel: Panel, levels: Sequence[tuple[str, ...]], part: int) -> list[Partial]:
    """For each level, one part's sums. Stacked with other parts', they are read by `setting.at`."""
    found = []
    for columns, level in zip(levels, at_levels(_summable(panel.calendar), levels), strict=True):
        numbers, labels = summed_columns(level.setting)
        data = _as_table(level.units, level.units.keys, part, level.units.time, numbers, labels)
        history, names = None, panel.setting.at(columns).history
        if (past := level.history) and names:
            keys = rows_of(level.units.keys.select(columns), past.units)
            lines = past.lines.having(names.actual, past.values)
            history = _as_table(lines, keys, part, names.time, [names.actual], [])
        found.append((data, history))
    return found


def stacked(partials: Iterable[Partial]) -> tuple[pa.Table, pa.Table | None, None]:
    """As the tables of a panel. Parts that have no rows may not know the type of their times."""

    def stack(tables: Sequence[pa.Table]) -> pa.Table:
        return pa.concat_tables([table for table in tables if len(table)] or tables[:1])

    data, history = zip(*partials, strict=True)
    return stack(data), None if history[0] is None else stack(history), None


def _as_table(
    lines: Timelines,
    keys: pa.Table,
    part: int,
    time: str | None,
    numbers: Sequence[str],
    labels: Sequence[str],
) -> pa.Table:
    columns = {name: keys.column(name).take(lines.owners) for name in keys.column_names}
    columns |= {name: lines.labels(name, np.arange(len(lines.owners))) for name in labels}
    columns |= {name: lines.numbers(name) for name in numbers}
    columns |= {time: lines.clock.times(lines.ticks)} if time else {}
    return pa.table(columns | {PART: np.full(len(lines.owners), part, np.int32)})


def _summable(calendar: Calendar) -> Calendar:
    """With the actuals joined, and with only the history of the series that were forecast."""
    setting, units, open_rows = calendar.setting, calendar.units, None
    if not len(units):
        empty = units.having(setting.layout.actual, np.empty(0))
        calendar = replace(calendar, units=empty, actuals=None)
    elif PART not in setting.layout.series:  # partial sums were checked when they were made
        _refuse_ambiguous(calendar)
    if calendar.actuals:
        if not setting.grain or (values := actuals_by_period(calendar)) is None:
            joined = join(calendar)
            values, open_rows = joined.values, ~joined.absent
        calendar = replace(calendar, units=units.having(setting.layout.actual, values))
    facts, units = calendar.facts, with_attributes(calendar, calendar.units)
    history = calendar.history if setting.scaled else None
    calendar = replace(
        calendar, units=units, actuals=None, history=history, whole_facts=lambda: facts
    )
    if setting.absent == "closed" and open_rows is not None and not open_rows.all():
        left = np.flatnonzero(np.logical_or.reduceat(open_rows, units.offsets[:-1]))
        calendar = calendar.narrowed(units.only(open_rows, *summed_columns(setting)), left)
    return replace(calendar, history=calendar.history and _forecast_only(calendar.history))


def _forecast_only(past: Past) -> Past:
    used = np.zeros(len(past.lines), bool)
    used[past.series[past.found]] = True
    if used.all():
        return past
    lines = past.lines.only(used.repeat(past.lines.lengths), [past.column])
    return Past(lines, past.column, past.for_units(used.cumsum() - 1, -1))


def _refuse_ambiguous(calendar: Calendar) -> None:
    """A sum would hide an absent row or a negative weight, so each series is looked at first."""
    setting, units, facts = calendar.setting, calendar.units, calendar.facts
    if units.times is None and (units.lengths > 1).any():
        raise ValueError("hierarchy= adds up the rows of one time: name that column with time=")
    if name := setting.layout.weights:
        for place in np.flatnonzero(units.numbers(name) < 0)[:1]:
            raise ValueError(
                f"weights must be at least 0, but {name} is {units.numbers(name)[place]}"
                f"{units.describe(int(units.owner(place)))}"
            )
    periodic = False
    if setting.grain:
        periodic = any(map(Periods(calendar).own_step, (facts.forecasts, facts.history)))
        refuse_uneven_forecasts(calendar)
        _refuse_other_midnights(calendar)
    if not setting.scaled:
        return
    if not periodic:
        History(calendar).refuse_another_step()
    if setting.layout.hierarchy:  # a series is part of the history of later forecasts of its sum
        clock, count = calendar.clock, len(units)
        firsts, cutoffs = (e.last_tick(clock).repeat(count) for e in (facts.firsts, facts.cutoffs))
        calendar = replace(
            calendar,
            cutoffs=None if calendar.cutoffs is None else clock.times(cutoffs),
            history_before=None if units.times is None else firsts,
        )
    History(calendar).refuse_uneven()


def _refuse_other_midnights(calendar: Calendar) -> None:
    """A time that has lost its zone may be on another date in UTC, and in another period."""
    units, clock, step = calendar.units, calendar.clock, calendar.step
    if clock.in_utc and is_text((written := units.column(str(units.time))).type):
        written = written.unique().cast(pa.string())
        for time in written.filter(pc.match_substring_regex(written, OFF_UTC))[:1].to_pylist():
            raise ValueError(
                f"{units.time} {time!r} has an offset but no zone to sum its dates in: convert the"
                " text to timestamps in their own zone"
            )
    if clock.day and step and step.length >= clock.day:
        calendar.refuse_late_midnights("grain=")
