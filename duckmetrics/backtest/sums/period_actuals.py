"""The actuals of forecasts that are on another step, and so meet them only in whole periods."""

from dataclasses import replace

import numpy as np

from ...kernels.calendar import weekday_of
from ...kernels.lists import Array
from ..asking.options import Span
from ..calendar.actuals import join
from ..calendar.aligned import Calendar
from ..calendar.facts import Extent
from ..calendar.steps import Step
from ..rows.clock import months_of
from ..rows.timelines import Timelines
from .grain import Periods


def actuals_by_period(calendar: Calendar) -> Array | None:
    """If the two tables meet only in their periods: values that add up to each one's actual."""
    periods, units, facts = Periods(calendar), calendar.units, calendar.facts
    extents = facts.forecasts, facts.actuals
    own, theirs = (periods.own_step(extent) or calendar.step for extent in extents)
    if not (calendar.actuals and own and theirs):
        return None
    if own.length == theirs.length and Span(int(own.months), "month") != periods.span:
        return None  # rows meet one to one, unless each is a period, dated by any of its days
    is_coarser = theirs.length > own.length
    _refuse_straddling(*((calendar.actuals.lines, theirs) if is_coarser else (units, own)))
    actuals, extent = periods.past(calendar.actuals, facts.actuals, first_is_part=False)
    sums = periods.summed(units, periods.steps(facts.forecasts), [])
    summed = periods.calendar_of(
        replace(facts, actuals=Extent(last=extent.last, matched=extent.matched))
    )
    values = np.zeros(len(units.ticks))
    values[sums.starts] = join(replace(summed, units=sums.lines, actuals=actuals)).values
    if calendar.setting.absent != "closed":  # other series may fill a period that this one does not
        values[sums.starts[~sums.whole]] = np.nan
    return values


def _refuse_straddling(lines: Timelines, step: Step) -> None:
    """A week that ends on Saturday, or a fiscal year, is not the sum of the calendar's."""
    days, size = lines.clock.days(lines.ticks), int(step.months) or 7
    within = months_of(days) % size if step.months else weekday_of(days)
    for place in np.flatnonzero((within > 0) & (within < size - 1))[:1]:
        raise ValueError(
            f"grain= sums weeks from Monday and years from January, but the row of {step} at"
            f" {lines.clock.show(lines.ticks[place])} in the {lines.name} neither starts nor ends"
            " one: sum the finer rows to its periods first, and leave out grain="
        )
