"""The Python functions that the NumPy engine's macros call."""

import threading
import warnings
from collections import deque
from typing import Any

from ..macros.marks import KERNEL_UDF, ROW_GROUP, TICKET_UDF, WARN_UDF
from .changes import Function
from .sessions import Connection
from .tickets import take_ticket

_WARNING = (
    "A metric that needs its rows in order was given a LIST(x) without one, so it takes them as"
    f" they are stored. That is refused once a table passes {ROW_GROUP:,} rows. Write, for example,"
    " ts_mase_agg(y, f, 7, ds) or ts_mase(LIST(y), LIST(f), 7, order_by := LIST(ds))."
)
_WARNED: deque[str] = deque(maxlen=64)
_LOCK = threading.Lock()


class OrderWarning(UserWarning):
    """A metric relied on the order in which a small table's rows are stored."""


def are_among(functions: list[Function]) -> bool:
    return any(function.name == KERNEL_UDF for function in functions)


def register(con: Connection) -> None:
    from .udf import score_columns  # pure SQL need not wait for NumPy and Arrow

    on_arrow: dict[str, Any] = {"type": "arrow", "null_handling": "special"}
    # A fresh cursor has no unfinished result to wait for and nothing to roll back. DuckDB does not
    # keep a callable alive, so these are module-level functions.
    with con.cursor() as cursor:
        scores = cursor.sqltype("STRUCT(scores DOUBLE[], problem VARCHAR)")
        text, number = cursor.sqltype("VARCHAR"), cursor.sqltype("UBIGINT")
        cursor.create_function(KERNEL_UDF, score_columns, None, scores, **on_arrow)
        cursor.create_function(TICKET_UDF, take_ticket, [number, text], number)
        cursor.create_function(WARN_UDF, _warn_once, None, text, side_effects=True, **on_arrow)


def _warn_once(*columns: Any) -> Any:
    [queries] = columns
    with _LOCK:
        if (query := queries[0].as_py()) not in _WARNED:
            _WARNED.append(query)
            warnings.warn(_WARNING, OrderWarning, stacklevel=2)
    return [None] * len(queries)
