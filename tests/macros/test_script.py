"""The shipped script is current, and calls under anofox's names run on bare lists."""

import json
import os
import re

import duckdb
import pytest

import duckmetrics
from duckmetrics.macros.layout import laid_out
from duckmetrics.macros.pack import numpy_engine, pack, script
from duckmetrics.macros.shipped import NUMPY_ENGINE
from duckmetrics.macros.text import Macro
from duckmetrics.quoting import literal
from support.commands import CHECKOUT, SCRIPTS, run

SCRIPT = CHECKOUT / "sql/duckmetrics.sql"
# The errors are -2, 2, 0, -4, 5, 0, 0, -8, 3, 0. Values a week apart differ by 30, 30 and 80.
TABLES = """
CREATE TABLE backtest AS
SELECT actual, predicted, predicted - 3 AS lower, predicted + 3 AS upper, predicted + 2 AS q90
FROM (VALUES (10, 12), (20, 18), (20, 20), (40, 44), (50, 45), (30, 30), (40, 40), (40, 48),
             (50, 47), (100, 100)) t(actual, predicted);
"""
SMAPE = 20 * (2 / 22 + 2 / 38 + 4 / 84 + 5 / 95 + 8 / 88 + 3 / 97)
CALLS = {
    "mae(LIST(actual), LIST(predicted))": 24 / 10,
    "rmse(LIST(actual), LIST(predicted))": (122 / 10) ** 0.5,
    "mape(LIST(actual), LIST(predicted))": 76 / 10,
    "smape(LIST(actual), LIST(predicted))": SMAPE,
    "mase(LIST(actual), LIST(predicted), 7)": 2.4 / (140 / 3),
    "me(LIST(actual), LIST(predicted))": -4 / 10,
    "r2(LIST(actual), LIST(predicted))": 1 - 122 / 5600,
    "coverage(LIST(actual), LIST(lower), LIST(upper))": 7 / 10,
    "quantile_loss(LIST(actual), LIST(q90), 0.9)": (0.9 * 4 + 2.8) / 10,
    "mqloss(LIST(actual), LIST(predicted), [0.1, 0.5, 0.9])": 2.4 / 2,
}
SCORES = [f"anofox_fcst_ts_{call} AS score_{at}" for at, call in enumerate(CALLS)]
QUERIES = {
    f"SELECT {score} FROM backtest;": [value]
    for score, value in zip(SCORES, CALLS.values(), strict=True)
}
# A CTE may hide a table.
TABLES += "CREATE TABLE recent AS FROM backtest LIMIT 1;"
QUERIES[f"WITH recent AS (FROM backtest) SELECT {', '.join(SCORES)} FROM recent;"] = [
    *CALLS.values()
]
EXPECTED = [pytest.approx(row) for row in QUERIES.values()]


def in_shell(sql, *flags):
    commands = f".read sql/duckmetrics.sql\n{TABLES}\n{sql}"
    return run(SCRIPTS / "duckdb", "-init", os.devnull, *flags, input=commands, cwd=CHECKOUT)


@pytest.mark.parametrize(("path", "write"), [(SCRIPT, script), (NUMPY_ENGINE, numpy_engine)])
def test_what_ships_is_current(path, write):
    is_current = path.read_text(encoding="utf-8") == write()
    assert is_current, "run `make generate`"


def test_script_can_be_read():
    text = SCRIPT.read_text(encoding="utf-8")
    assert max(map(len, text.splitlines())) <= 200
    assert "-- Mean absolute error.\n-- mean |e|\nCREATE OR REPLACE TEMP MACRO ts_mae(" in text
    assert text.count("must have the same length") == text.count("'weights must be at least 0") == 1


@pytest.mark.parametrize("engine", ["numpy", "sql"])
def test_no_two_macros_share_a_name(engine):
    names = [macro.name for macro in pack(engine)]
    assert len(names) == len(set(names))


def test_laying_out_a_macro_keeps_its_meaning():
    words = "it's ( a, CASE [ long -- text " * 12
    terms = " - ".join(f"abs(({n} - (x - {n}) * 2))" for n in range(30))
    body = f"{{'text': {literal(words)}, 'sum': CASE WHEN x > 0 THEN ({terms}) END}}"
    text = laid_out(Macro("probe", ["x"], body, notes="A note."))
    assert max(map(len, text.splitlines())) < 130
    with duckdb.connect() as con:
        [(found, wanted)] = con.execute(
            f"{text} SELECT probe(x), {body} FROM (SELECT 7 x)"
        ).fetchall()
    assert found == wanted


@pytest.mark.filterwarnings("ignore::duckmetrics.loader.OrderWarning")
def test_from_python(engine):
    with duckmetrics.connect(engine=engine) as con:
        con.execute(TABLES)
        assert [list(con.execute(query).fetchone()) for query in QUERIES] == EXPECTED


def test_from_the_shell():
    rows = re.findall(r"\{.*\}", in_shell("\n".join(QUERIES), "-jsonlines").stdout)
    assert [list(json.loads(row).values()) for row in rows] == EXPECTED


def test_the_shell_prints_nothing_but_the_result():
    done = in_shell("SELECT ts_mase(LIST(actual), LIST(actual), 1) AS m FROM backtest;", "-csv")
    assert (done.stdout.split(), done.stderr) == (["m", "0.0"], "")
