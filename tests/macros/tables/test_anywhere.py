"""A backtest in SQL gives one result under any names and settings, and wherever it is stored."""

import re
from importlib.resources import files

import duckdb
import pytest

import duckmetrics
from support.commands import CHECKOUT, SCRIPTS, in_stock_shell, run

TABLES = """
CREATE TABLE "{sales}" AS
SELECT ['a', 'B', NULL][i % 3 + 1] AS "{sku}",
    TIMESTAMPTZ '2024-03-20 00:00:00Z' + to_hours(24 * (i // 3)) AS "{day}",
    1 + i * i % 7 AS "{qty}"
FROM range(60) AS t(i) WHERE i % 11 > 0;
CREATE TABLE "{made}" AS
SELECT ['a', 'B', NULL][i % 3 + 1] AS "{sku}",
    TIMESTAMPTZ '2024-04-01 00:00:00Z' + to_hours(24 * (i // 3)) AS "{run}",
    TIMESTAMPTZ '2024-04-01 00:00:00Z' + to_hours(24 * (i // 3 + h)) AS "{day}",
    ['naive', 'm'][k] AS "{name}", (i * k + h) % 5 AS "{guess}"{others}
FROM range(15) AS t(i), range(1, 3) AS u(h), range(1, 3) AS v(k);"""
VIEWS = """
CREATE VIEW "{scored}" AS
FROM ts_backtest('{made}', '{sales}', series := "{sku}", target := "{day}", actual := "{qty}",
    cutoff := "{run}", period := 2, absent := 'zero');
CREATE VIEW verdict AS
FROM ts_compare('{scored}', ts_mase_agg(actual, "{guess}", scale), actual := actual,
    predicted := "{guess}", model := "{name}", series := ("{sku}", 1), target := "{day}",
    cutoff := "{run}", baseline := 'naive');"""
PLAIN = {
    name: name for name in ("sales", "made", "scored", "sku", "day", "qty", "run", "name", "guess")
}
RESULT = (
    "SELECT model, round(score, 9), round(skill_low, 9), round(p_value, 9), n_scored FROM verdict"
)


def built(con, others="", **names):
    return con.execute((TABLES + VIEWS).format(**(PLAIN | names), others=others))


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    """A database file with the views, and their result."""
    path = tmp_path_factory.mktemp("stored") / "shop.duckdb"
    with duckmetrics.connect(path, engine="sql", persist=True) as con:
        expected = built(con).execute(RESULT).fetchall()
    assert [row[-1] for row in expected] == [15, 15]
    return path, expected


def test_every_word_of_the_macros_may_name_a_column(stored):
    text = " ".join(
        f.read_text()
        for f in files("duckmetrics.macros.tables").iterdir()
        if f.name.endswith(".sql")
    )
    swapped = {"sku": "target", "day": "series", "qty": "period", "run": "model", "name": "cutoff"}
    swapped |= {"guess": "score", "sales": "units", "made": "observed", "scored": "points"}
    words = set(re.findall(r"\b[a-z]\w*", re.sub("--.*", "", text))) - set(swapped.values())
    others = "".join(f', 0 AS "{word}"' for word in sorted(words))
    with duckmetrics.connect(engine="sql") as con:
        assert built(con, others, **swapped).execute(RESULT).fetchall() == stored[1]


def test_no_setting_changes_the_result(stored):
    settings = {"default_order": "DESC", "default_null_order": "NULLS_FIRST", "threads": 4}
    settings |= {"integer_division": True, "ieee_floating_point_ops": False}
    settings |= {"preserve_insertion_order": False, "TimeZone": "America/Santiago"}
    settings |= {"disable_timestamptz_casts": True}
    with duckdb.connect(stored[0]) as con:
        for name, value in settings.items():
            con.execute(f"SET {name} = '{value}'")
        assert con.execute(RESULT).fetchall() == stored[1]


def test_the_views_survive_a_backup(stored, tmp_path):
    with duckdb.connect(stored[0]) as con:
        con.execute(f"EXPORT DATABASE '{tmp_path}/backup'")
    with duckdb.connect() as con:
        assert con.execute(f"IMPORT DATABASE '{tmp_path}/backup'; {RESULT}").fetchall() == stored[1]


@pytest.mark.skipif(not (SCRIPTS / "duckdb").exists(), reason="needs the duckdb shell")
def test_in_the_stock_shell(stored):
    expected = [",".join(map(str, row)) for row in stored[1]]
    assert in_stock_shell(stored[0], RESULT) == expected
    queries = (TABLES + VIEWS.replace("VIEW", "TEMP VIEW")).format(**PLAIN, others="")
    script = f".read {CHECKOUT / 'sql/duckmetrics.sql'}\n{queries}\n{RESULT};"
    assert run(SCRIPTS / "duckdb", "-csv", "-noheader", input=script).stdout.split() == expected
