"""What `score` prints and writes."""

import csv
import json
import os
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from duckmetrics.cli import output
from support.in_process import command_fixture  # noqa: F401


def test_json_has_null_and_infinity(command):
    Path("odd.csv").write_text("y,f\n0,inf\n")
    printed = command("score odd.csv --metrics mae,me,mape --format json")
    assert json.loads(printed) == [
        {"model": "f", "n": 1, "mae": "Infinity", "me": "-Infinity", "mape": None}
    ]


def test_names_are_no_formulas_in_csv(command):
    Path("odd.csv").write_text("@id,y,=1+1\n-A1,1,2\n-5,1,2\n")
    command("score odd.csv --series @id --metrics me -o out.csv")
    assert list(csv.reader(Path("out.csv").read_text().splitlines())) == [
        ["'@id", "model", "n", "me"],
        ["-5", "'=1+1", "1", "-1.0"],
        ["'-A1", "'=1+1", "1", "-1.0"],
    ]


@pytest.mark.parametrize("options", ["--format table", "--format csv", "--format json", "--by x"])
def test_control_characters_do_not_reach_the_terminal(command, options):
    name = "a\x1b[2J\x9b\x07"
    pq.write_table(pa.table({"id": [name], "y": [1], name: [2]}), "odd.parquet")
    printed = command(f"score odd.parquet {options}", status=int("--by" in options))
    assert "[2J" in printed
    assert not set("\x1b\x9b\x07") & set(printed)
    if "json" in options:
        assert json.loads(printed)[0]["id"] == name


def test_parquet(command):
    assert command("score data.csv --metrics mae --models ets --by -o out.parquet") == ""
    assert pq.read_table("out.parquet").to_pylist() == [{"model": "ets", "n": 4, "mae": 0.75}]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("data.csv -o ./data.csv", "is an input"),
        ("d*.csv -o data.csv", "is an input"),
        ("data.csv --history past.csv -o past.csv", "is an input"),
        ("data.csv -o nowhere/out.csv", "there is no directory nowhere"),
        ("data.csv -o out.xlsx", "ends in .csv, .parquet or .json"),
        ("data.csv -o out.csv --format json", "does not agree"),
    ],
)
def test_refused_targets(command, line, message):
    before = {file: file.read_bytes() for file in Path().iterdir()}
    assert message in command(f"score {line}", status=1)
    assert {file: file.read_bytes() for file in Path().iterdir()} == before


def test_a_failed_write_leaves_the_old_file(command, monkeypatch):
    def fill_the_disk(con, table, kind, file):
        file.write_text("half")
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(output, "write", fill_the_disk)
    Path("out.csv").write_text("old")
    assert "cannot write out.csv: No space" in command("score data.csv -o out.csv", status=1)
    assert Path("out.csv").read_text() == "old"
    assert sorted(os.listdir()) == ["data.csv", "out.csv", "past.csv"]
