"""ts_functions() and duckmetrics_version()."""

import duckmetrics
from duckmetrics.metrics import METRICS


def test_version(con):
    assert con.execute("SELECT duckmetrics_version()").fetchall() == [(duckmetrics.__version__,)]


def test_every_metric_is_listed_with_its_whole_summary(con):
    listed = con.execute(
        "SELECT name, description FROM ts_functions() WHERE unit IS NOT NULL"
    ).fetchall()
    assert listed == [(name, metric.summary) for name, metric in METRICS.items()]


def test_every_public_table_macro_is_listed(con):
    listed = "SELECT name FROM ts_functions() WHERE family = 'Whole tables' ORDER BY ALL"
    there = """SELECT DISTINCT function_name FROM duckdb_functions() WHERE function_name LIKE 'ts_%'
        AND function_type = 'table_macro' AND function_name <> 'ts_functions' ORDER BY ALL"""
    assert con.execute(listed).fetchall() == con.execute(there).fetchall() != []


def test_rows_say_how_to_call_a_metric_and_what_is_best(con):
    assert con.execute(
        """SELECT name, arguments, aggregate, best FROM ts_functions()
        WHERE name IN ('ts_mae', 'ts_coverage') ORDER BY name"""
    ).fetchall() == [
        ("ts_coverage", "actual, lower, upper, weights := NULL", "ts_coverage_agg", None),
        ("ts_mae", "actual, predicted, weights := NULL", "ts_mae_agg", 0),
    ]
    assert con.execute(
        "SELECT aggregate, best FROM ts_functions() WHERE name = 'r2_score'"
    ).fetchall() == [(None, 1)]


def test_every_listed_name_exists(con):
    assert not con.execute(
        """SELECT unnest([name, coalesce(aggregate, name)]) FROM ts_functions()
        EXCEPT SELECT function_name FROM duckdb_functions()"""
    ).fetchall()
