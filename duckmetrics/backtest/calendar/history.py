"""The part of a history that each forecast may be scaled by."""

from functools import cached_property
from itertools import pairwise

import numpy as np

from ...kernels.calendar import Spacing
from ...kernels.lists import BLOCK, Array, Lists, distinct, offsets_of, run_all
from ...kernels.scales import scales_up_to
from ...language.parameters import Scale
from ..rows.timelines import values_at
from .aligned import Calendar
from .gaps import (
    filled,
    refuse_another_step,
    refuse_coded_dates,
    refuse_huge_fill,
    refuse_other_series,
    refuse_uneven,
)
from .steps import EXACT, Step


class History:
    """A unit's rows run from `starts` up to `ends`: to its cutoff, and before its forecasts."""

    def __init__(self, calendar: Calendar) -> None:
        assert calendar.history
        self.calendar, self.past = calendar, (past := calendar.history)
        refuse_other_series(calendar, past)
        self.firsts = past.lines.offsets[:-1]  # for each timeline
        if calendar.setting.trim_zeros:
            self.firsts = _past_zeros(past.values, self.firsts, past.lines.offsets[1:])
        self.starts, ends = past.for_units(self.firsts), past.spans[1]
        self.before = calendar.history_before
        if self.before is None and calendar.units.times is not None:
            self.before = calendar.units.first_ticks
        if self.before is not None:
            ends = past.stop(np.less, self.before)
        if calendar.cutoffs is not None:
            ends = np.minimum(ends, past.stop(np.less_equal, calendar.cutoff_ticks))
            ends *= calendar.has_cutoff
        self.ends = np.maximum(ends, self.starts)

    @cached_property
    def _lasts(self) -> Array:
        """For each timeline, the end of the rows that any unit uses. No others are looked at."""
        return self.past.extreme(np.maximum, self.ends, self.firsts)

    @cached_property
    def _spacing(self) -> Spacing:
        return self.past.lines.spacing_of(self.firsts, self._lasts)

    def refuse_uneven(self) -> None:
        if self.calendar.setting.absent is None:
            refuse_uneven(self.past.lines, self.firsts, self._lasts, self._spacing)

    def refuse_another_step(self) -> None:
        if self.calendar.setting.absent is None:
            refuse_another_step(self.calendar, self.past, self.firsts, self._spacing)

    def scales(self, scales: tuple[Scale, ...]) -> dict[str, Array]:
        self.refuse_uneven()
        self.refuse_another_step()
        setting, lines = self.calendar.setting, self.past.lines
        if setting.fills and (step := self.calendar.step) and (self.ends > self.starts).any():
            return self._filled_scales(scales, step)
        values = Lists(self.past.values, distinct(lines.offsets, self.firsts))
        return scales_up_to(scales, values, self.starts, self.ends, setting.period, setting.threads)

    def recent(self, unit: int, count: int) -> tuple[Array, Array] | None:
        """The last times and values of a unit's history, absent rows among them, for a chart."""
        past, setting = self.past, self.calendar.setting
        rows = slice(self.starts[unit], self.ends[unit])
        ticks, values = past.lines.ticks[rows], past.values[rows]
        if len(ticks) and setting.fills and (step := self.calendar.step):
            size = self._filled_lengths(values_at(past.lines.ticks, self.starts), step)[unit]
            places, wanted = step.places(ticks[:1], ticks)[0], np.arange(max(size - count, 0), size)
            at = places.searchsorted(wanted).clip(max=len(places) - 1)
            values = np.where(places[at] == wanted, values[at], setting.filler)
            # Between the rows that there are, which is near enough for months and weekdays.
            end = ticks[-1] + (size - places[-1]) * step.length
            ticks = np.interp(wanted, np.r_[places, size], np.r_[ticks, end]).astype(ticks.dtype)
        return (past.lines.clock.plain(ticks[-count:]), values[-count:]) if len(ticks) else None

    def _filled_scales(self, scales: tuple[Scale, ...], step: Step) -> dict[str, Array]:
        """A few series are filled at a time, so that a sparse table is never held dense."""
        past, firsts, setting = self.past, self.firsts, self.calendar.setting
        origins = values_at(past.lines.ticks, firsts)
        lengths = self._filled_lengths(past.for_units(origins), step)
        sizes = past.extreme(np.maximum, lengths, np.zeros_like(firsts))
        refuse_coded_dates(self.calendar, past.lines, origins, origins + (sizes - 1) * step.length)
        refuse_huge_fill(past.lines, origins, sizes, step)
        units = np.argsort(past.series, kind="stable")
        in_turn = past.series[units]
        found = {scale.name: np.full(len(units), np.nan) for scale in scales}

        def scale_some(bounds: tuple[int, int]) -> None:
            some, own = slice(*bounds), units[slice(*np.searchsorted(in_turn, bounds))]
            spans = firsts[some], self._lasts[some], origins[some], sizes[some]
            values = filled(self.calendar, past, *spans)
            starts = values.offsets[past.series[own] - some.start]
            scaled = scales_up_to(scales, values, starts, starts + lengths[own], setting.period, 1)
            for name, each in scaled.items():
                found[name][own] = each

        offsets = offsets_of(sizes)
        cuts = np.searchsorted(offsets, np.arange(0, offsets[-1], 2 * BLOCK))
        run_all(scale_some, list(pairwise(distinct(cuts, np.array([len(sizes)])))), setting.threads)
        return found

    def _filled_lengths(self, origins: Array, step: Step) -> Array:
        """The steps in each unit's history, which may go on past its last row."""
        calendar, ticks = self.calendar, self.past.lines.ticks
        until = calendar.facts.history.last_tick(calendar.clock).repeat(len(origins))
        if calendar.cutoffs is not None:
            until = np.minimum(until, calendar.cutoff_ticks)
        lengths = np.floor(step.count(origins, until, to_month_end=True) + EXACT) + 1
        if self.before is not None:
            lengths = np.minimum(lengths, np.ceil(step.count(origins, self.before) - EXACT))
        # A row that is only near its step still counts if it is early enough, and never if not.
        last, following = (
            step.places(origins, values_at(ticks, self.ends + at))[0] for at in (-1, 0)
        )
        lengths = np.where(self.ends < self.past.spans[1], np.minimum(lengths, following), lengths)
        return np.where(self.ends > self.starts, np.maximum(lengths, last + 1), 0).astype(np.int64)


def _past_zeros(values: Array, starts: Array, ends: Array) -> Array:
    """The first place of each span whose value is neither zero nor missing, or else its end."""
    found, open_spans, width = starts.copy(), np.flatnonzero(starts < ends), 1
    while len(open_spans):
        ahead = abs(values.take(found[open_spans, None] + np.arange(width), mode="clip")) > 0
        settled = ahead.any(axis=1)
        found[open_spans] += np.where(settled, ahead.argmax(axis=1), width)
        open_spans, width = open_spans[~settled & (found[open_spans] < ends[open_spans])], 2 * width
    return np.minimum(found, ends)
