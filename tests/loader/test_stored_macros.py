"""`duckmetrics install DB` and `duckmetrics uninstall DB`."""

import duckdb
import pytest

from duckmetrics.cli import main
from support.commands import in_stock_shell

MACROS = "SELECT DISTINCT function_name FROM duckdb_functions() WHERE NOT internal ORDER BY 1"


@pytest.fixture
def database(tmp_path):
    path = str(tmp_path / "sales.duckdb")
    with duckdb.connect(path) as con:
        con.execute(
            """CREATE TABLE backtest AS
            FROM (VALUES (3, 40, 36), (1, 10, 11), (2, 20, 19)) t(ds, y, f);
            CREATE MACRO ts_huber(x) AS 'mine'"""
        )
    assert main(["install", path]) == 0
    with duckdb.connect(path) as con:
        con.execute(
            """CREATE SCHEMA marts; CREATE VIEW marts.scores AS SELECT ts_mae(LIST(y), LIST(f)),
            ts_mse_agg(y, f), round(ts_mase_agg(y, f, 1, ds), 4) FROM backtest"""
        )
    return path


def test_right_answers_read_only_with_no_python(database):
    assert in_stock_shell(
        database,
        """FROM marts.scores; SELECT round(ts_mase(LIST(y ORDER BY ds), LIST(f ORDER BY ds), 2), 4)
        FROM backtest; SELECT model, n, mae FROM ts_evaluate('backtest', 'y', ['f'])""",
    ) == ["2.0,6.0,0.1333", "0.0667", "f,3,2.0"]


def test_installing_again_upgrades_ours_and_leaves_the_users(database):
    with duckdb.connect(database) as con:
        expected = con.execute(MACROS).fetchall()
        con.execute(
            """CREATE OR REPLACE MACRO _duckmetrics_stamp() AS '0.0.1 sql';
            CREATE OR REPLACE MACRO ts_mae(a, b) AS -1; CREATE MACRO ts_retired() AS 1;
            COMMENT ON MACRO ts_mae IS 'Old. (duckmetrics)';
            COMMENT ON MACRO ts_retired IS 'Old. (duckmetrics)'"""
        )
    assert main(["install", database]) == 0
    assert in_stock_shell(database, "SELECT *, ts_huber(1) FROM marts.scores") == [
        "2.0,6.0,0.1333,mine"
    ]
    assert in_stock_shell(database, MACROS) == [name for [name] in expected]


def test_uninstall_leaves_only_what_is_the_users(database):
    assert main(["uninstall", database]) == 0
    found = in_stock_shell(
        database, f"{MACROS}; SELECT count(*) FROM backtest; SHOW TABLES FROM marts"
    )
    assert found == ["ts_huber", "3", "scores"]


def test_install_says_when_it_made_the_file(tmp_path, capsys):
    assert main(["install", str(tmp_path / "new.duckdb")]) == 0
    assert "a new file" in capsys.readouterr().out
    assert in_stock_shell(tmp_path / "new.duckdb", "SELECT ts_mae([1], [3])") == ["2.0"]


def test_uninstall_does_not_create_a_mistyped_file(tmp_path, capsys):
    assert main(["uninstall", str(tmp_path / "slaes.duckdb")]) == 1
    assert "no such file" in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("command", ["install", "uninstall"])
def test_a_data_file_is_refused(tmp_path, capsys, command):
    path = tmp_path / "sales.csv"
    path.write_text("y,f\n1,2\n")
    assert main([command, str(path)]) == 1
    assert "not a valid DuckDB database" in capsys.readouterr().err
    assert path.read_text() == "y,f\n1,2\n"


def test_the_order_guard_works_from_a_file_in_an_old_format(tmp_path):
    path = str(tmp_path / "old.duckdb")
    with duckdb.connect(path, config={"storage_compatibility_version": "v1.0.0"}) as con:
        con.execute("CREATE TABLE t AS FROM range(9) t(y)")
    assert main(["install", path]) == 0
    with duckdb.connect(path) as con:
        assert con.execute("SELECT ts_mase(LIST(y), LIST(y + 2), 1) FROM t").fetchall() == [(2,)]
