"""Whether the names in a user's formula can serve in SQL."""

import inspect
import re

import duckdb

from ..language.metric import Metric
from . import catalogue
from .marks import AGGREGATE

_PLAIN = re.compile("[a-z][a-z0-9_]*")
_PLAIN_RULE = "SQL needs lower-case ASCII letters, digits and _, with a letter first"
# Our macros use these beside the arguments.
_TAKEN = re.compile("caller|settings|checked|problem|history|has_(weights|order_by|history)")


def check_names(metric: Metric) -> None:
    name, prefix = metric.formula.__name__, metric.family.prefix
    if not _PLAIN.fullmatch(name):
        raise ValueError(f"{name} cannot name a metric: {_PLAIN_RULE}")
    if name.startswith(prefix) or name.endswith(AGGREGATE):
        raise ValueError(
            f"{name} gets {prefix} and {AGGREGATE} by itself:"
            f" call it {name.removeprefix(prefix).removesuffix(AGGREGATE)}"
        )
    if metric.name in {macro.name for macro in catalogue.macros()}:
        raise ValueError(f"{metric.name} is a built-in function: choose another name")
    with duckdb.connect() as con:
        for argument in inspect.signature(metric.formula).parameters:
            if not _PLAIN.fullmatch(argument):
                raise ValueError(f"{argument} cannot name an argument: {_PLAIN_RULE}")
            if _TAKEN.fullmatch(argument) or not _is_free(con, argument):
                raise ValueError(
                    f"{argument} has a meaning in SQL: give that argument another name,"
                    f" such as {argument}_value"
                )


def _is_free(con: duckdb.DuckDBPyConnection, name: str) -> bool:
    try:
        con.execute(f"CREATE OR REPLACE MACRO probe({name} := 0) AS {name}")
        return con.execute(f"SELECT probe({name} := 7)").fetchall() == [(7,)]
    except duckdb.Error:
        return False
