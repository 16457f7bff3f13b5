"""The commands that hand the pure SQL macros to a shell, a script or a database file.

Each imports what it needs when it runs, so that the shell waits for neither NumPy nor DuckDB.
"""

import argparse
import sys
from pathlib import Path
from typing import Any

from . import shell


def add_commands(commands: Any) -> None:
    """Each command's parser sets `run`, a function of the parsed options."""

    def add(name: str, run: Any, summary: str, details: str, **options: Any) -> Any:
        description = f"{summary[0].upper()}{summary[1:]}. {details}"
        parser = commands.add_parser(name, help=summary, description=description, **options)
        parser.set_defaults(run=run)
        return parser

    add(
        "shell",
        shell.start,
        "start the duckdb shell with the metrics loaded",
        "They last for the session: nothing is written to DB. DB and every other argument go to"
        " the shell as they are; -help lists its options. ~/.duckdbrc is read as usual, and a"
        " macro of yours that has one of our names stays in force.",
        usage="%(prog)s [DB] [ARGUMENT ...]",
        epilog='example: duckmetrics shell sales.duckdb -readonly -c "FROM ts_functions()"',
    )
    add(
        "sql",
        _print_script,
        "print the metrics as a script of pure SQL macros",
        "Any DuckDB client can run it, with no Python. The macros last for that session.",
        epilog="example: duckmetrics sql > duckmetrics.sql",
    )
    add(
        "install",
        _install,
        "store the metrics in a database file",
        "Every client that opens the file can then call them, and views over them, with no"
        " Python. Run it again to upgrade. Your own tables, views and macros are left alone.",
    ).add_argument("database", metavar="DB", type=Path, help="a DuckDB file; created if absent")
    add(
        "uninstall",
        _uninstall,
        "remove the stored metrics from a database file",
        "Your own tables, views and macros stay, but those that call a metric stop working.",
    ).add_argument("database", metavar="DB", type=Path, help="an existing DuckDB file")


def _print_script(options: argparse.Namespace) -> None:
    from ..macros.pack import script

    sys.stdout.buffer.write(script().encode())  # a SQL file is UTF-8, whatever the locale


def _install(options: argparse.Namespace) -> None:
    note = "" if options.database.exists() else " (a new file)"
    _change(options.database, store=True)
    print(f"Stored the metrics in {options.database}{note}")


def _uninstall(options: argparse.Namespace) -> None:
    if not options.database.exists():
        raise FileNotFoundError(f"no such file: {options.database}")
    _change(options.database, store=False)
    print("Removed the metrics from", options.database)


def _change(database: Path, store: bool) -> None:
    import duckdb

    from .. import loader

    # Without the prefix, a CSV or Parquet file opens as a view in memory, and nothing is stored.
    with duckdb.connect(f"duckdb:{database.absolute()}") as con:
        (loader.store if store else loader.uninstall)(con)
