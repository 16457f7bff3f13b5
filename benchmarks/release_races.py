"""Against the first release, taken from git. Every run is a process of its own."""

import json
import os
import subprocess
import sys
from pathlib import Path

from .files import FOLDER, big
from .measure import Measured
from .race import Entry, Race

RELEASE = "99748fa"
CHECKOUT = Path(__file__).parents[1]

_PROGRAM = """
import json, resource, subprocess, sys, time
import duckdb, numpy, pyarrow.compute
con = duckdb.connect(config={{"memory_limit": "1GB"}})
con.execute("SET enable_progress_bar = false")
start = time.perf_counter()
{work}
seconds = time.perf_counter() - start
print(json.dumps([seconds, 1024 * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss, {answer}]))
"""
_MAE = "SELECT ts_mae([10, 20], [11, 17])"
_INSTALL = "import duckmetrics; duckmetrics.install(con)"
_SHELL = f"""command = ["-m", "duckmetrics", "shell", "-csv", "-noheader", "-c", "{_MAE}"]
printed = subprocess.check_output([sys.executable, *command])"""
_LOAD = """import duckmetrics
metrics = ["mae", "rmse", "mape", "mase", "rmsse"]
scores = duckmetrics.evaluate(sys.argv[1], metrics, history=sys.argv[2], period=7, con=con)"""
_MEANS = "[pyarrow.compute.mean(scores[name]).as_py() for name in metrics]"


def _released():
    if not (folder := FOLDER / RELEASE).exists():
        archive = ["git", "-C", CHECKOUT, "archive", f"--prefix={RELEASE}/", RELEASE, "duckmetrics"]
        FOLDER.mkdir(exist_ok=True)
        subprocess.run(["tar", "-xC", FOLDER], input=subprocess.check_output(archive), check=True)
    return folder


def _race(described, target, work, answer, arguments=tuple, rounds=15):
    def entry(source):
        def prepare():
            command = [
                sys.executable,
                "-c",
                _PROGRAM.format(work=work, answer=answer),
                *arguments(),
            ]
            options = {"cwd": source(), "env": os.environ | {"PYTHONPATH": str(source())}}
            return lambda: Measured(*json.loads(subprocess.check_output(command, **options)))

        return Entry(prepare)

    ours, theirs = entry(lambda: CHECKOUT), entry(_released)
    return Race(described, "the first release", target, ours, (theirs,), None, True, rounds)


def races():
    described = "100M rows and as many of history, `memory_limit` 1 GB"
    yield _race(described, 3, _LOAD, _MEANS, lambda: big(100_000_000), rounds=0)
    yield _race("`install`", 1, _INSTALL, f'con.execute("{_MAE}").fetchone()')
    yield _race("starting `duckmetrics shell`", 1, _SHELL, "[float(printed)]")
