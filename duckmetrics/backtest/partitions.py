"""Input of any size, as pairs of tables that fit in memory and hold whole series."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import duckdb
import numpy as np
import pyarrow as pa

from ..inputs.arrow_types import as_label, pick, whole
from ..inputs.sources import Source
from ..progress import progress
from .grouping import by_code

PARTITION_BYTES = 160 * 2**20
HELD_PARTITIONS = 2.5  # input of up to this many is not worth splitting
BUCKETS = 128  # files on disk; neighbours are read together up to the size of a partition

Partition = tuple[Any, ...]  # a table for each input, and None for None


@dataclass(frozen=True)
class Input:
    source: Source
    columns: Sequence[str]
    series: Sequence[str]
    name: str = "table"


def partition(
    inputs: Sequence[Input | None], folder: Callable[[], Path]
) -> list[Callable[[], Partition]]:
    places = [*inputs, None][: max(len(inputs), 2)]

    def placed(tables: Partition) -> Partition:
        rest = iter(tables)
        return tuple(each and next(rest) for each in places)

    parts = _partition([each for each in inputs if each], folder)
    return [partial(lambda read: placed(read()), read) for read in parts]


def _partition(
    inputs: Sequence[Input], folder: Callable[[], Path]
) -> list[Callable[[], Partition]]:
    """Read the data, and the history if there is one, once. What does not fit goes to `folder`."""
    held: list[list[pa.Table]] = []
    size = 0
    for number, each in enumerate(inputs):
        held.append([])
        batches = _logged(each.source.read(each.columns), number)
        for batch in batches:
            held[-1].append(batch)
            size += 0 if each.source.in_memory else batch.get_total_buffer_size()
            if size > HELD_PARTITIONS * PARTITION_BYTES and each.series:
                streams = [*map(_drained, held[:-1]), chain(_drained(held[-1]), batches)]
                streams += [_logged(i.source.read(i.columns), 1) for i in inputs[number + 1 :]]
                return _spill(inputs, streams, folder())
    tables = [_joined(batches) for batches in held]
    return [lambda: _pair(tables)]


def _logged(batches: Iterator[pa.Table], number: int) -> Iterator[pa.Table]:
    rows = 0
    for batch in batches:
        rows += len(batch)
        progress.info("reading the %s: %s rows", "history" if number else "forecasts", f"{rows:,}")
        yield batch


def _drained(batches: list[pa.Table]) -> Iterator[pa.Table]:
    while batches:
        yield batches.pop(0)


def _joined(batches: Sequence[pa.Table]) -> pa.Table:
    return batches[0] if len(batches) == 1 else pa.concat_tables(batches)


def _pair(tables: Sequence[pa.Table]) -> Partition:
    return tuple(tables)


def _spill(
    inputs: Sequence[Input], streams: Sequence[Iterator[pa.Table]], folder: Path
) -> list[Callable[[], Partition]]:
    def path(number: int, bucket: int) -> str:
        return str(folder / f"{number}-{bucket}")

    with duckdb.connect() as con:
        for number, (each, batches) in enumerate(zip(inputs, streams, strict=True)):
            with ExitStack() as files:
                writers: list[pa.RecordBatchStreamWriter] = []
                for batch in _rechunked(batches):
                    for bucket, rows in enumerate(_by_bucket(con, batch, each.series)):
                        if bucket == len(writers):
                            writers.append(_writer(files, path(number, bucket), rows.schema))
                        writers[bucket].write(rows)

    def reader(buckets: Sequence[int]) -> Callable[[], Partition]:
        def read(number: int, bucket: int) -> pa.Table:
            with pa.memory_map(path(number, bucket)) as file:
                return pa.ipc.open_stream(file).read_all()

        return lambda: _pair([_joined([read(n, b) for b in buckets]) for n in range(len(inputs))])

    sizes = [sum(os.path.getsize(path(n, b)) for n in range(len(inputs))) for b in range(BUCKETS)]
    together = max(PARTITION_BYTES // max(sizes), 1)
    return [reader(range(at, min(at + together, BUCKETS))) for at in range(0, BUCKETS, together)]


def _writer(files: ExitStack, path: str, schema: pa.Schema) -> pa.RecordBatchStreamWriter:
    file = files.enter_context(pa.OSFile(path, "w"))
    return files.enter_context(pa.ipc.new_stream(file, schema))


def _rechunked(batches: Iterator[pa.Table], rows: int = 2**20) -> Iterator[pa.Table]:
    """Tables of about this many rows, and one at least."""
    waiting: list[pa.Table] = []
    for batch in batches:
        for start in range(0, max(len(batch), 1), rows):
            if sum(map(len, waiting)) >= rows:
                yield _joined(waiting)
                waiting = []
            waiting.append(batch[start : start + rows])
    yield _joined(waiting)


def _by_bucket(
    con: duckdb.DuckDBPyConnection, batch: pa.Table, series: Sequence[str]
) -> list[pa.Table]:
    columns = {name: whole(batch.column(name)) for name in batch.column_names}
    labels = pa.table({f"key{at}": as_label(columns[name]) for at, name in enumerate(series)})
    hashed = con.from_arrow(labels).project(f"(hash(*COLUMNS(*)) % {BUCKETS})::INTEGER AS bucket")
    groups = by_code(hashed.fetchnumpy()["bucket"])
    rows = groups.rows(np.arange(len(batch)))
    ordered = pa.table({name: pick(column, rows) for name, column in columns.items()})
    offsets = np.pad(groups.offsets, (0, BUCKETS + 1 - len(groups.offsets)), "edge")
    return [ordered[offsets[bucket] : offsets[bucket + 1]] for bucket in range(BUCKETS)]
