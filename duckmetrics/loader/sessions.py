"""The state of a connection, and running statements on it without disturbing that."""

from dataclasses import dataclass

import duckdb

from ..quoting import literal

Connection = duckdb.DuckDBPyConnection


@dataclass(frozen=True)
class Session:
    """One of a connection's databases, and whether the connection has a transaction open."""

    database: str
    in_memory: bool
    writable: bool  # and DuckDB's own kind, since DuckLake or SQLite cannot hold our macros
    in_transaction: bool

    @classmethod
    def of(cls, con: Connection, database: str | None = None) -> Session:
        """The database is the current one unless it is named."""
        name = "current_database()" if database is None else literal(database)
        found = con.execute(
            "SELECT database_name, path IS NULL, type = 'duckdb' AND NOT readonly"
            f" FROM duckdb_databases() WHERE lower(database_name) = lower({name})"
        ).fetchall()
        if not found:
            raise duckdb.CatalogException(f"no database named {database} is attached")
        [(database, pathless, writable)] = found
        return cls(database, pathless and writable, writable, _in_transaction(con))


def run_whole(con: Connection, statements: list[str]) -> None:
    """Run all of the statements or none."""
    if not statements:
        return
    if _in_transaction(con):
        con.execute("".join(statements))
        return
    con.begin()
    try:
        con.execute("".join(statements))
    except BaseException:
        con.rollback()
        raise
    con.commit()


def _in_transaction(con: Connection) -> bool:
    first, second = (con.execute("SELECT current_transaction_id()").fetchall() for _ in range(2))
    return first == second
