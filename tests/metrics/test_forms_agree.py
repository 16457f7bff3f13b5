"""All four forms of every metric, held to the reference on awkward input."""

import math
from functools import cache

from duckmetrics.language.parameters import Kind
from duckmetrics.metrics import METRICS, functional
from support.engines import only_on
from support.forms import (
    aggregate_form,
    array_form,
    assert_scores,
    each_metric,
    list_form,
    stacked_form,
)
from support.reference import REFERENCE
from support.samples import alike, awkward_calls, optional, settings, with_answers


@cache
def batches(metric):
    """For each way to call the metric: calls, their answers, and the settings that they share."""
    options = optional(metric)
    choices = dict.fromkeys([(), *((name,) for name in options), options])
    shapes = [{"options": choice} for choice in choices]
    if any(p.kind in (Kind.FORECASTS, Kind.CURVES) for p in metric.parameters):
        shapes.append({"flat": True})
    lengths = [(0, 1, 2, 6, 13)] + [(3, 9)] * len(shapes)
    found = [(awkward_calls(metric, lengths[at], at, **each), []) for at, each in enumerate(shapes)]
    if shared := settings(metric):
        calls = awkward_calls(metric, (0, 2, 7), options=options, cells=5)
        found.append((alike(metric, [c for c in calls if None not in c.values()]), shared))
    return [(*with_answers(metric, calls), shared) for calls, shared in found]


def test_every_metric_has_a_reference():
    assert sorted(METRICS) == sorted(REFERENCE)


@each_metric(lambda metric: metric.goal)
def test_the_samples_reach_defined_and_undefined_scores(metric):
    for _, answers, _ in batches(metric):
        assert sum(map(math.isfinite, answers)) >= 10
        assert any(map(math.isnan, answers))


@each_metric()
def test_list_form(con, metric):
    for calls, answers, shared in batches(metric):
        assert_scores(list_form(con, metric, calls, shared), answers, calls)


@only_on("sql")
@each_metric(lambda metric: metric.name.startswith("ts_") or metric.name == "model_metrics")
def test_aggregate_form(con, metric):
    for calls, answers, shared in batches(metric):
        if not (metric.scale and {"history", "order_by"} <= calls[0].keys()):
            assert_scores(aggregate_form(con, metric, calls, shared), answers, calls)


@only_on("numpy")
@each_metric(lambda metric: metric.family.aggregates and not metric.streams)
def test_aggregate_form_on_a_kernel(con, metric):
    test_aggregate_form(con, metric)


@each_metric()
def test_array_form(metric):
    for calls, answers, _ in batches(metric):
        step = 1 if metric.family is functional.metric else 3  # the next test scores them all
        assert_scores(array_form(metric, calls[::step]), answers[::step], calls[::step])


@each_metric(lambda metric: metric.family is not functional.metric)
def test_array_form_scores_each_row(metric):
    for calls, answers, shared in batches(metric):
        assert_scores(stacked_form(metric, calls, shared), answers, calls)


def test_mase_of_a_baseline_is_rmae(con):
    rmae = METRICS["ts_rmae"]
    for calls, answers, _ in batches(rmae):
        assert_scores(list_form(con, rmae, calls, name="ts_mase"), answers, calls)
