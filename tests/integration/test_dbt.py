"""The plugin and the example project, under the real dbt."""

import duckdb
import pyarrow as pa
import pytest

import duckmetrics
from support.backtests import assert_same
from support.commands import blocks, in_stock_shell
from support.dbt_project import Project

pytestmark = pytest.mark.integration

MACROS = "SELECT count(*) FROM duckdb_functions() WHERE NOT internal"
ENGINE = "SELECT bool_or(macro_definition LIKE '%_kernel(%') AS on_numpy FROM duckdb_functions()"


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


def test_builds_twice_and_the_views_open_in_the_stock_shell(project):
    for _ in range(2):
        project.dbt("build")
    with duckdb.connect(project.database, read_only=True) as con:
        columns = {"series": ["store", "item"], "time": "day", "actual": "units"}
        options = {"actuals": "sales", "period": 7, "absent": "zero", "con": con}
        board = duckmetrics.compare("forecasts", "mase", baseline="last_week", **columns, **options)
        assert_same(pa.table(con.sql("FROM leaderboard")), board)
    queries = """SELECT model FROM leaderboard LIMIT 1;
        SELECT count(*), max(horizon) FROM accuracy_by_horizon;
        SELECT count(*), count(*) FILTER (is_complete) FROM drift"""
    assert in_stock_shell(project.database, queries) == ["weekday_mean", "42,14", "36,33"]


def test_a_crossed_threshold_fails_the_build_and_stops_what_follows(project):
    project.configure({}, path=":memory:")
    results = project.dbt("build", "--vars", "{max_wape: 1}", status=1)
    assert results["every_model_is_usable"] == ("fail", 9)
    assert results["weekday_mean_beats_last_week"] == ("pass", 0)
    assert results["leaderboard"] == ("skipped", None)


def test_a_view_in_an_attached_database_opens_and_a_source_is_left_alone(project):
    marts, raw = (project.folder / name for name in ("Marts.duckdb", "raw.duckdb"))
    project.configure({"engine": "numpy"}, attach=[{"path": str(marts)}, {"path": str(raw)}])
    view = "{{ config(database='Marts') }} select ts_mae([1, 2], [2, 5]) as mae"
    (project.folder / "models/elsewhere.sql").write_text(view)
    project.dbt("build", "--select", "elsewhere")
    assert in_stock_shell(marts, "FROM elsewhere") == ["2.0"]
    assert in_stock_shell(raw, MACROS) == ["0"]


@pytest.mark.parametrize("engine", ["numpy", "sql"])
def test_without_persist_the_engine_runs_and_nothing_is_stored(project, engine):
    project.configure({"engine": engine, "persist": False})
    (project.folder / "models/engine.sql").write_text("{{ config(materialized='table') }}" + ENGINE)
    project.dbt("build", "--select", "engine")
    query = f"FROM engine; {MACROS}"
    assert in_stock_shell(project.database, query) == [str(engine == "numpy").lower(), "0"]


@pytest.mark.parametrize(
    ("config", "complaint"),
    [({"persist": "false"}, "persist must be true or false"), ({"engine": "np"}, "engine must be")],
)
def test_a_wrong_option_is_named(project, config, complaint):
    project.configure(config)
    assert complaint in project.run("build", status=2).stdout


def test_the_settings_in_the_manual(project):
    files = ["profiles.yml", "packages.yml", "models/schema.yml"]
    for name, block in zip(files, blocks("dbt.md", "yaml"), strict=True):
        (project.folder / name).write_text(block)
    project.run("deps")
    results = project.dbt("build", "--store-failures")
    assert list(results.values()).count(("pass", 0)) == 2
