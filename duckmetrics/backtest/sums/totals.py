"""Rows added up, whether over series or over time."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...kernels.lists import Array, run_all
from ..rows.key_codes import members
from ..rows.timelines import Timelines
from ..setting import Setting


def summed_columns(setting: Setting) -> tuple[list[str], list[str]]:
    """The forecasts' columns of numbers that are added up, and the labels that go with them."""
    layout = setting.layout
    numbers = [layout.actual, layout.weights, *(model.point for model in layout.models)]
    keys = {*layout.keys, *setting.level_columns, *setting.summed_over, layout.time}
    labels = [name for name in (*layout.groups, layout.horizon) if name and name not in keys]
    return list(dict.fromkeys(filter(None, numbers))), list(dict.fromkeys(labels))


def totals(
    lines: Timelines, slots: Array, size: int, numbers: Sequence[str], labels: Sequence[str]
) -> dict[str, Array | pa.Array]:
    """Each place goes to a slot, and each slot gets one at least.

    A sum is missing if any of its values is. A label is NULL unless all of its places agree.
    """

    def total(name: str) -> Array:
        return np.bincount(slots, lines.numbers(name), size).astype(np.float64, copy=False)

    found = dict(zip(numbers, run_all(total, numbers, lines.threads), strict=True))
    for name in labels:
        codes, witness = lines.codes(name), members(slots)
        agree = np.bincount(slots[codes != codes[witness][slots]], minlength=size) == 0
        label = lines.labels(name, witness)
        found[name] = pc.if_else(agree, label, pa.scalar(None, label.type))
    return found
