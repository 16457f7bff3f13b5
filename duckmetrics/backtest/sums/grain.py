"""Rows summed over time, to whole weeks, months, quarters or years."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from ...kernels.calendar import MONDAY
from ...kernels.lists import Array
from ..asking.options import Span
from ..calendar.aligned import Calendar
from ..calendar.facts import Extent, Facts
from ..calendar.gaps import DIFFERENT, refuse_uneven_forecasts
from ..calendar.history import History
from ..calendar.past import Past
from ..calendar.steps import EXACT, Step
from ..rows.clock import DAY, Clock, first_days, months_of
from ..rows.timelines import Timelines, values_at
from .totals import summed_columns, totals

SPANS = {
    "week": Span(7, "day"),
    "month": Span(1, "month"),
    "quarter": Span(3, "month"),
    "year": Span(12, "month"),
}
DATES = Clock(pa.date32())


@dataclass(frozen=True)
class Sums:
    """A row for each period that a timeline has rows in, and which parts of the period it has."""

    lines: Timelines
    starts: Array  # the place of each period's first row
    opens: Array
    full: Array
    closes: Array

    @property
    def whole(self) -> Array:
        return np.asarray(self.opens & self.full & self.closes)


@dataclass(frozen=True)
class Periods:
    """A period is dated by its first day."""

    calendar: Calendar

    def __post_init__(self) -> None:
        if self.calendar.clock.day is None:
            raise ValueError(f"grain= needs dates, and {self.calendar.units.time!r} holds none")

    @property
    def span(self) -> Span:
        return SPANS[str(self.calendar.setting.grain)]

    def of(self, ticks: Array, later: int = 0) -> Array:
        """The period that holds each time, or one that many later."""
        days, (size, unit) = self.calendar.clock.days(ticks), self.span
        if unit == "day":
            return np.asarray(((days + MONDAY) // size + later) * size - MONDAY)
        return first_days((months_of(days) // size + later) * size)

    def own_step(self, extent: Extent) -> Step | None:
        """A table's step, if some table's rows are calendar periods already, and others' not."""
        own, shared = extent.step(self.calendar.clock), self.calendar.step
        if own and own.months in (3, 12) and extent is self.calendar.facts.forecasts:
            return self.calendar.given_step or own
        if shared and self._is_period(shared):
            return own if own and DIFFERENT * own.length <= shared.length else shared
        return own if own and self._is_period(own) else None

    def _is_period(self, step: Step) -> bool:
        is_week = self.span.unit == "day" and step.length == 7 * (step.clock.day or 0)
        return bool(step.months or is_week)

    def steps(self, extent: Extent) -> Step:
        """For each unit, that of its rows in the table with this extent."""
        calendar, grain = self.calendar, self.calendar.setting.grain
        if (step := self.own_step(extent) or calendar.steps) is None:
            raise ValueError(f"one row does not show what a whole {grain} is: pass step=")
        whole = Step.given(self.span, calendar.clock)
        if np.any(step.length > whole.length) or np.any(whole.months % np.maximum(step.months, 1)):
            longest = step[int(np.argmax(step.length))]
            raise ValueError(f"rows that are {longest} apart do not add up to grain={grain!r}")
        if calendar.setting.absent == "closed":  # on the days of the week that never have a row
            days = calendar.facts.actuals.days or (extent + calendar.facts.history).days
            step = replace(step, skips_days=step.length == calendar.clock.day, open_days=days)
        return step

    def ends(self, ticks: Array, step: Step) -> tuple[Array, Array]:
        """Whether a row at each time is the first step of its period, and whether the last."""
        clock = self.calendar.clock
        wall = Clock(pa.timestamp(clock.kind.unit)) if clock.zoned else clock
        step, shown, day = replace(step, clock=wall), clock.wall(ticks), np.int64(clock.day or 0)
        begin, end = self.of(ticks) * day, self.of(ticks, 1) * day
        return step.count(begin, shown) < 1 - EXACT, step.count(shown, end) <= 1 + EXACT

    def last_whole(self, ticks: Array, step: Step) -> Array:
        """The last period that is over at each time."""
        return np.where(self.ends(ticks, step)[1], self.of(ticks), self.of(ticks, -1))

    def summed(
        self, lines: Timelines, step: Step, numbers: Sequence[str], labels: Sequence[str] = ()
    ) -> Sums:
        periods = self.of(lines.ticks)
        begins = np.ones(len(periods) + 1, bool)
        np.not_equal(periods[1:], periods[:-1], out=begins[1:-1])
        begins[lines.offsets] = True
        bounds = np.flatnonzero(begins)
        starts, rows, offsets = bounds[:-1], np.diff(bounds), np.searchsorted(bounds, lines.offsets)
        columns = totals(lines, np.arange(len(rows)).repeat(rows), len(rows), numbers, labels)
        dated = replace(lines, times=DATES.times(starts[:0]))
        sums = dated.rebuilt(lines.keys, offsets, periods[starts], columns)
        step, first, last = step[sums.owners], lines.ticks[starts], lines.ticks[bounds[1:] - 1]
        # Where no absent row is unknown, only a timeline's own ends can cut a period short.
        absent = self.calendar.setting.absent
        sure = lines.spacing.even[sums.owners] if absent is None else np.array(absent != "missing")
        place = np.arange(len(rows))
        opens = sure & (place > offsets[sums.owners])
        closes = sure & (place + 1 < offsets[sums.owners + 1])
        unsure = np.flatnonzero(~(opens & closes))
        opens[unsure] |= self.ends(first[unsure], step[unsure])[0]
        closes[unsure] |= self.ends(last[unsure], step[unsure])[1]
        full = sure | (step.places(first, last)[0] + 1 == rows)
        return Sums(sums, starts, opens, full, closes)

    def past(self, past: Past, extent: Extent, first_is_part: bool) -> tuple[Past, Extent]:
        calendar, step = self.calendar, self.steps(extent)
        sums = self.summed(past.lines, step[past.units], [past.column])
        last = -np.inf
        if extent.last > last:
            last = self.last_whole(extent.last_tick(calendar.clock), step[:1]).item()
        kept, lines = sums.whole, sums.lines
        if calendar.setting.absent == "zero":  # zeros follow its first period, so that must stay
            kept, known = lines.ticks <= last, sums.opens | (not first_is_part)
            lines = lines.having(past.column, np.where(known, lines.numbers(past.column), np.nan))
        lines = lines.only(kept, [past.column], keep_empty=True)
        return replace(past, lines=lines), replace(extent, last=last * DAY)

    def calendar_of(self, facts: Facts) -> Calendar:
        """One whose step is a period, for the caller to give its rows."""
        setting = replace(self.calendar.setting, step=self.span)
        return replace(self.calendar, setting=setting, clock=DATES, whole_facts=lambda: facts)


def in_periods(calendar: Calendar) -> Calendar:
    """The whole periods of each unit, and of its history."""
    periods, units, facts = Periods(calendar), calendar.units, calendar.facts
    refuse_uneven_forecasts(calendar)
    step, columns = periods.steps(facts.forecasts), summed_columns(calendar.setting)
    sums = periods.summed(units, step, *columns)
    cutoff_days = calendar.clock.days(calendar.cutoff_ticks)
    if calendar.setting.absent == "closed":  # whatever lies between a cutoff and the first row
        sums = replace(sums, opens=sums.opens | (cutoff_days[sums.lines.owners] < sums.lines.ticks))
    kept, history, before, cutoffs = sums.whole, None, None, None
    if calendar.history:
        history, extent = periods.past(calendar.history, facts.history, first_is_part=True)
        before = _first_unknown(periods, periods.steps(facts.history))
        facts = replace(facts, history=extent)
    if calendar.cutoffs is not None:
        dates = cutoff_days.astype(np.int32)
        cutoffs = pa.array(dates, DATES.kind, mask=~calendar.has_cutoff)
    left = np.flatnonzero(np.logical_or.reduceat(kept, sums.lines.offsets[:-1]))
    summed = replace(
        periods.calendar_of(facts), cutoffs=cutoffs, history=history, history_before=before
    )
    return summed.narrowed(sums.lines.only(kept, *columns), left)


def _first_unknown(periods: Periods, step: Step) -> Array:
    """For each unit, the first period that was not over when it was forecast."""
    calendar, history = periods.calendar, History(periods.calendar)
    found = periods.of(calendar.units.first_ticks)
    over = periods.ends(calendar.cutoff_ticks, step)[1]
    found = np.where(over, found, np.minimum(found, periods.of(calendar.cutoff_ticks)))
    unseen = periods.of(values_at(history.past.lines.ticks, history.ends))
    return np.where(history.ends < history.past.spans[1], np.minimum(found, unseen), found)
