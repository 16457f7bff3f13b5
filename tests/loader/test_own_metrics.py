"""A user's own metric is installed, stored and replaced as the others are, and is never lost."""

import duckdb
import pytest

import duckmetrics
from duckmetrics.formula import Series, mean, metric
from duckmetrics.metrics import METRICS

pytestmark = pytest.mark.usefixtures("few_metrics")

SCORES = "SELECT ts_shortfall(LIST(y), LIST(f)), ts_shortfall_agg(y, f) FROM (SELECT 5 y, 1 f)"


def define(cost):
    @metric
    def shortfall(actual: Series, predicted: Series):
        return mean(cost * (actual - predicted))


def forget():
    METRICS.pop("ts_shortfall", None)


@pytest.fixture(autouse=True)
def forgotten_afterwards():
    yield
    forget()


def test_each_install_brings_the_latest_definition(engine):
    with duckmetrics.connect(engine=engine) as con:
        for cost in (2, 3):
            define(cost)
            duckmetrics.install(con, engine=engine)
            for each in (con, con.cursor()):
                assert each.execute(SCORES).fetchall() == [(4 * cost, 4 * cost)]


def test_a_stored_one_outlasts_an_upgrade_that_does_not_know_it(tmp_path):
    path = tmp_path / "shop.duckdb"
    define(2)
    with duckmetrics.connect(path, persist=True) as con:
        con.execute(f"CREATE VIEW scores AS {SCORES}")
    forget()
    with duckmetrics.connect(path, persist=True) as con:
        assert con.execute("FROM scores").fetchall() == [(8, 8)]
    with duckdb.connect(path) as con:
        # As if a later release had dropped or changed every helper.
        shared = con.execute(r"""SELECT function_name FROM duckdb_functions()
            WHERE function_name SIMILAR TO '_duckmetrics_.*' AND function_type = 'macro'
            AND function_name NOT LIKE '%shortfall%'""").fetchall()
        con.execute(";".join(f"DROP MACRO {name}" for [name] in shared))
        assert con.execute("FROM scores").fetchall() == [(8, 8)]
        duckmetrics.uninstall(con)
        assert con.execute("FROM duckdb_functions() WHERE NOT internal").fetchall() == []
