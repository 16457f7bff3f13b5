"""The functions work while the current database is a DuckLake or a SQLite file."""

import pytest

from support.commands import CHECKOUT, environment_with, run

pytestmark = pytest.mark.integration

# The extensions are published as packages for this one version of DuckDB.
PACKAGES = ["duckdb", "duckdb-extension-ducklake", "duckdb-extension-sqlite-scanner"]
SCRIPT = """
import sys, sysconfig
from pathlib import Path
import duckdb, duckmetrics

kind, engine = sys.argv[1:]
con = duckdb.connect()
for extension in Path(sysconfig.get_path("purelib")).rglob("*.duckdb_extension"):
    con.load_extension(str(extension))
con.execute(f"ATTACH '{kind}:other.db' AS other; USE other")
con.execute("CREATE TABLE t AS FROM (VALUES (3, 40, 36), (1, 10, 11), (2, 20, 19)) t(ds, y, f)")
SCORES = '''SELECT ts_mae(LIST(y), LIST(f)), ts_mse(LIST(y), LIST(f)), ts_medae_agg(y, f),
    round(ts_mase(LIST(y ORDER BY ds), LIST(f ORDER BY ds), 1) * 15),
    round(ts_mase_agg(y, f, 1, ds) * 15) FROM other.t'''
duckmetrics.install(con, engine=engine)
print(con.execute(SCORES).fetchall(), con.cursor().execute(SCORES).fetchall())
con.execute("BEGIN; INSERT INTO t VALUES (4, NULL, NULL)")
print(duckmetrics.install(con, engine="sql").execute(SCORES).fetchall())
con.commit()
for refused in (
    lambda: con.execute("SELECT ts_mase(LIST(y), LIST(f), 1) FROM t").fetchall(),
    lambda: duckmetrics.install(con, persist=True),
    lambda: duckmetrics.uninstall(con) or con.execute(SCORES),
):
    try:
        refused()
    except duckdb.Error as error:
        print(str(error).splitlines()[0])
"""


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    pinned = [f"{name}==1.5.5" for name in PACKAGES]
    return environment_with(tmp_path_factory.mktemp("lake"), CHECKOUT, *pinned) / "python"


@pytest.mark.parametrize("kind", ["ducklake", "sqlite"])
def test_as_the_current_database(python, tmp_path, kind, engine):
    printed = run(python, "-c", SCRIPT, kind, engine, cwd=tmp_path).stdout
    both, in_transaction, bare, stored, uninstalled = printed.splitlines()
    scores = "[(2.0, 6.0, 1.0, 2.0, 2.0)]"
    assert (both, in_transaction) == (f"{scores} {scores}", scores)
    assert "may reorder the rows" in bare
    assert "cannot be stored in other" in stored
    assert "ts_mae does not exist" in uninstalled
