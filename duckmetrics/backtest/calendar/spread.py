"""Each unit with a place for every step of its calendar, so that a lag of places is one of time."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ...kernels.lists import Array, offsets_of
from .actuals import Joined
from .aligned import Calendar
from .gaps import filled, places_of, refuse_coded_dates, refuse_huge_fill, refuse_uneven_forecasts


@dataclass(frozen=True)
class Spread:
    offsets: Array
    rows: Array  # the places among the units that are on the calendar
    places: Array  # where each of those is now
    blanks: dict[str, Array]  # for a column whose value at the other places is not missing

    def reader(self, read: Callable[[str], Array]) -> Callable[[str], Array]:
        def spread(name: str) -> Array:
            blank = self.blanks.get(name)
            values = np.full(self.offsets[-1], np.nan) if blank is None else blank.copy()
            values[self.places] = read(name).take(self.rows)
            return values

        return spread

    def gathered(self, values: Array, size: int) -> Array:
        """A column back at the places that the units had."""
        found = np.full(size, np.nan)
        found[self.rows] = values.take(self.places)
        return found


def spread(calendar: Calendar, joined: Joined | None) -> Spread | None:
    """None if the rows stand right as they are."""
    units, setting = calendar.units, calendar.setting
    refuse_uneven_forecasts(calendar)
    if setting.absent == "closed" and joined and joined.absent.any():
        rows = np.flatnonzero(~joined.absent)
        return Spread(np.searchsorted(rows, units.offsets), rows, np.arange(len(rows)), {})
    if not setting.fills or not len(units) or (step := calendar.step) is None:
        return None
    origins = units.first_ticks
    refuse_coded_dates(calendar, units, origins, units.last_ticks)
    sizes = step.places(origins, units.last_ticks)[0] + 1
    refuse_huge_fill(units, origins, sizes, step)
    offsets = offsets_of(sizes)
    rows, places = places_of(units, units.offsets[:-1], units.offsets[1:], origins, offsets, step)
    if len(rows) == offsets[-1]:
        return None
    actual = np.full(offsets[-1], setting.filler)
    if joined and (past := calendar.actuals):
        actual = filled(calendar, past, joined.starts, joined.ends, origins, sizes).values
    return Spread(offsets, rows, places, {setting.layout.actual: actual})
