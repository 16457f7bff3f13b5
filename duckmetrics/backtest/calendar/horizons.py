"""How many steps ahead each forecast is."""

import numpy as np

from ...inputs.arrow_types import is_text
from ...inputs.chunks import whole
from ...inputs.spellings import all_match
from ...kernels.lists import Array, offsets_of
from ..rows.clock import Clock, ordinal, refuse_unlike
from .actuals import Joined
from .aligned import Calendar
from .gaps import DIFFERENT, refuse_coded_dates
from .history import History
from .steps import EXACT, Step


def horizons(calendar: Calendar, joined: Joined | None) -> Array:
    """For each place of the units."""
    units, dated = calendar.units, calendar.has_cutoff
    owners = units.owners
    row = np.arange(len(owners)) - units.offsets[owners]
    if calendar.setting.absent == "closed":
        return row + 1 if joined is None else _among_open_rows(calendar, joined)
    _refuse_unread_cutoffs(calendar)
    if (steps := calendar.steps) is None or not len(owners):
        return row + 1
    if calendar.history and not calendar.actuals:  # its step is taken for the forecasts'
        History(calendar).refuse_another_step()
    cutoffs, firsts = calendar.cutoff_ticks, units.first_ticks
    refuse_coded_dates(calendar, units, cutoffs, units.last_ticks)
    ahead = steps.count(cutoffs, firsts)
    from_first, off = steps[owners].places(firsts[owners], units.ticks)
    found = np.where(dated, _rounded_up(ahead), 1)[owners] + from_first
    if off.any():
        exact = _rounded_up(steps[owners].count(cutoffs[owners], units.ticks))
        found = np.where(off & dated[owners], exact, found)
    # Even rows whose gaps differ, as on a 4-4-5 calendar, are one step each.
    ragged = np.logical_or.reduceat(off, units.offsets[:-1]) | _has_ragged_past(calendar, steps)
    if (ragged := ragged & units.spacing.even).any():
        found = np.where(ragged[owners], np.rint(ahead).clip(1)[owners] + row, found)
    return np.asarray(found, np.int64)


def _has_ragged_past(calendar: Calendar, steps: Step) -> Array | bool:
    """A few forecasts may not show it, with the long gap between their cutoff and the first."""
    past, day = calendar.actuals or calendar.history, calendar.clock.day
    if not (past and day) or calendar.setting.absent or calendar.given_step:
        return False
    gaps = past.lines.spacing
    ragged = past.for_units(gaps.even & ~gaps.weekdays & (gaps.longest - gaps.shortest >= day))
    no_gap = calendar.units.spacing.longest < DIFFERENT * steps.length
    return np.asarray(ragged & no_gap & (steps.months == 0))


def _refuse_unread_cutoffs(calendar: Calendar) -> None:
    """Dates that cannot be read, or be set against the times, must not pass for mere labels."""
    layout, clock = calendar.setting.layout, calendar.clock
    if not (layout.cutoff and clock.day) or layout.cutoff_is_label or calendar.cutoffs is not None:
        return
    cutoffs = whole(calendar.units.keys.column(layout.cutoff))
    if is_text(cutoffs.type) and all_match(cutoffs.cast("string"), r"\d+[-/.]\d+[-/.]\d+([ T].*)?"):
        cutoffs = ordinal(layout.cutoff, cutoffs)
    if Clock(cutoffs.type).day:
        time, cutoff = (f"column {name!r}" for name in (layout.time, layout.cutoff))
        refuse_unlike({time: clock.kind, cutoff: cutoffs.type})


def _rounded_up(steps: Array) -> Array:
    return np.asarray(np.ceil(steps - EXACT))


def _among_open_rows(calendar: Calendar, joined: Joined) -> Array:
    """The calendar is the series' actuals, and then the forecasts that are not yet due."""
    units, past = calendar.units, calendar.actuals
    assert past
    after_cutoff = past.stop(np.less_equal, calendar.cutoff_ticks)
    starts = np.where(calendar.has_cutoff, after_cutoff, joined.starts)
    not_due = offsets_of(~joined.found & ~joined.absent)
    earlier = not_due[:-1] - not_due[units.offsets[units.owners]]
    return np.asarray(1 + joined.rows - starts[units.owners] + earlier)
