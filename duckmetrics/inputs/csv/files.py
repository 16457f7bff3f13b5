"""CSV files as a source of rows."""

import math
import os
from collections.abc import Callable, Sequence
from contextlib import suppress

import duckdb
import pyarrow as pa

from ..files import escaped
from ..pieces import Stored
from ..relations import fetch, memory_limit, schema_of
from ..source import Folder, Source
from .cells import Header, find_header, text_query
from .samples import Sample
from .types import Reading, typed

SHARE_OF_LIMIT = 0.2  # files up to this size are sure to fit, and may be read as they are opened


class CsvFiles(Source):
    def __init__(
        self, con: duckdb.DuckDBPyConnection, label: str, files: Sequence[str], reading: Reading
    ) -> None:
        self._con, self._label, self._reading = con, label, reading
        self._alike: dict[Header, list[str]] = {}
        for file in files:
            header = find_header(con, escaped(file), reading.encoding)
            self._alike.setdefault(_checked(file, header), []).append(escaped(file))
        text = self._text(parallel=False)
        self.memory_limit = memory_limit(text)
        self._is_small = sum(map(_bytes_of_text, files)) < SHARE_OF_LIMIT * self.memory_limit
        self._table: pa.Table | None = None
        sample = Sample.of(text)
        if self._is_small and sample.may_hold:
            # If the first rows turn out to speak for all, one pass over the file is enough.
            with suppress(duckdb.Error):
                whole = self._text(parallel=True)
                self._table = whole.project(self._typed(whole, sample)).to_arrow_table()
                self.schema = self._table.schema
                return
        self._select = self._with_text(lambda whole: self._typed(whole, sample.settled(whole)))
        self.schema = schema_of(text.project(self._select))

    def has_rows(self) -> bool:
        return bool(self._text(parallel=False).limit(1).fetchall())

    def fetch(self, columns: Sequence[str], room: float, folder: Folder) -> pa.Table | Stored:
        if self._table is not None:
            return self._table.select(columns)
        room = math.inf if self._is_small else room
        return self._with_text(
            lambda text: fetch(text.project(self._select), columns, room, folder)
        )

    def _with_text[Done](self, work: Callable[[duckdb.DuckDBPyRelation], Done]) -> Done:
        """DuckDB reads cells with line breaks only on one thread, and then holds the file whole."""
        try:
            return work(self._text(parallel=True))
        except duckdb.Error, ValueError:
            if not self._is_small:
                raise
        return work(self._text(parallel=False))

    def _text(self, parallel: bool) -> duckdb.DuckDBPyRelation:
        queries = (
            text_query(self._con, self._label, files, header, self._reading.encoding, parallel)
            for header, files in self._alike.items()
        )
        return self._con.sql(" UNION ALL BY NAME ".join(queries))

    def _typed(self, text: duckdb.DuckDBPyRelation, sample: Sample) -> str:
        by_commas = all(header.separator == "," for header in self._alike)
        return typed(self._con, self._label, text, sample, self._reading, by_commas)


def _checked(file: str, header: Header | None) -> Header:
    if header is None:
        raise ValueError(f"{file} is empty")
    if any("\0" in name for name in header.names):
        raise ValueError(f"{file}: the text is not UTF-8: save the file as UTF-8")
    if len(header.names) < 2:
        raise ValueError(f"{file} has no columns separated by commas, semicolons, tabs or bars")
    header.require_first(file)
    return header


def _bytes_of_text(file: str) -> float:
    """A guess for a compressed file, and no bound for a remote one."""
    if not os.path.exists(file):
        return math.inf
    return os.path.getsize(file) * (10 if file.endswith((".gz", ".zst")) else 1)
