"""The flags of `score`, `compare` and `describe`. What runs them is imported only when needed."""

import argparse
import csv
from pathlib import Path
from typing import Any

FILES = (
    "a CSV or Parquet file, a quoted pattern such as 'runs/*.csv', a folder of Parquet files, a"
    " sheet as in plan.xlsx:March, or a table in a DuckDB file as in sales.duckdb:backtest"
)
LAYOUT = (
    " FILE has a column for each model, or a row for each. Columns with the usual names, such as"
    " unique_id, ds, cutoff, y, model and forecast, need no options."
)


def add_commands(commands: Any) -> None:
    """Each command's parser sets `run`, a function of the parsed options."""

    def add(name: str, summary: str, details: str, example: str, required: str = "") -> Any:
        parser = commands.add_parser(
            name,
            help=summary,
            description=details + LAYOUT,
            usage=f"%(prog)s FILE {required}[options]",
            epilog=f"example: duckmetrics {name} {example}",
        )
        of_some_commands = dict.fromkeys(["metrics", "baseline", "html", "output", "format"])
        parser.set_defaults(run=_run, command=name, **of_some_commands)
        return parser

    score = add(
        "score",
        "score every model in a table of forecasts",
        "Score every model, for each series and cutoff or for each group.",
        "backtest.csv --metrics mae,rmse --by horizon",
    )
    score.add_argument(
        "--metrics",
        action="append",
        metavar="LIST",
        help="such as 'mae,huber(delta=2)' (default: mae, rmse, bias, mape, smape and wape; with"
        " a history mase and rmsse; with intervals coverage and mqloss; with draws crps)",
    )
    compare = add(
        "compare",
        "rank the models against a baseline",
        "Rank the models on the points that all of them forecast. skill is the share of the"
        " baseline's error that a model removes, and win_rate how often it beats another model;"
        " each has 95% bounds.",
        "backtest.csv --baseline naive --html report.html",
        required="--baseline MODEL ",
    )
    flag = compare.add_argument
    flag("--baseline", required=True, metavar="MODEL", help="the model to beat")
    one_metric = "one metric, such as mase or 'huber(delta=2)' (default: mae)"
    flag("--metric", "--metrics", dest="metrics", metavar="METRIC", default="mae", help=one_metric)
    flag("--html", type=Path, metavar="PAGE", help="also write a report, as one web page")
    describe = add(
        "describe",
        "say how a table is read",
        "Say which part each column plays, and what the rows hold.",
        "forecasts.csv --actuals sales.parquet",
    )
    for parser in (score, compare, describe):
        parser.add_argument("file", metavar="FILE", help=FILES)
        for add_flags in (_add_time, _add_groups, _add_columns, _add_reading):
            add_flags(parser)
    for parser in (score, compare):
        _add_output(parser)


def _add_time(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("actuals, history and time").add_argument
    add("--actuals", metavar="FILE", help="the actual values, if FILE lacks them; also the history")
    add("--history", metavar="FILE", help="the actual values before the forecasts, as for mase")
    add("--period", type=int, default=1, metavar="N", help="steps in a season (default: 1)")
    absent = "what a time with no row is: unknown, a zero, or not on the calendar"
    add("--absent", **_one_of("missing", "zero", "closed"), help=absent)
    add("--step", help="between rows, such as '1 week' or 1 (default: the shortest gap)")
    add("--trim-zeros", action="store_true", help="start each history after its leading zeros")


def _add_groups(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("groups and sums").add_argument
    by = "a result for each value of these columns, or of horizon; with none, one for all rows"
    add("--by", nargs="?", const=[], **_several("COLUMNS"), help=by)
    hierarchy = "score the sums at each level, such as total,state,state/store"
    add("--hierarchy", **_several("LEVELS", _levels), help=hierarchy)
    add("--grain", **_one_of("week", "month", "quarter", "year"), help="score sums over time")


def _add_columns(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group(
        "columns", "Found by their usual names if left out. Separate several with commas."
    ).add_argument
    add("--actual", metavar="COLUMN", help="the actual values")
    add("--models", **_several("NAMES"), help="the models to score (default: all)")
    add("--series", **_several("COLUMNS"), help="what tells the series apart")
    add("--time", metavar="COLUMN", help="the time that is forecast")
    add("--cutoff", metavar="COLUMN", help="the last time that the forecast had seen")
    add("--weights", metavar="COLUMN", help="a weight for each row (default: none)")
    add("--model-column", metavar="COLUMN", help="the model's name, with a row per model")
    add("--quantile-column", metavar="COLUMN", help="the level, with a row per quantile")
    add("--sample-column", metavar="COLUMN", help="the draw's number, with a row per draw")
    add("--predicted", metavar="COLUMN", help="the forecast in each of those rows")
    add("--interval", type=float, metavar="LEVEL", help="such as 0.8, for bounds that state none")


def _add_reading(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("reading").add_argument
    encodings = _one_of("utf-8", "utf-16", "latin-1")
    add("--encoding", **encodings, default="utf-8", help="of CSV files (default: utf-8)")
    add("--decimal", choices=[".", ","], metavar="MARK", help="'.' or ',', to settle 1,234")
    add("--dates", **_one_of("dmy", "mdy"), help="day or month first, to settle 01/02/2024")
    add("--time-zone", metavar="ZONE", help="such as Europe/Berlin, for times with an offset")
    add("--memory-limit", metavar="SIZE", help="such as 1GB (default: 80%% of the memory)")


def _add_output(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("output").add_argument
    add("--format", **_one_of("table", "csv", "json"), help="how to print (default: table)")
    add("-o", "--output", type=Path, metavar="FILE", help="write a .csv, .parquet or .json file")


def _names(text: str) -> list[str]:
    """As a row of CSV, so that a name with a comma can be quoted."""
    return next(csv.reader([text], skipinitialspace=True), [])


def _levels(text: str) -> list[list[str]]:
    """Named as the result's column `level` names them."""
    return [[] if name.lower() == "total" else name.split("/") for name in _names(text)]


def _several(metavar: str, parse: Any = _names) -> dict[str, Any]:
    """For a flag that takes a list, to which it adds if it is given again."""
    return {"action": "extend", "type": parse, "metavar": metavar}


def _one_of(*choices: str) -> dict[str, Any]:
    return {"type": str.lower, "choices": choices}


def _run(options: argparse.Namespace) -> None:
    from .running import run

    run(options)
