"""Which part of a large input each series goes to."""

from collections.abc import Sequence
from dataclasses import dataclass

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..inputs.arrow_types import as_label, pick, rows_where, whole
from ..inputs.pieces import Piece
from ..kernels.lists import Array, distinct


@dataclass(frozen=True)
class Runs:
    """A piece's rows, as runs of one series."""

    hashes: Array  # the same in every table, whatever the type of its keys
    lengths: Array

    @classmethod
    def of(cls, piece: Piece, series: Sequence[str], con: duckdb.DuckDBPyConnection) -> "Runs":
        keys = [whole(piece.column(name)) for name in series]
        keys = [key.cast(pa.string()) if pa.types.is_null(key.type) else key for key in keys]
        changes = (rows_where(pc.not_equal, key, threads=1) for key in keys)
        starts = distinct(np.zeros(1, np.int64), *changes)
        labels = pa.table({f"key{at}": as_label(pick(key, starts)) for at, key in enumerate(keys)})
        with con.cursor() as cursor:
            hashes = cursor.from_arrow(labels).project("hash(*COLUMNS(*)) AS h").fetchnumpy()["h"]
        return cls(np.asarray(hashes), np.diff(starts, append=piece.rows).astype(np.int32))


class Places:
    """Series that are neighbours in the `leading` table share a part. Others go by their hash."""

    def __init__(self, count: int, leading: Sequence[Runs]) -> None:
        self.count = count
        hashes = np.concatenate([np.empty(0, np.uint64), *(runs.hashes for runs in leading)])
        lengths = np.concatenate([np.empty(0, np.int32), *(runs.lengths for runs in leading)])
        self._known, firsts, series = np.unique(hashes, return_index=True, return_inverse=True)
        as_met = np.argsort(firsts)
        rows = np.bincount(series, lengths)[as_met]
        self._parts = np.empty(len(as_met), np.uint16)
        self._parts[as_met] = (rows.cumsum() - rows) * count // rows.sum()

    def of(self, runs: Runs) -> Array:
        """The part of each run."""
        parts = (runs.hashes % np.uint64(self.count)).astype(np.uint16)
        if len(self._known):
            at = np.searchsorted(self._known, runs.hashes).clip(max=len(self._known) - 1)
            parts = np.where(self._known[at] == runs.hashes, self._parts[at], parts)
        return parts
