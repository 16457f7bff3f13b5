"""`duckmetrics shell`."""

import argparse
import json
import os
import re
import shutil
import signal
import subprocess
import sysconfig
from pathlib import Path
from tempfile import TemporaryDirectory

from ..macros.marks import IS_OURS
from ..macros.shipped import anofox_twins, shipped
from ..quoting import literal

NO_SHELL = (
    "the duckdb shell was not found. Install it with `pip install duckdb-cli`"
    " (the `shell` extra), or put your own `duckdb` on the PATH."
)


def start(options: argparse.Namespace) -> int:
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


def _on_one_line(sql: str) -> str:
    return re.sub(r"('[^']*')|(?:--.*|\n\s*)+", lambda found: found[1] or " ", sql).rstrip(";")


def _start_script(chosen: Path) -> str:
    """Create the macros whose names are free, since a TEMP macro would hide the user's own.

    The shell picks them, as only it knows which database its arguments open.
    """
    macros = shipped("sql") | anofox_twins(shipped("sql"))
    rows = ", ".join(
        f"({at}, {literal(name)}, {literal(_on_one_line(text))})"
        for at, (name, text) in enumerate(macros.items())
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
