"""Every metric in every form, on inputs of many shapes: a way to find the slow ones."""

import statistics
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

import duckmetrics
from duckmetrics.backtest.requests import AVAILABLE
from duckmetrics.language.parameters import Kind
from duckmetrics.metrics import METRICS

from . import data
from .measure import seconds

SHAPES = {
    "100 rows": {"rows": 100},
    "1M rows": {"rows": 1_000_000},
    "10M rows": {},
    "1M series of 10": {"length": 10},
    "one series of 10M": {"length": data.ROWS},
    "10% missing": {"missing": 0.1},
}
FORMS = ("list", "pure SQL list", "aggregate", "array", "evaluate")
NUMBERS = {"seasonal_period": 7, "level": 0.8, "quantile": 0.9, "power": 1.5}
FORECAST_FACTORS = {"lower": 0.8, "upper": 1.25, "baseline": 1.1}
SPREAD, QUANTILES = (0.8, 1, 1.25), [0.1, 0.5, 0.9]


def _required(metric):
    return [parameter for parameter in metric.parameters if parameter.required]


def _sql(metric, aggregate):
    def gather(value):
        return value if aggregate else f"LIST({value})"

    arguments = []
    for at, p in enumerate(_required(metric)):
        # One is added so that every metric's domain is met.
        points = gather("y + 1" if at == 0 and p.name != "lower" else _scaled(p.name))
        cells = [f"m0 * {factor}" for factor in SPREAD]
        by_kind = {
            Kind.NUMBER: str(NUMBERS.get(p.name)),
            Kind.QUANTILES: str(QUANTILES),
            Kind.FORECASTS: f"[{', '.join(map(gather, cells))}]",
            Kind.DRAWS: gather(f"[{', '.join(cells)}]"),
            Kind.GRID: "LIST(ds - DATE '1970-01-01')",
        }
        arguments.append(by_kind.get(p.kind, points))
    arguments += [f"order_by := {gather('ds')}"] * bool(metric.scale)
    call = f"{metric.name}{'_agg' * aggregate}({', '.join(arguments)})"
    return f"SELECT unique_id, {call} FROM forecasts GROUP BY unique_id"


def _scaled(name):
    return f"m0 * {FORECAST_FACTORS[name]}" if name in FORECAST_FACTORS else "m0"


def _arrays(metric, table, length):
    shape = (-1, length) if metric.family.prefix or metric.family.aggregates else (-1,)
    actual, forecast = (table[name].to_numpy().reshape(shape) for name in ("y", "m0"))

    def argument(at, p):
        if p.kind in (Kind.FORECASTS, Kind.DRAWS):
            return np.stack([forecast * f for f in SPREAD], 1 if p.kind is Kind.FORECASTS else 2)
        if p.kind in (Kind.POINTS, Kind.CURVES):
            first = at == 0 and p.name != "lower"
            return actual + 1 if first else forecast * FORECAST_FACTORS.get(p.name, 1)
        return {Kind.QUANTILES: QUANTILES, Kind.GRID: np.arange(length)}.get(
            p.kind, NUMBERS.get(p.name)
        )

    return [argument(at, p) for at, p in enumerate(_required(metric))]


def _backtest(table, shape):
    low, high = (pc.multiply(table["m0"], FORECAST_FACTORS[side]) for side in ("lower", "upper"))
    draws = np.stack([table["m0"].to_numpy() * factor for factor in SPREAD], axis=1).ravel()
    samples = pa.FixedSizeListArray.from_arrays(draws, len(SPREAD))
    for name, column in {"m0-lo-80": low, "m0-hi-80": high, "m0-samples": samples}.items():
        table = table.append_column(name, column)
    return table, data.panel(**shape, models=0, start=-shape.get("length", data.LENGTH))


def _works(form, shape):
    """The work to time, for each metric that has this form."""
    table, length = data.panel(**shape), shape.get("length", data.LENGTH)
    if form == "array":
        for name, metric in METRICS.items():
            yield name, partial(getattr(duckmetrics, name), *_arrays(metric, table, length))
    elif form == "evaluate":
        table, history = _backtest(table, shape)
        options = {"tweedie_deviance": {"power": 1.5}, "rmae": {"baseline": "m0"}}
        options["sample_coverage"] = {"level": 0.8}
        for name, metric in AVAILABLE.items():
            asked, past = {name: options.get(name, {})}, history if metric.scale else None
            yield metric.name, partial(duckmetrics.evaluate, table, asked, history=past, period=7)
    else:
        con = data.database(table, "sql" if form == "pure SQL list" else "numpy")
        for name, metric in METRICS.items():
            if metric.family.aggregates or form != "aggregate":
                yield name, data.query(con, _sql(metric, form == "aggregate"))


def time_all(form, shape_name):
    """Each metric's time. Quick ones get the best of three."""
    found = {}
    for name, work in _works(form, SHAPES[shape_name]):
        first = seconds(work)
        found[name] = first if first > 0.3 else min(first, seconds(work), seconds(work))
    return found


def summary(times):
    """The median, and the slowest metric with its time."""
    slowest = max(times, key=times.get)
    return statistics.median(times.values()), slowest, times[slowest]
