"""The statements that take a database from the macros that it has to those that it should have."""

import sys
import zlib
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from ..macros.marks import AGGREGATE, ANOFOX_PREFIX, CREATE, IS_OURS, OWN, PRIVATE, Engine
from ..macros.shipped import Statements, anofox_twins, as_stored, shipped
from ..quoting import identifier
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
        return f"DROP MACRO {'TABLE ' * self.table}IF EXISTS {path};"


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
    own = _own_metrics()
    whole = shipped(engine) | (_written(engine, own) if own else {})
    # One connection's TEMP macro takes no name away from the others.
    users = (f for f in functions if f.reachable and not f.ours and f.name in whole)
    rivals = (f for f in users if f.database != TEMP or database == TEMP)
    taken = {f.name for f in rivals if f.table == (") AS TABLE" in whole[f.name])}
    twins = {a: text for a, text in anofox_twins(whole).items() if a[len(ANOFOX_PREFIX) :] in taken}
    wanted = {name: text for name, text in (whole | twins).items() if name not in taken}
    stamp = f"'{engine} {zlib.crc32(''.join(wanted.values()).encode()):x}'"
    wanted[_STAMP] = f"{CREATE}{_STAMP}() AS {stamp};"
    present = _replaceable(_ours(functions, database), {metric.name for metric in own})
    stamps = [macro.stamp for macro in present if macro.stamp]
    if stamps == [stamp] and {macro.name for macro in present} == wanted.keys():
        return []
    created = wanted.values() if database == TEMP else map(as_stored, wanted.values())
    return [*map(Function.drop, present), *created]


def to_uninstall(functions: list[Function], database: str) -> list[str]:
    return [macro.drop() for macro in _ours(functions, database)]


def _ours(functions: list[Function], database: str) -> list[Function]:
    return [f for f in functions if f.ours and (f.database, f.schema) == (database, "main")]


def _replaceable(macros: list[Function], known: set[str]) -> list[Function]:
    """All but those of a user's metric that this process does not know, and could not put back."""
    names = (macro.name for macro in macros if macro.name.startswith(OWN))
    owners = {name: name.removeprefix(OWN).rpartition("__")[0] for name in names}
    unknown = set(owners.values()) - known
    return [m for m in macros if owners.get(m.name, m.name.removesuffix(AGGREGATE)) not in unknown]


def _own_metrics() -> tuple[Any, ...]:
    registry = sys.modules.get("duckmetrics.language.registry")  # whoever defined one imported it
    return tuple(m for m in getattr(registry, "METRICS", {}).values() if not m.builtin)


@lru_cache(maxsize=16)
def _written(engine: Engine, own: tuple[Any, ...]) -> Statements:
    from ..macros.pack import own_pack  # slow to import, and only a user's metric needs it

    return {macro.name: macro.sql for macro in own_pack(engine, own)}
