"""`duckmetrics shell` and `duckmetrics sql`, against the real duckdb shell."""

import signal
import subprocess
import sys
import sysconfig

import duckdb
import pytest

from duckmetrics.cli import main
from support.commands import CHECKOUT, SCRIPTS, run

COMMAND = [sys.executable, "-m", "duckmetrics"]
SHELL = [*COMMAND, "shell", "-csv", "-noheader"]
MAE = "SELECT ts_mae([1, 2], [2, 5])"


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    return tmp_path


def test_reads_standard_input():
    assert run(*SHELL, input=f"{MAE};").stdout == "2.0\n"


def test_arguments_that_look_like_ours_go_to_the_shell():
    assert run(*COMMAND, "shell", "-header", "-list", "-c", f"{MAE} AS a").stdout == "a\n2.0\n"


def test_the_exit_status_is_the_shells():
    run(*SHELL, "-c", ".exit 7", status=7)


@pytest.mark.skipif(duckdb.__version__.startswith("1.4."), reason="that shell ignores $HOME")
def test_duckdbrc_is_kept(home):
    (home / ".duckdbrc").write_text("CREATE MACRO mine() AS 42;")
    assert run(*SHELL, "-c", f"{MAE}, mine()").stdout == "2.0,42\n"


def test_a_timer_does_not_report_on_every_macro(home):
    (home / "init.sql").write_text(".timer on")
    assert 0 < run(*SHELL, "-init", home / "init.sql", "-c", MAE).stdout.count("Run Time") < 20


def test_the_users_macro_stays_in_force_and_the_file_is_unchanged(home):
    database = home / "my sales.duckdb"
    with duckdb.connect(database) as con:
        con.execute("CREATE MACRO TS_MAE(x) AS 'mine'")
    before = database.read_bytes()
    query = "SELECT ts_mae(1), ts_mse([1], [4]), anofox_fcst_ts_mae([1], [4])"
    assert run(*SHELL, database, "-c", query).stdout == "mine,9.0,3.0\n"
    assert run(*SHELL, "-readonly", database, query).stdout == "mine,9.0,3.0\n"
    assert database.read_bytes() == before


def test_macros_stored_by_an_older_release_are_not_taken_for_the_users(home):
    with duckdb.connect(home / "old.duckdb") as con:
        con.execute("CREATE MACRO ts_mae(a, b) AS -1")
        con.execute("COMMENT ON MACRO ts_mae IS 'Old. (duckmetrics)'")
    assert run(*SHELL, home / "old.duckdb", MAE).stdout == "2.0\n"


def test_an_odd_temporary_folder_works_and_is_left_empty(home):
    folder = home / "O'Neil \\ é"
    folder.mkdir()
    assert run(*SHELL, "-c", MAE, env={"TMPDIR": str(folder)}).stdout == "2.0\n"
    assert not list(folder.iterdir())


def test_ctrl_c_does_not_end_the_command_under_the_shell():
    pipe = subprocess.PIPE
    with subprocess.Popen(SHELL, stdin=pipe, stdout=pipe, text=True) as command:
        print(f"{MAE};", file=command.stdin, flush=True)
        assert command.stdout.readline() == "2.0\n"
        command.send_signal(signal.SIGINT)
        assert command.communicate("SELECT 'still here';")[0] == "still here\n"
    assert command.returncode == 0


def test_without_a_shell_it_says_how_to_get_one(home, monkeypatch, capsys):
    monkeypatch.setenv("PATH", str(home))
    monkeypatch.setattr(sysconfig, "get_path", lambda name: str(home))
    assert main(["shell"]) == 1
    assert "pip install duckdb-cli" in capsys.readouterr().err


def test_every_macro_is_as_in_the_script():
    listing = "SELECT function_name, macro_definition FROM duckdb_functions() WHERE NOT internal"
    query = (
        f"SELECT count(*), sum(hash(f)) FROM ({listing}) f WHERE function_name NOT LIKE 'anofox%'"
    )
    stock = [SCRIPTS / "duckdb", "-csv", "-noheader", "-cmd", ".read sql/duckmetrics.sql"]
    assert run(*SHELL, "-c", query).stdout == run(*stock, "-c", query, cwd=CHECKOUT).stdout


def test_help_is_our_own():
    assert "usage: duckmetrics shell [DB]" in run(*COMMAND, "shell", "--help").stdout


def test_the_printed_script_runs_in_the_stock_shell_whatever_the_locale():
    script = run(*COMMAND, "sql", env={"PYTHONIOENCODING": "ascii"}).stdout
    assert run(SCRIPTS / "duckdb", "-csv", "-noheader", input=f"{script}{MAE};").stdout == "2.0\n"
