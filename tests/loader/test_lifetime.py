"""Lifetimes, threads and signals, each in a process of its own so that a crash or a hang fails."""

import subprocess
import sys
import textwrap

import pytest

PRELUDE = """
import gc, os, signal, threading
import duckdb, duckmetrics

def works(con):
    query = "SELECT sum(ts_mae([i, 0], [0, i])) FROM range(5) t(i)"
    assert con.execute(query).fetchall() == [(10,)]

def is_interrupted(con, before=lambda: None):
    signal.signal(signal.SIGINT, signal.default_int_handler)
    con.execute("CREATE TABLE t AS FROM range(1000000) t(i); CREATE TABLE u AS FROM t")
    try:
        before()
        con.execute("SELECT sum(ts_medae([t.i, 1], [0, u.i])) FROM t, u").fetchall()
    except (KeyboardInterrupt, RuntimeError, duckdb.Error) as error:
        assert "interrupt" in repr(error).lower(), error
"""
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and rusage")


@pytest.fixture
def run(tmp_path):
    def run_script(script):
        command = [sys.executable, "-X", "faulthandler", "-c", PRELUDE + textwrap.dedent(script)]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=60)
        assert (done.returncode, done.stderr) == (0, "")

    return run_script


def test_functions_outlive_the_connection_that_installed_them(run):
    run("""
        for name in (":memory:shared", "file.db"):
            first, second = duckmetrics.connect(name), duckmetrics.connect(name)
            first.close()
            del first
            gc.collect()
            litter = [lambda x: x for _ in range(100_000)]
            works(second)

        con = duckdb.connect()
        duckmetrics.install(con.cursor()).close()
        gc.collect()
        works(con)
        duckmetrics.connect("file.db").close()
        works(second)  # and the process ends with both still open
    """)


def test_unfinished_results_do_not_block_install(run):
    run("""
        for name in (":memory:", "file.db"):
            con = duckdb.connect(name)
            reader = con.cursor().execute("FROM range(1000000)")
            assert reader.fetchone() == con.execute("FROM range(1000000)").fetchone() == (0,)
            default = duckdb.execute("FROM range(1000000)")
            works(duckmetrics.install(con))
            assert len(reader.fetchall()) + 1 == len(default.fetchall()) == 1000000
        con.execute("SELECT ts_mae([i], [0]) FROM range(1000000) t(i)").fetchone()
        duckmetrics.uninstall(con)
    """)


def test_sixteen_threads_on_their_own_cursors_while_another_reinstalls(run):
    run("""
        from concurrent.futures import ThreadPoolExecutor

        con = duckmetrics.connect(config={"threads": 4})
        query = '''
            SELECT DISTINCT ts_mae(LIST(i), LIST(i + $1)), ts_mase_agg(i, i + $1, 2, i)
            FROM range(900) t(i) GROUP BY i // 3'''

        def score(miss):
            with con.cursor() as cursor:
                if miss % 8 == 0:  # the others run the shared pure SQL
                    duckmetrics.install(cursor)
                return {row for _ in range(2) for row in cursor.execute(query, [miss]).fetchall()}

        with ThreadPoolExecutor(16) as pool:
            scores = pool.map(score, range(16))
            duckmetrics.install(con, engine="sql")
            duckmetrics.install(con)
            assert list(scores) == [{(miss, miss / 2)} for miss in range(16)]
    """)


@posix_only
@pytest.mark.parametrize("threads", [1, 4])
def test_ctrl_c_inside_the_udf_stops_the_query_and_leaves_the_connection_usable(run, threads):
    run(f"""
        from duckmetrics.loader import udf

        def interrupted(*arguments):
            if threading.current_thread() is not threading.main_thread():
                return score_call(*arguments)
            udf.score_call = score_call
            signal.raise_signal(signal.SIGINT)

        score_call, udf.score_call = udf.score_call, interrupted
        con = duckmetrics.connect(config={{"threads": {threads}}})
        is_interrupted(con)
        works(con)
        con.close()  # left open with worker threads, DuckDB 1.5 now and then hangs as Python exits
    """)


@posix_only
def test_ctrl_c_stops_pure_sql(run):
    # With worker threads, DuckDB's Python client may wait for them, whatever the query.
    run("""
        con = duckmetrics.connect(engine="sql", config={"threads": 1})
        is_interrupted(con, threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start)
        works(con)
    """)


@posix_only
def test_connecting_again_and_again_does_not_grow_memory(run):
    # A database that is kept alive holds over 10 MB of macros.
    run("""
        import resource, sys

        def peak_after(cycles):
            for _ in range(cycles):
                with duckmetrics.connect() as con:
                    works(con)
            unit = 1 if sys.platform == "darwin" else 1024
            return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6

        settled = peak_after(2)
        assert peak_after(5) - settled < 30
    """)


def test_a_null_nested_list_reads_no_uninitialised_memory(run, monkeypatch):
    monkeypatch.setenv("DUCKDB_JE_MALLOC_CONF", "junk:true")  # fills new memory with garbage
    run("""
        con = duckmetrics.connect(engine="sql")
        con.execute("CREATE TABLE t AS SELECT [1, 2]::DOUBLE[] AS y, NULL::DOUBLE[][] AS unknown")
        for call in (
            "ts_mqloss([1], [[2], NULL], [0.1, 0.9])",
            "ts_mqloss(y, unknown, [0.1, 0.9])",
            "ts_crps(y, unknown)",
            "functional_mae(unknown, [y, y], [0, 1])",
            "functional_mae([y, y], unknown, [0, 1])",
        ):
            assert con.execute(f"SELECT {call} FROM t").fetchall() == [(None,)], call
    """)
