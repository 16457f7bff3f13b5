"""The Python functions that the NumPy engine's macros call."""

import threading
import warnings
from collections import deque
from typing import Any

from ..macros.checks.order import WARN_UDF, WARNING
from ..macros.engines import KERNEL_UDF, TICKET_UDF
from .changes import Function
from .sessions import Connection
from .tickets import take_ticket

_WARNED: deque[str] = deque(maxlen=64)
_LOCK = threading.Lock()


class OrderWarning(UserWarning):
    """A metric relied on the order in which a small table's rows are stored."""


def are_among(functions: list[Function]) -> bool:
    return any(function.name == KERNEL_UDF for function in functions)


def register(cursor: Connection) -> None:
    """Takes a fresh cursor, which has no unfinished result to wait for and nothing to roll back."""
    from .udf import score_columns  # pure SQL need not wait for NumPy and Arrow

    # DuckDB does not keep a callable alive, so these are module-level functions.
    on_arrow: dict[str, Any] = {"type": "arrow", "null_handling": "special"}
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
            warnings.warn(WARNING, OrderWarning, stacklevel=2)
    return [None] * len(queries)
