"""Rows that are read a piece at a time, and the pieces joined into one table."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa

from ..kernels.lists import Array, cores, offsets_of, run_all
from .arrow_types import allocate, is_text, narrowed
from .chunks import coded, renumber, whole

PIECE_ROWS = 2**19


@dataclass(frozen=True)
class Piece:
    rows: int
    column: Callable[[str], pa.ChunkedArray]

    def only(self, kept: pa.BooleanArray) -> Piece:
        return Piece(kept.true_count, lambda name: self.column(name).filter(kept))


@dataclass(frozen=True)
class Stored:
    """Rows that wait in files."""

    schema: pa.Schema
    pieces: Sequence[Piece]
    nbytes: int  # about what they would take in memory


def pieces_of(table: pa.Table) -> list[Piece]:
    """A table in memory. Text is numbered once, however often its piece is read."""
    for at, field in enumerate(table.schema):
        if field.type in (pa.string(), pa.large_string(), pa.string_view()):
            table = table.set_column(at, field.name, coded(table.column(at)))
    slices = (table[at : at + PIECE_ROWS] for at in range(0, len(table), PIECE_ROWS))
    return [Piece(len(rows), rows.column) for rows in slices]


def gathered(pieces: Sequence[Piece]) -> Iterator[Piece]:
    """Small neighbours as one piece. A file for each day has every series in its dictionary."""

    def column(group: Sequence[Piece], name: str) -> pa.ChunkedArray:
        found = pa.chunked_array([chunk for each in group for chunk in each.column(name).chunks])
        return pa.chunked_array([whole(found)]) if is_text(found.type) else found

    group: list[Piece] = []
    rows = 0
    for piece in [*pieces, None]:
        if group and (piece is None or rows + piece.rows > PIECE_ROWS):
            yield Piece(rows, partial(column, group))
            group, rows = [], 0
        if piece:
            group.append(piece)
            rows += piece.rows


def joined(schema: pa.Schema, pieces: Sequence[Piece]) -> pa.Table:
    """All of the rows, read on every core. Text comes as a dictionary.

    Numbers and codes go straight to their place in one array, while they are in the cache. So
    nothing is held twice, and the memory that one piece was decoded in serves for the next.
    """
    starts = offsets_of(np.array([piece.rows for piece in pieces], np.int64)).tolist()
    columns = {field.name: _column_for(field.type, starts[-1]) for field in schema}

    def fill(piece: Piece, start: int, name: str) -> None:
        for chunk in piece.column(name).chunks:
            if len(chunk):
                columns[name].put(start, chunk)
                start += len(chunk)

    jobs = [
        partial(fill, piece, start, name)
        for piece, start in zip(pieces, starts, strict=False)
        for name in columns
    ]
    run_all(lambda job: job(), jobs, cores() if starts[-1] > PIECE_ROWS // 8 else 1, least=1)
    return pa.table({name: column.finished() for name, column in columns.items()})


class _Chunks:
    def __init__(self, kind: pa.DataType) -> None:
        self.kind = kind
        self.chunks: dict[int, pa.Array] = {}

    def put(self, start: int, chunk: pa.Array) -> None:
        self.chunks[start] = chunk

    def finished(self) -> pa.ChunkedArray:
        return pa.chunked_array([self.chunks[start] for start in sorted(self.chunks)], self.kind)


class _Numbers:
    def __init__(self, kind: pa.DataType, size: int) -> None:
        self.kind = kind
        self.values = allocate(size, f"i{kind.byte_width}")
        self.valid: dict[int, Array] = {}  # of the chunks that have a NULL

    def put(self, start: int, chunk: pa.Array) -> None:
        stored = np.frombuffer(chunk.buffers()[1], self.values.dtype, chunk.offset + len(chunk))
        self.values[start : start + len(chunk)] = stored[chunk.offset :]
        if chunk.null_count:
            self.valid[start] = chunk.is_valid().to_numpy(zero_copy_only=False)

    def finished(self) -> pa.Array:
        bits = None
        if self.valid:
            valid = np.ones(len(self.values), bool)
            for start, flags in self.valid.items():
                valid[start : start + len(flags)] = flags
            bits = pa.py_buffer(np.packbits(valid, bitorder="little"))
        return pa.Array.from_buffers(self.kind, len(self.values), [bits, pa.py_buffer(self.values)])


class _Text:
    def __init__(self, size: int) -> None:
        self.codes = _Numbers(pa.int32(), size)
        self.dictionaries: dict[tuple[int, int], pa.Array] = {}  # by the rows that they serve

    def put(self, start: int, chunk: pa.Array) -> None:
        self.codes.put(start, chunk.indices.cast(pa.int32()))
        self.dictionaries[start, start + len(chunk)] = chunk.dictionary

    def finished(self) -> pa.Array:
        if not self.dictionaries:
            return pa.array([], pa.dictionary(pa.int32(), pa.string()))
        spans = sorted(self.dictionaries)
        values = renumber(
            [self.codes.values[start:stop] for start, stop in spans],
            [self.dictionaries[span] for span in spans],
            "mask",
        )
        return pa.DictionaryArray.from_arrays(self.codes.finished(), narrowed(values), safe=False)


def _column_for(kind: pa.DataType, size: int) -> _Chunks | _Numbers | _Text:
    if is_text(kind):
        return _Text(size)
    tests = pa.types.is_integer, pa.types.is_floating, pa.types.is_date, pa.types.is_timestamp
    return _Numbers(kind, size) if any(test(kind) for test in tests) else _Chunks(kind)
