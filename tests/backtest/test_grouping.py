"""Each way of finding a series' rows gives the sums that a plain count gives."""

import numpy as np
import pyarrow as pa
import pytest

import duckmetrics
from duckmetrics.kernels.lists import BLOCK

SERIES, LENGTH = 160_000, 10  # enough rows for the keys to be hashed in several parts
ROWS = np.arange(SERIES * LENGTH)
BY_DATE = ROWS.reshape(SERIES, LENGTH).T.ravel()
LAYOUTS = {
    "by series": ROWS,
    "by date": BY_DATE,
    "by date, latest first": BY_DATE[::-1],
    "by date, with a row absent": np.delete(BY_DATE, -5),
    "by date, with the last two rows swapped": np.append(BY_DATE[:-2], BY_DATE[:-3:-1]),
    "in two stretches": np.append(ROWS[ROWS % LENGTH < 5], ROWS[ROWS % LENGTH >= 5]),
    "shuffled": np.random.default_rng(0).permutation(ROWS),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layout(layout, monkeypatch):
    monkeypatch.setattr("os.cpu_count", lambda: 2)
    rows = LAYOUTS[layout]
    assert len(rows) > 8 * BLOCK
    series, step = divmod(rows, LENGTH)
    ids = pa.array(series + 10**6).cast(pa.string())
    scores = duckmetrics.evaluate({"id": ids, "ds": step, "y": rows, "m": 0 * rows}, "cfe")
    assert np.array_equal(scores["cfe"].to_numpy(), np.bincount(series, rows))


def test_a_round_that_meets_a_key_twice():
    series = np.tile([0, 1, 2, 1], BLOCK)
    scores = duckmetrics.evaluate({"id": series, "y": series, "m": 0 * series}, "cfe")
    assert scores["n"].to_pylist() == [BLOCK, 2 * BLOCK, BLOCK]
