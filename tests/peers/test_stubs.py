"""What mypy makes of a user's file."""

import os
import re
import subprocess
import sys
from pathlib import Path

import duckmetrics

USERS_FILE = """\
import numpy as np

import duckmetrics

score: float = duckmetrics.ts_mase([1, None], np.ones(2), 7, history=range(30))
p_value: float = duckmetrics.ts_dm([1], [2], [3], horizon=2)["p_value"]
duckmetrics.r2_score([1], [2], multioutput="raw_values").mean()
duckmetrics.evaluate("backtest.csv", "mae", period=7)
duckmetrics.ts_mea([1], [2])
duckmetrics.ts_mae([1], [2], weight=[1])
duckmetrics.evaluate("backtest.csv", "mae", perod=7)
"""


def test_mypy_flags_a_misspelt_function_and_a_wrong_keyword(tmp_path):
    (tmp_path / "user.py").write_text(USERS_FILE)
    printed = subprocess.run(
        [sys.executable, "-m", "mypy", "--follow-imports=silent", "user.py"],
        cwd=tmp_path,
        env=os.environ | {"MYPYPATH": str(Path(duckmetrics.__file__).parents[1])},
        capture_output=True,
        text=True,
    ).stdout
    errors = re.findall(r'user.py:(\d+): error: (\w+ \w+ \w+).*?"(\w+)"', printed)
    assert errors == [
        ("9", "Module has no", "ts_mea"),
        ("10", "Unexpected keyword argument", "weight"),
        ("11", "Unexpected keyword argument", "perod"),
    ], printed
