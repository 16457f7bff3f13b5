"""Input of any size, in parts that fit in memory and hold whole series.

A table that is stored series by series is read a stretch at a time. One that is not is held in
memory if it fits the limit, and otherwise DuckDB writes it out again part by part.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any
from uuid import uuid4

import duckdb
import numpy as np
import pyarrow as pa

from ...inputs.databases import connect
from ...inputs.parquet import written
from ...inputs.pieces import Piece, Stored, joined, pieces_of
from ...inputs.source import Folder, Source
from ...kernels.lists import Array, cores, run_all
from ...progress import progress
from .placing import Places, Runs

PARTITION_BYTES = 2**30  # at most: larger parts are no faster
SHARE_OF_LIMIT = 0.2  # scoring a part takes a few times its size
HELD_PARTITIONS = 2  # input of up to this many is not worth splitting
MOST_PARTS = 1000
SHORTEST_RUN = 8  # on average, in a table that counts as stored by series
MOST_READS = 4  # of each row of a file; more would take longer than writing it out by part

Partition = tuple[Any, ...]  # a table for each input, and None for None
Shares = list[list[Callable[[], Piece]]]  # for each part, the rows that a table has in it


@dataclass(frozen=True)
class Input:
    source: Source
    columns: Sequence[str]
    series: Sequence[str]
    name: str = "table"


class Parts(list[Callable[[], Partition]]):
    """For each part, a function that reads it."""

    has_room = True  # in memory, for a copy of the first table


def partition(inputs: Sequence[Input | None], folder: Folder) -> Parts:
    """What does not fit in memory goes to `folder`."""
    given = [each for each in inputs if each]
    can_split = all(each.series for each in given)
    room = limit = min(each.source.memory_limit for each in given) if can_split else math.inf
    tables, size = [], 0
    for each in given:
        progress.info("reading the %s", each.name)
        tables.append(rows := each.source.fetch(each.columns, room, folder))
        if each.source.memory_limit < math.inf:  # a frame takes no more memory than it did
            size += rows.nbytes
            room -= 0 if isinstance(rows, Stored) else rows.nbytes

    def in_place(found: Sequence[pa.Table]) -> Partition:
        rest = iter(found)
        return tuple(each and next(rest) for each in inputs)

    part_bytes = min(PARTITION_BYTES, SHARE_OF_LIMIT * limit)
    if not can_split or size <= HELD_PARTITIONS * part_bytes:
        return Parts([partial(in_place, list(map(_in_memory, tables)))])
    count = min(math.ceil(sum(rows.nbytes for rows in tables) / part_bytes), MOST_PARTS)
    with connect() as con:
        shares, room = _split(given, tables, count, room, folder, con)
    schemas = [rows.schema for rows in tables]

    def read(part: int) -> Partition:
        pieces = ([share() for share in each[part]] for each in shares)
        return in_place(list(map(joined, schemas, pieces, strict=True)))

    filled = [part for part in range(count) if any(each[part] for each in shares)]
    parts = Parts(partial(read, part) for part in filled)
    parts.has_room = tables[0].nbytes <= room
    return parts


def _in_memory(rows: pa.Table | Stored) -> pa.Table:
    return joined(rows.schema, rows.pieces) if isinstance(rows, Stored) else rows


def _split(
    inputs: Sequence[Input],
    tables: Sequence[pa.Table | Stored],
    count: int,
    room: float,
    folder: Folder,
    con: duckdb.DuckDBPyConnection,
) -> tuple[list[Shares], float]:
    """The shares of each table, and the room that is left."""
    progress.info("splitting the input into %d parts", count)
    finders = [partial(Runs.of, series=each.series, con=con) for each in inputs]
    stretches = [
        _long_runs(rows.pieces, find) if isinstance(rows, Stored) else None
        for rows, find in zip(tables, finders, strict=True)
    ]
    largest = max(range(len(tables)), key=lambda at: tables[at].nbytes * bool(stretches[at]))
    places = Places(count, stretches[largest] or [])

    def parts_of(find: Callable[[Piece], Runs], piece: Piece) -> Array:
        return places.of(runs := find(piece)).repeat(runs.lengths)

    found = []
    for rows, find, runs in zip(tables, finders, stretches, strict=True):
        if isinstance(rows, Stored):
            if runs:
                parts = [(places.of(each), each.lengths) for each in runs]
                shares = _shares(count, rows.pieces, parts)
                if sum(map(len, shares)) <= MOST_READS * len(rows.pieces) + count:
                    found.append(shares)
                    continue
            if rows.nbytes > room:
                found.append(_spilled(rows, count, partial(parts_of, find), folder(), con))
                continue
            room -= rows.nbytes
        pieces = pieces_of(_in_memory(rows))
        by_row = run_all(partial(parts_of, find), pieces, cores(), least=1)
        found.append(_shares(count, pieces, [(each, None) for each in by_row]))
    return found, room


def _long_runs(pieces: Sequence[Piece], find: Callable[[Piece], Runs]) -> list[Runs] | None:
    """The runs of each piece, if the table is stored series by series."""
    found: list[Runs] = []
    for at in range(0, len(pieces), step := 2 * cores()):
        found += run_all(find, pieces[at : at + step], cores(), least=1)
        rows = sum(piece.rows for piece in pieces[: at + step])
        if SHORTEST_RUN * sum(len(runs.hashes) for runs in found) > rows:
            return None
    return found


def _shares(
    count: int, pieces: Sequence[Piece], runs: Sequence[tuple[Array, Array | None]]
) -> Shares:
    """`runs` has, for each piece, the part and the length of its runs, or the part of its rows."""

    def share(piece: Piece, parts: Array, lengths: Array | None, part: int) -> Piece:
        if (kept := parts == part).all():
            return piece
        return piece.only(pa.array(kept if lengths is None else kept.repeat(lengths)))

    found: Shares = [[] for _ in range(count)]
    for piece, (parts, lengths) in zip(pieces, runs, strict=True):
        for part in np.flatnonzero(np.bincount(parts)).tolist():
            found[part].append(partial(share, piece, parts, lengths, part))
    return found


def _spilled(
    rows: Stored,
    count: int,
    parts_of: Callable[[Piece], Array],
    folder: Path,
    con: duckdb.DuckDBPyConnection,
) -> Shares:
    folder /= uuid4().hex
    folder.mkdir()
    names = [f"column{at}" for at in range(len(rows.schema))]  # DuckDB would take A for a
    for number, batch in enumerate(_batches(rows.pieces, count)):
        progress.info("writing to temporary files: %d%%", 100 * number // count)
        table = joined(rows.schema, batch)
        parts = np.concatenate(run_all(parts_of, pieces_of(table), cores(), least=1))
        copy = con.from_arrow(pa.table([*map(_exact, table.columns), parts], [*names, "part"]))
        copy.write_parquet(str(folder / str(number)), partition_by=["part"])
    numbered = pa.schema(zip(names, rows.schema.types, strict=True))
    by_name = dict(zip(rows.schema.names, names, strict=True))

    def renamed(piece: Piece) -> Piece:
        return Piece(piece.rows, lambda name: piece.column(by_name[name]))

    files = (sorted(map(str, folder.glob(f"*/part={part}/*"))) for part in range(count))
    return [[partial(renamed, piece) for piece in written(each, numbered).pieces] for each in files]


def _batches(pieces: Sequence[Piece], count: int) -> Iterator[Sequence[Piece]]:
    size = math.ceil(len(pieces) / count)
    return (pieces[at : at + size] for at in range(0, len(pieces), size))


def _exact(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Times as integers, since DuckDB would round some kinds."""
    if not pa.types.is_temporal(column.type):
        return column
    return column.cast(pa.int32() if column.type.bit_width == 32 else pa.int64())
