"""describe says how a table was read."""

import inspect
import pydoc
from datetime import date

import duckdb
import pyarrow.parquet as pq
import pytest

import duckmetrics
from duckmetrics import describe
from duckmetrics.backtest.asking.options import Keywords
from duckmetrics.backtest.rows import partitions
from support.backtests import DATA, HISTORY


def test_a_wide_table():
    data = {
        "sku": ["a", "a", "b"],
        "cutoff": [date(2024, 1, 1)] * 3,
        "date": [date(2024, 1, 8), date(2024, 1, 15), date(2024, 1, 8)],
        "y": [1, None, 3],
        "price": [9, 9, 9],
        "note": ["x", "y", "z"],
        "naive": [1, float("inf"), 1],
        "ets": [1, 2, 3],
        "ets_p10": [0, 5, 5],
        "ets_p50": [1, None, 6],
        "ets_p90": [2, 4, 7],
    }
    assert repr(describe(data)).splitlines() == [
        "Layout    wide, a row for each point",
        "Actual    y",
        "Series    sku (2 series)",
        "Time      date, from 2024-01-08 to 2024-01-15",
        "Step      1 week",
        "Cutoff    cutoff (1 cutoff)",
        "Models    naive: point forecast",
        "          ets: point forecast; quantiles 0.1, 0.5, 0.9",
        "Left out  price, note",
        "Points    3, of which 1 with no actual",
        "Bounds    crossed for ets at 1 point",
        "Infinite  naive at 1 point",
    ]


def test_a_hub_with_actuals_of_its_own():
    data = {
        "model_id": ["a", "b", "b", "b"],
        "ds": [2, 3, 3, 3],
        "output_type": ["sample", "sample", "pmf", "pmf"],
        "output_type_id": ["1", "1", "low", "high"],
        "value": [1, 2, 0.5, 0.5],
    }
    assert describe(data, actuals={"ds": [1, 2], "y": [5, 6]}, period=7).lines == {
        "Layout": "long, a row for each model (model_id) and output (output_type, output_type_id);"
        " forecasts in value",
        "Actual": "y in the actuals",
        "Series": "no column (1 series)",
        "Time": "ds, from 2 to 3",
        "Step": "1",
        "History": "ds, y in the actuals; period 7",
        "Models": "a, b: draws",
        "Left out": "2 rows of type pmf",
        "Points": "2, of which 1 with no actual",
    }


def test_parts_add_up(tmp_path, monkeypatch):
    pq.write_table(DATA, path := tmp_path / "forecasts.parquet")
    monkeypatch.setattr(partitions, "PARTITION_BYTES", 500)
    assert describe(path, history=HISTORY, con=duckdb.connect()) == describe(DATA, history=HISTORY)


def test_no_rows():
    assert describe(DATA[:0]).lines["Points"] == "0, of which 0 with no actual"


@pytest.mark.parametrize("name", ["evaluate", "compare", "describe"])
def test_help_shows_every_keyword(name):
    function = getattr(duckmetrics, name)
    assert Keywords.__annotations__.keys() < inspect.signature(function).parameters.keys()
    assert all(keyword in inspect.getdoc(function) for keyword in Keywords.__annotations__)
    assert "trim_zeros=False" in pydoc.render_doc(function)
