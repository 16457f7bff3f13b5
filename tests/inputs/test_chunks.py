"""Text that comes round in one order is numbered as any other text is."""

import duckdb
import pyarrow as pa
import pytest

from duckmetrics import evaluate
from duckmetrics.inputs.chunks import SHORTEST_CYCLE, encode

IDS = [f"item {n}" for n in range(2 * SHORTEST_CYCLE)]
DAYS = {
    "the same every day": IDS * 4,
    "from the middle of a day": (IDS * 4)[700:-300],
    "one renamed": IDS * 2 + [*IDS[:-1], "item 199x"] + IDS,
    "the same bytes, cut elsewhere": [*IDS, "ab", "c", *IDS, "a", "bc"],
    "one leaves and comes back": IDS + IDS[:-1] + IDS[:-1] + IDS,
    "one with no name": [*IDS, None] * 3,
    "the first with no name": [None, *IDS] * 3,
}


@pytest.mark.parametrize("kind", [pa.string(), pa.large_string(), pa.string_view()])
@pytest.mark.parametrize("nulls", ["mask", "encode"])
@pytest.mark.parametrize("days", DAYS)
def test_codes_are_those_of_hashing_every_row(days, nulls, kind):
    ids = pa.array(DAYS[days], kind)
    assert encode(ids, nulls).equals(ids.dictionary_encode(nulls))


def test_parquet_with_plain_ids_by_date(tmp_path):
    file = str(tmp_path / "by date.parquet")
    duckdb.sql(f"""COPY (
        SELECT 'item ' || n AS id, day AS ds, n AS y, n + day AS m
        FROM range(3000) AS ids(n), range(5) AS days(day)
        WHERE n > 0 OR day < 3 ORDER BY day, n DESC
    ) TO '{file}' (DICTIONARY_SIZE_LIMIT 1)""")
    scores = evaluate(file, "mae").to_pydict()
    assert dict(zip(scores["id"], scores["mae"], strict=True)) == {
        f"item {n}": 2 if n else 1 for n in range(3000)
    }
