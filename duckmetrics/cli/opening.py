"""The files and tables that a command names."""

import os
import re
from contextlib import ExitStack

import duckdb

from ..inputs.csv.types import Reading
from ..inputs.files import matching_files, read_file
from ..progress import progress
from ..quoting import identifier


class Inputs:
    def __init__(self, stack: ExitStack, reading: Reading, memory_limit: str | None) -> None:
        self._stack, self._reading, self._memory_limit = stack, reading, memory_limit
        self.con = self._connect(":memory:")
        self.files: list[str] = []  # all that were opened

    def open(self, name: str) -> duckdb.DuckDBPyRelation:
        name = os.path.expanduser(name)
        progress.info("opening %s", name)
        database, _, table = (name, "", "") if os.path.exists(name) else name.rpartition(":")
        if _is_database(database):
            self.files.append(database)
            return _table(self._connect(database), database, table)
        self.files += matching_files(self.con, name)
        return read_file(self.con, name, self._reading)

    def _connect(self, database: str) -> duckdb.DuckDBPyConnection:
        con = self._stack.enter_context(duckdb.connect(database, read_only=database != ":memory:"))
        # The machine's time zone must not change a result.
        con.execute("SET enable_progress_bar = false; SET TimeZone = 'UTC'")
        if self._memory_limit is not None:
            try:
                con.execute("SET memory_limit = ?", [self._memory_limit])
            except duckdb.Error:
                given = self._memory_limit
                raise ValueError(
                    f"--memory-limit takes a size such as 1GB, not {given!r}"
                ) from None
        return con


def _is_database(path: str) -> bool:
    if not os.path.isfile(path):
        return False
    with open(path, "rb") as file:
        return file.read(12)[8:] == b"DUCK"


def _table(con: duckdb.DuckDBPyConnection, database: str, wanted: str) -> duckdb.DuckDBPyRelation:
    listed = con.sql("""SELECT table_catalog, table_schema, table_name
        FROM information_schema.tables ORDER BY ALL""").fetchall()
    tables = {re.sub(r"^main\.", "", ".".join(parts[1:])): parts for parts in listed}
    asked = wanted.lower().removeprefix("main.")
    found = [parts for name, parts in tables.items() if not asked or name.lower() == asked]
    if len(found) != 1:
        fault = f"has no table {wanted!r}" if wanted else f"needs a table, as in {database}:TABLE"
        raise ValueError(f"{database} {fault}; it has {', '.join(map(repr, tables)) or 'none'}")
    return con.sql(f"FROM {'.'.join(map(identifier, found[0]))}")
