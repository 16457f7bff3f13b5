"""Open anything that can be scored: a frame, a relation, or the name of a table or file."""

import os
import re
from contextlib import suppress
from functools import partial
from typing import Any

import duckdb

from ..progress import progress
from ..quoting import identifier, literal
from .csv.files import CsvFiles
from .csv.types import Reading
from .databases import connect, is_database, stored_table, time_zone
from .files import PARQUET, check_file, escaped, matching_files, plain_fault
from .frames import Frame
from .parquet import open_parquet
from .relations import Relation, default_memory_limit, memory_limit
from .source import Source
from .workbooks import WORKBOOKS, read_sheet

_EXTENSIONS = (".csv", ".tsv", ".txt", ".gz", ".zst", *PARQUET, *WORKBOOKS)


def is_spark(data: Any) -> bool:
    return type(data).__module__.startswith("pyspark.")


def open_source(
    data: Any, con: duckdb.DuckDBPyConnection | None, reading: Reading | None = None
) -> Source:
    if isinstance(data, Source):
        return data
    if is_spark(data):
        raise ValueError(
            "only evaluate and compare take Spark frames, and there you pass every table as one;"
            " or write them to Parquet and pass the paths, which are read in bounded memory"
        )
    if isinstance(data, str | os.PathLike):
        return _named(os.fspath(data), con, reading or Reading())
    if type(data).__module__.startswith("pyarrow._dataset"):
        con = con or connect()
        return Relation(con.from_arrow(data), con)
    return Relation(data) if isinstance(data, duckdb.DuckDBPyRelation) else Frame(data)


def _named(name: str, con: duckdb.DuckDBPyConnection | None, reading: Reading) -> Source:
    is_path = name.lower().endswith(_EXTENSIONS) or bool({"/", os.sep, "*"} & set(name))
    if con and (table := _table(con, name, may_be_qualified=not is_path)) is not None:
        return Relation(table)
    path, part = os.path.expanduser(name), ""
    if not os.path.exists(path) and (within := _within_file(path)):
        path, part = within
    if not is_path and not os.path.exists(path):
        raise ValueError(f"there is no file or table named {name!r}")
    progress.info("opening %s", name)
    try:
        # Connecting takes longer than reading a small Parquet file.
        files = (
            [path] if not con and os.path.isfile(path) else matching_files(con or connect(), path)
        )
        source = _in_files(con, path, files, part, reading)
    except (duckdb.Error, OSError) as error:
        fault = plain_fault(error)
        raise ValueError(fault if path in fault else f"{path}: {fault}") from None
    source.files = files
    return source


def _table(
    con: duckdb.DuckDBPyConnection, name: str, may_be_qualified: bool
) -> duckdb.DuckDBPyRelation | None:
    """The table of exactly this name, or else one such as `schema.table`."""
    listed = f"FROM information_schema.tables WHERE lower(table_name) = lower({literal(name)})"
    if con.sql(listed).fetchall():
        with suppress(duckdb.CatalogException):  # it is in a schema that is not searched
            return con.sql(f"FROM {identifier(name)}")
    if may_be_qualified and re.search('[."]', name) and not _within_file(name):
        with suppress(duckdb.ProgrammingError):
            return con.sql(f"FROM query_table({literal(name)})")
    return None


def _within_file(name: str) -> tuple[str, str] | None:
    """The workbook and the sheet, or the database and the table, of `file:part`."""
    for colon in re.finditer(":", name):
        file = name[: colon.start()]
        if file.lower().endswith(WORKBOOKS) or is_database(file):
            return file, name[colon.end() :]
    return None


def _in_files(
    con: duckdb.DuckDBPyConnection | None, path: str, files: list[str], part: str, reading: Reading
) -> Source:
    limit = memory_limit(con.sql("SELECT 1")) if con else default_memory_limit()
    if is_database(path):
        database = connect(path)
        database.execute(f"SET memory_limit = '{limit:.0f}B'")
        database.execute("SET TimeZone = ?", [time_zone(con or database)])
        return Relation(stored_table(database, path, part), database)
    if any(file.lower().endswith(WORKBOOKS) for file in files):
        if len(files) > 1:
            raise ValueError(f"{path} matches a workbook among other files: name one workbook")
        con = con or connect()
        return Relation(read_sheet(con, files[0], part, reading), con)
    for file in filter(os.path.exists, files):
        check_file(file)
    others = [file for file in files if not file.lower().endswith(PARQUET)]
    if others == files:
        return CsvFiles(con or connect(), path, files, reading)
    if others:
        raise ValueError(f"{path} matches Parquet files and also {others[0]}: narrow the pattern")
    by_duckdb = partial(_parquet_by_duckdb, con, files)
    if not all(map(os.path.exists, files)):
        return by_duckdb()
    return open_parquet(files, limit, by_duckdb)


def _parquet_by_duckdb(con: duckdb.DuckDBPyConnection | None, files: list[str]) -> Source:
    con = con or connect()
    return Relation(con.read_parquet(list(map(escaped, files)), union_by_name=True), con)
