"""Every ts_* metric through evaluate equals its array function."""

from collections import defaultdict
from math import nan

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pytest

import duckmetrics
from duckmetrics import evaluate
from duckmetrics.backtest.asking.requests import available
from duckmetrics.formula import Lower, Point, Series, Upper, mean, metric
from duckmetrics.metrics import METRICS
from support import backtests
from support.backtests import HISTORY, PERIOD, assert_same, replaced, scores, shuffled

NAMES = available()
WAYS = [(None, None), (None, "weight"), (["horizon", "store"], None), ([], "weight")]
POOLING = [name for name in NAMES if METRICS[f"ts_{name}"].pools]
OPTIONS = {"delta": 0.5, "a": -0.3, "power": 1.5, "quantile": 0.9, "level": 0.8, "lags": 2}
QUANTILES = {0.025: "m-lo-95", 0.1: "m-lo-80", 0.9: "m-hi-80", 0.975: "m-hi-95"}
WITH_MEDIAN = ("wis", "overprediction", "underprediction", "dispersion", "quantile_bias")
COLUMNS = {"actual": "y", "predicted": "m", "mean": "m", "baseline": "naive", "sd": "m-sd"}
COLUMNS |= {"lower": "m-lo-80", "upper": "m-hi-80"}
COLUMNS |= {name: f"m-{name}" for name in ("meanlog", "sdlog", "size")}
DATA = replaced(
    backtests.DATA,
    y=pc.round(backtests.DATA["y"]),
    **{
        f"m-{name}": np.random.default_rng(len(name)).uniform(1, 3, len(backtests.DATA))
        for name in ("sd", "meanlog", "sdlog", "size")
    },
)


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

    quantiles = QUANTILES | ({0.5: "m"} if name in WITH_MEDIAN else {})
    known = OPTIONS | {argument: column(label) for argument, label in COLUMNS.items()}
    known |= {"seasonal_period": 1, "history": [0, 1], "quantiles": list(quantiles)}
    known["samples"] = [[*(row["m-samples"] or []), *[nan] * 5][:5] for row in rows]
    if weights:
        known["weights"] = [row[weights] for row in rows]
    if "quantiles" in parameters(name):
        known["predicted"] = [column(label) for label in quantiles.values()]
    elif name in ("quantile_loss", "calibration"):
        known["predicted"] = column("m-hi-80")
    function = getattr(duckmetrics, f"ts_{name}")
    return function(**{each: known[each] for each in parameters(name) if each in known})


@pytest.mark.parametrize(
    ("name", "by", "weights"),
    [
        (name, by, weights)
        for name in NAMES
        for by, weights in WAYS
        if by is None or not METRICS[f"ts_{name}"].in_time_order
    ],
    ids=str,
)
def test_equals_the_array_function(name, by, weights):
    options = {"history": HISTORY, "period": PERIOD}
    found = evaluate(DATA, request(name), by=by, weights=weights, **options)
    groups = defaultdict(list)
    for row in DATA.to_pylist():
        row["horizon"] = row["ds"] - row["cutoff"]
        groups[tuple(row[k] for k in (["unique_id", "cutoff"] if by is None else by))].append(row)
    expected = [from_arrays(name, rows, weights) for _, rows in sorted(groups.items())]
    assert found["model"].to_pylist() == ["m", "naive"] * len(groups)
    columns = {found.column_names[-1]: expected}
    if isinstance(expected[0], dict):
        columns = {f"{name}_{field}": [each[field] for each in expected] for field in expected[0]}
    for label, values in columns.items():
        assert found[label].to_numpy()[::2] == pytest.approx(values, rel=1e-9, nan_ok=True)


@pytest.mark.parametrize("by", [None, ["horizon"], []], ids=str)
def test_row_order_changes_nothing(by):
    metrics = {name: request(name)[name] for name in (NAMES if by is None else POOLING)}
    options = {"by": by, "period": PERIOD, "weights": "weight"}
    expected = evaluate(DATA, metrics, history=HISTORY, **options)
    for reorder in (shuffled, lambda table: table.sort_by([("ds", "descending")])):
        assert_same(evaluate(reorder(DATA), metrics, history=reorder(HISTORY), **options), expected)


@pytest.mark.parametrize("by", [None, ["horizon"], ["store"], []], ids=str)
def test_no_rows(by):
    metrics = {name: request(name)[name] for name in (NAMES if by is None else POOLING)}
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


TWO_SERIES = {
    "id": list("aaabb"),
    "ds": [1, 2, 3, 1, 2],
    "y": [1, 2, 1, 9, 8],
    "m": [0, 3, 3, 9, 7],
}


def test_a_pooled_lag_stays_within_its_series():
    assert evaluate(TWO_SERIES, "mae, directional_accuracy", by=[]).to_pylist() == [
        pytest.approx({"model": "m", "n": 5, "mae": 1, "directional_accuracy": 2 / 3})
    ]


def test_a_metric_that_cannot_be_pooled():
    with pytest.raises(ValueError, match=r"acf1 describes one series.*leave out by="):
        evaluate(TWO_SERIES, "acf1", by=[])


@pytest.fixture
def own_metrics():
    known = dict(METRICS)

    @metric
    def n_dollars(actual: Series, guess: Point, price: Series):
        """The cost of the errors."""
        return mean(abs(actual - guess) * price)

    @metric
    def off_centre(y_true: Series, low: Lower, high: Upper):
        """The actual's distance from the middle of its interval."""
        return mean(abs(y_true - (low + high) / 2))

    yield
    METRICS.clear()
    METRICS.update(known)


@pytest.mark.usefixtures("own_metrics")
def test_arguments_are_bound_by_their_part_whatever_their_name():
    data = {"y": [9], "m": [1], "m-lo-80": [2], "m-hi-80": [6]}
    assert evaluate(data, "off_centre").to_pylist() == [{"model": "m", "n": 1, "off_centre_80": 5}]


@pytest.mark.usefixtures("own_metrics")
def test_another_argument_is_a_column():
    wide = {"y": [10], "a": [8], "b": [7]}
    assert scores(wide | {"Price": [1.25]}, "n_dollars") == {"a": 2.5, "b": 3.75}
    assert scores(wide | {"rate": [2], "b_rate": [5]}, "n_dollars(price=rate)") == {"a": 4, "b": 15}
    long = {"y": [10, 10], "pred": [8, 7], "price": [2, 2]}
    assert scores(long | {"model": ["a", "b"]}, "n_dollars") == {"a": 4, "b": 6}
    assert scores(long | {"quantile": [0.5, 0.1]}, "n_dollars") == {"pred": 4}
    with pytest.raises(ValueError, match=r"a column named 'price'.*n_dollars\(price=\.\.\.\)"):
        evaluate(wide, "n_dollars")


def test_a_model_may_be_only_the_parameters_of_a_distribution():
    found = scores({"y": [1], "meanlog": [0], "sdlog": [1]}, "log_score_lognormal")
    assert found == {"forecast": pytest.approx(np.log(2 * np.pi) / 2)}
