from functools import cache

import pytest

from duckmetrics.loader import changes
from duckmetrics.macros.pack import pack
from duckmetrics.metrics import METRICS

FEW = [METRICS[name] for name in ("ts_mae", "ts_rmse", "max_error")]


@cache
def few(engine):
    return {macro.name: macro.sql for macro in pack(engine, FEW)}


@pytest.fixture
def few_metrics(monkeypatch):
    """Installs a few built-in metrics and all of the user's, which is several times quicker."""
    monkeypatch.setattr(changes, "shipped", few)
