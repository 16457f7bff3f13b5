"""The names that the macros and the loader share. It imports nothing, so loading starts quickly."""

from typing import Literal

type Engine = Literal["numpy", "sql"]

AGGREGATE = "_agg"
ANOFOX_PREFIX = "anofox_fcst_"
PRIVATE = "_duckmetrics_"
OWN = PRIVATE + "own_"  # begins the private macros of a user's metric
KERNEL_UDF, TICKET_UDF, WARN_UDF = (PRIVATE + name for name in ("kernel", "ticket", "warn"))
ROW_GROUP = 122_880  # the most rows that DuckDB reads on one thread

CREATE = "CREATE OR REPLACE TEMP MACRO "
SKIPPED = ',\n(wanted "NULL"'  # begins the overload of a `Macro` that is skippable
SIGNATURE = "(duckmetrics)"  # ends the comment of each public macro, and so marks it as ours
# A backup has no comments, but the body of each macro in it holds the prefix.
IS_OURS = (
    f"(starts_with(function_name, '{PRIVATE}') OR"
    f" coalesce(ends_with(comment, '{SIGNATURE}'), contains(macro_definition, '{PRIVATE}'), false))"
)
