"""Series that are pooled into groups, batch by batch, score as if they were one series."""

import random
from itertools import chain
from math import isnan, nan

import numpy as np
import pytest

from duckmetrics.kernels.cells import Scattered
from duckmetrics.kernels.lists import offsets_of
from duckmetrics.kernels.scoring import Batch, score_pooled
from duckmetrics.kernels.time_order import derived_columns
from duckmetrics.language.misuse import MisuseError
from duckmetrics.language.parameters import Kind
from duckmetrics.language.registry import Bundle
from duckmetrics.metrics import METRICS
from support.forms import assert_scores, each_metric
from support.reference import expected
from support.samples import FLAVOURS, alike, clean_calls, make_call, with_answers


def batch_of(metric, calls, spans):
    """Each span is a series: a call's number, and a range of its points."""
    columns, cells = {}, {}
    numbers = {p.name: p.default for p in metric.parameters if p.default is not None}

    def gathered(lists):
        return list(chain.from_iterable(lists[at][first:last] for at, first, last in spans))

    for p in (p for p in metric.parameters if p.name in calls[0]):
        values = [call[p.name] for call in calls]
        if p.kind is Kind.NUMBER:
            numbers[p.name] = values[0]
        elif p.kind is Kind.POINTS:
            columns[p.name] = np.array(gathered(values), float)
        elif p.kind is Kind.QUANTILES:
            cells[p.name] = np.array(values[0])[:, None]
        elif p.kind is Kind.FORECASTS:
            levels = zip(*values, strict=True)
            cells[p.name] = np.array([gathered(level) for level in levels], float)
        else:
            counts = np.array([len(draws) for draws in gathered(values)], int)
            flat = np.array(list(chain.from_iterable(gathered(values))), float)
            cells[p.name] = Scattered(flat, offsets_of(counts)[:-1], counts)
    lengths = np.array([last - first for _, first, last in spans], int)
    return Batch(offsets_of(lengths), columns, numbers, cells)


def pooled(metric, calls, points):
    """Each call is a group, cut into series that are dealt out among batches."""
    cuts = [0, 0, 1, points // 2, points]
    spans = [(at, *cuts[part : part + 2]) for at in range(len(calls)) for part in range(4)]
    random.Random(0).shuffle(spans)
    dealt = [spans[:1], [], spans[1::2], spans[2::2]]
    batches = [(batch_of(metric, calls, d), np.array([s[0] for s in d], int)) for d in dealt]
    found = score_pooled(Bundle((metric,)).program(calls[0]), lambda: batches, len(calls))
    rows = [dict(zip(metric.scores, row, strict=True)) for row in zip(*found, strict=True)]
    return {at: row.get(metric.name, row) for at, row in enumerate(rows)}


@each_metric(lambda metric: metric.family.aggregates and not (metric.scale or metric.in_time_order))
def test_pooled_groups(metric):
    rng = random.Random(0)
    for options in ([], [p.name for p in metric.parameters]):
        calls = [
            make_call(metric, rng, 11, flavours=flavours, options=options, cells=3)
            for flavour in FLAVOURS
            for flavours in ([flavour], [flavour, "positive"])
        ]
        calls, answers = with_answers(metric, alike(metric, calls))
        assert_scores(pooled(metric, calls, 11), answers, calls)


def test_each_series_is_divided_by_its_own_scale():
    metric = METRICS["ts_mase"]
    columns = {"actual": np.array([5.0, 5, 5, 5]), "predicted": np.array([3.0, 1, 8, 6])}
    numbers = {"seasonal_period": 1.0, metric.scale.name: np.array([2, 0.5, nan])}
    batch = Batch(np.array([0, 2, 3, 4]), columns, numbers, {})
    program = Bundle((metric,)).program(columns)
    [scores] = score_pooled(program, lambda: [(batch, np.array([0, 0, 1]))], groups=3)
    assert scores[0] == (2 / 2 + 4 / 2 + 3 / 0.5) / 3
    assert isnan(scores[1])  # no scale
    assert isnan(scores[2])  # no series


def test_a_pooled_lag_stays_within_its_series():
    columns = {"actual": np.array([1.0, 2, 9, 8, 7]), "predicted": np.array([0.0, 3, 0, 1, 9])}
    program = Bundle((METRICS["ts_directional_accuracy"],)).program(columns)
    columns |= derived_columns(program, Batch(np.array([0, 2, 5]), columns, {}, {}))
    as_one = Batch(np.array([0, 5]), columns, {}, {})
    assert score_pooled(program, lambda: [(as_one, np.array([0]))], groups=1) == [2 / 3]


def test_misuse_in_any_batch_names_its_group():
    metric = METRICS["ts_msle"]
    calls = clean_calls(metric, 3, 11)
    assert pooled(metric, calls, 11)[2] == pytest.approx(expected(metric.name, calls[2]))
    calls[2]["predicted"][7] = -4
    with pytest.raises(MisuseError, match="predicted must be above -1, got -4") as caught:
        pooled(metric, calls, 11)
    assert caught.value.series == 2
