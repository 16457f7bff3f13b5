"""Connections of our own, and tables in DuckDB files."""

import os
import re

import duckdb

from ..quoting import identifier

UTC = ("UTC", "Etc/UTC", "+00:00")


def connect(database: str = ":memory:") -> duckdb.DuckDBPyConnection:
    """A file is opened read-only. The machine's time zone must not change a result."""
    con = duckdb.connect(database, read_only=database != ":memory:")
    con.execute("SET enable_progress_bar = false; SET TimeZone = 'UTC'")
    return con


def time_zone(con: duckdb.DuckDBPyConnection) -> str:
    return str(con.sql("SELECT current_setting('TimeZone')").fetchall()[0][0])


def is_database(path: str) -> bool:
    if not os.path.isfile(path):
        return False
    with open(path, "rb") as file:
        return file.read(12)[8:] == b"DUCK"


def stored_table(
    con: duckdb.DuckDBPyConnection, database: str, wanted: str
) -> duckdb.DuckDBPyRelation:
    """The table or view of this name, or with no name the only one."""
    listed = con.sql("""SELECT table_catalog, table_schema, table_name
        FROM information_schema.tables ORDER BY ALL""").fetchall()
    tables = {re.sub(r"^main\.", "", ".".join(parts[1:])): parts for parts in listed}
    asked = wanted.lower().removeprefix("main.")
    found = [parts for name, parts in tables.items() if not asked or name.lower() == asked]
    if len(found) != 1:
        fault = f"has no table {wanted!r}" if wanted else f"needs a table, as in {database}:TABLE"
        raise ValueError(f"{database} {fault}; it has {', '.join(map(repr, tables)) or 'none'}")
    return con.sql(f"FROM {'.'.join(map(identifier, found[0]))}")
