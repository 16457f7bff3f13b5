"""Every form refuses the same calls, naming the function, the argument and the value."""

import re
from contextlib import contextmanager
from math import inf, nan

import duckdb
import numpy as np
import pytest

import duckmetrics
from duckmetrics.language.parameters import Kind
from duckmetrics.metrics import METRICS
from support.engines import only_on
from support.forms import aggregate_form, array_form, each_metric, list_form
from support.reference import Misuse, expected
from support.samples import clean_calls, optional

OUT_OF_RANGE = {
    "delta": [0, -1],
    "a": [0],
    "power": [0.5],
    "n_predictors": [-1, 1.5],
    "seasonal_period": [0, 2.5, inf],
    "quantile": [-0.1, 90],
    "alpha": [-0.1, 90],
    "level": [0, 1, 95],
    "fair": [2],
    "lags": [0, 1.5],
    "horizon": [0, 1.5],
    ("ts_dm", "power"): [0, -1],
}
LOGARITHMIC = [name for name in METRICS if "msle" in name or "_log_error" in name]
TWEEDIE = [name for name in METRICS if "tweedie" in name]
# The metric, its settings, which of its arguments is at fault, and the value.
OUT_OF_DOMAIN = [
    *((name, {}, side, -1) for name in LOGARITHMIC for side in (0, 1)),
    *((name, {"power": 1.0}, 0, -0.5) for name in TWEEDIE),
    *((name, {"power": 2.0}, 0, 0) for name in TWEEDIE),
    *((name, {"power": -1.0}, 1, 0) for name in TWEEDIE),
    ("mean_poisson_deviance", {}, 0, -inf),
    ("mean_gamma_deviance", {}, 0, 0),
    ("ts_crps_normal", {}, 2, -1),
    ("ts_crps_lognormal", {}, 2, -1),
    ("ts_log_score_normal", {}, 2, -inf),
    ("ts_log_score_lognormal", {}, 2, -0.5),
    ("ts_log_score_poisson", {}, 1, -1),
    ("ts_log_score_negbin", {}, 1, -1),
    ("ts_log_score_negbin", {}, 2, 0),
    ("functional_mape", {}, 0, 1e-11),
]


def with_one(values, odd):
    if isinstance(values[1], list):
        return [values[0], with_one(values[1], odd), *values[2:]]
    return [values[0], odd, *values[2:]]


def misuses(metric, call):
    """An argument, a wrong value for it, and what the message must say of that value."""
    for p in (p for p in metric.parameters[1:] if p.name in call):
        value = call[p.name]
        odds = OUT_OF_RANGE.get((metric.name, p.name), OUT_OF_RANGE.get(p.name, []))
        yield from ((p.name, odd, f"got {odd}") for odd in odds)
        if p.kind in (Kind.POINTS, Kind.DRAWS, Kind.CURVES, Kind.TIMES, Kind.GRID):
            yield p.name, value[1:], f"same length, got {len(value)} and {len(value) - 1}"
        if p.kind is Kind.FORECASTS:
            yield p.name, [each[1:] for each in value], "same length, got 5 and 4"
            yield p.name, value[1:], "got length 2 for 3"
        if p is metric.weights:
            yield p.name, with_one(value, -2), "got -2"
        if p.kind is Kind.QUANTILES:
            yield p.name, with_one(value, 1.5), "got 1.5"
        if p.kind in (Kind.TIMES, Kind.GRID):
            yield p.name, [77, *value[1:-1], 77], "got 77"
        if p.kind in (Kind.TIMES, Kind.GRID, Kind.QUANTILES):
            yield from ((p.name, with_one(value, gap), "missing") for gap in (None, nan))


# Metrics with the same arguments share the checks of their lists, so one of them gets every case.
EVERY_CASE = {tuple((p.kind, p.name) for p in m.parameters): m for m in METRICS.values()}.values()


def cases(metric, every=True):
    options = [name for name in optional(metric) if name != "history"]
    good, call = clean_calls(metric, 2, points=5, cells=3, options=options)
    found = [(name, call | {name: odd}, text) for name, odd, text in misuses(metric, call)]
    if not every:
        own = [case for case in found if case[0] in OUT_OF_RANGE]
        found = own + [case for case in found if case[0] not in OUT_OF_RANGE][-1:]
    for name, settings, side, odd in OUT_OF_DOMAIN:
        if name == metric.name:
            argument = metric.parameters[side].name
            wrong = call | settings | {argument: with_one(call[argument], odd)}
            found.append((argument, wrong, f"got {odd}"))
    return good, found


@contextmanager
def refused(error, function, argument, text):
    with pytest.raises(error, match=rf"\b{function}: .*\b{argument}\b.*{re.escape(text)}"):
        yield


@each_metric()
def test_the_reference_refuses(metric):
    for _, call, _ in cases(metric)[1]:
        with pytest.raises(Misuse):
            expected(metric.name, call)


@each_metric()
def test_list_form_refuses(con, metric):
    good, found = cases(metric, every=metric in EVERY_CASE)
    for argument, call, text in found:
        with refused(duckdb.Error, metric.name, argument, text):
            list_form(con, metric, [good, call, good])


@only_on("sql")
@each_metric(lambda metric: metric.family.aggregates)
def test_aggregate_form_refuses(con, metric):
    good, found = cases(metric, every=metric in EVERY_CASE)
    for argument, call, text in found:
        if "same length" not in text:  # rows cannot differ in length
            with refused(duckdb.Error, metric.name + "_agg", argument, text):
                aggregate_form(con, metric, [good, call, good])


@only_on("numpy")
@each_metric(lambda metric: metric.family.aggregates and not metric.streams)
def test_aggregate_form_refuses_on_a_kernel(con, metric):
    test_aggregate_form_refuses(con, metric)


@each_metric()
def test_array_form_refuses(metric):
    for argument, call, text in cases(metric)[1]:
        with refused(ValueError, metric.name, argument, text):
            array_form(metric, [call])


@pytest.mark.parametrize(
    ("call", "setting"),
    [
        ("ts_huber_agg(i, 1, delta := nullif(sign(i), 0))", "delta"),
        ("ts_r2_agg(i, 1, train_mean := i)", "train_mean"),
        ("ts_mqloss_agg(i, [1, 2], [0.1, i / 10])", "quantiles"),
        ("ts_mase_agg(i, 1, i + 1, i)", "seasonal_period"),
        ("ts_mase_agg(i, 1, 1, history := [1, 5, i])", "history"),
        ("ts_mase_agg(i, 1, 1, history := range(i + 2))", "history"),
    ],
)
def test_a_setting_is_the_same_in_every_row_of_an_aggregate(con, call, setting):
    with pytest.raises(duckdb.Error, match=f"{setting} must be the same in every row"):
        con.execute(f"SELECT {call} FROM range(4) t(i)").fetchall()


def test_a_scaled_aggregate_needs_an_order(con):
    with pytest.raises(duckdb.Error, match="ts_mase_agg: order_by is needed"):
        con.execute("SELECT ts_mase_agg(i, 1, 1) FROM range(4) t(i)").fetchall()


def test_history_does_not_go_with_a_baseline(con):
    with pytest.raises(duckdb.Error, match=r"ts_mase: history .* baseline"):
        con.execute("SELECT ts_mase([1, 2], [2, 2], [3, 3], history := [1, 2])").fetchall()


def test_too_many_draws():
    with pytest.raises(
        ValueError, match="samples may hold at most 10,000,000 values, got 10000001"
    ):
        duckmetrics.ts_crps([1], np.zeros((1, 10_000_001)))
