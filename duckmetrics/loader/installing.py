"""Put the functions on a connection, and take them off.

The UDFs belong to the database, and so reach all of its connections. The macros that call them are
TEMP: those write nothing to a file and outlast a `USE`, but do not reach cursors. So an in-memory
database, where there is no file to spare, gets a shared copy as well. Whatever a database holds is
pure SQL, since a backup or a copy may take it where there are no UDFs.
"""

import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, get_args

import duckdb

from ..macros.marks import Engine
from ..quoting import identifier
from . import callbacks, targets
from .changes import TEMP, functions_of, to_install, to_uninstall
from .sessions import Connection, Session, run_whole

_LOCK = threading.RLock()


def connect(
    *args: Any, engine: Engine = "numpy", persist: bool = False, **options: Any
) -> Connection:
    """`duckdb.connect`, then `install`."""
    con = duckdb.connect(*args, **options)
    try:
        return install(con, engine=engine, persist=persist)
    except BaseException:
        con.close()
        raise


def install[Target](con: Target, *, engine: Engine = "numpy", persist: bool = False) -> Target:
    """Make the metrics callable on a connection, a cursor or a SQLAlchemy engine, and return it.

    `engine="sql"` needs no Python at query time. `persist=True` also stores the pure SQL macros in
    the database file; without it nothing is written there. A function of the user's that has one of
    our names stays in force.
    """
    if engine not in get_args(Engine.__value__):
        raise ValueError(f"engine must be 'numpy' or 'sql', got {engine!r}")
    targets.apply(partial(_install, engine=engine, persist=persist), con)
    return con


def uninstall(con: object) -> None:
    """Remove our macros from the connection, and from its database unless that is read-only."""
    targets.apply(_uninstall, con)


def store(con: Connection, database: str | None = None) -> None:
    """Store the pure SQL macros in an attached database or the current one, in one transaction."""
    with _LOCK, con.cursor() as cursor:
        session = Session.of(con, database)
        if not session.writable:
            raise duckdb.InvalidInputException(
                f"the macros cannot be stored in {session.database}:"
                " it is not a writable DuckDB database"
            )
        cursor.execute(f"USE {identifier(session.database)}.main")
        run_whole(cursor, to_install("sql", functions_of(cursor), session.database))


def _install(con: Connection, engine: Engine, persist: bool) -> None:
    with _LOCK, con.cursor() as cursor:
        session, shared = Session.of(con), Session.of(cursor)
        if persist and not session.in_memory:
            store(con)
        functions = functions_of(con)
        seen = functions if session == shared else functions_of(cursor)
        # A transaction cannot call UDFs that are younger than itself.
        callable_here = callbacks.are_among(functions) or not session.in_transaction
        for_cursors = to_install("sql", seen, shared.database) if shared.in_memory else []
        with ThreadPoolExecutor(1) as pool:  # creating macros is most of the wait
            other = pool.submit(run_whole, cursor, for_cursors)
            if engine == "numpy" and not callbacks.are_among(seen):
                callbacks.register(con)
            run_whole(con, to_install(engine if callable_here else "sql", functions, TEMP))
            other.result()


def _uninstall(con: Connection) -> None:
    # The UDFs stay, since another cursor may be running them. Their names are private.
    with _LOCK, con.cursor() as cursor:
        session, shared = Session.of(con), Session.of(cursor)
        databases = {session.database} if session.writable else set()
        if shared.in_memory:
            databases.add(shared.database)
        run_whole(con, to_uninstall(functions_of(con), TEMP))
        functions = functions_of(cursor)
        for database in databases:
            run_whole(cursor, to_uninstall(functions, database))
