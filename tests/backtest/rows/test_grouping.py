"""However the rows are stored, each key's rows come together, in time order."""

import numpy as np
import pyarrow as pa
import pytest

from duckmetrics import evaluate
from duckmetrics.backtest.rows.clock import Clock
from duckmetrics.backtest.rows.grouping import group_in_time_order
from duckmetrics.backtest.rows.key_codes import codes_of
from duckmetrics.kernels.lists import BLOCK

RANDOM = np.random.default_rng(0)
LENGTHS = RANDOM.integers(50, 150, 9 * BLOCK // 100)  # enough rows to be hashed in several parts
SERIES = np.arange(len(LENGTHS)).repeat(LENGTHS)
ROWS = np.arange(len(SERIES))
STEPS = ROWS + (RANDOM.integers(-20, 20, len(LENGTHS)) - LENGTHS.cumsum()).repeat(LENGTHS)
LAYOUTS = {
    "by series": ROWS,
    "by series, latest first": ROWS[::-1],
    "by date": STEPS.argsort(kind="stable"),
    "in two stretches": np.append(ROWS[STEPS < -40], ROWS[STEPS >= -40]),
    "shuffled": RANDOM.permutation(ROWS),
    "shuffled, a third absent": RANDOM.permutation(ROWS)[len(ROWS) // 3 :],
}
TIMES = {
    "days": lambda steps: pa.array(steps.astype(np.int32), pa.date32()),
    "months": lambda steps: pa.array(steps.astype("M8[M]").astype("M8[ns]")),
    "far apart": lambda steps: pa.array(steps**3),
    "fractions": lambda steps: pa.array(steps / 4),
}


class Repeated(Exception):
    pass


def refuse(row):
    raise Repeated(row)


def assert_grouped(keys, rows, times):
    groups, ticks = group_in_time_order(keys, times, refuse, 2)
    found = groups.arranged(rows, 2)
    assert np.array_equal(ticks, groups.arranged(Clock(times.type).ticks(times), 2))
    assert np.array_equal(rows[groups.firsts], found[groups.offsets[:-1]])
    assert np.array_equal(found, rows[groups.rows(np.arange(len(rows)))])
    assert np.array_equal(np.sort(found), np.sort(rows))
    changes = np.diff(SERIES[found]) != 0
    assert np.array_equal(np.flatnonzero(changes) + 1, groups.offsets[1:-1])
    assert len(groups.lengths) == len(LENGTHS)
    assert (changes | (np.diff(found) > 0)).all()


@pytest.mark.parametrize("times", TIMES)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_layouts_and_times(layout, times):
    rows = LAYOUTS[layout]
    keys = [pa.array(SERIES[rows] % 7 - 3), pa.array(SERIES[rows] // 7)]
    assert_grouped(keys, rows, TIMES[times](STEPS[rows]))


@pytest.mark.parametrize("layout", ["by series", "shuffled"])
@pytest.mark.parametrize("prefix", ["", "a name that is longer than twelve bytes "])
def test_text_keys(layout, prefix):
    import polars as pl

    rows = LAYOUTS[layout]
    # Each name is held twice, so that equal keys need not be the same bytes.
    names = pl.Series([f"{prefix}{n}" for n in range(len(LENGTHS))] * 2)
    keys = names.gather(SERIES[rows] + len(LENGTHS) * (STEPS[rows] > -30))
    for key in (keys.to_arrow(), pa.chunked_array(keys).chunk(0)):
        assert_grouped([key], rows, pa.array(STEPS[rows]))


@pytest.mark.parametrize("layout", ["by series", "by date", "shuffled, a third absent"])
def test_a_repeated_time_is_found(layout):
    rows, steps = LAYOUTS[layout], STEPS.copy()
    _, second, third, *_ = np.sort(rows[SERIES[rows] == 9])
    steps[third] = steps[second]
    with pytest.raises(Repeated) as error:
        group_in_time_order([pa.array(SERIES[rows])], pa.array(steps[rows]), refuse, 2)
    assert rows[error.value.args[0]] in (second, third)


@pytest.mark.parametrize("kind", [pa.int8(), pa.int64(), pa.uint64(), pa.float64()])
def test_codes_leave_no_number_unused(kind):
    for values in ([127, 0, 127, 5] * 50, [127, 0, 127, None]):
        codes = codes_of([pa.array(values, kind)])
        assert codes[0] == codes[2]
        assert sorted(set(codes)) == [0, 1, 2]


def test_pooling_by_more_than_two_gibibytes_of_text():
    rows = np.arange(3000)
    notes = pa.DictionaryArray.from_arrays(rows % 2, ["a" * 2**20, "b" * 2**20])
    data = pa.table({"id": rows % 7, "ds": rows, "note": notes, "y": rows % 2, "m": 0 * rows})
    assert evaluate(data, "mae", by="note")["mae"].to_pylist() == [0, 1]
