"""The statements that take a database from the macros that it has to those that it should have."""

import zlib
from dataclasses import dataclass
from functools import lru_cache

from ..language.metric import Metric
from ..macros.engines import Engine
from ..macros.functions import AGGREGATE
from ..macros.marks import IS_OURS
from ..macros.pack import pack
from ..macros.text import PRIVATE, Macro, owner_of
from ..metrics import METRICS
from ..quoting import identifier, literal
from .portable import without_if
from .sessions import Connection

TEMP = "temp"
_STAMP = PRIVATE + "stamp"  # its body is a checksum of the other macros


@dataclass(frozen=True)
class Function:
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


def functions_of(con: Connection) -> list[Function]:
    """Newest first: under enable_macro_dependencies a macro is dropped before those it calls."""
    rows = con.execute(f"""
        SELECT database_name, schema_name, lower(function_name), function_type LIKE 'table%',
            {IS_OURS}, in_search_path(database_name, schema_name),
            CASE WHEN function_name = '{_STAMP}' THEN macro_definition END
        FROM duckdb_functions() GROUP BY ALL ORDER BY max(function_oid) DESC""").fetchall()
    return [Function(*row) for row in rows]


def to_install(engine: Engine, functions: list[Function], database: str) -> list[str]:
    """What brings our macros up to date, as TEMP ones or in the current database."""
    metrics = tuple(METRICS.values())
    whole = _pack(engine, metrics, frozenset())
    # One connection's TEMP macro takes no name away from the others.
    users = (f for f in functions if f.reachable and not f.ours)
    rivals = (f for f in users if f.database != TEMP or database == TEMP)
    taken = frozenset(f.name for f in rivals if f.name in whole and f.table == whole[f.name].table)
    wanted, present = _pack(engine, metrics, taken), _replaceable(_ours(functions, database))
    stamps = [macro.stamp for macro in present if macro.stamp]
    if stamps == [wanted[_STAMP].body] and {macro.name for macro in present} == wanted.keys():
        return []
    created = (s for macro in wanted.values() for s in macro.statements(database == TEMP))
    if database != TEMP:
        created = (without_if(statement) for statement in created)
    return [*map(Function.drop, present), *created]


def to_uninstall(functions: list[Function], database: str) -> list[str]:
    return [macro.drop() for macro in _ours(functions, database)]


def _ours(functions: list[Function], database: str) -> list[Function]:
    return [f for f in functions if f.ours and (f.database, f.schema) == (database, "main")]


def _replaceable(macros: list[Function]) -> list[Function]:
    """All but those of a user's metric that this process does not know, and could not put back."""
    unknown = {owner_of(macro.name) for macro in macros} - {None, *METRICS}
    return [
        m for m in macros if (owner_of(m.name) or m.name.removesuffix(AGGREGATE)) not in unknown
    ]


@lru_cache(maxsize=16)
def _pack(engine: Engine, metrics: tuple[Metric, ...], taken: frozenset[str]) -> dict[str, Macro]:
    """`metrics` is there for the cache: a user may define one at any time."""
    macros = pack(engine, taken)
    stamp = Macro(_STAMP, [], literal(f"{engine} {zlib.crc32(repr(macros).encode()):x}"))
    return {macro.name: macro for macro in [*macros, stamp]}
