"""The step from one row of a series to the next, and distances that are counted in it."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...kernels.calendar import MONDAY, weekday_of
from ...kernels.lists import Array
from ..asking.options import Span
from ..rows.clock import DAY, Clock, days_into_month, first_days, looked_up, months_of

MONTH = 30.436875  # days, on average
WEEKDAYS = 0b0011111  # a bit for each day of the week, from Monday
EXACT = 1e-9  # steps: less than this is rounding
SHORTEST_MONTH = 27  # days: a February, less any shift of its ends
_LONGEST_MONTH = 31
_UNITS = {"week": 7 * DAY, "day": DAY, "hour": DAY // 24, "minute": 60 * 10**9, "second": 10**9}


@dataclass(frozen=True)
class Step:
    """One step for all series or, with arrays, one for each."""

    clock: Clock
    length: Any  # in ticks; for months, their mean length
    months: Any = 0
    skips_days: Any = False  # whether only the `open_days` count
    open_days: int = WEEKDAYS

    @classmethod
    def given(cls, step: Span | float, clock: Clock) -> Step:
        in_numbers = clock.day is None and clock.tick == 1
        if not isinstance(step, Span):
            if not in_numbers:
                raise ValueError("the times are not numbers: give step= a unit, as in '1 day'")
            return cls(clock, step)
        if in_numbers or (clock.day is None and step.unit in ("month", "weekday")):
            raise ValueError("the times are not dates: give step= as a number")
        months = step.size * (step.unit == "month")
        unit = {"microsecond": 1000, "month": MONTH * DAY}.get(step.unit, DAY)
        return cls(clock, step.size * unit / clock.tick, months, step.unit == "weekday")

    @classmethod
    def of_gaps(cls, clock: Clock, shortest: Any, monthly: Any, weekdays: Any) -> Step:
        """`monthly` and `weekdays` say whether the dates allow a step of that kind."""
        if clock.day is None:
            return cls(clock, shortest)
        days = np.rint(shortest / clock.day)
        # Daylight saving makes a day an hour longer or shorter.
        whole = (days > 0) & (abs(shortest - days * clock.day) <= clock.day / 24)
        months = np.where(monthly & (days >= SHORTEST_MONTH), np.rint(days / MONTH), 0)
        length = np.where(months, months * MONTH, days) * clock.day
        length = np.where(whole | (months > 0), length, shortest)
        return cls(clock, length, months, weekdays & (length == clock.day))

    def __str__(self) -> str:
        if self.clock.day is None and self.clock.tick == 1:
            return f"{float(self.length):.12g}"
        length = float(self.months or self.length * self.clock.tick)
        units = {"year": 12, "quarter": 3, "month": 1} if self.months else _UNITS
        units = {"weekday": DAY} if self.skips_days else units
        unit = next((unit for unit, size in units.items() if length % size == 0), "second")
        return f"{length / units[unit]:g} {unit}" + "s" * (length != units[unit])

    def __getitem__(self, which: Any) -> Step:
        fields = (self.length, self.months, self.skips_days)
        length, months, skips_days = (each[which] if np.ndim(each) else each for each in fields)
        return replace(self, length=length, months=months, skips_days=skips_days)

    def where(self, chosen: Array, other: Step) -> Step:
        """This step for the chosen series, and the other for the rest."""
        names = "length", "months", "skips_days"
        return replace(
            self, **{n: np.where(chosen, getattr(self, n), getattr(other, n)) for n in names}
        )

    def count(self, start: Array, end: Array, *, to_month_end: bool = False) -> Array:
        """The steps from start to end by the calendar, with their fraction.

        A start on its month's last day counts as the 31st. With `to_month_end`, so does an end.
        The first weekdays of two months are whole months apart, and so are their last.
        """
        found: Array = _distance(start, end) / self.length
        if (day := self.clock.day) is None or not np.any(self.length >= day):
            return found
        if self.clock.in_utc:  # its own zone is lost, but an hour over whole days is the clocks'
            odd = (end - start + day // 2) % day - day // 2
            end = end - odd * ((abs(odd) == day // 24) & (end - start > day // 2))
            shift = np.where(self.months, 14 * day // 24, 0)  # puts any midnight on its own date
            start, end = start + shift, end + shift
        start, end = self.clock.wall(start), self.clock.wall(end)
        if self.clock.zoned:  # a series may keep to its hour in UTC, or to its local one
            by_wall = (self.length >= day) & (abs(found - np.rint(found)) > EXACT)
            found = np.where(by_wall, _distance(start, end) / self.length, found)
        if np.any(self.skips_days):
            days = self._open_days_to(end, day) - self._open_days_to(start, day)
            found = np.where(self.skips_days, days * day / self.length, found)
        if np.any(self.months):
            months = _months_to(end, day, to_month_end) - _months_to(start, day, True)
            turns = (_business_turn(each // day) for each in (start, end))
            months = np.where(np.multiply(*turns) == 1, np.rint(months), months)
            found = np.where(self.months, months / np.maximum(self.months, 1), found)
        return found

    @property
    def slack(self) -> Any:
        """The ticks by which a row may miss its step, as months and days differ in length."""
        day = self.clock.day or 0
        return np.where(self.months, 5 * day, np.where(self.length >= day, day // 24, 0))

    def places(self, start: Array, end: Array) -> tuple[Array, Array]:
        """The nearest whole number of steps from start to end, and where that is not near."""
        skips = np.any(self.skips_days)
        steps = self.count(start, end) if skips else _distance(start, end) / self.length
        nearest = np.rint(steps)
        off = abs(steps - nearest) > 1e-6 + self.slack / self.length
        if skips:
            off |= self.skips_days & ~self._is_open(self.clock.days(end))
        return nearest.astype(np.int64), off

    def _is_open(self, days: Array) -> Array:
        is_open: Array = (self.open_days >> weekday_of(days)) & 1 == 1
        return is_open

    def _open_days_to(self, wall: Array, day: int) -> Array:
        """A closed day lies just before the next open one."""
        days, rest = np.divmod(wall.astype(np.int64), day)
        weeks, weekday = np.divmod(days + MONDAY, 7)
        before = np.cumsum([0, *(self.open_days >> at & 1 for at in range(7))])
        whole = weeks * before[-1] + before[weekday]
        return np.asarray(whole + np.where(self._is_open(days), rest / day, -1e-4))


def _distance(start: Array, end: Array) -> Array:
    """Exact for near times, and without overflow for far ones."""
    if end.dtype != np.int64:
        return np.subtract(end, start, dtype=np.float64)
    exact = end - start
    wrapped = (exact < 0) != (end < start)
    return (
        np.where(wrapped, np.subtract(end, start, dtype=np.float64), exact)
        if wrapped.any()
        else exact
    )


def _months_to(wall: Array, day: int, lift_last: bool) -> Array:
    days, rest = np.divmod(wall.astype(np.int64), day)
    within = _lifted(days) if lift_last else days_into_month(days)
    return np.asarray(months_of(days) + (within + rest / day) / _LONGEST_MONTH)


@looked_up
def _lifted(days: Array) -> Array:
    """`days_into_month`, with any month's last day as the 31st."""
    return np.where(days_into_month(days + 1), days_into_month(days), _LONGEST_MONTH - 1)


@looked_up
def _business_turn(days: Array) -> Array:
    """1 for the first weekday of a month, -1 for the last, and otherwise 0."""
    months, dates = months_of(days), days.astype("M8[D]")
    first = np.busday_offset(first_days(months).view("M8[D]"), 0, "forward")
    last = np.busday_offset((first_days(months + 1) - 1).view("M8[D]"), 0, "backward")
    return np.asarray((dates == first).astype(np.int8) - (dates == last))
