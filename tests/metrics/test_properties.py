"""What each metric declares about itself in the registry is true of its scores."""

import math
import random
from typing import get_args

import pytest

from duckmetrics.language.parameters import PAIRED, Kind, Part
from duckmetrics.language.registry import Dimension
from support.forms import array_form, assert_scores, each_metric, same
from support.samples import OF_COUNTS, awkward_calls, clean_calls, optional, with_answers

POWER_OF_UNIT = {"data": 1, "squared": 2, "percent": 0, "ratio": 0}
# A forecast that equals the actuals has no error to signal, and is inside every interval.
WHEN_PERFECT = {"ts_tracking_signal": math.nan, "ts_acf1": math.nan}
each_score = each_metric(lambda metric: metric.goal)


def deep(function, value):
    return [deep(function, each) for each in value] if isinstance(value, list) else function(value)


def scores(metric, calls):
    return list(array_form(metric, calls).values())


def at_points(metric, call, places):
    """The call with its points taken from these places."""
    taken = {}
    for p in (p for p in metric.parameters if p.name in call):
        value = call[p.name]
        if p.kind is Kind.FORECASTS:
            taken[p.name] = [[level[at] for at in places] for level in value]
        elif p.kind in (*PAIRED, Kind.TIMES):
            taken[p.name] = [value[at] for at in places]
    return call | taken


@each_score
def test_a_metric_declares_its_range_best_value_and_unit(metric):
    low, high, best = metric.goal.low, metric.goal.high, metric.goal.best
    assert low <= best <= high if best is not None else (low, high) == (0, 1)
    assert metric.dimension in get_args(Dimension)
    assert len(metric.paragraphs) >= 2, "the docstring gives a summary, then the formula"


# No forecast of these is the actuals themselves.
@each_metric(lambda m: m.goal and m.name not in OF_COUNTS and "lognormal" not in m.name)
def test_a_perfect_forecast_scores_the_best_value(metric):
    lead, *others = metric.parameters
    for call in clean_calls(metric, 12, points=9, cells=3, options=optional(metric)):
        truth = call[lead.name] = deep(lambda x: 1e5 * x, call[lead.name])
        perfect = {Kind.FORECASTS: [truth] * 3, Kind.DRAWS: [[x] * 3 for x in truth]}
        for p in others:
            if p.kind in PAIRED and p.required and p.name != "baseline":
                call[p.name] = [0] * 9 if p.part is Part.SPREAD else perfect.get(p.kind, truth)
        best = 1 if metric.goal.best is None else metric.goal.best
        assert same(*scores(metric, [call]), WHEN_PERFECT.get(metric.name, best)), call


@each_score
def test_scores_stay_in_range(metric):
    calls, _ = with_answers(metric, awkward_calls(metric, seed=5, options=optional(metric)))
    for call in calls:
        if call.get("lower") and call.get("upper"):  # bounds that cross make no interval
            bounds = zip(call["lower"], call["upper"], strict=True)
            call["upper"] = [lo if None not in (lo, hi) and hi < lo else hi for lo, hi in bounds]
    found = [score for score in scores(metric, calls) if not math.isnan(score)]
    assert metric.goal.low <= min(found) < max(found) <= metric.goal.high


@each_score
@pytest.mark.parametrize("factor", [1e-12, 1e12])
def test_units(metric, factor):
    calls = clean_calls(metric, 12, points=9, cells=4, options=optional(metric))
    in_units = [p.name for p in metric.parameters if p.kind in PAIRED and p.required]
    in_units += [name for name in ("history", "train_mean") if name in calls[0]]
    changed = [c | {name: deep(lambda x: x * factor, c[name]) for name in in_units} for c in calls]
    before, after = scores(metric, calls), scores(metric, changed)
    obeys = [
        unit
        for unit, power in POWER_OF_UNIT.items()
        if all(map(same, [score / factor**power for score in after], before, strict=True))
    ]
    assert metric.dimension in (obeys or ["other"])


@each_metric()
def test_shuffling_the_points_changes_nothing(metric):
    options = [name for name in optional(metric) if name != "history"]
    calls = clean_calls(metric, 12, points=9, cells=4, options=options)
    places = random.Random(0).sample(range(9), 9)
    shuffled = [at_points(metric, call, places) for call in calls]
    assert_scores(array_form(metric, shuffled), scores(metric, calls), calls)


@each_metric(lambda metric: metric.weights and metric.name != "ts_n")
def test_whole_number_weights_equal_repeated_rows(metric):
    weights = [2, 0, 1, 3, 1, 0, 4, 1]
    calls = clean_calls(metric, 12, points=8, cells=4, options=["history"])
    places = [at for at, times in enumerate(weights) for _ in range(times)]
    repeated = [at_points(metric, call, places) for call in calls]
    weighted = [call | {metric.weights.name: weights} for call in calls]
    assert_scores(array_form(metric, weighted), scores(metric, repeated), calls)


@each_metric(lambda metric: metric.name.startswith("ts_"))
def test_all_take_weights_but_the_largest_error_and_those_in_time_order(metric):
    has_none = metric.name == "ts_max_error" or metric.in_time_order
    assert ("weights" in optional(metric)) != has_none
