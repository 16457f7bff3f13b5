"""One line on a terminal that says what long work is doing."""

import logging
import shutil
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from ..progress import progress
from .terminal import printable

QUIET_SECONDS = 1.0  # work that is done by then shows nothing
TICK_SECONDS = 0.2
_CLEAR = "\r\x1b[K"


class _Latest(logging.Handler):
    message = ""

    def emit(self, record: logging.LogRecord) -> None:
        self.message = record.getMessage()


@contextmanager
def showing_progress() -> Iterator[None]:
    if not sys.stderr.isatty():
        yield
        return
    latest, done, start, level = _Latest(), threading.Event(), time.monotonic(), progress.level

    # A thread keeps the clock running while DuckDB or a kernel has nothing to say.
    def draw() -> None:
        if done.wait(QUIET_SECONDS):
            return
        while True:
            line = printable(f"{time.monotonic() - start:.0f} s  {latest.message}")
            sys.stderr.write(_CLEAR + line[: shutil.get_terminal_size().columns - 1])
            sys.stderr.flush()
            if done.wait(TICK_SECONDS):
                break
        print(_CLEAR, end="", file=sys.stderr, flush=True)

    progress.addHandler(latest)
    progress.setLevel(logging.INFO)
    drawer = threading.Thread(target=draw, daemon=True)
    drawer.start()
    try:
        yield
    finally:
        done.set()
        drawer.join()
        progress.removeHandler(latest)
        progress.setLevel(level)
