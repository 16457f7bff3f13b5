"""Put the functions on a connection, and take them off.

The UDFs belong to the database, and so reach all of its connections. The macros that call them are
TEMP: those write nothing to a file and outlast a `USE`, but do not reach cursors. So an in-memory
database, where there is no file to spare, gets a shared copy as well.
"""

import threading
import warnings
import zlib
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, get_args

import duckdb

from ..macros.checks.order import WARN_UDF, WARNING
from ..macros.engines import KERNEL_UDF, TICKET_UDF, Engine
from ..macros.pack import pack
from ..macros.text import IS_OURS, PRIVATE, Macro
from ..quoting import identifier, literal
from .tickets import take_ticket

Connection = duckdb.DuckDBPyConnection

_TEMP = "temp"
_STAMP = PRIVATE + "stamp"  # its body is a checksum of the other macros
_LOCK = threading.RLock()
_WARNED: deque[str] = deque(maxlen=64)
_WARN_LOCK = threading.Lock()


class OrderWarning(UserWarning):
    """A scaled metric relied on the order in which a small table's rows are stored."""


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


def install(con: Connection, *, engine: Engine = "numpy", persist: bool = False) -> Connection:
    """Make the metrics callable on a connection or cursor, and return it.

    `engine="sql"` needs no Python at query time. `persist=True` also stores the pure SQL macros in
    the database file; without it nothing is written there. A function of the user's that has one of
    our names stays in force.
    """
    if engine not in get_args(Engine):
        raise ValueError(f"engine must be 'numpy' or 'sql', got {engine!r}")
    with _LOCK, con.cursor() as cursor:
        session, shared = _Session.of(con), _Session.of(cursor)
        if persist and not session.in_memory:
            store(con)
        functions = _functions(con)
        seen = functions if session == shared else _functions(cursor)
        if engine == "numpy" and not _has_udfs(seen):
            _register_udfs(cursor)
        # A transaction cannot call UDFs that are younger than itself.
        callable_here = _has_udfs(functions) or not session.in_transaction
        temporary = _changes(engine if callable_here else "sql", functions, _TEMP)
        for_cursors = []
        if shared.in_memory and not shared.read_only:
            for_cursors = _changes(engine, seen, shared.database)
        with ThreadPoolExecutor(1) as pool:  # creating macros is most of the wait
            other = pool.submit(_run, cursor, for_cursors)
            _run(con, temporary)
            other.result()
    return con


def store(con: Connection) -> None:
    """Store the pure SQL macros in the connection's database, in one transaction."""
    with _LOCK, con.cursor() as cursor:
        session = _Session.of(con)
        if session.read_only:
            raise duckdb.InvalidInputException(
                f"the macros cannot be stored in {session.database}:"
                " it is not a writable DuckDB database"
            )
        cursor.execute(f"USE {identifier(session.database)}.main")
        _run(cursor, _changes("sql", _functions(cursor), session.database))


def uninstall(con: Connection) -> None:
    """Remove our macros from the connection, and from its database unless that is read-only."""
    # The UDFs stay, since another cursor may be running them. Their names are private.
    with _LOCK, con.cursor() as cursor:
        session, shared = _Session.of(con), _Session.of(cursor)
        databases = {session.database} if not session.read_only else set()
        if shared.in_memory and not shared.read_only:
            databases.add(shared.database)
        _run(con, [macro.drop() for macro in _ours(_functions(con), _TEMP)])
        functions = _functions(cursor)
        for database in databases:
            _run(cursor, [macro.drop() for macro in _ours(functions, database)])


@dataclass(frozen=True)
class _Session:
    """A connection's current database, and whether it has a transaction open."""

    database: str
    in_memory: bool
    read_only: bool
    in_transaction: bool

    @classmethod
    def of(cls, con: Connection) -> "_Session":
        [(database, in_memory, read_only)] = con.execute(
            "SELECT database_name, path IS NULL AND type = 'duckdb', readonly OR type <> 'duckdb'"
            " FROM duckdb_databases() WHERE database_name = current_database()"
        ).fetchall()
        return cls(database, in_memory, read_only, _in_transaction(con))


def _in_transaction(con: Connection) -> bool:
    first, second = (con.execute("SELECT current_transaction_id()").fetchall() for _ in range(2))
    return first == second


@dataclass(frozen=True)
class _Function:
    """A macro or other function that is already in the catalogue."""

    database: str
    schema: str
    name: str
    table: bool
    ours: bool
    reachable: bool  # by its name alone
    stamp: str | None

    def drop(self) -> str:
        path = ".".join(map(identifier, (self.database, self.schema, self.name)))
        return f"DROP MACRO {'TABLE ' * self.table}IF EXISTS {path}"


def _functions(con: Connection) -> list[_Function]:
    rows = con.execute(f"""
        SELECT DISTINCT database_name, schema_name, lower(function_name),
            function_type LIKE 'table%',
            {IS_OURS},
            in_search_path(database_name, schema_name),
            CASE WHEN function_name = '{_STAMP}' THEN macro_definition END
        FROM duckdb_functions()""").fetchall()
    return [_Function(*row) for row in rows]


def _ours(functions: list[_Function], database: str) -> list[_Function]:
    return [f for f in functions if f.ours and (f.database, f.schema) == (database, "main")]


def _changes(engine: Engine, functions: list[_Function], database: str) -> list[str]:
    """What brings our macros up to date, as TEMP ones or in the current database."""
    whole = _pack(engine, frozenset())
    # One connection's TEMP macro takes no name away from the others.
    users = (f for f in functions if f.reachable and not f.ours)
    rivals = (f for f in users if f.database != _TEMP or database == _TEMP)
    taken = frozenset(f.name for f in rivals if f.name in whole and f.table == whole[f.name].table)
    wanted, present = _pack(engine, taken), _ours(functions, database)
    stamps = [macro.stamp for macro in present if macro.stamp]
    if stamps == [wanted[_STAMP].body] and {macro.name for macro in present} == wanted.keys():
        return []
    statements = [macro.drop() for macro in present if macro.name not in wanted]
    statements += (s for macro in wanted.values() for s in macro.statements(database == _TEMP))
    return statements


@lru_cache(maxsize=16)
def _pack(engine: Engine, taken: frozenset[str]) -> dict[str, Macro]:
    macros = pack(engine, taken)
    stamp = Macro(_STAMP, [], literal(f"{engine} {zlib.crc32(repr(macros).encode()):x}"))
    return {macro.name: macro for macro in [*macros, stamp]}


def _run(con: Connection, statements: list[str]) -> None:
    """Run all of the statements or none."""
    if not statements:
        return
    if _in_transaction(con):
        con.execute(";".join(statements))
        return
    con.begin()
    try:
        con.execute(";".join(statements))
    except BaseException:
        con.rollback()
        raise
    con.commit()


def _has_udfs(functions: list[_Function]) -> bool:
    return any(function.name == KERNEL_UDF for function in functions)


def _register_udfs(cursor: Connection) -> None:
    """Takes a fresh cursor, which has no unfinished result to wait for and nothing to roll back."""
    from .udf import score_columns  # pure SQL need not wait for NumPy and Arrow

    # DuckDB does not keep a callable alive, so these are module-level functions.
    on_arrow: dict[str, Any] = {"type": "arrow", "null_handling": "special"}
    scores = cursor.sqltype("STRUCT(scores DOUBLE[], problem VARCHAR)")
    text, number = cursor.sqltype("VARCHAR"), cursor.sqltype("UBIGINT")
    cursor.create_function(KERNEL_UDF, score_columns, None, scores, **on_arrow)
    cursor.create_function(TICKET_UDF, take_ticket, [number, text], number)
    cursor.create_function(WARN_UDF, _warn_once, None, text, side_effects=True, **on_arrow)


def _warn_once(*columns: Any) -> Any:
    [queries] = columns
    with _WARN_LOCK:
        if (query := queries[0].as_py()) not in _WARNED:
            _WARNED.append(query)
            warnings.warn(WARNING, OrderWarning, stacklevel=2)
    return [None] * len(queries)
