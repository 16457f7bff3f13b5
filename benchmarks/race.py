"""One piece of work, done by us and by a rival."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc


@dataclass(frozen=True)
class Entry:
    prepare: Callable  # builds the input, untimed, and gives the function to time
    answer: Callable | None = np.asarray  # makes its result comparable; None if it has none


@dataclass(frozen=True)
class Race:
    work: str
    against: str
    target: float  # the rival's time over ours; below 1, we may take that much longer
    ours: Entry
    rivals: tuple[Entry, ...]  # the fastest of these counts
    pool: str | None = None  # races that share a target for their geometric mean
    headline: bool = False
    rounds: int = 9


def by_series(*columns, key="unique_id"):
    """An answer: these columns of a table, in the order of its key or keys."""
    keys = [key] if isinstance(key, str) else list(key)

    def answer(result):
        table = pa.table(result)
        labels = pa.table({name: table[name].cast(pa.string()) for name in keys})
        order = pc.sort_indices(labels, [(name, "ascending") for name in keys])
        return np.stack([table[name].take(order).to_numpy() for name in columns])

    return answer


def by_series_and_model(metrics, models, key=("unique_id",)):
    """As `by_series`, for a table that has a column for each metric and model."""
    wide = by_series(*(f"{metric} {model}" for metric in metrics for model in models), key=key)

    def answer(result):
        cube = wide(result).reshape(len(metrics), len(models), -1)
        return cube.transpose(0, 2, 1).reshape(len(metrics), -1)

    return answer


def in_polars(query, answer):
    """An entry for each of its engines. `query` takes the rivals' module, and gives a builder."""

    def prepare(engine):
        from . import polars_rivals  # so that only these races import Polars

        build = query(polars_rivals)
        return lambda: build().collect(engine=engine)

    return tuple(Entry(lambda e=e: prepare(e), answer) for e in ("in-memory", "streaming"))
