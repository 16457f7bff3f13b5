"""Objects passed from worker to worker, as the rows of a Spark frame."""

import pickle
import zlib
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np
import pyarrow as pa

from ..backtest.rows.grouping import by_code
from ..backtest.rows.key_codes import number_rows
from ..inputs.arrow_types import as_label, pick
from ..inputs.chunks import whole
from ..kernels.lists import Array

BUCKET, PARCEL = "bucket", "parcel"

Parcel = tuple[int, Any]  # the bucket that it goes to, and the object


def sent(frame: Any, work: Callable[[pa.Table], Iterable[Parcel]]) -> Any:
    """A frame of the parcels that `work` makes from the rows of each bucket."""

    def packed(rows: pa.Table) -> pa.Table:
        parcels = [(bucket, pickle.dumps(content)) for bucket, content in work(rows)]
        buckets = pa.array([bucket for bucket, _ in parcels], pa.int64())
        return pa.table({BUCKET: buckets, PARCEL: pa.array([p for _, p in parcels], pa.binary())})

    return frame.groupBy(BUCKET).applyInArrow(packed, f"{BUCKET} long, {PARCEL} binary")


def opened(rows: pa.Table) -> list[Any]:
    parcels = rows.column(PARCEL).drop_null() if PARCEL in rows.column_names else ()
    return [pickle.loads(parcel.as_buffer()) for parcel in parcels]


def collected(frame: Any) -> Iterator[Parcel]:
    """On the driver."""
    return ((bucket, pickle.loads(parcel)) for bucket, parcel in frame.collect())


def spread(keys: pa.Table, size: int, buckets: int) -> dict[int, Array]:
    """The rows of each bucket. A key has the same bucket on every worker."""
    if not (keys.num_columns and size):
        return {0: np.arange(size)} if size else {}
    columns = list(map(whole, keys.columns))
    codes, rows = number_rows(columns, size, 1)
    labels = zip(*(as_label(pick(column, rows)).to_pylist() for column in columns), strict=True)
    hashes = np.array([zlib.crc32(repr(label).encode()) % buckets for label in labels])
    groups = by_code(hashes[codes])
    filled = np.flatnonzero(groups.lengths).tolist()
    return {at: groups.rows(np.arange(*groups.offsets[at : at + 2])) for at in filled}
