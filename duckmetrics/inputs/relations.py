"""The rows of a DuckDB relation."""

import math
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import chain
from uuid import uuid4

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

from ..quoting import identifier
from .files import plain_fault
from .odd_types import computable, unusable
from .parquet import written
from .pieces import Stored
from .source import Folder, Source

BATCH_ROWS = 2**17
_UNITS = {"bytes": 1, "KiB": 2**10, "MiB": 2**20, "GiB": 2**30, "TiB": 2**40}


class Relation(Source):
    def __init__(
        self, rows: duckdb.DuckDBPyRelation, con: duckdb.DuckDBPyConnection | None = None
    ) -> None:
        self._con = con  # on DuckDB 1.x a relation does not keep its connection open
        self._rows, self.schema, self.memory_limit = rows, schema_of(rows), memory_limit(rows)

    def has_rows(self) -> bool:
        return bool(self._rows.limit(1).project("1").fetchall())

    def fetch(self, columns: Sequence[str], room: float, folder: Folder) -> pa.Table | Stored:
        return fetch(self._rows, columns, room, folder)


def fetch(
    rows: duckdb.DuckDBPyRelation, columns: Sequence[str], room: float, folder: Folder
) -> pa.Table | Stored:
    chosen = rows.project(", ".join(map(identifier, columns)))
    try:
        if room == math.inf:  # a stream is slower, as DuckDB's threads wait for its reader
            return computable(chosen.to_arrow_table(BATCH_ROWS))
        return _within(room, _batches(chosen), folder)
    except (duckdb.InvalidInputException, duckdb.ConversionException, OSError) as error:
        raise ValueError(plain_fault(error)) from None


def _within(room: float, batches: Iterator[pa.Table], folder: Folder) -> pa.Table | Stored:
    """The batches as a table, or in a file if they outgrow the room."""
    held: list[pa.Table] = []
    for batch in batches:
        held.append(batch)
        if (room := room - batch.nbytes) < 0:
            break
    else:
        return pa.concat_tables(held)
    file, schema = str(folder() / uuid4().hex), held[0].schema
    with pq.ParquetWriter(file, schema, write_statistics=False) as writer:
        for batch in chain(_drained(held), batches):
            writer.write_table(batch)
    return written([file], schema)


@cache
def default_memory_limit() -> float:
    with duckdb.connect() as con:
        return memory_limit(con.sql("SELECT 1"))


def memory_limit(rows: duckdb.DuckDBPyRelation) -> float:
    """In bytes, of the connection that the relation belongs to."""
    number, _, unit = _ask(rows, "current_setting('memory_limit')").partition(" ")
    return float(number) * _UNITS[unit] if unit in _UNITS else 2.0**50


def _ask(rows: duckdb.DuckDBPyRelation, value: str) -> str:
    """A value from the relation's connection, for which no row is read."""
    return str(rows.limit(0).aggregate(f"count(*), {value}").fetchall()[0][1])


def _batches(rows: duckdb.DuckDBPyRelation) -> Iterator[pa.Table]:
    # On DuckDB 1.x, another statement on the connection ends a stream as if it were complete.
    may_be_cut = duckdb.__version__.startswith("1.")
    before, count = int(_ask(rows, "current_query_id()")) if may_be_cut else 0, 0
    reader = rows.arrow(BATCH_ROWS)
    yield _no_rows(reader)
    for batch in reader:
        count += len(batch)
        yield computable(pa.Table.from_batches([batch]))
    # Statements on other cursors are numbered too, and do no harm.
    if may_be_cut and int(_ask(rows, "current_query_id()")) > before + 2 and count < len(rows):
        raise ValueError(
            "another statement ran on the connection while the table was being read: give each"
            " thread its own, with con=con.cursor()"
        )


def _drained(batches: list[pa.Table]) -> Iterator[pa.Table]:
    while batches:
        yield batches.pop(0)


def _no_rows(reader: pa.RecordBatchReader) -> pa.Table:
    columns = [pa.nulls(0, field.type) for field in reader.schema]
    return computable(pa.table(columns, reader.schema.names))


def schema_of(rows: duckdb.DuckDBPyRelation) -> pa.Schema:
    try:
        return _no_rows(rows.limit(0).arrow()).schema
    except duckdb.NotImplementedException, pa.ArrowException, OSError:
        if len(rows.columns) == 1:
            return pa.schema([(rows.columns[0], unusable(str(rows.types[0])))])
        return pa.schema([schema_of(rows.project(identifier(name)))[0] for name in rows.columns])
