"""Macros that DuckDB 1.4 stored, opened and upgraded by the DuckDB of this environment."""

import pytest

from duckmetrics import __version__
from duckmetrics.cli import main
from duckmetrics.metrics import METRICS
from support.commands import CHECKOUT, environment_with, in_stock_shell, run

pytestmark = pytest.mark.integration

TABLES = """
CREATE TABLE backtest AS FROM (VALUES (3, 40, 36), (1, 10, 11), (2, 20, 19)) t(ds, y, f);
CREATE VIEW scores AS SELECT ts_mae(LIST(y), LIST(f)), ts_mse_agg(y, f),
    round(ts_mase(LIST(y ORDER BY ds), LIST(f ORDER BY ds), 1), 4) FROM backtest;
CREATE OR REPLACE MACRO duckmetrics_version() AS '0.0.1';
COMMENT ON MACRO duckmetrics_version IS 'Old. (duckmetrics)';
CREATE OR REPLACE MACRO _duckmetrics_stamp() AS '0.0.1 sql';
"""
# The 2.0 shell warns about every lambda in a file of the old format, however it was spelled.
QUERIES = """
SET enable_logging = false;
FROM scores;
SELECT model, n, mae FROM ts_evaluate('backtest', 'y', ['f']);
SELECT round(ts_mase_agg(y, f, 2, ds), 4), ts_medae_agg(y, f), (model_metrics_agg(y, f)).n,
    ts_quantile_loss(LIST(y), LIST(f), 0.5, weights := LIST(1)) FROM backtest;
SELECT ts_crps([1], [[0, 2]]), functional_mae([1, 1, 1], [3, 3, 3], [0, 1, 2]) > 0;
SELECT count(*) FROM ts_functions();
SELECT duckmetrics_version();
"""
ANSWERS = ["2.0,6.0,0.1333", "f,3,2.0", "0.0667,1.0,3,1.0", "0.5,true", str(len(METRICS))]


def test_a_file_from_duckdb_1_4_works_and_upgrades(tmp_path):
    old = environment_with(tmp_path, CHECKOUT, "duckdb==1.4.*", "duckdb-cli==1.4.*")
    database = tmp_path / "old.duckdb"
    run(old / "duckmetrics", "install", database)
    run(old / "duckdb", database, TABLES)
    assert in_stock_shell(database, QUERIES) == [*ANSWERS, "0.0.1"]

    assert main(["install", str(database)]) == 0
    assert in_stock_shell(database, QUERIES) == [*ANSWERS, __version__]
    # Those who share the file need not all move to the new DuckDB at once.
    assert in_stock_shell(database, QUERIES, old) == [*ANSWERS, __version__]
