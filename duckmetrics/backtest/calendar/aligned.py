"""The forecasts, the actuals and the history of some whole series, on one clock."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...inputs.arrow_types import is_numeric, is_text
from ...inputs.chunks import whole
from ...kernels.lists import Array
from ..columns.layout import HistoryLayout
from ..rows.arranging import timelines_of
from ..rows.clock import Clock, ordinal, sort_of
from ..rows.key_codes import number_rows
from ..rows.timelines import Timelines, key_codes
from ..setting import Setting
from .facts import Extent, Facts, is_monthly, is_weekend
from .past import Past, matches
from .steps import SHORTEST_MONTH, Step

ACTUALS = "table of actuals"  # in errors
EVIDENT = 4  # fewer rows than this may be evenly spaced by chance
EARLIEST_MIDNIGHT = 11  # the hour in UTC at which a summer's day starts in New Zealand
_SUNDAY_TO_THURSDAY, _FRIDAY = 0b1001111, 0b0010000  # as in `Extent.days`


@dataclass(frozen=True, eq=False)
class Calendar:
    setting: Setting
    clock: Clock
    units: Timelines
    cutoffs: pa.Array | None  # for each unit, if they are times
    actuals: Past | None
    history: Past | None
    whole_facts: Callable[[], Facts] | None  # None if its own are the whole input's
    history_before: Array | None = None  # for each unit, if not its first time

    @classmethod
    def read(
        cls,
        setting: Setting,
        units: Timelines,
        history: pa.Table | None,
        actuals: pa.Table | None,
        facts: Callable[[], Facts] | None,
    ) -> Calendar:
        layout = setting.layout
        given = {ACTUALS: (actuals, setting.actuals), "history": (history, setting.history)}
        tables: dict[str, tuple[Timelines, HistoryLayout]] = {
            name: (timelines_of(name, rows, parts.series, parts.time, setting.threads), parts)
            for name, (rows, parts) in given.items()
            if parts
        }
        cutoffs = cutoff_times(setting, units)
        columns = {f"column {layout.time!r}": units.times, f"column {layout.cutoff!r}": cutoffs}
        columns |= {f"the {name}'s {t.time!r}": t.times for name, (t, _) in tables.items()}
        clock = Clock.shared({name: times for name, times in columns.items() if times is not None})
        pasts = {
            name: Past(lines.on(clock), parts.actual, matches(units, layout.series, lines))
            for name, (lines, parts) in tables.items()
        }
        past = pasts.get("history") or pasts.get(ACTUALS)
        return cls(setting, clock, units.on(clock), cutoffs, pasts.get(ACTUALS), past, facts)

    def narrowed(self, units: Timelines, kept: Array) -> Calendar:
        """With other rows, for only these of its units."""
        past = self.history
        return replace(
            self,
            units=units,
            cutoffs=None if self.cutoffs is None else self.cutoffs.take(kept),
            history=past and replace(past, series=past.series[kept]),
            history_before=None if self.history_before is None else self.history_before[kept],
        )

    @cached_property
    def series(self) -> Array:
        """A code for each unit's series."""
        return key_codes(self.units, self.setting.layout.series)

    @cached_property
    def has_cutoff(self) -> Array:
        if self.cutoffs is None:
            return np.zeros(len(self.units), bool)
        return np.asarray(self.cutoffs.is_valid().to_numpy(zero_copy_only=False))

    @cached_property
    def cutoff_ticks(self) -> Array:
        """The first time stands in where there is no cutoff."""
        if self.cutoffs is None:
            return self.units.first_ticks
        return np.where(self.has_cutoff, self.clock.ticks(self.cutoffs), self.units.first_ticks)

    @cached_property
    def facts(self) -> Facts:
        facts = self.whole_facts() if self.whole_facts else self.own_facts
        return facts.with_monthly_folds()

    @cached_property
    def own_facts(self) -> Facts:
        units, dated = self.units, self.has_cutoff
        forecasts = Extent.of(units)
        if is_weekend(self.clock, self.cutoff_ticks, units.first_ticks).any():
            forecasts = replace(forecasts, skips_weekend=True)
        pasts = {
            past: Extent.of(past.lines, bool(past.found.any())) if past else Extent()
            for past in {self.actuals, self.history}
        }
        timed = np.full(len(units), units.times is not None)
        firsts = self._between_units(units.first_ticks, timed)
        cutoffs = self._between_units(self.cutoff_ticks, dated)
        return Facts(forecasts, firsts, cutoffs, pasts[self.actuals], pasts[self.history])

    @cached_property
    def given_step(self) -> Step | None:
        step = self.setting.step
        return None if step is None or not len(self.units) else Step.given(step, self.clock)

    @cached_property
    def step(self) -> Step | None:
        """The table's. There is none if no series has two times."""
        if self.given_step:
            return self.given_step
        facts, step = self.facts, self.facts.step(self.clock)
        # Weekdays east of Greenwich look like these in UTC, and their weekends would be filled.
        days = (facts.forecasts + facts.actuals + facts.history).days & ~_FRIDAY
        is_daily = step and step.length == self.clock.day
        if self.setting.fills and is_daily and days == _SUNDAY_TO_THURSDAY:
            self.refuse_late_midnights("absent=")
        return step

    def refuse_late_midnights(self, keyword: str) -> None:
        """A day east of Greenwich starts on the date before in UTC."""
        if not ((day := self.clock.day) and self.clock.in_utc):
            return
        for lines in (self.units, *(past.lines for past in (self.actuals, self.history) if past)):
            quarter_hours, rest = np.divmod(lines.ticks % day, day // 96)
            for tick in lines.ticks[(quarter_hours >= 4 * EARLIEST_MIDNIGHT) & (rest == 0)][:1]:
                raise ValueError(
                    f"{keyword} needs each row's date, but {lines.time} {self.clock.show(tick)} may"
                    " be the next day's midnight in another zone: write the times as dates, or in"
                    " their own zone (for CSV or a DuckDB table, SET TimeZone on the connection)"
                )

    @cached_property
    def steps(self) -> Step | None:
        """Each unit's: a series that is plainly on a step of its own keeps it."""
        if self.step is None or self.setting.absent or self.given_step:
            return self.step
        shortest, evident, monthly = self.forecast_gaps
        weekdays = self.step.skips_days
        if past := self.actuals or self.history:
            gaps, is_evident, is_by_month = _gaps(past.lines)
            shortest = np.minimum(shortest, past.for_units(gaps, np.inf))
            evident = evident | past.for_units(is_evident)
            monthly = monthly & past.for_units(is_by_month, True)
            weekdays = weekdays | past.for_units(past.lines.spacing.weekdays)
        own = Step.of_gaps(self.clock, np.where(evident, shortest, 1), monthly, weekdays)
        differs = (own.length != self.step.length) | (own.skips_days != self.step.skips_days)
        return own.where(evident, self.step) if (evident & differs).any() else self.step

    @cached_property
    def forecast_gaps(self) -> tuple[Array, Array, Array]:
        """For each unit, `_gaps` over all the units of its series."""

        def over_series(choose: np.ufunc, values: Array) -> Array:
            found = np.empty_like(values)
            found[self.series] = values
            choose.at(found, self.series, values)
            return found.take(self.series)

        shortest, evident, monthly = _gaps(self.units)
        return (
            over_series(np.minimum, shortest),
            over_series(np.maximum, evident),
            over_series(np.minimum, monthly),
        )

    def _between_units(self, ticks: Array, kept: Array) -> Extent:
        """Of a time for each unit, series by series."""
        if not kept.any():
            return Extent()
        if (self.units.lengths > 1).any():  # then these gaps are not needed
            return Extent(last=ticks[kept].max().item() * self.clock.tick)
        pairs = pa.table({"series": self.series, "time": self.clock.times(ticks)}).filter(kept)
        rows = number_rows(list(map(whole, pairs.columns)), len(pairs), 1)[1]
        return Extent.of(timelines_of("data", pairs.take(rows), ["series"], "time", 1))


def _gaps(lines: Timelines) -> tuple[Array, Array, Array]:
    """Each timeline's shortest gap, whether that is plainly its step, and if it may be months."""
    gaps, day = lines.spacing.shortest, lines.clock.day
    shortest = np.where(gaps > 0, gaps, np.inf)
    long = day is not None and (gaps >= SHORTEST_MONTH * day).any()
    monthly = is_monthly(lines) if long else np.ones(len(lines), bool)
    return shortest, lines.spacing.even & (lines.lengths >= EVIDENT), monthly


def cutoff_times(setting: Setting, units: Timelines) -> pa.Array | None:
    """None if they are only labels: folds, words such as "run 2", or numbers beside dates."""
    layout, times = setting.layout, units.times
    if layout.cutoff is None or layout.cutoff_is_label:
        return None
    cutoffs = whole(units.keys.column(layout.cutoff))
    if times is None:
        return ordinal(layout.cutoff, cutoffs) if setting.has_history else None
    if cutoffs.null_count == len(cutoffs) and not is_numeric(cutoffs.type):
        return pa.nulls(len(cutoffs), times.type)
    words = r"^\pL\D*\d{0,3}$"
    if is_text(cutoffs.type) and pc.all(pc.match_substring_regex(cutoffs, words)).as_py():
        return None
    try:
        cutoffs = ordinal(layout.cutoff, cutoffs)
    except ValueError:
        if setting.scaled:  # an unread cutoff would let the future into a scale
            raise
        return None
    # A scale is refused if the two are times that cannot be compared.
    sort = is_numeric if setting.scaled else sort_of
    return cutoffs if sort(cutoffs.type) == sort(times.type) else None
