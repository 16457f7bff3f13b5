"""Lists laid end to end, and the ways to cut them into blocks that NumPy is fast on."""

import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from threading import Thread
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..language.misuse import MisuseError, too_long

type Array = NDArray[Any]
type Rows = slice | Array

# Values. A few such arrays stay in cache, and threads seldom wait for each other between steps.
BLOCK = 3 << 16
JOBS_PER_THREAD = 4  # with fewer, starting a thread costs more than it saves

# glibc hands freed memory back to the system, and then pays for fresh pages at every block, until
# it has seen one larger allocation freed. This one is never touched.
np.empty(30 * 2**20, np.uint8)


@dataclass(frozen=True)
class Lists[Values]:
    """List i is `values[offsets[i]:offsets[i + 1]]`. Offsets start at 0; NaN is missing."""

    values: Values
    offsets: Array

    @cached_property
    def lengths(self) -> Array:
        return np.diff(self.offsets)

    def owner(self, place: int) -> int:
        """The list that holds the value at this place."""
        return int(np.searchsorted(self.offsets, place, side="right")) - 1


def offsets_of(lengths: Array) -> Array:
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def runs(starts: Array, lengths: Array) -> Array:
    """The places of runs with these starts and lengths, end to end."""
    offsets = offsets_of(lengths)
    places: Array = (starts - offsets[:-1]).repeat(lengths)
    places += np.arange(offsets[-1])
    return places


def distinct(*places: Array) -> Array:
    """All of the places, ascending and once each. Many times faster than np.unique's hashing."""
    ordered = np.sort(np.concatenate(places))
    return np.append(ordered[:1], ordered[1:][ordered[1:] != ordered[:-1]])


def check_size(name: str, lengths: Array, limit: int) -> None:
    if (longest := lengths.max(initial=0)) > limit:
        raise MisuseError(too_long(name, limit).format(longest))


def has_nan(values: Array) -> bool:
    return values.size > 0 and bool(np.isnan(values.min()))


def select(holds: Array, then: Any, otherwise: Any) -> Array:
    """np.where by arithmetic on the bits: three times as fast where the condition is irregular."""
    then, otherwise = np.asarray(then), np.asarray(otherwise)
    is_irregular = holds.size > 4096 and 0.1 < np.count_nonzero(holds) / holds.size < 0.9
    if not is_irregular or holds.dtype.char + then.dtype.char + otherwise.dtype.char != "?dd":
        plainly: Array = np.where(holds, then, otherwise)
        return plainly
    chosen = np.empty(np.broadcast(holds, then, otherwise).shape)
    bits, base = chosen.view(np.int64), otherwise.view(np.int64)
    np.multiply(then.view(np.int64) ^ base, holds, out=bits)
    bits ^= base
    return chosen


def by_length(lengths: Array, size: int = 1) -> Iterator[tuple[Rows, int]]:
    """Blocks of lists that share a length, and that length. Empty lists are left out.

    `size` is a multiple of the usual block's, for work that keeps few arrays at a time.
    """
    if not len(lengths):
        return
    if lengths.min() == lengths.max():
        if length := int(lengths[0]):
            per_block = size * BLOCK // length or 1
            yield from ((rows, length) for rows in blocks(len(lengths), 0, per_block))
        return
    order = np.argsort(lengths, kind="stable")
    for rows in np.split(order, np.flatnonzero(np.diff(lengths[order])) + 1):
        yield from ((rows[part], length) for part, length in by_length(lengths[rows], size))


def matrix(values: Array, starts: Array, length: int) -> Array:
    """A row for each of the lists of this length that begin at `starts`, in ascending order."""
    if (np.diff(starts) == length).all():
        return values[starts[0] : starts[-1] + length].reshape(-1, length)
    rows: Array = np.lib.stride_tricks.sliding_window_view(values, length)[starts]
    return rows


def cores() -> int:
    """Those that this process may run on."""
    return os.process_cpu_count() or 1


def run_all[Job, Done](
    work: Callable[[Job], Done], jobs: Sequence[Job], threads: int, least: int = JOBS_PER_THREAD
) -> list[Done]:
    """Do every job, on as many threads as get the `least` number of jobs each.

    The caller's thread is one of them: waking it for each result would cost a tenth of the time.
    """
    done: dict[int, Done] = {}
    faults: dict[int, Exception] = {}
    turns = iter(range(len(jobs)))

    def take_turns() -> None:
        try:
            with np.errstate(all="ignore"):  # infinity and NaN are ordinary results here
                for at in turns:
                    done[at] = work(jobs[at])
        except Exception as fault:
            faults[at] = fault
        finally:  # after a fault or Ctrl-C, no thread starts another job
            deque(turns, maxlen=0)

    others = [Thread(target=take_turns) for _ in range(min(threads, len(jobs) // least) - 1)]
    for thread in others:
        thread.start()
    try:
        take_turns()
    finally:
        for thread in others:
            thread.join()
    if faults:
        raise faults.pop(min(faults))
    return [done[at] for at in range(len(jobs))]


def block_bounds(offsets: Array) -> list[int]:
    """The lists at which to cut these into blocks of about equal size, from 0 to their count."""
    if len(offsets) < 2:
        return []
    size = int(offsets[-1] - offsets[0])
    length = size // (size // BLOCK or 1) + 1  # so that no small block is left over
    cuts = np.searchsorted(offsets, np.arange(offsets[0], offsets[-1], length)).tolist()
    return list(dict.fromkeys([*cuts, len(offsets) - 1]))


def blocks(size: int, start: int = 0, length: int = BLOCK) -> list[slice]:
    return [slice(at, min(at + length, size)) for at in range(start, size, length)]
