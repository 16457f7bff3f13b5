"""Local Parquet files, read by Arrow, which keeps text as the dictionary that the file has."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.parquet as pq

from .arrow_types import is_text, plain_type
from .chunks import coded
from .pieces import PIECE_ROWS, Piece, Stored, gathered
from .source import Folder, Source
from .spellings import INTEGER, all_match

_PAIR = re.compile("(?<![^/])([^/=]+)=([^/=]*)/")
_NO_VALUE = ("NULL", "__HIVE_DEFAULT_PARTITION__")


class ParquetFiles(Source):
    """Columns are matched by name. `otherwise` reads the same files through DuckDB."""

    def __init__(
        self,
        files: Sequence[_File],
        schema: pa.Schema,
        memory_limit: float,
        otherwise: Callable[[], Source],
    ) -> None:
        self._files, self._otherwise = files, otherwise
        self.schema, self.memory_limit = schema, memory_limit

    def has_rows(self) -> bool:
        return any(file.metadata.num_rows for file in self._files)

    def fetch(self, columns: Sequence[str], room: float, folder: Folder) -> pa.Table | Stored:
        stored = _stored(self._files, pa.schema(map(self.schema.field, columns)))
        rows = [piece.rows for piece in stored.pieces]
        if rows and max(rows) > 4 * PIECE_ROWS and stored.nbytes * max(rows) > room * sum(rows) / 2:
            # Arrow holds a row group whole, and DuckDB does not.
            return self._otherwise().fetch(columns, room, folder)
        return stored


def open_parquet(
    paths: Sequence[str], memory_limit: float, otherwise: Callable[[], Source]
) -> Source:
    """DuckDB is left the files that it reads better, and says what is wrong with a broken one."""
    try:
        files = list(map(_File, paths, _in_folder_names(paths), strict=True))
        schemas = list({str(file.schema): file.schema for file in files}.values())
        schema = pa.unify_schemas(schemas, promote_options="permissive")
    except pa.ArrowException, OSError:
        return otherwise()
    one_spelling = len({name.lower() for name in schema.names}) == len(schema)
    if not one_spelling or any(map(_is_opaque, schema.types)):
        return otherwise()
    return ParquetFiles(files, schema, memory_limit, otherwise)


def written(paths: Sequence[str], schema: pa.Schema) -> Stored:
    """Files of our own, which give their columns back in these types."""
    return _stored([_File(path, {}) for path in paths], schema)


def _stored(files: Sequence[_File], schema: pa.Schema) -> Stored:
    pieces = [piece for file in files for piece in file.pieces(schema)]
    return Stored(schema, list(gathered(pieces)), sum(file.nbytes(schema) for file in files))


def _is_opaque(kind: pa.DataType) -> bool:
    """As Arrow reads a UUID or an INTERVAL."""
    return isinstance(kind, pa.BaseExtensionType) or bool(pa.types.is_fixed_size_binary(kind))


class _File:
    def __init__(self, path: str, constants: Mapping[str, pa.Scalar]) -> None:
        self.path, self.constants = path, constants
        # Spark's timestamps are nanoseconds, in which the year 9999 would wrap round.
        self._open = partial(pq.ParquetFile, path, coerce_int96_timestamp_unit="us")
        with self._open() as file:
            self.metadata, self.own = file.metadata, file.schema_arrow

    @cached_property
    def schema(self) -> pa.Schema:
        fields = [(field.name, plain_type(field.type)) for field in self.own]
        added = [(name, value.type) for name, value in self.constants.items()]
        return pa.schema(fields + [field for field in added if field[0] not in self.own.names])

    def pieces(self, schema: pa.Schema) -> Iterator[Piece]:
        """Neighbouring row groups are read together."""
        first = rows = 0
        for group in range(count := self.metadata.num_row_groups):
            rows += self.metadata.row_group(group).num_rows
            if rows >= PIECE_ROWS * 0.9 or (rows and group + 1 == count):
                yield Piece(rows, partial(self._column, schema, range(first, group + 1), rows))
                first, rows = group + 1, 0

    def nbytes(self, schema: pa.Schema) -> int:
        """Numbers take their width. Text takes a code and what is stored, and lists 8 a value."""
        fixed = [f for f in schema if pa.types.is_primitive(f.type) and f.type != pa.null()]
        size: int = self.metadata.num_rows * sum(field.type.bit_width for field in fixed) // 8
        others = [field for field in schema if field not in fixed]
        size += self.metadata.num_rows * 4 * len(others)
        for at in range(self.metadata.num_columns):
            path = self.metadata.schema.column(at).path
            for field in (f for f in others if f"{path}.".startswith(f"{f.name}.")):
                for group in range(self.metadata.num_row_groups):
                    chunk = self.metadata.row_group(group).column(at)
                    size += (
                        chunk.total_uncompressed_size
                        if is_text(field.type)
                        else 8 * chunk.num_values
                    )
        return size

    def _has_dictionary(self, name: str, group: int) -> bool:
        """Text that was stored plain is read plain, as `coded` numbers it faster than Arrow."""
        chunks = map(self.metadata.row_group(group).column, range(self.metadata.num_columns))
        own = (chunk for chunk in chunks if chunk.path_in_schema == name)
        return is_text(self.own.field(name).type) and bool(next(own).has_dictionary_page)

    def _column(self, schema: pa.Schema, groups: range, rows: int, name: str) -> pa.ChunkedArray:
        kind = schema.field(name).type
        if name not in self.own.names or pa.types.is_null(kind):
            value = pa.array([self.constants.get(name, pa.scalar(None)).as_py()], plain_type(kind))
            value = coded(pa.chunked_array([value])).chunk(0) if is_text(kind) else value
            return pa.chunked_array([value.take(pa.repeat(pa.scalar(0, pa.int8()), rows))])
        try:
            as_codes = [name] if self._has_dictionary(name, groups[0]) else None
            with self._open(
                metadata=self.metadata, read_dictionary=as_codes, pre_buffer=False
            ) as file:
                column = file.read_row_groups(groups, [name], use_threads=False).column(name)
            return coded(column) if is_text(kind) else column.cast(kind)
        except (pa.ArrowException, OSError) as error:
            raise ValueError(f"{self.path}: cannot read column {name!r}: {error}") from None


def _in_folder_names(paths: Sequence[str]) -> list[dict[str, pa.Scalar]]:
    """For each file, the columns that its folders give, as in store=7/part.parquet."""
    found = [
        {unquote(name): unquote(value) for name, value in _PAIR.findall(Path(path).as_posix())}
        for path in paths
    ]
    names = dict.fromkeys(name for each in found for name in each)
    columns = {name: _typed([each.get(name) for each in found]) for name in names}
    return [{name: column[at] for name, column in columns.items()} for at in range(len(paths))]


def _typed(values: Sequence[str | None]) -> pa.Array:
    text = pa.array([None if value in _NO_VALUE else value for value in values], pa.string())
    if all_match(text, INTEGER):
        return text.cast(pa.int64())
    for kind in (pa.date32(), pa.timestamp("us"), pa.timestamp("us", "UTC")):
        with suppress(pa.ArrowInvalid):
            return text.cast(kind)
    return text
