"""Times that are text are put in the order of time, or refused."""

import pyarrow as pa
import pyarrow.compute as pc
import pytest

from duckmetrics.inputs.spellings import as_times, looks_numeric


@pytest.mark.parametrize(
    "in_order",
    [
        ["2024-9-30", "2024-10-01"],
        ["31/01/2024", "01/02/2024"],
        ["12/31/2023", " 1/1/2024"],
        ["02.01.2024", "01.02.2024"],
        ["31 Jan 2024", "1 Feb 2024"],
        ["Jan 2024", "Feb 2024"],
        ["Dec-23", "Apr-24"],
        ["2024-9", "2024-10"],
        ["Q4 2023", "Q1 2024"],
        ["2023Q4", "2024-Q1"],
        ["2024-W9", "2024-W10"],
        ["9", "10"],
        ["2024-10-27 02:30:00+02:00", "2024-10-27T02:00+01:00"],
    ],
    ids=lambda values: values[0],
)
def test_order(in_order):
    times = as_times("ds", pa.array(in_order))
    assert pc.less(times[0], times[1]).as_py()


@pytest.mark.parametrize(
    ("values", "message"),
    [
        (["01/01/2024", "01/02/2024"], "'01/02/2024', in which the day cannot be told"),
        (["13/01/2024", "14/01/2024", "01/15/2024"], "but has '01/15/2024'"),
        (["2024-01-01", "2024-02-30"], "but has '2024-02-30'"),
        (["spring", "summer"], "but has 'spring'"),
    ],
)
def test_refused(values, message):
    with pytest.raises(ValueError, match=message):
        as_times("ds", pa.array(values))


def test_forecasts_are_told_from_labels():
    assert looks_numeric(pa.array(["NA", "NA", "NA", "12"]))
    assert looks_numeric(pa.array(["1\u00a0234,5"]))
    assert not looks_numeric(pa.array(["north", "south", "12"]))
    assert not looks_numeric(pa.array(["31.01.2024"]))
