"""Every metric in every form, on inputs of many shapes: a way to find the slow ones."""

import statistics
from functools import partial

import numpy as np
import pyarrow as pa

import duckmetrics
from duckmetrics.backtest.asking.requests import available
from duckmetrics.language.examples import example_call
from duckmetrics.language.parameters import Kind, Part
from duckmetrics.metrics import METRICS

from . import data
from .measure import seconds

ROWS = 1_000_000
SHAPES = {
    "1,000 rows": {"rows": 1000},
    "1M rows": {"rows": ROWS},
    "1M rows in series of 10": {"rows": ROWS, "length": 10},
    "one series of 1M": {"rows": ROWS, "length": ROWS},
    "1M rows, 10% missing": {"rows": ROWS, "missing": 0.1},
}
FORMS = ("list", "pure SQL list", "aggregate", "array", "evaluate")
CELLS = ("m0-lo-80", "m0", "m0-hi-80")  # the three quantiles, or draws, of a point
LEVELS = [0.1, 0.5, 0.9]
COLUMNS = {"lower": CELLS[0], "upper": CELLS[2], "baseline": "m1", "sd": "m0-sd"}
COLUMNS |= dict.fromkeys(("actual", "y_true", "history"), "y")
COLUMNS |= {name: f"m0-{name}" for name in ("size", "meanlog", "sdlog")}


def _table(shape):
    table = data.panel(**shape, models=2)
    forecast, ones = table["m0"].to_numpy(), np.ones(len(table))
    columns = {name: table[name] for name in table.column_names}
    columns["y"] = np.ceil(table["y"].to_numpy() + 1)  # in every metric's domain
    columns |= {CELLS[0]: 0.8 * forecast, CELLS[2]: 1.25 * forecast, "m0-sd": forecast / 5}
    columns |= {"m0-size": 5 * ones, "m0-meanlog": np.log(forecast), "m0-sdlog": ones / 5}
    return pa.table(columns)


def _arguments(metric):
    """Each required argument, with its number or the column that it takes."""
    numbers = example_call(metric) | {"seasonal_period": 7}
    for p in (p for p in metric.parameters if p.required):
        yield p, numbers[p.name] if p.kind is Kind.NUMBER else COLUMNS.get(p.name, "m0")


def _is_ordered(metric):
    return bool(metric.parameter(Kind.TIMES))


def _sql(metric, aggregate):
    def gather(value):
        return value if aggregate else f"LIST({value})"

    cells = [f'"{name}"' for name in CELLS]
    by_kind = {
        Kind.QUANTILES: str(LEVELS),
        Kind.FORECASTS: f"[{', '.join(map(gather, cells))}]",
        Kind.DRAWS: gather(f"[{', '.join(cells)}]"),
        Kind.GRID: "LIST(ds - DATE '1970-01-01')",
    }
    arguments = [
        str(value) if p.kind is Kind.NUMBER else by_kind.get(p.kind, gather(f'"{value}"'))
        for p, value in _arguments(metric)
    ]
    arguments += [f"order_by := {gather('ds')}"] * _is_ordered(metric)
    call = f"{metric.name}{'_agg' * aggregate}({', '.join(arguments)})"
    return f"SELECT unique_id, {call} FROM forecasts GROUP BY unique_id"


def _arrays(metric, table, length):
    shape = (-1, length) if metric.family.prefix or metric.family.aggregates else (-1,)

    def argument(p, value):
        if p.kind in (Kind.FORECASTS, Kind.DRAWS):
            cells = [table[name].to_numpy().reshape(shape) for name in CELLS]
            return np.stack(cells, 1 if p.kind is Kind.FORECASTS else 2)
        settings = {Kind.NUMBER: value, Kind.QUANTILES: LEVELS, Kind.GRID: np.arange(length)}
        return settings[p.kind] if p.kind in settings else table[value].to_numpy().reshape(shape)

    return [argument(*each) for each in _arguments(metric)]


def _evaluations(table, shape):
    draws = np.stack([table[name].to_numpy() for name in CELLS], axis=1).ravel()
    table = table.append_column("m0-samples", pa.FixedSizeListArray.from_arrays(draws, len(CELLS)))
    past = {"history": data.panel(**shape, models=0, past=True), "period": 7}
    for name in available():
        metric = METRICS[f"ts_{name}"]
        options = {
            p.name: value
            for p, value in _arguments(metric)
            if p.part in (Part.SETTING, Part.LEVEL, Part.QUANTILE, Part.BASELINE)
        }
        keywords = {"models": ["m0", *["m1"] * ("baseline" in options)]}
        keywords |= past if metric.scale else {}
        yield metric, partial(duckmetrics.evaluate, table, {name: options}, **keywords)


def _works(form, shape):
    """The work to time, for each metric that has this form."""
    table = _table(shape)
    if form == "array":
        for metric in METRICS.values():
            arrays = _arrays(metric, table, shape.get("length", data.LENGTH))
            yield metric, partial(getattr(duckmetrics, metric.name), *arrays)
    elif form == "evaluate":
        yield from _evaluations(table, shape)
    else:
        con = data.database(table, "sql" if form == "pure SQL list" else "numpy")
        for metric in METRICS.values():
            if metric.family.aggregates or form != "aggregate":
                yield metric, data.query(con, _sql(metric, form == "aggregate"))


def _values_per_row(metric):
    sizes = {Kind.NUMBER: 0, Kind.QUANTILES: 0, Kind.FORECASTS: len(CELLS), Kind.DRAWS: len(CELLS)}
    return sum(sizes.get(p.kind, 1) for p, _ in _arguments(metric))


def time_all(form, shape_name):
    """Each metric's time, scaled to two input values a row. Quick ones get the best of two."""
    found = {}
    for metric, work in _works(form, SHAPES[shape_name]):
        first = seconds(work)
        best = first if first > 0.3 else min(first, seconds(work))
        found[metric.name] = 2 * best / max(_values_per_row(metric), 2)
    return found


def summary(times):
    """The median time, and the slowest metric with its time over that."""
    slowest, median = max(times, key=times.get), statistics.median(times.values())
    return median, slowest, times[slowest] / median
