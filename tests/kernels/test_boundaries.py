"""A score does not depend on where DuckDB's batches or the kernels' blocks are cut."""

import random

import numpy as np
import pytest

import duckmetrics
from duckmetrics.kernels import lists, points
from duckmetrics.kernels.lists import BLOCK
from duckmetrics.kernels.points import LONG_SERIES
from duckmetrics.kernels.quantiles import SAMPLE, quantiles
from duckmetrics.metrics import METRICS
from support.forms import (
    aggregate_form,
    array_form,
    assert_scores,
    each_metric,
    each_signature,
    list_form,
    stacked_form,
)
from support.samples import alike, awkward_calls, clean_calls, make_call, optional, with_answers

BATCH = 2048


def weights_of(metric):
    return [metric.weights.name] if metric.weights else []


@each_signature()
def test_more_series_than_a_batch(con, metric):
    calls, answers = with_answers(metric, awkward_calls(metric, (0, 3), options=weights_of(metric)))
    copies = BATCH // len(calls) + 2
    calls, answers = calls * copies, answers * copies
    assert_scores(list_form(con, metric, calls), answers, calls)


@each_metric()
@pytest.mark.parametrize("longest", [24, 70], ids=["whole series", "series in pieces"])
@pytest.mark.parametrize("engine", ["numpy"], indirect=True)
def test_tiny_blocks(con, monkeypatch, metric, longest):
    monkeypatch.setattr(lists, "BLOCK", 16)
    monkeypatch.setattr(points, "BLOCK", 16)
    monkeypatch.setattr(points, "LONG_SERIES", 64)
    for options in dict.fromkeys([(), optional(metric)]):
        made = awkward_calls(metric, (0, 3, longest), options=options)
        calls, answers = with_answers(metric, made)
        assert_scores(list_form(con, metric, calls), answers, calls)
    calls, answers = with_answers(metric, clean_calls(metric, 3, 6 * longest, cells=3))
    assert_scores(array_form(metric, calls), answers, calls)


@pytest.fixture(scope="module", params=["ts_mape", "ts_medae", "ts_mase"])
def long_series(request):
    """Series that end on, before and after the edge of a block, then one cut into pieces."""
    metric, rng = METRICS[request.param], random.Random(1)
    weighted = weights_of(metric) if not metric.scale else []
    lengths = [BLOCK - 1, 1, 0, 2, LONG_SERIES + 1, 5]
    calls = [make_call(metric, rng, n, flavours=["gappy"], options=weighted) for n in lengths]
    return metric, *with_answers(metric, calls)


def test_real_blocks(con, long_series):
    metric, calls, answers = long_series
    assert_scores(list_form(con, metric, calls), answers, calls)
    assert_scores(array_form(metric, calls), answers, calls)


@pytest.mark.parametrize("name", ["ts_crps", "ts_mqloss", "functional_mae"])
def test_more_cells_than_a_block(con, name):
    metric = METRICS[name]
    calls = alike(metric, clean_calls(metric, 2, BLOCK // 10, cells=6, flavours=["gappy"]))
    calls, answers = with_answers(metric, calls)
    assert_scores(list_form(con, metric, calls), answers, calls)
    if metric.family.aggregates:
        assert_scores(stacked_form(metric, calls), answers, calls)


@pytest.mark.parametrize("name", ["ts_wape", "ts_r2", "ts_rmsse", "ts_scaled_mqloss"])
def test_groups_larger_and_more_numerous_than_a_batch(con, name):
    metric = METRICS[name]
    calls = clean_calls(metric, BATCH + 9, 3, flavours=["gappy"], cells=2)
    calls, answers = with_answers(metric, calls + clean_calls(metric, 2, BATCH + 9, cells=2))
    assert_scores(aggregate_form(con, metric, calls), answers, calls)


@pytest.mark.parametrize("size", [BLOCK + 1, BLOCK + 2])
@pytest.mark.parametrize("pattern", ["random", "ascending", "ties", "periodic", "infinite"])
def test_quantiles_of_a_list_that_is_sampled(pattern, size):
    values = np.random.default_rng(0).random(size)
    if pattern == "ascending":
        values.sort()
    elif pattern == "ties":
        values = values.round(1)
    elif pattern == "periodic":  # every sampled value is an outlier
        values[:: size // SAMPLE] += 5
    elif pattern == "infinite":
        values[values > 0.5] = np.inf
    assert duckmetrics.ts_medae(values, np.zeros(size)) == np.median(values)
    for share in (0, 0.001, 0.25, 0.9, 1):
        found = quantiles(lists.Lists(values, np.array([0, size])), float(share), None)
        nearest = [np.quantile(values, share, method=side) for side in ("lower", "higher")]
        assert nearest[0] <= found[0] <= nearest[1]
