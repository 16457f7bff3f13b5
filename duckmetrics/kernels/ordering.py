"""Put each list in the order of its keys, sorting only those that are not."""

from collections.abc import Callable

import numpy as np

from ..language.misuse import MisuseError, repeated
from .lists import Array, Lists, Rows, by_length, matrix, run_all


def in_order(
    lists: Lists[Array], keys: Array, name: str, show: Callable[[int], object], threads: int = 1
) -> Lists[Array]:
    """Each list sorted by its keys. `show` gives the key at a place, for an error's message."""
    disorder = np.zeros(len(keys) + 1, bool)
    np.less_equal(keys[1:], keys[:-1], out=disorder[1:-1])
    disorder[lists.offsets] = False
    if not disorder.any():
        return lists
    ordered = lists.values.copy()
    filled = np.flatnonzero(lists.lengths)
    unsorted = filled[np.logical_or.reduceat(disorder, lists.offsets[filled])]

    def sort(job: tuple[Rows, int]) -> None:
        rows, length = job
        starts = lists.offsets[unsorted[rows]]
        order = np.argsort(matrix(keys, starts, length), axis=1) + starts[:, None]
        in_turn = keys.take(order)
        if (twice := in_turn[:, 1:] == in_turn[:, :-1]).any():
            place = int(order[:, 1:][twice][0])
            raise MisuseError(repeated(name).format(show(place)), lists.owner(place))
        ordered[starts[:, None] + np.arange(length)] = lists.values.take(order)

    run_all(sort, list(by_length(lists.lengths[unsorted])), threads)
    return Lists(ordered, lists.offsets)
