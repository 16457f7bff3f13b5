"""The report says what the numbers say, and copes with any table."""

import html
import re

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import duckmetrics
from duckmetrics.backtest import partitions
from duckmetrics.backtest.options import Options
from duckmetrics.report import report

Y = np.array([10.0, 20, 30, 40])
TABLE = {"id": list("aabb"), "ds": [3, 4, 3, 4], "y": Y, "naive": 0.8 * Y, "ets": 1.1 * Y}
INTERVAL = {"ets-lo-80": [9, 19, 29, 41], "ets-hi-80": [50] * 4}


def page(table, metric="mae", baseline="naive", history=None):
    return report(table, Options(history=history), metric, baseline)[1]


def words(*arguments, **options):
    body = page(*arguments, **options).partition("<body>")[2]
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", body)).split())


def without(*names):
    return {name: values for name, values in TABLE.items() if name not in names}


def test_findings():
    text = words(TABLE | INTERVAL, history={"id": ["a", "b"], "ds": [2, 2], "y": [1, 2]})
    for expected in (
        "ets ranks first and beats naive",
        "its error is 50% lower than that of naive",
        "ets forecasts 10% too high",
        "80% interval held 75% of the actual values: about right",
        "Error by horizon",
        "naive -20%",
        "history actual",
        "b MAE 3.500 a MAE 1.500",
    ):
        assert expected in text


def test_the_leaderboard_is_that_of_compare():
    board, _ = report(TABLE, Options(), "rmae", "naive")
    assert board.equals(duckmetrics.compare(TABLE, "rmae", baseline="naive"))


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        (without("ets"), "naive is the only model"),
        (without("id", "ds"), "One series cannot show"),
        (TABLE | {"ets": 0.8 * Y}, "The models are tied"),
        (TABLE | {"ets": [np.inf, 1e300, 1, 2]}, "No model beats the baseline"),
        (TABLE | {"ets": [10, 20, 39, 49], "naive": Y + 5}, "not clearly better"),
        (TABLE | {"ets": [None, None, 30, 40]}, "1 of 2 series are left out"),
        (without("ets") | {"naive": [np.inf] * 4}, "Some forecasts of naive are infinite"),
        (TABLE | {"ds": ["31/01/2024", "01/02/2024"] * 2, "id": ["a", "a", None, None]}, "no name"),
        (without("ds") | {"horizon": ["1 week", "2 weeks"] * 2}, "does worst"),
        (without("ds") | {"horizon": np.array([1, 2, 1, 2], "m8[s]")}, "Error by horizon"),
        (without("ets") | INTERVAL, "not ranked"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_odd_tables(table, expected):
    assert expected in words(table)


def test_names_stay_text():
    name = "<script>$\\frac{$ 漢"
    made = page(without("ets") | {name: Y, "id": [name, name, "b", "b"]})
    assert "<script" not in made
    assert f"<h1>{html.escape(name)} ranks first" in made


@pytest.mark.parametrize(
    ("series", "steps", "models"), [(50_000, 2, 2), (1, 50_000, 2), (9, 9, 30)]
)
def test_stays_small(series, steps, models):
    random, rows = np.random.default_rng(0), np.arange(series * steps)
    columns = {name: random.random(len(rows)) for name in ["y", *map("m{}".format, range(models))]}
    table = pa.table({"id": rows // steps, "ds": rows % steps, **columns})
    assert len(page(table, baseline="m0")) < 300_000


def test_the_same_page_from_a_file_read_in_parts(tmp_path, monkeypatch):
    pq.write_table(pa.table(TABLE), file := tmp_path / "data.parquet")
    monkeypatch.setattr(partitions, "PARTITION_BYTES", 1)
    assert words(file) == words(TABLE)
