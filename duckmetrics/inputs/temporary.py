"""Temporary files that go when the work ends, also if a signal ends it."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

_ENDINGS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]


@contextmanager
def temporary_folder(prefix: str = "duckmetrics-", inside: Path | None = None) -> Iterator[Path]:
    with ending_tidily(), TemporaryDirectory(prefix=prefix, dir=inside) as folder:
        yield Path(folder)


@contextmanager
def ending_tidily() -> Iterator[None]:
    """A signal that would end the process at once ends it after this block has cleaned up."""
    is_main = threading.current_thread() is threading.main_thread()
    unhandled = [each for each in _ENDINGS if is_main and signal.getsignal(each) is signal.SIG_DFL]
    received: list[int] = []

    def unwind(number: int, _frame: object) -> None:
        received.append(number)
        if len(received) == 1:  # a second one must not cut the cleaning short
            raise SystemExit(128 + number)

    for each in unhandled:
        signal.signal(each, unwind)
    try:
        yield
    finally:
        for each in unhandled:
            signal.signal(each, signal.SIG_DFL)
        if received:
            signal.raise_signal(received[0])
