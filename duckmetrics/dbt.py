"""The dbt-duckdb plugin: `plugins: [{module: duckmetrics.dbt}]` in a profile."""

import threading
from typing import Any

from dbt.adapters.duckdb.plugins import BasePlugin
from dbt.adapters.factory import get_adapter_by_type

from .loader import Connection, install, store


class Plugin(BasePlugin):  # type: ignore[misc]
    """By default the pure SQL macros are stored in the database, so its views open anywhere.

    `engine: numpy` scores lists on the NumPy kernels, and `persist: false` stores nothing.
    """

    def initialize(self, plugin_config: dict[str, Any]) -> None:
        self.engine = plugin_config.get("engine", "sql")
        self.persist = plugin_config.get("persist", True)
        if not isinstance(self.persist, bool):  # the text "false" would count as true
            raise ValueError(f"duckmetrics: persist must be true or false, got {self.persist!r}")
        self._seen: set[str] = set()
        self._lock = threading.Lock()

    def configure_connection(self, conn: Connection) -> None:
        if self.persist:
            store(conn)

    def configure_cursor(self, cursor: Connection) -> None:
        if self.persist:
            self._store_where_models_are_built(cursor)
        # dbt opens cursors for every node. Stored macros reach them all at no cost; others do not.
        if not (self.persist and self.engine == "sql"):
            install(cursor, engine=self.engine)

    def _store_where_models_are_built(self, cursor: Connection) -> None:
        """dbt lists the schemas of its models before it runs one. A source's file is left alone."""
        with self._lock:
            schemas = get_adapter_by_type("duckdb").cache.schemas.copy()
            for name in {database for database, _ in schemas} - self._seen:
                for [database] in cursor.execute(_ATTACHED_FILE, [name]).fetchall():
                    store(cursor, database)
                self._seen.add(name)


_ATTACHED_FILE = """
    SELECT database_name FROM duckdb_databases()
    WHERE lower(database_name) = ? AND database_name <> current_database()
        AND type = 'duckdb' AND path IS NOT NULL AND NOT readonly"""
