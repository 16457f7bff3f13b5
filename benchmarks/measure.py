"""Time and memory."""

import gc
import multiprocessing
import re
import statistics
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Measured:
    """Work that runs in another process gives this itself."""

    seconds: float
    peak: int | None
    answer: object


def measure(work):
    gc.collect()
    start = time.perf_counter()
    answer = work()
    elapsed = time.perf_counter() - start
    return answer if isinstance(answer, Measured) else Measured(elapsed, None, answer)


def seconds(work):
    return measure(work).seconds


def side_by_side(works, rounds):
    """The median time of each, taking turns so that all meet the same noise."""
    times = [[seconds(work) for work in works] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*times, strict=True)]


def peak_bytes():
    """The most that this process has had resident. Linux only."""
    return 1024 * int(re.search(r"VmHWM:\s+(\d+)", Path("/proc/self/status").read_text())[1])


def in_fresh_process(function, *arguments):
    """So that no measurement inherits the heap or the caches of another."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()
