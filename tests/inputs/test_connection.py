"""Tables on the user's connection, which is left as it was."""

import duckdb
import pyarrow.dataset
import pytest

from duckmetrics import compare, evaluate
from duckmetrics.inputs import relations
from duckmetrics.quoting import identifier
from support.backtests import DATA, HISTORY, assert_same


@pytest.fixture
def database():
    with duckdb.connect() as con:
        con.register("forecasts", DATA)
        con.register("past", HISTORY)
        yield con


@pytest.mark.parametrize(
    "name", ["name", "select", "my table", "a.b", 'it\'s "x"', "2024/25", "a*", "t.csv", "x; --"]
)
@pytest.mark.parametrize("kind", ["TABLE", "TEMP TABLE", "VIEW"])
def test_any_table_name(database, kind, name):
    database.execute(f"CREATE {kind} {identifier(name)} AS FROM forecasts")
    found = evaluate(name, "mase", history="PAST", con=database)
    assert_same(found, evaluate(DATA, "mase", history=HISTORY))


def test_qualified_names_and_enums(database):
    database.execute("""
        CREATE SCHEMA "my data";
        CREATE TYPE label AS ENUM (SELECT DISTINCT unique_id FROM past);
        CREATE TABLE "my data".t AS SELECT * REPLACE (unique_id::label AS unique_id) FROM forecasts
    """)
    for name in ('"my data".t', 'memory."my data".t'):
        assert_same(evaluate(name, history="past", con=database), evaluate(DATA, history=HISTORY))


@pytest.mark.parametrize("name", ["nothing", "name", "con", "no.such", "a.b.c.d", 'x"y', ""])
def test_no_such_table_and_the_transaction_goes_on(database, name):
    database.execute("BEGIN; CREATE TABLE t AS FROM forecasts")
    with pytest.raises(ValueError, match="there is no file or table named"):
        evaluate(name, con=database)
    assert_same(evaluate("t", con=database), evaluate(DATA))
    database.execute("ROLLBACK")
    with pytest.raises(ValueError, match="no file or table named 't'"):
        evaluate("t", con=database)


def test_the_connection_is_unchanged(database):
    def state():
        listings = ["duckdb_settings()", "duckdb_tables()", "duckdb_views() WHERE NOT internal"]
        listings.append("duckdb_functions() SELECT count(*)")
        return [database.execute(f"FROM {listing}").fetchall() for listing in listings]

    before = state()
    evaluate(pyarrow.dataset.dataset(DATA), history="past", con=database)
    compare("forecasts", "mase", baseline="naive", history=database.table("past"), con=database)
    assert state() == before


@pytest.mark.parametrize(
    "setting",
    [
        "arrow_large_buffer_size = true",
        "arrow_lossless_conversion = true",
        "arrow_output_version = '1.4'; SET produce_arrow_string_view = true",
        "arrow_output_version = '1.4'; SET arrow_output_list_view = true",
    ],
)
def test_arrow_settings(database, setting):
    database.execute(f"SET {setting}")
    assert_same(
        evaluate("forecasts", history="past", con=database), evaluate(DATA, history=HISTORY)
    )
    wide = database.sql("""
        SELECT (-i)::HUGEINT AS id, i = 1 AS y, 3::HUGEINT AS m, 0.5 AS n FROM range(1, 3) r(i)
    """)
    found = evaluate(wide, "mae")
    assert found["id"].to_pylist() == [-2, -2, -1, -1]
    assert found["mae"].to_pylist() == [3, 0.5, 2, 0.5]


@pytest.mark.skipif(duckdb.__version__ >= "2", reason="DuckDB 2 raises an error of its own")
@pytest.mark.parametrize("on_a_cursor", [False, True])
def test_another_statement_never_cuts_the_rows_short(database, monkeypatch, on_a_cursor):
    database.execute("CREATE TABLE t AS SELECT 1 id, i y, i m FROM range(1_000_000) r(i)")
    other, computable = database.cursor() if on_a_cursor else database, relations.computable

    def meanwhile(batch):
        if len(batch):
            other.execute("SELECT 1")
        return computable(batch)

    monkeypatch.setattr(relations, "computable", meanwhile)
    if on_a_cursor:
        assert evaluate("t", "mae", con=database)["n"].to_pylist() == [1_000_000]
    else:
        with pytest.raises(ValueError, match=r"another statement ran .* con=con\.cursor"):
            evaluate("t", "mae", con=database)


def test_csv_files_when_duckdb_keeps_no_order(database, tmp_path):
    database.execute("SET preserve_insertion_order = false; SET threads = 4")
    for name in "ab":
        (tmp_path / f"{name}.csv").write_text("id,y,m\n" + f"{name * 90},1,2\n" * 100_000)
    found = evaluate(str(tmp_path / "*.csv"), "mae", con=database)
    assert found["n"].to_pylist() == [100_000] * 2


def test_a_relation_that_can_be_read_only_once():
    assert_same(evaluate(duckdb.from_arrow(DATA.to_reader())), evaluate(DATA))
