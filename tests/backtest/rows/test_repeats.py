"""Short ids that are numbered by their bytes get the numbers that their text would."""

import numpy as np
import pyarrow as pa
import pytest

from duckmetrics.backtest.rows import repeats
from duckmetrics.backtest.rows.key_codes import codes_of
from duckmetrics.kernels.lists import BLOCK

# Alike in their first word, or only in their last, and two that are too long to stand in a view.
NAMES = [f"item_{n}" for n in range(20_000)] + [f"{n:04}_same" for n in range(9_000)]
NAMES += ["", "a", "a\0", "a name of many more bytes", "a name of many more bytez"]


@pytest.mark.parametrize("kind", [pa.string(), pa.large_string(), pa.string_view()])
def test_equal_ids_and_no_others_share_a_code(kind):
    drawn = np.random.default_rng(0).integers(len(NAMES) - 5, size=5 * BLOCK)
    drawn[10:20] = np.arange(10) % 5 + len(NAMES) - 5
    ids, drawn = pa.array(NAMES).take(drawn).cast(kind)[3:], drawn[3:]
    rows, _ = repeats.find_repeats(ids, 2)
    assert len(NAMES) < len(rows) < len(ids) // 10  # so some ids met in one slot
    codes = codes_of([ids], 2)
    assert codes.max() + 1 == len(NAMES) == len(np.unique(drawn * len(NAMES) + codes))
    assert len(np.unique(codes)) == len(NAMES)
