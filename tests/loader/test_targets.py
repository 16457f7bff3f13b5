"""install and uninstall on SQLAlchemy's connections and engines."""

import sqlite3

import pytest
import sqlalchemy

import duckmetrics

pytestmark = pytest.mark.usefixtures("few_metrics")

MAE = sqlalchemy.text("SELECT ts_mae([1, 2], [2, 4])")


@pytest.fixture
def pool(tmp_path):
    pool = sqlalchemy.create_engine(f"duckdb:///{tmp_path}/shop.duckdb")
    yield pool
    pool.dispose()


def test_a_connection_keeps_the_functions_and_its_transaction(pool, engine):
    with pool.connect() as con:
        con.exec_driver_sql("CREATE TABLE sales (y INTEGER)")
        con.commit()
        con.exec_driver_sql("INSERT INTO sales VALUES (1)")
        assert duckmetrics.install(con, engine=engine) is con
        assert con.scalar(MAE) == 1.5
        con.rollback()
        assert con.exec_driver_sql("FROM sales").all() == []


def test_an_engine_reaches_pooled_and_new_connections_until_it_is_uninstalled(pool):
    with pool.connect(), pool.connect():
        pass
    assert duckmetrics.install(pool) is pool
    with pool.connect() as first, pool.connect() as second, pool.connect() as new:
        assert [con.scalar(MAE) for con in (first, second, new)] == [1.5] * 3
    duckmetrics.uninstall(pool)
    with pool.connect() as first, pool.connect() as second:
        for con in (first, second):
            with pytest.raises(sqlalchemy.exc.DBAPIError, match="ts_mae does not exist"):
                con.scalar(MAE)


def test_an_engine_in_memory_and_after_it_is_disposed_of():
    pool = duckmetrics.install(sqlalchemy.create_engine("duckdb:///:memory:"), engine="sql")
    for _ in range(2):
        with pool.connect() as con:
            assert con.scalar(MAE) == 1.5
        pool.dispose()


def test_another_database_is_refused_and_left_as_it_was():
    pool = sqlalchemy.create_engine("sqlite://")
    with pytest.raises(TypeError, match=r"must be a DuckDB connection.*got sqlite3\.Connection"):
        duckmetrics.install(pool)
    with pool.connect() as con:
        assert isinstance(con.connection.driver_connection, sqlite3.Connection)
    pool.dispose()
