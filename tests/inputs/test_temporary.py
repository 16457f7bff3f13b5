"""No temporary file outlives the process."""

import os
import signal
import sys

import pytest

from support.commands import run

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs signals")

# The signal comes while DuckDB is writing the output.
SCRIPT = """
import os, signal, sys, threading
from duckmetrics.cli import main, output

def write(con, table, kind, file):
    threading.Timer(0.1, os.kill, [os.getpid(), int(sys.argv[1])]).start()
    while True:
        con.execute(f"COPY (FROM range(5_000_000)) TO '{file}'")

signal.signal(signal.SIGINT, signal.default_int_handler)
output.write = write
sys.exit(main(["score", "data.csv", "-o", "out.csv"]))
"""


@pytest.mark.parametrize(("sent", "status"), [(signal.SIGTERM, -15), (signal.SIGINT, 130)])
def test_a_signal_during_output(tmp_path, sent, status):
    (tmp_path / "data.csv").write_text("y,m\n1,2\n")
    done = run(
        sys.executable, "-c", SCRIPT, str(int(sent)), status=status, cwd=tmp_path, timeout=30
    )
    assert not done.stderr
    assert os.listdir(tmp_path) == ["data.csv"]
