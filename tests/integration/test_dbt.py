"""The plugin and the example project, under the real dbt."""

import pytest

from support.commands import blocks, in_stock_shell
from support.dbt_project import Project

pytestmark = pytest.mark.integration

SCORES = "SELECT store, mae, round(mase, 9), coverage FROM store_scores ORDER BY store"
ENGINE = """SELECT macro_definition LIKE '%_kernel(%' AS on_numpy
FROM duckdb_functions() WHERE function_name = 'ts_mae' """


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


@pytest.mark.parametrize("config", [{}, {"engine": "numpy"}])
def test_builds_twice_and_the_view_opens_in_the_stock_shell(project, config):
    project.configure(config)
    for _ in range(2):
        project.dbt("build")
    assert in_stock_shell(project.database, SCORES) == [
        "north,1.0,0.1,1.0",
        "south,2.0,0.2,1.0",
        "west,3.0,0.3,1.0",
    ]
    assert in_stock_shell(
        project.database,
        """SELECT count(*), min(mae), max(mae) FROM daily_scores;
        SELECT mae FROM scorecard WHERE store = 'west' ORDER BY model""",
    ) == ["28,2.0,2.0", "3.0", "10.0"]


def test_a_crossed_threshold_fails_the_build_and_stops_what_follows(project):
    results = project.dbt("build", "--vars", "{max_mae: 1.5}", status=1)
    assert results["ets_error_is_small"] == ("fail", 2)
    assert results["store_scores"] == ("skipped", None)


@pytest.mark.parametrize("engine", ["numpy", "sql"])
def test_without_persist_the_engine_runs_and_nothing_is_stored(project, engine):
    project.configure({"engine": engine, "persist": False})
    (project.folder / "models/engine.sql").write_text("{{ config(materialized='table') }}" + ENGINE)
    project.dbt("build")
    query = "FROM engine; SELECT count(*) FROM duckdb_functions() WHERE NOT internal"
    assert in_stock_shell(project.database, query) == [str(engine == "numpy").lower(), "0"]


def test_a_database_in_memory(project):
    project.configure({}, path=":memory:")
    assert project.dbt("build")["ets_beats_naive"] == ("pass", 0)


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
    assert list(results.values()).count(("pass", 0)) == 3
