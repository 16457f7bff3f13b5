"""ts_evaluate, the scorecard in SQL."""

from math import sqrt

import duckdb
import pytest

from duckmetrics.quoting import identifier
from support.engines import only_on

pytestmark = only_on("numpy")
ODD_NAMES = ["a b", "it's", 'say "hi"', "{0} {}", "x); DROP TABLE backtest; --", "select", "größe"]


@pytest.fixture
def con(con):
    yield con.execute(
        """BEGIN; CREATE TABLE backtest AS FROM (VALUES
        ('b', 5, 5, 4), ('a', 10, 12, 10), ('a', 20, 16, 21)) rows(id, y, naive, ets)"""
    )
    con.rollback()


def scores(con, *arguments, columns="model, n, mae"):
    marks = ", ".join("?" * len(arguments))
    return con.execute(f"SELECT {columns} FROM ts_evaluate({marks})", arguments).fetchall()


def test_a_row_for_each_group_and_model(con):
    found = scores(con, "backtest", "y", ["naive", "ets"], ["id"], columns="id, model, n, mae")
    assert found == [
        ("a", "ets", 2, 0.5),
        ("a", "naive", 2, 3),
        ("b", "ets", 1, 1),
        ("b", "naive", 1, 0),
    ]


def test_every_column_by_hand(con):
    result = con.execute("FROM ts_evaluate('backtest', 'y', ['naive'], ['id'])")
    first = dict(zip((name for name, *_ in result.description), result.fetchall()[0], strict=True))
    assert first == pytest.approx(
        {"id": "a", "model": "naive", "n": 2, "mae": 3, "rmse": sqrt(10), "me": 1, "mape": 20}
        | {"smape": 100 * (2 / 22 + 4 / 36), "wape": 20, "r2": 1 - 20 / 50}
    )


def test_without_groups_the_rows_are_pooled(con):
    assert scores(con, "backtest", "y", ["naive"]) == [("naive", 3, 2)]


def test_missing_values_are_left_out_for_their_own_model_only(con):
    con.execute(
        """CREATE TABLE gaps AS FROM (VALUES (1::DOUBLE, 2::DOUBLE, 3::DOUBLE, NULL::DOUBLE),
        (NULL, 9, 9, NULL), ('nan', 9, 9, NULL), (1, NULL, 5, NULL), (1, 'nan', 'inf', NULL))
        rows(y, a, b, c)"""
    )
    found = scores(con, "gaps", "y", ["a", "b", "c"])
    assert found == [("a", 1, 1), ("b", 3, float("inf")), ("c", 0, None)]


def test_an_empty_table_has_undefined_scores(con):
    con.execute("DELETE FROM backtest")
    assert scores(con, "backtest", "y", ["ets"]) == [("ets", 0, None)]


def test_one_model_does_not_take_the_type_of_another(con):
    # FLOAT, which DuckDB would pick as the common type, cannot hold 2**24 + 1.
    con.execute(
        """CREATE TABLE mixed AS SELECT 0::UTINYINT AS y,
        16777217::BIGINT AS a, 0.5::FLOAT AS b, 1.25::DECIMAL(4, 2) AS c, true AS d"""
    )
    found = scores(con, "mixed", "y", ["a", "b", "c", "d"], columns="mae")
    assert found == [(16777217,), (0.5,), (1.25,), (1,)]


@pytest.mark.parametrize("name", ODD_NAMES)
def test_names_stay_text(con, name):
    table, actual, model, key = names = [name, name + "1", name + "2", name + "3"]
    con.execute(
        "CREATE TABLE {} AS SELECT 1 AS {}, 3 AS {}, 'k' AS {}".format(*map(identifier, names))
    )
    columns = f"{identifier(key)}, model, mae"
    assert scores(con, table, actual, [model], [key], columns=columns) == [("k", model, 2)]


@pytest.mark.parametrize("source", ["lab.runs", "memory.lab.runs", '"memory"."lab"."a.""b"'])
def test_qualified_tables(con, source):
    con.execute("""CREATE SCHEMA lab; CREATE VIEW lab.runs AS FROM backtest;
        CREATE VIEW lab."a.""b" AS FROM backtest""")
    assert scores(con, source, "y", ["naive"]) == [("naive", 3, 2)]


@pytest.mark.parametrize("path", ["b.parquet", "./b.parquet", "*.parquet", "it's.v1.2.parquet"])
def test_parquet_files(con, tmp_path, monkeypatch, path):
    monkeypatch.chdir(tmp_path)
    con.table("backtest").write_parquet(path.replace("*", "b"))
    assert scores(con, path, "y", ["naive"]) == [("naive", 3, 2)]


def test_group_columns_named_like_our_own_give_way(con):
    con.execute("CREATE TABLE cars AS SELECT 'T' AS Model, 7 AS n, 8 AS mae, 1 AS y, 3 AS ets")
    columns = "group_Model, group_n, group_mae, model, n, mae"
    found = scores(con, "cars", "y", ["ets"], ["Model", "n", "mae"], columns=columns)
    assert found == [("T", 7, 8, "ets", 1, 2)]


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ("'y', ['ets', 'digits']", 'ts_evaluate: column "digits": .* numeric, got VARCHAR'),
        ("'digits', ['ets']", 'ts_evaluate: column "digits": .* numeric, got VARCHAR'),
        ("'y', []", "ts_evaluate: models must name at least one column"),
        ("'y', ['ets', NULL]", "ts_evaluate: a table or column name is NULL"),
        ("'y', ['ets'], [NULL]", "ts_evaluate: a table or column name is NULL"),
        ("'y', ['arima']", '"arima" not found'),
    ],
)
def test_misuse(con, arguments, complaint):
    con.execute("ALTER TABLE backtest ADD COLUMN digits VARCHAR DEFAULT '12'")
    with pytest.raises(duckdb.Error, match=complaint):
        con.execute(f"FROM ts_evaluate('backtest', {arguments})").fetchall()
