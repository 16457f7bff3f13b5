"""The commands that hand the pure SQL macros to a shell, a script or a database file."""

import argparse
import json
import os
import shutil
import signal
import subprocess
import sys
import sysconfig
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import duckdb

from .. import loader
from ..macros.pack import ANOFOX_PREFIX, pack, script
from ..macros.text import IS_OURS
from ..quoting import literal

NO_SHELL = (
    "the duckdb shell was not found. Install it with `pip install duckdb-cli`"
    " (the `shell` extra), or put your own `duckdb` on the PATH."
)


def add_commands(commands: Any) -> None:
    """Each command's parser sets `run`, a function of the parsed options."""

    def add(name: str, run: Any, summary: str, details: str, **options: Any) -> Any:
        description = f"{summary[0].upper()}{summary[1:]}. {details}"
        parser = commands.add_parser(name, help=summary, description=description, **options)
        parser.set_defaults(run=run)
        return parser

    add(
        "shell",
        _shell,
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
    sys.stdout.buffer.write(script().encode())  # a SQL file is UTF-8, whatever the locale


def _install(options: argparse.Namespace) -> None:
    note = "" if options.database.exists() else " (a new file)"
    with _open(options.database) as con:
        loader.store(con)
    print(f"Stored the metrics in {options.database}{note}")


def _uninstall(options: argparse.Namespace) -> None:
    if not options.database.exists():
        raise FileNotFoundError(f"no such file: {options.database}")
    with _open(options.database) as con:
        loader.uninstall(con)
    print("Removed the metrics from", options.database)


def _open(database: Path) -> duckdb.DuckDBPyConnection:
    # Without the prefix, a CSV or Parquet file opens as a view in memory, and nothing is stored.
    return duckdb.connect(f"duckdb:{database.absolute()}")


def _shell(options: argparse.Namespace) -> int:
    # This environment's shell comes first, and is found even when it has not been activated.
    folders = [sysconfig.get_path("scripts"), *os.get_exec_path()]
    program = shutil.which("duckdb", path=os.pathsep.join(folders))
    if program is None:
        raise FileNotFoundError(NO_SHELL)
    with TemporaryDirectory(prefix="duckmetrics-") as folder:
        start = Path(folder, "start.sql")
        start.write_text(_start_script(Path(folder, "chosen.sql")), encoding="utf-8")
        # -init would replace ~/.duckdbrc; -cmd runs after it.
        shell = subprocess.Popen([program, "-cmd", _read(start), *options.arguments])
        before = signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the shell's to handle
        status = shell.wait()
        signal.signal(signal.SIGINT, before)
    return status if status >= 0 else 128 - status


def _start_script(chosen: Path) -> str:
    """Create the macros whose names are free, since a TEMP macro would hide the user's own.

    The shell picks them, as only it knows which database its arguments open.
    """
    # An alias gets a body of its own, in case the name that it would forward to is taken.
    macros = {macro.name: macro for macro in pack("sql")}
    whole = (
        replace(m, body=macros[m.name.removeprefix(ANOFOX_PREFIX)].body) for m in macros.values()
    )
    rows = ", ".join(
        f"({at}, {literal(macro.name)}, {literal(';'.join(macro.statements(temporary=True)))})"
        for at, macro in enumerate(whole)
    )
    # `.timer on` reports on each line of input, so the lines are few. But the time that the 1.4
    # shell takes is quadratic in a line's length.
    end = "CASE WHEN version() LIKE 'v1.4.%' AND place % 32 = 0 THEN ';' || chr(10) ELSE ';' END"
    return f"""COPY (
        SELECT string_agg(statements || {end}, '' ORDER BY place)
        FROM (VALUES {rows}) macros(place, name, statements)
        WHERE name NOT IN (
            SELECT lower(function_name) FROM duckdb_functions()
            WHERE NOT internal AND in_search_path(database_name, schema_name) AND NOT {IS_OURS})
    ) TO {literal(str(chosen))} (FORMAT csv, HEADER false, QUOTE '', ESCAPE '');
{_read(chosen)}
"""


def _read(path: Path) -> str:
    return f".read {json.dumps(str(path), ensure_ascii=False)}"  # the shell's escapes are JSON's
