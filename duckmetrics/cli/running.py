"""Run `score` or `compare`."""

import argparse
import re
from contextlib import ExitStack

import duckdb
import pyarrow as pa

from ..api import compare, evaluate
from ..backtest.options import Options
from ..backtest.requests import parse_metrics
from ..inputs.csv.types import Reading
from ..inputs.files import plain_fault
from . import output
from .opening import Inputs
from .progress import showing_progress

COLUMNS = ("actual", "models", "series", "time", "cutoff", "weights")
# A quoted name is the user's own, and is matched only to be passed over.
_KEYWORD = re.compile(rf"'[^']*'(?!\w)|(?<= )({'|'.join(COLUMNS)}|history|period|by)=(?=[\s,:]|$)")
_WAYS_OUT = {
    "save the file as UTF-8": "--encoding utf-16 or latin-1",
    "cannot be told from the month": "--dates dmy or mdy",
    "a decimal mark or a thousands separator": "--decimal . or --decimal ,",
}


def run(options: argparse.Namespace) -> None:
    try:
        with ExitStack() as stack:
            _run(options, stack)
    except (ValueError, OSError, duckdb.Error, pa.ArrowException) as error:
        if isinstance(error, BrokenPipeError):
            raise
        raise ValueError(_in_our_words(error)) from None


def _run(options: argparse.Namespace, stack: ExitStack) -> None:
    # Whatever can be refused without the data is refused before the wait.
    parse_metrics(options.metric if options.command == "compare" else options.metrics or "mae")
    kind = output.format_of(options.output, options.format)
    if options.html:
        from ..report import report
    columns = {name: getattr(options, name) for name in COLUMNS}
    reading = Reading(options.encoding, options.decimal, options.dates, options.series or ())
    inputs = Inputs(stack, reading, options.memory_limit)
    with showing_progress():
        data = inputs.open(options.file)
        history = None if options.history is None else inputs.open(options.history)
        output.check_targets([options.output, options.html], inputs.files)
        if not data.limit(1).project("1").fetchall():
            raise ValueError(f"{options.file} has no rows")
        shared = {"history": history, "period": options.period, **columns}
        if options.command == "score":
            table = evaluate(data, options.metrics, by=options.by, **shared)
        elif options.html:
            chosen = Options.of(options.baseline, **shared)
            table, page = report(data, chosen, options.metric, options.baseline)
            with output.whole_file(options.html) as file:
                file.write_text(page, encoding="utf-8")
        else:
            table = compare(data, options.metric, baseline=options.baseline, **shared)
        if options.output:
            with output.whole_file(options.output) as file:
                output.write(inputs.con, table, kind, file)
            return
    output.show(inputs.con, table, kind)


def _in_our_words(error: Exception) -> str:
    text = _KEYWORD.sub(lambda m: f"--{m[1]}" if m[1] else m[0], plain_fault(error))
    return text + "".join(f", or give {way}" for fault, way in _WAYS_OUT.items() if fault in text)
