"""Run the races: check that the answers agree, then time them side by side."""

import statistics
from dataclasses import dataclass

import numpy as np

from . import array_races, file_races, frame_races, release_races, sql_races, table_macro_races
from .measure import in_fresh_process, measure, side_by_side

_MODULES = file_races, frame_races, sql_races, table_macro_races, array_races, release_races
RACES = [race for module in _MODULES for race in module.races()]
POOL_TARGET = 2


@dataclass(frozen=True)
class Result:
    work: str
    against: str
    target: float
    seconds: tuple[float, float]  # ours, then the rival's
    peak: int | None = None  # our memory, where the work has a process to itself
    pool: str | None = None

    @property
    def ratio(self):
        return self.seconds[1] / self.seconds[0]

    @property
    def met(self):
        return self.ratio >= self.target


def _time(number, rounds):
    """Our time, the fastest rival's, and our peak. With no rounds, the first run counts."""
    race = RACES[number]
    works = [entry.prepare() for entry in (race.ours, *race.rivals)]
    ours, *theirs = map(measure, works)  # which also warms each up
    answers = [r.answer(m.answer) for r, m in zip(race.rivals, theirs, strict=True) if r.answer]
    if answers:
        _check(race, race.ours.answer(ours.answer), answers)
    fastest = min(each.seconds for each in theirs)
    if not (rounds := min(race.rounds, rounds)):
        return ours.seconds, fastest, ours.peak
    close = [work for work, m in zip(works[1:], theirs, strict=True) if m.seconds < 2 * fastest]
    own, *others = side_by_side([works[0], *close], rounds)
    return own, min(others), ours.peak


def _check(race, ours, answers):
    # On Polars, utilsforecast's MAPE is NaN if an actual is zero. Its pandas back end has it.
    assert not np.isnan(answers).all(axis=0).any(), f"no rival has an answer for {race.work}"
    for answer in answers:
        expected = np.where(np.isnan(answer), ours, answer)
        message = f"{race.work} against {race.against}"
        np.testing.assert_allclose(ours, expected, 1e-9, 1e-9, equal_nan=False, err_msg=message)


def run(only, rounds, headline):
    """With `only`, the races whose name has that text; else the headline ones, or the others."""
    pools = {}
    for number, race in enumerate(RACES):
        if only not in f"{race.work} {race.against}" or not (only or race.headline == headline):
            continue
        ours, theirs, peak = in_fresh_process(_time, number, rounds)
        result = Result(race.work, race.against, race.target, (ours, theirs), peak, race.pool)
        if race.pool:
            pools.setdefault(race.pool, []).append(result)
        yield result
    for pool, results in pools.items():
        sides = zip(*(result.seconds for result in results), strict=True)
        means = tuple(map(statistics.geometric_mean, sides))
        yield Result(f"{pool}, geometric mean", results[0].against, POOL_TARGET, means)
