"""How many steps ahead each forecast is."""

import numpy as np

from ...kernels.lists import Array, offsets_of
from ..rows.clock import Clock, refuse_unlike
from .actuals import Joined
from .aligned import Calendar
from .gaps import refuse_coded_dates
from .history import History
from .steps import EXACT


def horizons(calendar: Calendar, joined: Joined | None) -> Array:
    """For each place of the units."""
    units, dated = calendar.units, calendar.has_cutoff
    owners = units.owners
    row = np.arange(len(owners)) - units.offsets[owners]
    if calendar.setting.absent == "closed":
        return row + 1 if joined is None else _among_open_rows(calendar, joined)
    _refuse_unlike_cutoffs(calendar)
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
        ragged = np.logical_or.reduceat(off, units.offsets[:-1]) & units.spacing.even
        found = np.where(ragged[owners], np.rint(ahead).clip(1)[owners] + row, found)
    return np.asarray(found, np.int64)


def _refuse_unlike_cutoffs(calendar: Calendar) -> None:
    """A cutoff with a zone beside times with none is no mere label, yet no distance is known."""
    layout, clock = calendar.setting.layout, calendar.clock
    if layout.cutoff and not layout.cutoff_is_label and calendar.cutoffs is None and clock.day:
        kind = calendar.units.keys.column(layout.cutoff).type
        if Clock(kind).day:
            refuse_unlike(
                {f"column {layout.time!r}": clock.kind, f"column {layout.cutoff!r}": kind}
            )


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
