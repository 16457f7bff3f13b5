"""What `install` may be given: a DuckDB connection, or SQLAlchemy's connection or engine."""

import sys
from collections.abc import Callable
from typing import Any
from weakref import WeakKeyDictionary

from .sessions import Connection

Action = Callable[[Connection], None]

_LATEST: WeakKeyDictionary[Any, list[Action]] = WeakKeyDictionary()  # one for each engine
_DONE = "duckmetrics"  # the key under which a pooled connection keeps the last action done on it


def apply(action: Action, target: Any) -> None:
    """Do something to a connection, or to each connection that an engine hands out from now on."""
    sqlalchemy = sys.modules.get("sqlalchemy")  # whoever has one of its objects has imported it
    if sqlalchemy and isinstance(target, sqlalchemy.Engine):
        with target.connect() as first:
            action(_unwrapped(first.connection.driver_connection))
            first.info[_DONE] = action
        _follow(sqlalchemy, target, action)
    elif sqlalchemy and isinstance(target, sqlalchemy.Connection):
        action(_unwrapped(target.connection.driver_connection))
    else:
        action(_unwrapped(target))


def _follow(sqlalchemy: Any, engine: Any, action: Action) -> None:
    def catch_up(driver_connection: Any, record: Any, proxy: Any) -> None:
        if record.info.get(_DONE) is not latest[0]:
            latest[0](_unwrapped(driver_connection))
            record.info[_DONE] = latest[0]

    if engine not in _LATEST:
        sqlalchemy.event.listen(engine, "checkout", catch_up)
    latest = _LATEST.setdefault(engine, [])
    latest[:] = [action]


def _unwrapped(con: Any) -> Connection:
    """A driver's wrapper passes DuckDB's own methods on, but its cursor() is no new connection."""
    found = getattr(getattr(con, "from_arrow", None), "__self__", None)
    if not isinstance(found, Connection):
        raise TypeError(
            "con must be a DuckDB connection, or a SQLAlchemy connection or engine for DuckDB,"
            f" got {type(con).__module__}.{type(con).__name__}"
        )
    return found
