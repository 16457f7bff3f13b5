import gc

import pytest

import duckmetrics
from duckmetrics.metrics import METRICS


def pytest_collection_finish():
    """Or every full collection of garbage walks through all the libraries and tests loaded."""
    gc.freeze()


def pytest_unconfigure():
    """DuckDB 1.x aborts the process at its exit, unless its module is collected."""
    gc.unfreeze()


@pytest.fixture(scope="session", params=["numpy", "sql"])
def engine(request):
    return request.param


@pytest.fixture(scope="session")
def con(engine):
    """One connection for each engine. Its cursors have only the pure SQL engine."""
    with duckmetrics.connect(engine=engine, config={"threads": 2}) as connection:
        yield connection


@pytest.fixture(autouse=True)
def forget_own_metrics():
    """A metric that a test defines would otherwise join the registry for the tests after it."""
    yield
    for name in [name for name, metric in METRICS.items() if not metric.builtin]:
        del METRICS[name]
