"""Which part of a large input each series goes to."""

from collections.abc import Sequence
from dataclasses import dataclass

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...inputs.arrow_types import as_label, pick, rows_where
from ...inputs.chunks import whole
from ...inputs.pieces import Piece
from ...kernels.lists import Array, distinct

_MIXER = np.uint64(0x9E3779B97F4A7C15)  # any large odd number


@dataclass(frozen=True)
class Runs:
    """A piece's rows, as runs of one series."""

    hashes: Array  # the same in every table, whatever the type of its keys
    lengths: Array

    @classmethod
    def of(cls, piece: Piece, series: Sequence[str], con: duckdb.DuckDBPyConnection) -> Runs:
        keys = [whole(piece.column(name)) for name in series]
        keys = [key.cast(pa.string()) if pa.types.is_null(key.type) else key for key in keys]
        changes = (rows_where(pc.not_equal, key, threads=1) for key in keys)
        starts = distinct(np.zeros(1, np.int64), *changes)
        hashes = np.zeros(len(starts), np.uint64)
        for key in keys:
            hashes = hashes * _MIXER + _hashes(key, starts, con)
        return cls(hashes, np.diff(starts, append=piece.rows).astype(np.int32))


def _hashes(key: pa.Array, rows: Array, con: duckdb.DuckDBPyConnection) -> Array:
    if pa.types.is_dictionary(key.type) and len(values := key.dictionary) < len(rows) // 2:
        values = pa.concat_arrays([values, pa.nulls(1, values.type)])
        codes = key.indices.take(rows).cast(pa.int32()).fill_null(len(values) - 1).to_numpy()
        return np.asarray(_hashes(values, np.arange(len(values)), con).take(codes))
    with con.cursor() as cursor:
        labels = cursor.from_arrow(pa.table({"label": as_label(pick(key, rows))}))
        return np.asarray(labels.project("hash(label) AS hash").fetchnumpy()["hash"])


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
