"""Run `score`, `compare` or `describe`."""

import argparse
import re
from typing import Any

import duckdb
import pyarrow as pa

from ..api import compare, evaluate
from ..backtest.opening import open_table
from ..backtest.options import Keywords, Options
from ..inputs.csv.types import Reading
from ..inputs.databases import connect
from ..inputs.files import plain_fault
from ..inputs.temporary import ending_tidily
from . import output
from .progress import showing_progress

FLAGS = [name for name in Keywords.__annotations__ if name != "con"]
# A quoted name is the user's own, and is matched only to be passed over.
_KEYWORD = re.compile(
    rf"""'[^']*'(?!\w)|(?<![\w(])({"|".join(FLAGS)})=(True|"[^"]*"|'[^']*'|[\d.]*\d)?"""
)
_WAYS_OUT = {
    "save the file as UTF-8": "--encoding utf-16 or latin-1",
    "cannot be told from the month": "--dates dmy or mdy",
    "a decimal mark or a thousands separator": "--decimal . or --decimal ,",
}


def run(flags: argparse.Namespace) -> None:
    try:
        with ending_tidily(), connect() as con:
            _run(flags, con)
    except BrokenPipeError:
        raise
    except (ValueError, OSError, duckdb.Error, pa.ArrowException) as error:
        raise ValueError(_in_our_words(error)) from None


def _run(flags: argparse.Namespace, con: duckdb.DuckDBPyConnection) -> None:
    # Whatever can be refused without the data is refused before the wait.
    keywords: dict[str, Any] = {name: getattr(flags, name) for name in FLAGS} | {"con": con}
    options = Options.of(flags.baseline, flags.metrics, **keywords)
    kind = output.format_of(flags.output, flags.format)
    if flags.html:
        from ..report import report
    _limit_memory(con, flags.memory_limit)
    reading = Reading(flags.encoding, flags.decimal, flags.dates)
    with showing_progress():
        names = {"data": flags.file, "history": flags.history, "actuals": flags.actuals}
        tables = {part: open_table(name, options, reading) for part, name in names.items() if name}
        files = [file for table in tables.values() for file in table.files]
        output.check_targets([flags.output, flags.html], files)
        data = tables.pop("data")
        keywords |= tables
        if flags.command == "score":
            table = evaluate(data, flags.metrics, **keywords)
        elif flags.html:
            chosen = Options.of(flags.baseline, flags.metrics, **keywords)
            table, page = report(data, chosen, flags.metrics, flags.baseline)
            with output.whole_file(flags.html) as file:
                file.write_text(page, encoding="utf-8")
        else:
            table = compare(data, flags.metrics, baseline=flags.baseline, **keywords)
        if not len(table):
            raise ValueError(f"{flags.file} has no rows")
        if flags.output:
            with output.whole_file(flags.output) as file:
                output.write(con, table, kind, file)
            return
    output.show(con, table, kind)


def _limit_memory(con: duckdb.DuckDBPyConnection, size: str | None) -> None:
    try:
        if size is not None:
            con.execute("SET memory_limit = ?", [size])
    except duckdb.Error:
        raise ValueError(f"--memory-limit takes a size such as 1GB, not {size!r}") from None


def _in_our_words(error: Exception) -> str:
    text = _KEYWORD.sub(_as_flag, plain_fault(error))
    return text + "".join(f", or give {way}" for fault, way in _WAYS_OUT.items() if fault in text)


def _as_flag(found: re.Match[str]) -> str:
    if not found[1]:
        return found[0]
    flag, value = "--" + found[1].replace("_", "-"), found[2]
    if value in (None, "True"):
        return flag
    return f"{flag} {value if ' ' in value else value.strip(chr(34) + chr(39))}"
