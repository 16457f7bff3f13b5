"""Absent rows: the errors where they are ambiguous, and their places where they are not."""

from typing import NoReturn

import numpy as np

from ...inputs.arrow_types import is_numeric
from ...kernels.calendar import Spacing, odd_gap
from ...kernels.lists import Array, Lists, offsets_of, runs
from ..rows.timelines import Timelines, values_at
from .aligned import Calendar
from .facts import is_weekend
from .past import Past
from .steps import Step

CHOICES = (
    "say what an absent row is with absent='missing' (unknown), absent='zero' (as in a table of"
    " sales) or absent='closed' (not on the calendar)"
)
LONGEST_FILL = 10**7  # places in one series
MOST_FILL, FILL_PER_ROW = 10**8, 100  # places in all series: the first, and the second for each row
DIFFERENT = 1.5  # steps this far apart are not the same one, on a calendar of uneven months or days


def refuse_uneven(lines: Timelines, starts: Array, ends: Array, spacing: Spacing) -> None:
    """Of each timeline's rows from its start up to its end."""
    for line in np.flatnonzero(~spacing.even)[:1]:
        ticks, clock = lines.ticks[starts[line] : ends[line]], lines.clock
        before, after = map(clock.show, ticks[odd_gap(ticks, clock.day) :][:2])
        step = Step.of_gaps(clock, spacing.shortest[line], True, False)
        raise ValueError(
            f"there is a gap in the {lines.name}{lines.describe(line)} from {before} to {after},"
            f" where other rows are {step} apart: {CHOICES}"
        )


def refuse_uneven_forecasts(calendar: Calendar) -> None:
    if calendar.setting.absent is None:
        units = calendar.units
        refuse_uneven(units, units.offsets[:-1], units.offsets[1:], units.spacing)


def refuse_other_series(calendar: Calendar, past: Past) -> None:
    units, lines = calendar.units, past.lines
    if calendar.setting.absent or not len(units) or past.found.any():
        return
    found = calendar.facts.actuals if past is calendar.actuals else calendar.facts.history
    if not found.matched and found.last > -np.inf:
        theirs = f", and has some{lines.describe(0)}" if len(lines) else ""
        raise ValueError(
            f"no series that was forecast is in the {lines.name}: it has no rows"
            f"{units.describe(0)}{theirs}. Ids are compared exactly: write them alike, or name"
            " other columns with series="
        )


def refuse_another_step(calendar: Calendar, past: Past, starts: Array, spacing: Spacing) -> None:
    """`spacing` is that of each timeline's rows that are used, from its start."""
    units, clock = calendar.units, calendar.clock
    theirs = past.for_units(_without_weekend(past.lines, starts, spacing), np.nan)
    own = _without_weekend(units, units.offsets[:-1], units.spacing)
    if given := calendar.given_step:
        own = np.full(len(units), given.length)
    coarser, finer = theirs >= DIFFERENT * own, own >= DIFFERENT * theirs
    if finer.any() and not given:  # a few rows of a unit may be far apart by chance
        shortest, evident, _ = calendar.forecast_gaps
        table = calendar.facts.forecasts.shortest / clock.tick
        finer &= units.spacing.even & (np.where(evident, shortest, table) >= DIFFERENT * theirs)
    for unit in np.flatnonzero(coarser | finer)[:1]:
        steps = [Step.of_gaps(clock, gaps[unit], True, False) for gaps in (own, theirs)]
        raise ValueError(
            f"the forecasts{units.describe(unit)} have a step of {steps[0]}, and the"
            f" {past.lines.name} one of {steps[1]}: {how_to_sum(calendar)}, or {CHOICES}"
        )


def how_to_sum(calendar: Calendar) -> str:
    if calendar.setting.grain:
        return "this grain= cannot match them, so sum the finer rows to the other step first"
    return "sum both to one step with grain="


def _without_weekend(lines: Timelines, starts: Array, spacing: Spacing) -> Array:
    """The shortest gaps, with NaN for none. From a Friday to a Monday is one day."""
    gaps = np.where(spacing.shortest > 0, spacing.shortest, np.nan)
    if day := lines.clock.day:
        suspects = np.flatnonzero(np.rint(gaps / day) == 3)
        pair = (values_at(lines.ticks, starts[suspects] + at) for at in (0, 1))
        gaps[suspects[is_weekend(lines.clock, *pair)]] = day
    return gaps


def refuse_coded_dates(calendar: Calendar, lines: Timelines, starts: Array, ends: Array) -> None:
    """Of steps counted from each timeline's start to its end: 202412 to 202501 is not 89."""
    if calendar.given_step or not is_numeric(calendar.clock.kind):
        return
    for line in np.flatnonzero((starts < ends) & (starts // 100 != ends // 100))[:1]:
        if _are_coded_dates(starts[line]) and _are_coded_dates(lines.ticks):
            raise ValueError(
                f"the steps from {starts[line]:.0f}{lines.describe(line)} cannot be counted, as"
                f" {lines.time!r} seems to hold dates written as numbers: make them dates, count"
                " the rows with absent='closed', or say that they are mere numbers with step="
            )


def _are_coded_dates(numbers: Array) -> bool:
    """A year and its month or week, or a year, a month and a day."""
    is_day = numbers > 10**7
    year, within = np.divmod(np.where(is_day, numbers // 100, numbers), 100)
    fits = (year >= 1900) & (year < 2200) & (within >= 1) & (within <= np.where(is_day, 12, 53))
    return bool((fits & (~is_day | (numbers % 100 <= 31))).all())


def refuse_off_step(lines: Timelines, place: int, origin: Array, step: Step) -> NoReturn:
    show = lines.clock.show
    raise ValueError(
        f"{show(lines.ticks[place])} in the {lines.name}{lines.describe(int(lines.owner(place)))}"
        f" is not a whole number of steps of {step} from {show(origin)}: give the step with step=,"
        " or count the rows as they stand with absent='closed'"
    )


def refuse_huge_fill(lines: Timelines, origins: Array, sizes: Array, step: Step) -> None:
    """There is an origin and a size for each timeline."""
    most = MOST_FILL + FILL_PER_ROW * int(lines.offsets[-1])
    if sizes.max(initial=0) > LONGEST_FILL or sizes.sum() > most:
        line = int(sizes.argmax())
        raise ValueError(
            f"too many rows are absent from the {lines.name} to fill: {sizes[line]:,} steps of"
            f" {step} from {lines.clock.show(origins[line])}{lines.describe(line)}. Remove a date"
            " that is a placeholder, or give a longer step with step="
        )


def places_of(
    lines: Timelines, starts: Array, ends: Array, origins: Array, offsets: Array, step: Step
) -> tuple[Array, Array]:
    """The rows of these spans, and their places if each span's origin is at its offset."""
    rows, origins = runs(starts, lengths := ends - starts), origins.repeat(lengths)
    places, off = step.places(origins, lines.ticks.take(rows))
    places += offsets[:-1].repeat(lengths)
    off[1:] |= places[1:] <= places[:-1]
    if off.any():
        refuse_off_step(lines, rows[off.argmax()], origins[off.argmax()], step)
    return rows, places


def filled(
    calendar: Calendar, past: Past, starts: Array, ends: Array, origins: Array, sizes: Array
) -> Lists[Array]:
    """For each span of rows, a list of its size with a value for each step from its origin."""
    assert calendar.step
    offsets = offsets_of(sizes)
    rows, places = places_of(past.lines, starts, ends, origins, offsets, calendar.step)
    values = np.full(offsets[-1], calendar.setting.filler)
    values[places] = past.values.take(rows)
    return Lists(values, offsets)
