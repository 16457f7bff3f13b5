"""What is true of the whole input. Each part of it finds its own facts, and `+` combines them."""

import math
from dataclasses import dataclass, replace

import numpy as np

from ...kernels.calendar import spans_weekend, weekday_of
from ...kernels.lists import Array, blocks, offsets_of
from ..rows.clock import DAY, Clock, days_into_month, looked_up
from ..rows.timelines import Timelines
from .steps import SHORTEST_MONTH, WEEKDAYS, Step

_EVERY_DAY = 0b1111111
_TURN = 4  # a business month starts or ends within this many days of the calendar's


@dataclass(frozen=True)
class Extent:
    """Of one table's times. Lengths are in nanoseconds, as each part may have its own clock."""

    shortest: float = math.inf  # of the gaps within a timeline
    last: float = -math.inf
    monthly: bool = True  # whether every timeline keeps to its day of the month
    days: int = 0  # a bit for each day of the week that has a row
    skips_weekend: bool = False  # whether a Monday follows a Friday somewhere
    matched: bool = False  # whether any of its series was forecast

    @classmethod
    def of(cls, lines: Timelines, matched: bool = False) -> Extent:
        if lines.times is None or not len(lines.ticks):
            return cls()
        clock, gaps = lines.clock, lines.spacing.shortest
        shortest = gaps[gaps > 0].min().item() * clock.tick if gaps.any() else math.inf
        last = lines.last_ticks.max().item() * clock.tick
        if clock.day is None:
            return cls(shortest, last, matched=matched)
        days = 0
        for part in blocks(len(lines.ticks)):
            days |= int(np.bitwise_or.reduce(1 << weekday_of(clock.days(lines.ticks[part]))))
            if days == _EVERY_DAY:
                break
        skips = False
        if days & ~WEEKDAYS == 0:
            weekends = is_weekend(clock, lines.ticks[:-1], lines.ticks[1:])
            skips = bool((~np.isin(np.flatnonzero(weekends) + 1, lines.offsets)).any())
        monthly = shortest >= SHORTEST_MONTH * clock.day * clock.tick and is_monthly(lines).all()
        return cls(shortest, last, bool(monthly), days, skips, matched)

    def __add__(self, other: Extent) -> Extent:
        return Extent(
            min(self.shortest, other.shortest),
            max(self.last, other.last),
            self.monthly and other.monthly,
            self.days | other.days,
            self.skips_weekend or other.skips_weekend,
            self.matched or other.matched,
        )

    def step(self, clock: Clock) -> Step | None:
        if self.shortest == math.inf:
            return None
        weekdays = self.skips_weekend and self.days & ~WEEKDAYS == 0
        return Step.of_gaps(clock, self.shortest / clock.tick, self.monthly, weekdays)

    @property
    def in_periods(self) -> bool:
        """Whether the rows keep to one day of the month or of the week."""
        is_regular = self.monthly or self.days.bit_count() == 1
        return is_regular and bool(self.days) and DAY < self.shortest < math.inf

    def last_tick(self, clock: Clock) -> Array:
        """As an array of one. With no row, it is before any time."""
        if clock.ticks_type is np.float64:
            return np.array([self.last], np.float64)
        limits = np.iinfo(clock.ticks_type)
        tick = limits.min if self.last == -math.inf else self.last // clock.tick
        return np.array([min(max(tick, limits.min), limits.max)], clock.ticks_type)


@dataclass(frozen=True)
class Facts:
    forecasts: Extent = Extent()  # within each unit
    firsts: Extent = Extent()  # the first times of each series' units
    cutoffs: Extent = Extent()
    actuals: Extent = Extent()
    history: Extent = Extent()

    def __add__(self, other: Facts) -> Facts:
        return Facts(**{name: own + getattr(other, name) for name, own in vars(self).items()})

    def with_monthly_folds(self) -> Facts:
        """Beside finer actuals, one forecast a month may be the month's, though each is a fold."""
        each_month = self.firsts.monthly and self.firsts.shortest < 2 * SHORTEST_MONTH * DAY
        is_finer = self.actuals.shortest < SHORTEST_MONTH * DAY
        if self.forecasts.shortest == math.inf and self.firsts.days and each_month and is_finer:
            return replace(self, forecasts=self.firsts)
        return self

    def step(self, clock: Clock) -> Step | None:
        """The shortest within a timeline or, if none has two rows, between a series' units."""
        within = self.forecasts + self.actuals + self.history
        return within.step(clock) or (within + self.firsts + self.cutoffs).step(clock)


def is_weekend(clock: Clock, earlier: Array, later: Array) -> Array:
    """`spans_weekend` for times."""
    if clock.day is None:
        return np.zeros(len(earlier), bool)
    return spans_weekend(clock.days(earlier), clock.days(later))


@looked_up
def _is_at_turn(days: Array) -> Array:
    return np.asarray(days_into_month(days + _TURN) < 2 * _TURN)


def is_monthly(lines: Timelines) -> Array:
    """Whether each timeline keeps to one day of the month, or to the month's turn."""
    days = lines.clock.days(lines.ticks)
    within, at_turn = days_into_month(days), _is_at_turn(days)
    strays = np.zeros(len(days), bool)
    strays[1:] = (within[1:] != within[:-1]) & ~(at_turn[1:] & at_turn[:-1])
    strays[lines.offsets[:-1][lines.lengths > 0]] = False
    return np.asarray(np.diff(offsets_of(strays)[lines.offsets]) == 0)
