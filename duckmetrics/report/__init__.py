"""A comparison of models as one self-contained web page."""

from dataclasses import replace
from importlib.util import find_spec
from typing import Any

import pyarrow as pa

from ..backtest.options import Options
from ..backtest.reading import open_backtest
from ..inputs.usual_names import HORIZON
from ..progress import progress
from .findings import gather

if not all(map(find_spec, ("jinja2", "matplotlib"))):
    raise ImportError("the report needs matplotlib and jinja2: pip install 'duckmetrics[report]'")


def report(data: Any, options: Options, metric: str, baseline: str) -> tuple[pa.Table, str]:
    """The leaderboard that `compare` gives, and the page. The rows are read once."""
    from .page import render

    with open_backtest(data, options) as unread:
        if unread.layout.time or unread.layout.horizon:
            options = replace(options, by=(HORIZON,))
    with open_backtest(data, options) as backtest:
        findings = gather(backtest, metric, baseline)
    progress.info("drawing the report")
    return findings.board, render(findings)
