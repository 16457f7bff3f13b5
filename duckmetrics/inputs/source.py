"""What every kind of table offers: a schema, and a way to fetch some of its columns."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from pathlib import Path

import pyarrow as pa

from .pieces import Stored

Folder = Callable[[], Path]  # for temporary files; it is made only if it is asked for


class Source(ABC):
    schema: pa.Schema
    memory_limit: float = math.inf  # of the connection that it is read on; a frame has none
    files: Sequence[str] = ()

    @abstractmethod
    def has_rows(self) -> bool: ...

    @abstractmethod
    def fetch(self, columns: Sequence[str], room: float, folder: Folder) -> pa.Table | Stored:
        """The columns, taking no more than about `room` bytes of new memory."""
