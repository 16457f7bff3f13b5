"""Each forecast's actual value, from a table of their own."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ...kernels.lists import Array, block_bounds, run_all
from ..rows.timelines import Timelines, values_at
from .aligned import EVIDENT, Calendar
from .gaps import (
    CHOICES,
    DIFFERENT,
    how_to_sum,
    refuse_another_step,
    refuse_off_step,
    refuse_other_series,
)
from .past import Past, bisect
from .steps import Step


@dataclass(frozen=True)
class Joined:
    """Arrays with an entry for each forecast, but for `starts` and `ends`."""

    values: Array
    rows: Array  # the first row of its series that is not earlier
    found: Array  # whether that row is at its time
    absent: Array  # whether it has no row, though it is due
    starts: Array  # for each unit, the rows of its series from its first time
    ends: Array  # ... to its last


def join(calendar: Calendar) -> Joined:
    past, units, absent = calendar.actuals, calendar.units, calendar.setting.absent
    assert past
    refuse_other_series(calendar, past)
    starts, ends = past.stop(np.less, units.first_ticks), past.stop(np.less_equal, units.last_ticks)
    ticks, known, size = past.lines.ticks, past.values, len(units.ticks)
    values, rows, found = np.empty(size), np.empty(size, np.int64), np.empty(size, bool)

    def look_up(bounds: tuple[int, int]) -> None:
        some, part = slice(*bounds), slice(*units.offsets[list(bounds)])
        lengths, wanted = units.lengths[some], units.ticks[part]
        low, high = starts[some].repeat(lengths), ends[some].repeat(lengths)
        # Where no row is absent, a unit's actuals follow one another as its forecasts do.
        guess = (starts[some] - units.offsets[some]).repeat(lengths) + np.r_[part]
        rows[part] = bisect(ticks, low, high, np.less, wanted, np.minimum(guess, high))
        found[part] = (rows[part] < high) & (values_at(ticks, rows[part]) == wanted)
        values[part] = np.where(found[part], values_at(known, rows[part]), np.nan)

    run_all(look_up, list(pairwise(block_bounds(units.offsets))), units.threads)
    if calendar.given_step or size == len(units) or (ends - starts != units.lengths).any():
        _refuse_other_periods(calendar, past)
    if absent is None:
        _refuse_finer_rows(calendar, past, starts, ends)
    lacking = ~found
    if lacking.any():
        lacking &= units.ticks <= calendar.facts.actuals.last_tick(calendar.clock)
    if lacking.any():
        _refuse_absent(calendar, past, lacking, rows)
        if absent == "zero":
            values[lacking] = 0
    return Joined(values, rows, found, lacking, starts, ends)


def _refuse_other_periods(calendar: Calendar, past: Past) -> None:
    """A month's total must not meet the value of its first day, whatever an absent row is."""
    facts, clock, given = calendar.facts, calendar.clock, calendar.given_step
    own, theirs = given or facts.forecasts.step(clock), facts.actuals.step(clock)
    if not (own and theirs):
        return
    if own.length >= DIFFERENT * theirs.length:
        finer, in_months = theirs, own.months and not theirs.months
        is_plain = given or in_months or _keeps_to(calendar.units, own, EVIDENT - 1)
    else:  # sparse sales are far apart too, so it takes more to tell
        finer, in_days = own, clock.day and own.length <= clock.day
        is_plain = not given and theirs.length >= DIFFERENT * own.length
        is_plain &= _keeps_to(
            past.lines, theirs, EVIDENT, bool(in_days) and facts.actuals.in_periods
        )
    if is_plain:
        raise ValueError(
            f"the forecasts have a step of {own}, and the {past.lines.name} one of {theirs}:"
            f" {how_to_sum(calendar)}, or if each row is for {finer} alone, say so with step="
        )


def _keeps_to(lines: Timelines, step: Step, rows: int, despite_gaps: bool = False) -> bool:
    """Whether there are enough rows to show that each is a day, week, month, quarter or year."""
    is_period = step.months in (1, 3, 12) or step.length / (step.clock.day or np.inf) in (1, 7)
    is_regular = despite_gaps or lines.spacing.even.all()
    return bool(is_period and is_regular and lines.lengths.max(initial=0) >= rows)


def _refuse_finer_rows(calendar: Calendar, past: Past, starts: Array, ends: Array) -> None:
    """With no `absent`, each series must be on its forecasts' step."""
    if calendar.given_step:  # then a single forecast shows it, beside the rows next to its own
        starts, ends = np.maximum(starts - 1, past.spans[0]), np.minimum(ends + 1, past.spans[1])
    if (ends - starts > calendar.units.lengths).any():
        first = past.extreme(np.minimum, starts, past.lines.offsets[1:])
        spacing = past.lines.spacing_of(first, past.extreme(np.maximum, ends, first))
        refuse_another_step(calendar, past, first, spacing)


def _refuse_absent(calendar: Calendar, past: Past, lacking: Array, rows: Array) -> None:
    """Unless `absent` says what these are, and they lie where a row could have been."""
    units, show = calendar.units, calendar.clock.show
    _refuse_dated_apart(calendar, past, np.flatnonzero(lacking), rows)
    if calendar.setting.absent is None:
        place = int(lacking.argmax())
        last = show(calendar.facts.actuals.last_tick(calendar.clock)[0])
        raise ValueError(
            f"the actuals run to {last}, but have no row at {show(units.ticks[place])}"
            f"{units.describe(int(units.owner(place)))}: {CHOICES}"
        )
    if calendar.setting.fills and (step := calendar.step):
        # Weeks dated by their Monday in one table and their Sunday in the other would never meet.
        origins = past.for_units(past.lines.first_ticks)
        lacks = np.logical_or.reduceat(lacking, units.offsets[:-1])
        off = step.places(origins, units.first_ticks)[1] & past.found & lacks
        for unit in np.flatnonzero(off)[:1]:
            refuse_off_step(units, units.offsets[unit], origins[unit], step)


def _refuse_dated_apart(calendar: Calendar, past: Past, places: Array, rows: Array) -> None:
    """Months dated by their first day in one table and their last in the other lack no row."""
    units, step, clock = calendar.units, calendar.step, calendar.clock
    if not (step and step.slack):
        return
    wanted, after, (low, high) = units.ticks[places], rows[places], past.spans
    for near in (after - 1, after):
        theirs = values_at(past.lines.ticks, near)
        close = np.flatnonzero(abs(theirs - wanted) <= step.slack)
        owners = units.owner(places[close])
        for at in close[(near[close] >= low[owners]) & (near[close] < high[owners])][:1]:
            series = units.describe(int(units.owner(places[at])))
            raise ValueError(
                f"the forecast at {clock.show(wanted[at])}{series} has no actual, but there is one"
                f" at {clock.show(theirs[at])}: date the rows of both tables alike, or sum both to"
                " whole periods with grain="
            )
