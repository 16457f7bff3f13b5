"""Every ts_* metric through evaluate equals its array function."""

from collections import defaultdict
from math import nan

import numpy as np
import pyarrow as pa
import pytest

import duckmetrics
from duckmetrics import evaluate
from duckmetrics.metrics import METRICS
from support.backtests import DATA, HISTORY, PERIOD, assert_same, shuffled

NAMES = [name.removeprefix("ts_") for name in METRICS if name.startswith("ts_")]
OPTIONS = {"delta": 0.5, "a": -0.3, "power": 1.5, "quantile": 0.9, "level": 0.8}
QUANTILES = {0.025: "m-lo-95", 0.1: "m-lo-80", 0.9: "m-hi-80", 0.975: "m-hi-95"}


def parameters(name):
    return [parameter.name for parameter in METRICS[f"ts_{name}"].parameters]


def request(name):
    options = OPTIONS | {"baseline": "naive"}
    takes = parameters(name) + ["level"] * ("lower" in parameters(name))
    takes += ["quantile"] * (name == "calibration")
    return {name: {option: options[option] for option in takes if option in options}}


def past(row):
    rows = [old for old in HISTORY.to_pylist() if old["unique_id"] == row["unique_id"]]
    return np.array([old["y"] for old in rows if old["ds"] <= row["cutoff"]], float)


def from_arrays(name, rows, weights):
    """The array function on these rows. A scaled metric gets rows already divided by the scale."""
    scales = np.ones(len(rows))
    if METRICS[f"ts_{name}"].scale:
        steps = [values[PERIOD:] - values[:-PERIOD] for values in map(past, rows)]
        power = 2 if name.endswith("msse") else 1
        scales = np.array([np.nanmean(abs(step) ** power) ** (1 / power) for step in steps])

    def column(label):
        return np.array([row[label] for row in rows], float) / scales

    known = OPTIONS | {"actual": column("y"), "predicted": column("m"), "baseline": column("naive")}
    known |= {"lower": column("m-lo-80"), "upper": column("m-hi-80")}
    known |= {"seasonal_period": 1, "history": [0, 1], "quantiles": list(QUANTILES)}
    known["samples"] = [[*(row["m-samples"] or []), *[nan] * 5][:5] for row in rows]
    if weights:
        known["weights"] = [row[weights] for row in rows]
    if "quantiles" in parameters(name):
        known["predicted"] = [column(label) for label in QUANTILES.values()]
    elif name in ("quantile_loss", "calibration"):
        known["predicted"] = column("m-hi-80")
    function = getattr(duckmetrics, f"ts_{name}")
    return function(**{each: known[each] for each in parameters(name) if each in known})


@pytest.mark.parametrize("weights", [None, "weight"])
@pytest.mark.parametrize("by", [None, ["store"], ["horizon", "store"], []], ids=str)
@pytest.mark.parametrize("name", NAMES)
def test_equals_the_array_function(name, by, weights):
    found = evaluate(DATA, request(name), by=by, history=HISTORY, period=PERIOD, weights=weights)
    groups = defaultdict(list)
    for row in DATA.to_pylist():
        row["horizon"] = row["ds"] - row["cutoff"]
        groups[tuple(row[k] for k in (["unique_id", "cutoff"] if by is None else by))].append(row)
    expected = [from_arrays(name, rows, weights) for _, rows in sorted(groups.items())]
    assert found["model"].to_pylist() == ["m", "naive"] * len(groups)
    assert found.columns[-1].to_numpy()[::2] == pytest.approx(expected, rel=1e-9, nan_ok=True)


@pytest.mark.parametrize("by", [None, ["horizon"], []], ids=str)
def test_row_order_changes_nothing(by):
    metrics = {name: request(name)[name] for name in NAMES}
    options = {"by": by, "period": PERIOD, "weights": "weight"}
    expected = evaluate(DATA, metrics, history=HISTORY, **options)
    for reorder in (shuffled, lambda table: table.sort_by([("ds", "descending")])):
        assert_same(evaluate(reorder(DATA), metrics, history=reorder(HISTORY), **options), expected)


@pytest.mark.parametrize("by", [None, ["horizon"], ["store"], []], ids=str)
def test_no_rows(by):
    metrics = {name: request(name)[name] for name in NAMES}
    found = evaluate(DATA[:0], metrics, history=HISTORY[:0], by=by)
    assert found.schema == evaluate(DATA, metrics, history=HISTORY, by=by).schema
    assert found["n"].to_pylist() == ([0, 0] if by == [] else [])
    assert found["mase"].null_count == len(found)


def test_long_series_in_any_order():
    size = 300_000  # several blocks, in each of two series
    times = np.tile(np.arange(size), 2)
    ids = np.repeat([1, 2], size)
    history = pa.table({"id": ids, "ds": times, "y": times * ids})
    data = pa.table({"id": ids, "ds": times + size, "y": times, "m": times + 6})
    for reorder in (lambda table: table, shuffled):
        found = evaluate(reorder(data), "mase, medae", history=reorder(history), period=3)
        assert found.to_pydict() == {
            "id": [1, 2],
            "model": ["m", "m"],
            "n": [size, size],
            "mase": [2, 1],
            "medae": [6, 6],
        }
