"""install, connect and uninstall, in each state that a connection can be in."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import duckdb
import pytest

import duckmetrics
from duckmetrics.loader import store

pytestmark = pytest.mark.usefixtures("few_metrics")

MAE = "SELECT ts_mae([1, 2], [2, 4])"
USERS_MAE = "MACRO ts_mae(a, b) AS -1"


def value(con, query=MAE):
    [(found,)] = con.execute(query).fetchall()
    return found


def engine_of(con):
    plan = con.execute("EXPLAIN (FORMAT json) SELECT ts_mae([i], [1]) FROM range(2) t(i)")
    return "numpy" if "_duckmetrics_kernel" in plan.fetchall()[0][1] else "sql"


def macros(con, database):
    query = "SELECT function_name FROM duckdb_functions() WHERE database_name = ? AND NOT internal"
    return {name for (name,) in con.execute(query, [database]).fetchall()}


def lacks_metrics(con):
    with pytest.raises(duckdb.CatalogException, match="ts_rmse"):
        con.execute("SELECT ts_rmse([1], [2])")
    return True


@pytest.fixture
def path(tmp_path):
    with duckdb.connect(tmp_path / "shop.db") as con:
        con.execute("CREATE TABLE sales AS SELECT 1 AS y")
    return tmp_path / "shop.db"


@pytest.fixture(params=["memory", "file"])
def plain(request, path):
    with duckdb.connect(":memory:" if request.param == "memory" else path) as con:
        yield con


def test_installing_again_switches_the_engine(plain):
    for engine in ("numpy", "sql", "numpy"):
        assert duckmetrics.install(plain, engine=engine) is plain
        assert (value(plain), engine_of(plain)) == (1.5, engine)
        assert any("kernel" in name for name in macros(plain, "temp")) == (engine == "numpy")


def test_unknown_engine_is_named():
    with pytest.raises(ValueError, match="engine must be 'numpy' or 'sql', got 'rust'"):
        duckmetrics.connect(engine="rust")


def test_threads_install_at_once(plain):
    def work(cursor):
        return value(duckmetrics.install(cursor))

    with ExitStack() as stack, ThreadPoolExecutor(4) as pool:
        cursors = [stack.enter_context(plain.cursor()) for _ in range(4)]
        assert list(pool.map(work, cursors)) == [1.5] * 4


def test_file_is_not_written_to(path, engine):
    before = path.read_bytes()
    with duckmetrics.connect(path, engine=engine) as con:
        assert value(con) == 1.5
        duckmetrics.uninstall(con)
        assert lacks_metrics(con)
        assert list(path.parent.iterdir()) == [path]
    assert path.read_bytes() == before


def test_read_only_file(path):
    with duckmetrics.connect(path, read_only=True) as con:
        assert (value(con), engine_of(con)) == (1.5, "numpy")
        with pytest.raises(duckdb.InvalidInputException, match="cannot be stored in shop"):
            duckmetrics.install(con, persist=True)
        duckmetrics.uninstall(con)
        assert lacks_metrics(con)


def test_persist_stores_pure_sql_and_keeps_the_faster_engine_here(path):
    with duckmetrics.connect(path, persist=True) as con:
        assert (engine_of(con), engine_of(con.cursor())) == ("numpy", "sql")
        con.execute(f"CREATE VIEW score AS {MAE}")
    stored = path.read_bytes()
    duckmetrics.connect(path, persist=True).close()
    assert path.read_bytes() == stored
    with duckdb.connect(path, read_only=True) as con:
        assert value(con, "FROM score") == 1.5


def test_cursor_of_a_file_needs_its_own_install(path):
    with duckmetrics.connect(path) as con, con.cursor() as cursor, duckdb.connect(path) as second:
        for other in (cursor, second):
            assert lacks_metrics(other)
            assert value(duckmetrics.install(other)) == 1.5


def test_cursors_in_memory_see_the_functions_at_once():
    with duckdb.connect(":memory:named") as con, con.cursor() as earlier:
        duckmetrics.install(con)
        with duckdb.connect(":memory:named") as second, duckdb.connect(":memory:other") as other:
            assert [engine_of(c) for c in (earlier, con.cursor(), second)] == ["sql"] * 3
            assert (engine_of(con), engine_of(duckmetrics.install(second))) == ("numpy", "numpy")
            assert lacks_metrics(other)
        duckmetrics.uninstall(con)
        assert lacks_metrics(earlier)


@pytest.mark.parametrize("ending", ["COMMIT", "ROLLBACK"])
def test_transaction_stays_open_and_the_users_to_end(plain, ending):
    plain.execute("CREATE TABLE t (i INTEGER); BEGIN; INSERT INTO t VALUES (1)")
    assert value(duckmetrics.install(plain)) == 1.5
    assert value(plain.cursor(), "SELECT count(*) FROM t") == 0
    plain.execute(ending)
    assert value(plain, "SELECT count(*) FROM t") == (ending == "COMMIT")
    if ending == "COMMIT" or value(plain, "SELECT current_database()") == "memory":
        assert value(plain) == 1.5
    assert engine_of(duckmetrics.install(plain)) == "numpy"


def test_transaction_older_than_the_udfs_gets_pure_sql():
    with duckdb.connect() as con:
        con.execute("BEGIN; SELECT abs(1)")
        duckmetrics.install(con)
        assert (engine_of(con), engine_of(duckmetrics.install(con.cursor()))) == ("sql", "numpy")


def test_persist_and_uninstall_inside_a_transaction(path):
    with duckdb.connect(path) as con:
        con.execute("BEGIN; INSERT INTO sales VALUES (2)")
        duckmetrics.install(con, persist=True)
        con.rollback()
        assert value(con) == 1.5
        con.execute("BEGIN; INSERT INTO sales VALUES (3)")
        duckmetrics.uninstall(con)
        con.commit()
        assert lacks_metrics(con)
        assert value(con, "SELECT sum(y) FROM sales") == 4


def test_functions_outlast_a_use(plain, tmp_path):
    duckmetrics.install(plain)
    plain.execute(f"CREATE SCHEMA s; ATTACH '{tmp_path}/other.db'; ATTACH ':memory:' AS \"a b\"")
    for place in ("s", "other", '"a b"'):
        assert value(plain.execute(f"USE {place}")) == 1.5


def test_install_after_a_use_writes_only_where_asked(tmp_path):
    with duckdb.connect() as con:
        con.execute(f'ATTACH \'{tmp_path}/x.db\' AS "my db"; USE "my db"; CREATE SCHEMA s; USE s')
        duckmetrics.install(con)
        assert (value(con), value(con.cursor()), macros(con, "my db")) == (1.5, 1.5, set())
        duckmetrics.install(con, persist=True)
        assert value(con, "SELECT current_database() || '.' || current_schema()") == "my db.s"
        assert value(con.cursor().execute('USE "my db"')) == 1.5
        duckmetrics.uninstall(con)
        assert [macros(con, name) for name in ("my db", "memory", "temp")] == [set()] * 3


@pytest.mark.parametrize("kind", ["", "TEMP"])
def test_users_macro_stays_in_force_and_outlasts_uninstall(plain, kind):
    plain.execute(f"CREATE {kind} {USERS_MAE}; CREATE VIEW v AS SELECT 7; CREATE MACRO mine() AS 8")
    duckmetrics.install(plain, persist=True)
    assert value(plain) == -1
    assert value(plain, "SELECT anofox_fcst_ts_mae([1, 2], [2, 4])") == 1.5
    assert value(plain.cursor()) == (1.5 if kind else -1)
    duckmetrics.uninstall(plain)
    assert [value(plain, query) for query in (MAE, "FROM v", "SELECT mine()")] == [-1, 7, 8]
    here = value(plain, "SELECT current_database()")
    assert macros(plain, here) | macros(plain, "temp") == {"ts_mae", "mine"}


def test_macro_made_later_is_in_force_after_the_next_install(plain):
    duckmetrics.install(plain).execute(f"CREATE OR REPLACE {USERS_MAE.upper()}")
    assert value(duckmetrics.install(plain)) == -1
    plain.execute("DROP MACRO ts_mae")
    assert value(duckmetrics.install(plain)) == 1.5


def test_only_a_function_that_could_be_called_takes_a_name():
    with duckdb.connect() as con:
        con.execute("CREATE SCHEMA s; CREATE MACRO s.ts_mae(a, b) AS -1")
        con.create_function("max_error", lambda x: -x, ["INTEGER"], "INTEGER")
        duckmetrics.install(con)
        assert (value(con), value(con, "SELECT max_error(3)")) == (1.5, -3)
        assert value(duckmetrics.install(con.execute("USE s"))) == -1


def test_macros_that_duckdb_knows_to_depend_on_each_other(path):
    config = {"enable_macro_dependencies": True}
    duckmetrics.connect(path, config=config, persist=True).close()
    with duckmetrics.connect(path, config=config) as con:
        con.execute("CREATE OR REPLACE MACRO _duckmetrics_stamp() AS 'older'")
        assert value(duckmetrics.install(con, engine="sql", persist=True)) == 1.5
        duckmetrics.uninstall(con)
        assert macros(con, "shop") | macros(con, "temp") == set()


def test_store_in_an_attached_database(path):
    with duckdb.connect() as con:
        con.execute(f"ATTACH '{path}' AS \"My shop\"")
        store(con, "my shop")
        assert lacks_metrics(con)
        with pytest.raises(duckdb.CatalogException, match="no database named shop is attached"):
            store(con, "shop")
    with duckdb.connect(path) as con:
        assert value(con) == 1.5


def test_stale_pack_is_upgraded_in_place(path):
    with duckdb.connect(path) as con:
        store(con)
        current = macros(con, "shop")
        con.execute("""
            CREATE OR REPLACE MACRO _duckmetrics_stamp() AS 'older';
            CREATE MACRO _duckmetrics_retired(x) AS 0::DOUBLE;
            CREATE OR REPLACE MACRO ts_mae(a, b) AS _duckmetrics_retired(a);
            COMMENT ON MACRO ts_mae IS 'As it was. (duckmetrics)';
            CREATE MACRO ts_retired() AS TABLE SELECT 1;
            COMMENT ON MACRO TABLE ts_retired IS 'Gone since. (duckmetrics)';
            CREATE VIEW score AS SELECT ts_mae([1, 2], [2, 4])""")
    with duckdb.connect(path) as con:
        store(con)
        assert (value(con, "FROM score"), macros(con, "shop")) == (1.5, current)
