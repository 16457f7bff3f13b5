import pytest

from duckmetrics.loader import changes
from duckmetrics.macros.pack import pack
from duckmetrics.metrics import METRICS

FEW = ("ts_mae", "ts_rmse", "max_error")


@pytest.fixture
def few_metrics(monkeypatch):
    """Installs a few built-in metrics and all of the user's, which is several times quicker."""

    def chosen():
        return (m for m in METRICS.values() if m.name in FEW or not m.builtin)

    monkeypatch.setattr(changes, "pack", lambda *given: pack(*given, metrics=chosen()))
    changes._pack.cache_clear()
    yield
    changes._pack.cache_clear()
