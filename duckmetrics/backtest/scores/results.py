"""Scores as the table that callers get."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from ..rows.grouping import sorted_order
from .jobs import N
from .panel import Scores

MODEL, N_UNSCALED = "model", "n_unscaled"


def scores_table(
    keys: pa.Table, size: int, scores: Scores, labels: Sequence[str], models: Sequence[str]
) -> pa.Table:
    """A row for each of `size` keys and each model, sorted by key."""
    if MODEL in labels:
        raise ValueError(f"rename the metric {MODEL!r}: the result has a column of that name")
    for name in keys.column_names:
        if name.lower() in (MODEL, *labels):
            raise ValueError(f"rename column {name!r}: the result has one of that name")
    order = sorted_order(keys, size)
    rows = order.repeat(len(models))
    columns = {name: keys.column(name).take(rows) for name in keys.column_names}
    columns[MODEL] = pa.array(models, pa.string()).take(np.tile(np.arange(len(models)), size))
    for label in labels:
        values = np.full((size, len(models)), np.nan)
        for at, model in enumerate(models):
            if (label, model) in scores:
                values[:, at] = scores[label, model].take(order)
        column = pa.array(values.ravel(), from_pandas=True)  # in which NaN is NULL
        columns[label] = column.cast(pa.int64()) if label in (N, N_UNSCALED) else column
    return pa.table(columns)
