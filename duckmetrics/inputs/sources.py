"""Everything that can be scored, as a schema and a way to read columns."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import Any

import duckdb
import pyarrow as pa

from ..quoting import identifier, literal
from .arrow_types import computable, plain_type
from .files import plain_fault, read_file
from .frames import as_table

Connect = Callable[[], duckdb.DuckDBPyConnection]


@dataclass(frozen=True)
class Source:
    schema: pa.Schema
    rows: pa.Table | duckdb.DuckDBPyRelation

    @property
    def in_memory(self) -> bool:
        return isinstance(self.rows, pa.Table)

    def read(self, columns: Sequence[str]) -> Iterator[pa.Table]:
        """The columns, in one table if they are in memory already, or else in batches."""
        if isinstance(self.rows, pa.Table):
            yield self.rows.select(columns)
            return
        chosen = self.rows.project(", ".join(map(identifier, columns)))
        try:
            reader = chosen.arrow()
            yield _no_rows(reader)
            for batch in reader:
                yield computable(pa.Table.from_batches([batch]))
        except (duckdb.InvalidInputException, duckdb.ConversionException, OSError) as error:
            raise ValueError(plain_fault(error)) from None

    def distinct(self, columns: Sequence[str]) -> pa.Table:
        """Each combination of these columns' values once, in plain types, as first met."""
        rows = pa.concat_tables(self.read(columns))
        plain = pa.table({name: rows[name].cast(plain_type(rows[name].type)) for name in columns})
        return plain.group_by(list(columns), use_threads=False).aggregate([])


def is_spark(data: Any) -> bool:
    return type(data).__module__.startswith("pyspark.")


def connector(con: duckdb.DuckDBPyConnection | None) -> Connect:
    """Gives `con`, or else a connection of our own, opened only if it is needed."""
    return cache(lambda: duckdb.connect() if con is None else con)


def open_source(data: Any, connect: Connect) -> Source:
    if is_spark(data):
        raise ValueError(
            "only evaluate takes Spark frames, with data and history both in Spark: for anything"
            " else, write them to Parquet and pass the paths, which are read in bounded memory"
        )
    if isinstance(data, str | os.PathLike):
        data = _named(os.fspath(data), connect())
    elif type(data).__module__.startswith("pyarrow._dataset"):
        data = connect().from_arrow(data)
    if isinstance(data, duckdb.DuckDBPyRelation):
        return Source(_no_rows(data.limit(0).arrow()).schema, data)
    table = computable(as_table(data))
    return Source(table.schema, table)


def _no_rows(reader: pa.RecordBatchReader) -> pa.Table:
    columns = [pa.nulls(0, field.type) for field in reader.schema]
    return computable(pa.table(columns, reader.schema.names))


def _named(name: str, con: duckdb.DuckDBPyConnection) -> duckdb.DuckDBPyRelation:
    """The table of exactly this name, or else one such as `schema.table`, or else a file."""
    listed = f"FROM information_schema.tables WHERE lower(table_name) = lower({literal(name)})"
    if con.sql(listed).fetchall():
        with suppress(duckdb.CatalogException):  # it is in a schema that is not searched
            return con.sql(f"FROM {identifier(name)}")
    extension = os.path.splitext(name)[1].lower()
    is_path = extension in (".csv", ".tsv", ".txt", ".gz", ".zst", ".parquet", ".pq")
    if not is_path and not {"/", os.sep, "*"} & set(name):
        if "." in name or '"' in name:
            with suppress(duckdb.ProgrammingError):
                return con.sql(f"FROM query_table({literal(name)})")
        if not os.path.exists(os.path.expanduser(name)):
            raise ValueError(f"there is no file or table named {name!r}")
    return read_file(con, os.path.expanduser(name))
