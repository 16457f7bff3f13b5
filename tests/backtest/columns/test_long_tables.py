"""Tables with a row for each model, quantile or draw score as their wide twins do."""

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from pytest import approx

from duckmetrics import compare, evaluate
from duckmetrics.backtest.columns import tidy
from duckmetrics.backtest.rows import partitions
from support.backtests import assert_same, scores

METRICS = {
    "model": "mae, mase, medae, directional_accuracy, coverage, wis, crps",
    "quantile": "mae, mase, coverage, wis, mqloss, quantile_loss",
    "sample": "crps, sample_coverage(level=0.5)",
    "hub": "mae, mase, wis, crps",
}


def twins(kind, seed):
    """A ragged wide table, the same forecasts as shuffled rows of this kind, and a history."""
    rng = np.random.default_rng(seed)
    history = [
        {"unique_id": f"series number {n}", "ds": day, "y": rng.uniform(1, 9)}
        for n in range(rng.integers(1, 6))
        for day in range(n, 16)
    ]
    wide, long = [], []
    for past, cutoff in ((past, cutoff) for past in history for cutoff in (9, 11)):
        if not cutoff < past["ds"] <= cutoff + 4:
            continue
        point = past | {"cutoff": cutoff, "store": past["unique_id"][-1] > "1"}
        point |= {"weight": rng.uniform(1, 2), "y": past["y"] if rng.random() > 0.1 else None}
        wide.append(dict(point))
        for model in "abc":
            mean, *quantiles = rng.uniform(1, 9), *np.sort(rng.uniform(0, 10, 3))
            levels = dict(zip((10, 50, 90), quantiles, strict=True))
            if kind != "model" and model == "b":
                levels[75] = 7.5
            draws = list(rng.uniform(1, 9, rng.integers(1, 5)))
            columns = {"": mean} if kind in ("model", "hub") else {}
            columns |= {f"_p{level}": levels[level] for level in levels if kind != "sample"}
            columns |= {"-samples": draws} if kind != "quantile" else {}
            rows = {
                "model": [{f"pred{suffix}": value for suffix, value in columns.items()}],
                "quantile": [{"quantile": q / 100, "pred": v} for q, v in levels.items()],
                "sample": [{"draw": at, "pred": draw} for at, draw in enumerate(draws)],
                "hub": [
                    {"output_type": output, "output_type_id": id and str(id), "value": value}
                    for output, id, value in [
                        ("mean", None, mean),
                        ("pmf", "large", 0.3),
                        *(("quantile", level / 100, value) for level, value in levels.items()),
                        *(("sample", f"s{at}", draw) for at, draw in enumerate(draws)),
                    ]
                ],
            }[kind]
            is_absent = model != "a" and len(wide) > 1 and rng.random() < 0.2
            wide[-1] |= {model + end: None if is_absent else v for end, v in columns.items()}
            long += [] if is_absent else [point | {"model": model} | each for each in rows]
    rng.shuffle(long)
    return map(pa.Table.from_pylist, (wide, long, history))


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("kind", METRICS)
def test_wide_and_long_give_the_same_scores(kind, seed):
    wide, long, history = twins(kind, seed)
    for options in (
        {},
        {"by": ["store", "horizon"], "weights": "weight"},
        {"models": ["c", "a"], "by": []},
    ):
        found, expected = (
            evaluate(table, METRICS[kind], history=history, **options) for table in (long, wide)
        )
        assert_same(found, expected)
    metric = METRICS[kind].split(",")[0]
    assert_same(compare(long, metric, baseline="a"), compare(wide, metric, baseline="a"))


@pytest.mark.parametrize("kind", METRICS)
def test_parts_of_a_file_may_each_lack_some_models(kind, tmp_path, monkeypatch):
    _, long, history = twins(kind, seed=0)
    long = pl.from_arrow(long).filter(
        (pl.col("model") != "c") | (pl.col("unique_id") == "series number 0")
    )
    expected = evaluate(long, METRICS[kind], history=history)
    long.write_parquet(path := tmp_path / "long.parquet")
    monkeypatch.setattr(partitions, "PARTITION_BYTES", 500)
    assert_same(evaluate(path, METRICS[kind], history=history, con=duckdb.connect()), expected)


TWO = {"ds": [1, 1, 2, 2], "model": ["b", "a"] * 2, "y": [10, 10, 20, 20], "yhat": [11, 14, 23, 26]}


@pytest.mark.parametrize(
    "change",
    [
        {},
        {"naive": [0] * 4, "temperature": [1] * 4},
        {"model": pd.Categorical(TWO["model"], ["unused", "b", "a"])},
        {"y": [10, None, np.nan, 20]},
        {"y": [10, 10, 20, 20 + 1e-6]},
    ],
)
def test_a_row_for_each_model(change):
    assert scores(pd.DataFrame(TWO | change), "mae") == approx({"a": 5, "b": 2})


def test_the_columns_may_have_any_names():
    data = {"ds": TWO["ds"], "method": [7, 10] * 2, "y": TWO["y"], "units": TWO["yhat"]}
    assert scores(data, "mae", model_column="Method") == {"7": 2, "10": 5}
    data["other"] = [0] * 4
    assert scores(data, "mae", model_column="method", predicted="units") == {"7": 2, "10": 5}
    with pytest.raises(ValueError, match="predicted=, one of 'units', 'other'"):
        evaluate(data, model_column="method")


def test_a_model_spelt_in_two_ways_is_refused_unless_both_are_asked_for():
    data = {"ds": [1, 2, 3], "model": ["ets", "ETS", "ets"], "y": [0] * 3, "yhat": [1, 2, 3]}
    for models in (None, "ets"):
        with pytest.raises(ValueError, match="has both 'ETS' and 'ets': spell them alike"):
            evaluate(data, models=models)
    assert scores(data, "mae", models=["ets", "ETS"]) == {"ets": 2, "ETS": 2}


def test_pooling_by_model_is_what_every_result_does():
    assert evaluate(TWO, "mae", by=["Model"]).equals(evaluate(TWO, "mae", by=[]))


def test_rows_of_a_model_may_hold_its_quantiles():
    data = {"model": ["a", "b"], "y": [5, 5], "mean": [4, 9], "0.1": [3, 7], "0.9": [6, 10]}
    assert scores(data, "coverage_80") == {"a": 1, "b": 0}


def test_fable():
    data = {".model": ["ets"], "Turnover": ["N(9, 4)"], ".mean": [9], "y": [10], "h": [1]}
    assert scores(data | {"95%_lower": [5], "95%_upper": [13]}, "interval_width_95") == {"ets": 8}


@pytest.mark.parametrize(
    "levels",
    [
        np.float32([0.1, np.nan, 0.9]),
        ["0.100", "NA", "0.9"],
        ["p10", "mean", "q0.9"],
        [1 - 0.9, None, 0.9],
    ],
)
def test_spellings_of_a_level_and_of_none(levels):
    data = {"quantile": levels, "y": [5] * 3, "value": [1, 3, 8]}
    data["type"] = ["quantile", "point", "quantile"]
    assert evaluate(data, "mae, interval_width").to_pylist() == [
        {"model": "value", "n": 1, "mae": 2, "interval_width_80": 7}
    ]


def test_a_hub_may_give_the_median_twice():
    data = {"output_type": ["median", "quantile"], "output_type_id": [None, 0.5], "value": [4, 3]}
    found = evaluate(data | {"observation": [5, 5], "target": ["cases"] * 2}, "mae, wis")
    assert found.to_pylist() == [{"model": "value", "n": 1, "mae": 1, "wis": 2}]


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        ({"y": [5], "model": [6], "naive": [8]}, {"model": 1, "naive": 3}),
        ({"y": [5], "model": ["Golf"], "ets": [6], "arima": [8]}, {"ets": 1, "arima": 3}),
        ({"y": [5], "sample_id": [1], "ets": [6], "arima": [8]}, {"ets": 1, "arima": 3}),
    ],
)
def test_tables_that_are_wide_all_the_same(data, expected):
    assert scores(data, "mae") == expected


def test_a_model_of_car_is_a_series():
    data = {".model": ["Golf", "Polo"], "y": [5, 5], "forecast": [6, 8]}
    assert evaluate(data, "mae", series=".model", by=".model").to_pydict() == {
        ".model": ["Golf", "Polo"],
        "model": ["forecast"] * 2,
        "n": [1, 1],
        "mae": [1, 3],
    }


def test_blank_rows_are_no_point_forecast():
    data = {"ds": [1, None, None], "y": [5, None, None], "quantile": [0.5, None, None]}
    assert scores(data | {"pred": [7, None, None]}, "mae") == {"pred": 2}


def test_no_rows():
    assert evaluate(pa.table(TWO)[:0], "mae").to_pydict() == {"model": [], "n": [], "mae": []}


QUANTILES = {"ds": [1, 1], "y": [5, 5], "quantile": [0.1, 0.9], "pred": [1, 8]}
DRAWS = {"ds": [1, 1], "y": [5, 5], "draw": [1, 2], "pred": [1, 8]}


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (
            TWO | {"ds": [1] * 4, "region": list("nnss")},
            {},
            "repeats the point forecast of model '[ab]' for ds 1: .*series=.*among 'region'",
        ),
        (QUANTILES | {"quantile": [0.1, 0.1]}, {}, "repeats the quantile 0.1 of model 'pred'"),
        (DRAWS | {"draw": [1, 1]}, {}, "repeats a draw of model 'pred' for ds 1"),
        (TWO | {"y": [10, 10, 20, 21]}, {}, "rows for ds 2 disagree on y, with 20 and 21"),
        (TWO | {"w": [1, 2, 1, 1]}, {"weights": "w"}, "rows for ds 1 disagree on w"),
        (TWO | {"kind": list("xyxy")}, {"by": "kind"}, "disagree on kind, with 'x' and 'y'"),
        ({"sample_id": [1, 2], "y": [1, 2], "pred": [1, 1]}, {}, "disagree on y.*'sample_id'"),
        (TWO | {"model": ["a", None] * 2}, {}, "a forecast has no model"),
        (TWO | {"ds": ["Jan", "Jan", None, None]}, {}, "a row with no ds"),
        (TWO, {"models": "c"}, "no model 'c' among 'a', 'b'"),
        (TWO | {"value": [1] * 4}, {}, "any of 'yhat', 'value': choose with predicted="),
        (TWO | {"yhat": ["?"] * 4}, {}, "'yhat' must be numeric"),
        (TWO | {"model_id": [1] * 4}, {}, "choose with model_column="),
        (QUANTILES | {"quantile": [10, 90]}, {}, "has 10, which is no quantile level"),
        (QUANTILES | {"quantile": [0.1, None]}, {}, "has None, which is no quantile level"),
        (QUANTILES | {"draw": [1, 2]}, {}, "cannot be both a quantile"),
        ({"y": [1], "quantile": [0.1], "a": [1], "b": [1]}, {}, "with predicted=, one of 'a', 'b'"),
        (
            {"y": [1], "output_type": ["pmf"], "output_type_id": ["low"], "value": [1]},
            {},
            "no row has an output_type of mean",
        ),
    ],
)
def test_bad_input(data, options, message):
    with pytest.raises(ValueError, match=message):
        evaluate(data, **options)


def test_a_model_for_each_series_is_refused_before_it_fills_the_memory(monkeypatch):
    monkeypatch.setattr(tidy, "MOST_CELLS", 1000)
    ids = list(range(100))
    with pytest.raises(ValueError, match="few of the 100 points are shared by the 100 models"):
        evaluate({"id": ids, "model_id": ids, "y": ids, "pred": ids})


@pytest.mark.parametrize("name", ["qty", "store_forecast"])
def test_the_only_number_is_the_forecast_whatever_its_name(name):
    data = {"ds": [1, 1], "model": ["ets", "naive"], name: [4, 9]}
    found = scores(data, "mae", actuals={"ds": [1], "qty": [5]}, actual="qty")
    assert found == {"ets": 1, "naive": 4}
