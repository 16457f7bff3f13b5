"""Which metrics of a bundle a query calls, so that it computes no others.

DuckDB merges the calls of several macros into one only if they are identical, so the call cannot
name its metric. Instead each macro asks for a ticket while the query is planned. All macros of a
transaction get the same one, and the kernel looks up who asked for it.
"""

import threading
from itertools import count

REMEMBERED = 1024

_LOCK = threading.Lock()
_NUMBERS = count()
_TICKETS: dict[int, int] = {}  # by transaction
_HOLDERS: dict[int, frozenset[str]] = {}  # by ticket


def take_ticket(transaction: int, metric: str) -> int:
    # No number is issued twice and holders are only added, so a ticket never lacks a holder.
    # Two databases that share a transaction number cost each other a little time, no more.
    with _LOCK:
        if transaction not in _TICKETS:
            if len(_TICKETS) >= REMEMBERED:
                del _HOLDERS[_TICKETS.pop(next(iter(_TICKETS)))]
            _TICKETS[transaction] = next(_NUMBERS)
        ticket = _TICKETS[transaction]
        _HOLDERS[ticket] = _HOLDERS.get(ticket, frozenset()) | {metric}
    return ticket


def holders(ticket: int) -> frozenset[str] | None:
    """None if the ticket has been forgotten, and so any metric may be wanted."""
    return _HOLDERS.get(ticket)
