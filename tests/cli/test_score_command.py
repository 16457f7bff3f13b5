"""The options of `score` and `compare`, and what they say about bad input."""

import sys
from pathlib import Path

import duckdb
import pytest

from duckmetrics.cli import main, progress
from support.commands import run
from support.in_process import command_fixture  # noqa: F401


def test_table(command):
    Path("odd.csv").write_text("id,y,f\n東京店,1,1.33333\nb,1,1.000012345\n", encoding="utf-8")
    assert command("score odd.csv --metrics mae").splitlines()[4:6] == [
        "│ b       │ f       │     1 │ 1.235e-05 │",
        "│ 東京店  │ f       │     1 │    0.3333 │",
    ]


def test_a_table_has_every_row_and_column(command):
    long = "x" * 300
    Path("odd.csv").write_text("id,y,f\n" + "".join(f"{long}{n},1,3\n" for n in range(10_050)))
    printed = command("score odd.csv")
    assert printed.count(long) == printed.count(" 200.0 │\n") == 10_050


@pytest.mark.parametrize(
    ("options", "lines"),
    [
        ("--metrics mae,huber(delta=2) --by", ["model,n,mae,huber", "naive,4,2.5,3.125"]),
        ("--metrics mae --by horizon", ["horizon,model,n,mae", "1,naive,2,1.5"]),
        ("--metrics mae --metrics me --by id,y --by ds", ["id,y,ds,model,n,mae,me", "a,10,3"]),
        ("--metrics mae --models naive --models ets", ["id,model,n,mae", "a,naive,2,3.0"]),
        ("--metrics mase --history past.csv", ["id,model,n,mase", "a,naive,2,1.5"]),
        ("--metrics mase --history past.csv --period 2", ["id,model,n,mase", "a,naive,2,"]),
        ("--metrics mae --actual ets --weights ds --time y", ["id,model,n,mae", "a,naive,2,2.14"]),
        ("--metrics mae --series ds --cutoff id", ["ds,id,model,n,mae", "3,a,naive,1,2.0"]),
    ],
)
def test_options(command, options, lines):
    printed = command(f"score data.csv --format csv --memory-limit 1GB {options}").splitlines()
    assert printed[0] == lines[0]
    assert printed[1].startswith(lines[1])


def test_compare(command):
    printed = command("compare data.csv --baseline naive --format csv").splitlines()
    assert [line.split(",")[:2] for line in printed[1:]] == [["ets", "0.75"], ["naive", "2.5"]]


def test_compare_by(command):
    printed = command("compare data.csv --baseline naive --by id --format csv").splitlines()
    assert [line.split(",")[:3] for line in printed[1::2]] == [
        ["a", "ets", "1.0"],
        ["b", "ets", "0.5"],
    ]


def test_a_long_table_and_sparse_actuals(command):
    Path("long.csv").write_text("sku,day,method,units\n1.1,3,01,2\n1.10,3,01,2\n")
    Path("sold.csv").write_text("sku,day,y\n1.1,1,4\n1.1,2,4\n1.10,1,5\n1.10,3,7\n")
    line = "score long.csv --actuals sold.csv --time day --model-column method --predicted units"
    assert "--absent zero (as in" in command(line, status=1)
    printed = command(f"{line} --absent zero --step 1 --metrics mae --format csv")
    assert printed.splitlines()[1:] == ["1.1,01,1,2.0", "1.10,01,1,5.0"]


@pytest.mark.parametrize("file", ["days.csv", "my.db"])
def test_time_zone(command, file):
    days = (f"2024-01-0{day} 00:00:00+09:00,0,1\n" for day in range(1, 8))
    Path("days.csv").write_text("ds,y,f\n" + "".join(days))
    with duckdb.connect("my.db") as con:
        con.execute("CREATE TABLE days AS FROM 'days.csv'")
    line = f"score {file} --grain week --metrics mae --format csv"
    assert "name it with --time-zone" in command(line, status=1)
    assert command(f"{line} --time-zone Asia/Tokyo") == "model,n,mae\nf,1,7.0\n"
    assert "--time-zone takes a name" in command(f"{line} --time-zone Tokyo/Asia", status=1)


def test_hierarchy(command):
    printed = command("score data.csv --hierarchy total,id --models ets --metrics mae --format csv")
    assert printed.splitlines()[1:] == ["total,,ets,2,1.5", "id,a,ets,2,1.0", "id,b,ets,2,0.5"]


@pytest.mark.parametrize("line", ["score data.csv", "compare data.csv --baseline ets"])
def test_a_terminal_is_shown_the_description(command, capsys, monkeypatch, line):
    description, table = command("describe data.csv"), command(line)
    assert "naive, ets" in description
    monkeypatch.setattr(progress, "QUIET_SECONDS", 600)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert main(line.split()) == 0
    assert tuple(capsys.readouterr()) == (table, description)


def test_tables_in_a_database_that_is_open_for_reading(command):
    with duckdb.connect("my.db") as con:
        con.execute("CREATE TABLE data AS FROM 'data.csv'; CREATE SCHEMA old")
        con.execute("CREATE TABLE old.past AS FROM 'past.csv'")
    expected = command("score data.csv --history past.csv")
    with duckdb.connect("my.db", read_only=True):
        assert command("score my.db:Data --history my.db:old.past") == expected
    assert "it has 'data', 'old.past'" in command("score my.db", status=1)
    assert "has no table 'other'" in command("score my.db:other", status=1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--metrics mase", "needs --history,"),
        ("--interval 80", "--interval must be above 0"),
        ("--grain week", "--grain needs dates"),
        ("--metrics huber(", "huber(delta=2)"),
        ("--actual time=", "no column 'time='"),
        ("--memory-limit lots", "--memory-limit takes a size"),
        ("--history none.csv", "there is no file none.csv"),
    ],
)
def test_bad_options(command, options, message):
    assert message in command(f"score data.csv {options}", status=1)


@pytest.mark.parametrize(
    ("content", "message", "way_out"),
    [
        (b"ds;y;f\n1;1,234;2\n", "--decimal", "--decimal ,"),
        (b"ds,y,f\n01/02/2024,1,2\n", "--dates", "--dates dmy"),
        (b"id,ds,y,f\n\xe9,1,1,2\n", "--encoding", "--encoding latin-1"),
        (b"ds,sales,f\n1,1,2\n", "with --actual:", "--actual sales"),
    ],
)
def test_a_message_gives_the_way_out(command, content, message, way_out):
    Path("odd.csv").write_bytes(content)
    assert message in command("score odd.csv --by horizon", status=1)
    assert "mae" in command(f"score odd.csv --by horizon {way_out}")


@pytest.mark.parametrize("files", ["odd.csv", "data.csv --actuals odd.csv"])
def test_no_rows(command, files):
    Path("odd.csv").write_text("id,ds,model,forecast\n")
    assert command(f"score {files}", status=1) == "duckmetrics: odd.csv has no rows\n"


def test_report_without_its_extra(command, monkeypatch):
    monkeypatch.delitem(sys.modules, "duckmetrics.report", raising=False)
    monkeypatch.setitem(sys.modules, "jinja2", None)
    assert "needs matplotlib" in command("compare data.csv --baseline ets --html a.html", 1)


def test_help_leaves_the_heavy_libraries_alone():
    done = run(sys.executable, "-X", "importtime", "-m", "duckmetrics", "score", "--help")
    assert "--metrics" in done.stdout
    assert not {"pyarrow", "matplotlib"} & set(done.stderr.split())
