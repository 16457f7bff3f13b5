"""What mypy makes of a user's file."""

import re
import runpy
import sys

from support.commands import CHECKOUT, run

# Only the modules that declare what the file calls are read, which is several times quicker.
SETTINGS = f"""\
[mypy]
mypy_path = {CHECKOUT}
follow_imports = silent
[mypy-duckdb.*,pyarrow.*,duckmetrics.*]
follow_imports = skip
[mypy-duckmetrics,duckmetrics.api,duckmetrics.backtest,duckmetrics.backtest.asking.*]
follow_imports = silent
"""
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
    (tmp_path / "mypy.ini").write_text(SETTINGS)
    printed = run(sys.executable, "-m", "mypy", "user.py", cwd=tmp_path, status=1).stdout
    errors = re.findall(r'user.py:(\d+): error: (\w+ \w+ \w+).*?"(\w+)"', printed)
    assert errors == [
        ("9", "Module has no", "ts_mea"),
        ("10", "Unexpected keyword argument", "weight"),
        ("11", "Unexpected keyword argument", "perod"),
    ], printed


def test_the_stub_is_current():
    made = runpy.run_path(str(CHECKOUT / "docs/make_stubs.py"))
    is_current = made["STUB"].read_text(encoding="utf-8") == made["stubs"]()
    assert is_current, "run `make generate`"
