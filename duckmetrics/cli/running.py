"""Run `score`, `compare` or `describe`."""

import argparse
import re
import sys
from importlib import import_module
from typing import Any

import duckdb
import pyarrow as pa

from ..backtest.asking.options import Keywords, Options
from ..backtest.description import describe
from ..backtest.reading import open_backtest
from ..backtest.rows.opening import open_table
from ..comparison.contest import hold_contests
from ..comparison.leaderboard import leaderboard
from ..inputs.csv.types import Reading
from ..inputs.databases import connect
from ..inputs.files import plain_fault
from ..inputs.source import Source
from ..inputs.temporary import ending_tidily
from . import output
from .progress import showing_progress
from .terminal import printable

FLAGS = [name for name in Keywords.__annotations__ if name != "con"]
# A quoted name is the user's own, and is matched only to be passed over.
_KEYWORD = re.compile(rf"'[^']*'(?!\w)|\b({'|'.join(FLAGS)})=(?:'(\w+)'|(?=[\s,:;]|$))")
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
        import_module("..report", __package__)
    _set(con, "memory_limit", flags.memory_limit, "--memory-limit takes a size such as 1GB")
    _set(con, "TimeZone", flags.time_zone, "--time-zone takes a name such as Europe/Berlin")
    with showing_progress():
        opened = _open(flags, options)
        keywords |= {part: opened.get(keywords[part]) for part in ("history", "actuals")}
        work = _report if flags.html else _score
        table, description = work(flags, opened[flags.file], keywords)
        if flags.output:
            with output.whole_file(flags.output) as file:
                output.write(con, table, kind, file)
    if table is None:
        print(printable(description))
        return
    if sys.stderr.isatty():
        print(printable(description), file=sys.stderr, flush=True)
    if not flags.output:
        output.show(con, table, kind)


def _open(flags: argparse.Namespace, options: Options) -> dict[str, Source]:
    reading = Reading(flags.encoding, flags.decimal, flags.dates)
    names = dict.fromkeys([flags.file, flags.history, flags.actuals])
    opened = {name: open_table(name, options, reading) for name in names if name is not None}
    files = [file for source in opened.values() for file in source.files]
    output.check_targets([flags.output, flags.html], files)
    for name, source in opened.items():
        if not source.has_rows():
            raise ValueError(f"{name} has no rows")
    return opened


def _score(
    flags: argparse.Namespace, data: Source, keywords: dict[str, Any]
) -> tuple[pa.Table | None, str]:
    """The command's table, and the description if it will be shown. The rows are read once."""
    options = Options.of(flags.baseline, flags.metrics, **keywords)
    with open_backtest(data, options) as backtest:
        if flags.command == "describe":
            return None, describe(backtest)
        if flags.command == "score":
            table = backtest.scores(options.requests, options.by)
        else:
            contests = hold_contests(backtest, flags.metrics, flags.baseline, options.by or ())
            table = leaderboard(contests)
        return table, describe(backtest) if sys.stderr.isatty() else ""


def _report(
    flags: argparse.Namespace, data: Source, keywords: dict[str, Any]
) -> tuple[pa.Table, str]:
    from ..report import make_report

    report = make_report(data, flags.metrics, baseline=flags.baseline, **keywords)
    with output.whole_file(flags.html) as file:
        report.save(file)
    return report.leaderboard, report.description


def _set(con: duckdb.DuckDBPyConnection, setting: str, value: str | None, rule: str) -> None:
    try:
        if value is not None:
            con.execute(f"SET {setting} = ?", [value])
    except duckdb.Error:
        raise ValueError(f"{rule}, not {value!r}") from None


def _in_our_words(error: Exception) -> str:
    text = _KEYWORD.sub(_as_flag, plain_fault(error))
    text = text.replace("SET TimeZone on the connection", "name it with --time-zone")
    return text + "".join(f", or give {way}" for fault, way in _WAYS_OUT.items() if fault in text)


def _as_flag(found: re.Match[str]) -> str:
    if not found[1]:
        return found[0]
    return " ".join(filter(None, ["--" + found[1].replace("_", "-"), found[2]]))
