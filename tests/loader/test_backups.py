"""A database that holds the macros can be exported, imported and copied."""

import duckdb
import pytest

import duckmetrics
from duckmetrics.cli import main

CONTENTS = """
CREATE TABLE sales AS FROM (VALUES (3, 40, 36), (1, 10, 11), (2, 20, 19)) t(ds, y, f);
CREATE VIEW a_score AS SELECT anofox_fcst_ts_mae(LIST(y), LIST(f)), ts_mase_agg(y, f, 1, ds) * 15,
    ts_medae_agg(y, f), (SELECT mae FROM ts_evaluate('sales', 'y', ['f'])) FROM sales"""
SCORES = [pytest.approx((2, 2, 1, 2))]
MACROS = "SELECT count(*) FROM duckdb_functions() WHERE NOT internal AND {}"


def rows(con, query="FROM a_score"):
    return con.execute(query).fetchall()


def by_command(path):
    assert main(["install", path]) == 0
    return duckdb.connect(path)


HOLDERS = {
    "command": by_command,
    "persist": lambda path: duckmetrics.connect(path, persist=True),
    "memory": lambda path: duckmetrics.connect(),
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("holder", HOLDERS)
def test_a_backup_restores_where_nothing_is_installed(holder):
    with HOLDERS[holder]("shop.duckdb") as con:
        con.execute(f"{CONTENTS}; EXPORT DATABASE 'backup'")
    with duckdb.connect("restored.duckdb") as con:
        assert rows(con.execute("IMPORT DATABASE 'backup'")) == SCORES


def test_restored_macros_are_still_ours_though_a_backup_holds_no_comments():
    with duckmetrics.connect(engine="sql") as con:
        con.execute(f"{CONTENTS}; CREATE OR REPLACE MACRO ts_huber(x) AS 'mine'")
        con.execute("EXPORT DATABASE 'backup'")
    with duckdb.connect("restored.duckdb") as con:
        con.execute("IMPORT DATABASE 'backup'")
        duckmetrics.uninstall(con)
        assert rows(con, MACROS.format("true")) == [(1,)]
        assert rows(duckmetrics.install(con, persist=True)) == SCORES
        assert rows(con, "SELECT ts_huber(1)") == [("mine",)]


def test_a_users_macro_that_sorts_before_the_metric_it_calls_restores_with_the_metrics_loaded():
    with duckmetrics.connect(engine="sql") as con:
        con.execute("CREATE MACRO a_miss(y, f) AS ts_mae([y], [f]); EXPORT DATABASE 'backup'")
    with duckmetrics.connect("restored.duckdb") as con:
        con.execute("IMPORT DATABASE 'backup'")
    with duckdb.connect("restored.duckdb") as con:
        assert rows(con, "SELECT a_miss(1, 4)") == [(3,)]


def test_a_copy_of_an_in_memory_database_runs_with_no_python():
    with duckmetrics.connect() as con:
        con.execute(f"{CONTENTS}; ATTACH 'twin.duckdb'; COPY FROM DATABASE memory TO twin")
    with duckdb.connect("twin.duckdb") as con:
        assert rows(con) == SCORES
        assert rows(con, MACROS.format("macro_definition LIKE '%duckmetrics_kernel%'")) == [(0,)]
