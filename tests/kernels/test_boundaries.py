"""A score does not depend on where DuckDB's batches or the kernels' blocks are cut."""

import numpy as np
import pyarrow as pa
import pytest

import duckmetrics
from duckmetrics.kernels import lists, points
from duckmetrics.kernels.lists import BLOCK
from duckmetrics.kernels.points import LONG_SERIES
from duckmetrics.kernels.quantiles import SAMPLE, quantiles
from duckmetrics.kernels.scoring import Batch, score_each
from duckmetrics.language.registry import Bundle
from duckmetrics.metrics import METRICS
from support.forms import (
    aggregate_form,
    array_form,
    assert_scores,
    each_metric,
    each_signature,
    list_form,
)
from support.reference import expected
from support.samples import alike, awkward_calls, clean_calls, optional, settings, with_answers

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
@pytest.mark.parametrize("engine", ["numpy"], indirect=True)
def test_tiny_blocks(con, monkeypatch, metric):
    monkeypatch.setattr(lists, "BLOCK", 16)
    monkeypatch.setattr(points, "BLOCK", 16)
    monkeypatch.setattr(points, "LONG_SERIES", 32)
    # Whole series to a block, then series in pieces.
    for longest, options in [(20, ()), (35, optional(metric))]:
        made = awkward_calls(metric, (0, 3, longest), options=options)[::2]
        calls, answers = with_answers(metric, made)
        assert_scores(list_form(con, metric, calls), answers, calls)
    calls, answers = with_answers(metric, clean_calls(metric, 1, 150, cells=3, flavours=["gappy"]))
    assert_scores(array_form(metric, calls), answers, calls)


@each_metric(lambda metric: metric.family.aggregates)
def test_rows_that_fill_real_blocks(metric):
    calls = alike(metric, clean_calls(metric, 7, 40, cells=3, flavours=["gappy"]))
    calls, answers = with_answers(metric, calls)
    copies, shared = 2 * BLOCK // (40 * len(calls)) + 1, settings(metric)
    rows = {name: np.array([call[name] for call in calls], float) for name in calls[0]}
    arguments = {
        name: value[0] if name in shared else np.concatenate([value] * copies)
        for name, value in rows.items()
    }
    found = getattr(duckmetrics, metric.name)(**arguments)
    for field in metric.scores:
        got, wanted = (
            (found[field], [answer[field] for answer in answers])
            if isinstance(found, dict)
            else (found, answers)
        )
        np.testing.assert_allclose(got, np.tile(wanted, copies), rtol=1e-9, atol=1e-13)


@pytest.mark.parametrize("name", ["ts_mape", "ts_r2", "ts_theil_u"])
def test_models_that_share_their_actuals(monkeypatch, name):
    monkeypatch.setattr(lists, "BLOCK", 16)
    actual, *forecasts = np.random.default_rng(0).integers(9, size=(5, 30, 4)).astype(float)
    forecasts[1][::7, 2] = actual[::11, 1] = np.nan
    offsets, program = np.arange(0, 121, 4), Bundle((METRICS[name],)).program([])
    same = {"actual": actual.ravel()}
    batches = [Batch(offsets, same | {"predicted": each.ravel()}, {}, {}) for each in forecasts]
    for [scores], forecast in zip(score_each(program, batches, 2), forecasts, strict=True):
        pairs = zip(actual.tolist(), forecast.tolist(), strict=True)
        wanted = [expected(name, {"actual": y, "predicted": f}) for y, f in pairs]
        np.testing.assert_allclose(scores, wanted, atol=1e-12)


def _acf1(errors):
    centred = errors - np.nanmean(errors)
    return np.nansum(centred[1:] * centred[:-1]) / np.nansum(centred**2)


# A plain loop would take seconds over so many points.
IN_NUMPY = {
    "ts_mape(y, f)": lambda y, f: 100 * np.nanmean(abs(y - f) / y),
    "ts_medae(y, f)": lambda y, f: np.nanmedian(abs(y - f)),
    "ts_mase(y, f, 2)": lambda y, f: np.nanmean(abs(y - f)) / np.nanmean(abs(y[2:] - y[:-2])),
    "ts_acf1(y, f)": lambda y, f: _acf1(y - f),
    "ts_pis(y, f)": lambda y, f: np.nancumsum(f - y).sum(),
}


@pytest.mark.parametrize("call", IN_NUMPY)
@pytest.mark.parametrize("engine", ["numpy"], indirect=True)
def test_series_at_the_edge_of_a_real_block_and_one_in_pieces(con, call):
    offsets = lists.offsets_of(np.array([BLOCK - 1, 9, LONG_SERIES + 1, 12]))
    y, f = np.random.default_rng(1).uniform(1, 9, (2, offsets[-1]))
    y[::7] = f[::11] = np.nan
    columns = [pa.LargeListArray.from_arrays(offsets, each) for each in (y, f)]
    series = pa.table(columns, ["y", "f"])  # noqa: F841
    found = con.execute(f"SELECT {call} FROM series").fetchall()
    wanted = map(
        IN_NUMPY[call], np.split(y, offsets[1:-1]), np.split(f, offsets[1:-1]), strict=True
    )
    assert [score for [score] in found] == pytest.approx(list(wanted), rel=1e-9)


@pytest.mark.parametrize("name", ["ts_wape", "ts_r2", "ts_rmsse", "ts_scaled_mqloss"])
def test_groups_larger_and_more_numerous_than_a_batch(con, name):
    metric = METRICS[name]
    calls = clean_calls(metric, BATCH + 9, 3, flavours=["gappy"], cells=1)
    calls, answers = with_answers(metric, calls + clean_calls(metric, 1, BATCH + 9, cells=2))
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
