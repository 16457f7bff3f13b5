"""What release 0.1.0 stored, or backed up, opens whole in this one."""

import os
import re
import sys
import tarfile

import duckdb
import pytest

from duckmetrics import __version__
from duckmetrics.cli import main
from support.commands import CHECKOUT, SCRIPTS, blocks, environment_with, in_stock_shell, run

pytestmark = pytest.mark.integration

RELEASE = "99748fa"
ROWS = """CREATE TABLE rows AS SELECT ds, 10 + ds * ds % 7 AS y, 9.5 + ds * 3 % 5 AS f,
    1 + ds % 2 AS w FROM range(9) t(ds) ORDER BY hash(ds)"""
COLUMNS = {
    **dict.fromkeys(["actual", "y_true"], "y"),
    **dict.fromkeys(["predicted", "y_pred"], "f"),
    **dict.fromkeys(["weights", "sample_weight"], "w"),
    **dict.fromkeys(["order_by", "argvals"], "ds"),
    "baseline": "f + 2",
    "lower": "f - 1",
    "upper": "f + 2",
    "samples": "[f - 1, f, f + 3]",
}
SETTINGS = {
    "a": "0.5",
    "alpha": "0.3",
    "delta": "2",
    "force_finite": "false",
    "level": "0.8",
    "n_predictors": "2",
    "power": "1.5",
    "quantile": "0.9",
    "quantiles": "[0.1, 0.9]",
    "seasonal_period": "2",
    "train_mean": "11",
    "history": "NULL",
}
OTHER_VIEWS = {
    "scorecard": "FROM ts_evaluate('rows', 'y', ['f'], group_by := ['w'])",
    "listing": "SELECT aggregate, family, unit, best FROM ts_functions() WHERE name = 'ts_r2'",
    "with_baseline": "SELECT ts_mase(LIST(y), LIST(f), LIST(f + 2)) FROM rows",
    "pasted": "SELECT ts_mase(LIST(y), LIST(f), 2) FROM rows",
    "with_history": """WITH past AS (SELECT LIST(y ORDER BY ds) AS history FROM rows)
        SELECT ts_rmsse(LIST(y), LIST(f), 1, history := any_value(history)) FROM rows, past""",
    "by_level": "SELECT ts_wis(LIST(y), [LIST(f - 1), LIST(f + 1)], [0.1, 0.9]) FROM rows",
    "through_a_macro": "SELECT my_score(LIST(y), LIST(f)) FROM rows",
}
NEWER = """SELECT duckmetrics_version(), ts_n([1], [2]);
    WITH long AS (SELECT *, 'ets' AS model FROM rows)
    SELECT model FROM ts_compare('long', ts_mae_agg(y, f), y, f, model, w, ds, 'ets')"""


def metric_views(script):
    """Two views for each public metric macro: with its arguments by place, and by name."""
    for name, signature in re.findall(r"TEMP MACRO ([a-z]\w*)\(([^)]+)\) AS (?!TABLE)", script):
        gather = "{}" if name.endswith("_agg") else "LIST({})"
        parameters = re.findall(r"(?:^|, )(\w+)", signature)
        values = [SETTINGS.get(p) or gather.format(COLUMNS[p]) for p in parameters]
        named = [f"{p} := {value}" for p, value in zip(parameters, values, strict=True)]
        for label, arguments in (("by_place", values), ("by_name", named)):
            yield f"{name}_{label}", f"SELECT {name}({', '.join(arguments)}) FROM rows"


def contents(database):
    with duckdb.connect(database, read_only=True) as con:
        views = con.execute("SELECT view_name FROM duckdb_views() WHERE NOT internal").fetchall()
        found = {name: con.execute(f"FROM {name}").fetchall() for [name] in views}
    return {name: re.sub(r"\d+\.\d+", rounded, repr(rows)) for name, rows in found.items()}


def rounded(number):
    return f"{float(number[0]):.9g}"


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    folder = tmp_path_factory.mktemp("released")
    run("git", "-C", CHECKOUT, "archive", "--output", folder / "source.tar", RELEASE)
    with tarfile.open(folder / "source.tar") as archive:
        archive.extractall(folder, filter="data")
    return folder


def build(released, python, shell, database):
    run(python, "-m", "duckmetrics", "install", database, cwd=released)
    views = dict(metric_views((released / "sql/duckmetrics.sql").read_text("utf-8"))) | OTHER_VIEWS
    assert len(views) > 250
    created = (f"CREATE VIEW {name} AS {query}" for name, query in views.items())
    script = ";\n".join([ROWS, "CREATE MACRO my_score(a, b) AS 2 * ts_mae(a, b)", *created])
    run(shell, "-init", os.devnull, "-bail", database, input=f"{script};")


@pytest.mark.parametrize("maker", ["this DuckDB", "DuckDB 1.4"])
def test_every_view_reads_the_same_after_an_upgrade(released, tmp_path, maker):
    scripts, database = SCRIPTS, tmp_path / "old.duckdb"
    if maker == "DuckDB 1.4":
        scripts = environment_with(tmp_path, released, "duckdb==1.4.*", "duckdb-cli==1.4.*")
    build(released, scripts / "python", scripts / "duckdb", database)
    before = contents(database)
    assert not [name for name, rows in before.items() if rows == "[(None,)]"]

    assert main(["install", str(database)]) == 0
    assert contents(database) == before
    # Those who share the file need not all move to the new DuckDB at once.
    views = "".join(f"FROM {name};" for name in before)
    printed = in_stock_shell(database, f"{NEWER}; {views}", scripts)
    assert printed[:2] == [f"{__version__},1", "ets"]


def test_the_manuals_recipe_rescues_a_backup(released, tmp_path):
    build(released, sys.executable, SCRIPTS / "duckdb", tmp_path / "old.duckdb")
    with duckdb.connect(tmp_path / "old.duckdb") as con:
        con.execute(f"EXPORT DATABASE '{tmp_path}/backup'")
    with duckdb.connect() as con, pytest.raises(duckdb.CatalogException, match="does not exist"):
        con.execute(f"IMPORT DATABASE '{tmp_path}/backup'")

    [recipe] = (block for block in blocks("loading.md", "python") if "schema.sql" in block)
    run(sys.executable, "-c", recipe, cwd=tmp_path)
    assert contents(tmp_path / "restored.duckdb") == contents(tmp_path / "old.duckdb")
