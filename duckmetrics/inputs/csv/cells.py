"""Where the table is in a CSV file, and its cells as text."""

import csv
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import duckdb

from ...quoting import identifier, literal
from ..spellings import is_word
from ..usual_names import USUAL_NAMES

SEPARATORS = ",;\t|"
HEAD_LINES = 100  # the header must be among these
SPARE_COLUMNS = 2  # read beyond the header's, to notice rows that are too long
_USUAL = {name for names in USUAL_NAMES.values() for name in names}
# DuckDB's sniffer takes an uneven row for a title and skips all above it, so it is left off. Strict
# mode refuses mixed line ends; what else it would refuse, `_misshapen` does.
_OPTIONS = "auto_detect = false, header = false, strict_mode = false"


@dataclass(frozen=True)
class Header:
    separator: str
    row: int
    names: tuple[str, ...]  # empty for a column that has none
    has_line_breaks: bool  # within cells
    follows_data: bool  # as after sorting the lines: what is above is then no title

    def require_first(self, label: str) -> None:
        if self.follows_data:
            raise ValueError(f"{label} has data above its header, row {self.row + 1}: move that up")

    def column_names(self, label: str) -> list[str]:
        names = [name or f"column{at}" for at, name in enumerate(self.names)]
        lowered = [name.lower() for name in names]
        if repeated := [name for name in names if lowered.count(name.lower()) > 1]:
            raise ValueError(f"{label}: two columns are named {repeated[-1]!r}")
        return names


def find_header(con: duckdb.DuckDBPyConnection, file: str, encoding: str) -> Header | None:
    # Only on one thread are these sure to be the first lines, whatever the connection's settings.
    head = con.sql(f"""FROM read_csv({literal(file)}, {_OPTIONS}, encoding = {literal(encoding)},
        columns = {{'line': 'VARCHAR'}}, delim = {literal(chr(1))}, quote = '', escape = '',
        hive_partitioning = false, parallel = false) LIMIT {HEAD_LINES}""").fetchall()
    lines = [f"{line or ''}\n" for (line,) in head]
    splits = {}
    for separator in SEPARATORS:
        with suppress(csv.Error):  # under the wrong separator, a quote may never close
            splits[separator] = list(csv.reader(lines, delimiter=separator, skipinitialspace=True))
    header = best_header(splits)
    return header and replace(header, has_line_breaks=len(splits[header.separator]) < len(lines))


def best_header(splits: Mapping[str, Sequence[Sequence[str]]]) -> Header | None:
    """The first row with the most words, under a separator that also splits the rows below it."""
    best: tuple[tuple[bool, int, int], Header] | None = None
    for separator, split in splits.items():
        rows = [[cell.strip() for cell in row] for row in split]
        sizes = [len(row) * any(row) for row in rows]
        for at, row in enumerate(rows):
            names = row[: max((n for n, cell in enumerate(row, 1) if cell), default=0)]
            words, usual = sum(map(is_word, names)), sum(name.lower() in _USUAL for name in names)
            if not names or (best and best[0] >= (True, words, usual)):
                continue
            below = [size >= len(names) for size in sizes[at + 1 :] if size]
            fits = len(names) > 1 and (2 * sum(below) > len(below) or not (at or below))
            rank = fits or usual > 1, words, usual
            if best is None or rank > best[0]:
                follows_data = at > 0 and _is_data(rows[at - 1], rows[at + 1 :], len(names))
                best = rank, Header(separator, at, tuple(names), False, follows_data)
    return best and best[1]


def _is_data(row: Sequence[str], below: Sequence[Sequence[str]], size: int) -> bool:
    """Whether a row is full, with its numbers where those below the header have theirs."""
    words = list(map(is_word, row))
    is_alike = not below or any(list(map(is_word, each)) == words for each in below)
    return sum(map(bool, row)) >= size and not all(words[:size]) and is_alike


def text_query(
    con: duckdb.DuckDBPyConnection,
    label: str,
    files: Sequence[str],
    header: Header,
    encoding: str,
    parallel: bool,
) -> str:
    """The rows below the header, as VARCHAR. Reading one of another length is an error."""
    names = header.column_names(label)
    cells = [f"cell{at}" for at in range(len(names) + SPARE_COLUMNS)]
    # An empty cell stays '', so that NULL means a cell that the row does not have.
    scan = f"""read_csv([{", ".join(map(literal, files))}], {_OPTIONS}, skip = {header.row + 1},
        columns = {{{", ".join(f"{cell}: 'VARCHAR'" for cell in cells)}}},
        delim = {literal(header.separator)}, quote = '"', escape = '"', null_padding = true,
        nullstr = {literal(chr(1))}, encoding = {literal(encoding)},
        parallel = {parallel and not header.has_line_breaks})"""
    chosen = [f"{cell} AS {identifier(name)}" for cell, name in zip(cells, names, strict=False)]
    in_folder_names = con.sql(f"FROM {scan}").columns[len(cells) :]  # as in store=7/part.csv
    chosen += [
        f"{identifier(name)}::VARCHAR AS {identifier(name)}"
        for name in in_folder_names
        if name.lower() not in map(str.lower, names)
    ]
    return f"SELECT {', '.join(chosen)} FROM {scan} WHERE {_misshapen(label, cells, header)}"


def _misshapen(label: str, cells: Sequence[str], header: Header) -> str:
    """A condition that holds for a row as long as the header, and raises for another."""
    size, separator = len(header.names), literal(header.separator)
    last, spare = cells[size - 1], cells[size:]
    shown = f"""'"' || left(concat_ws({separator}, {", ".join(cells)}), 80) || '"'"""

    def refuse(fault: str) -> str:
        return f"error({literal(f'{label}: {fault}: ')} || replace({shown}, chr(10), ' '))"

    return f"""CASE
        WHEN {last} IS NULL THEN CASE WHEN regexp_matches(concat({", ".join(cells)}), '\\S')
            THEN {refuse(f"a row has fewer than the header's {size} cells")} ELSE false END
        WHEN {spare[0]} IS NOT NULL AND trim(concat({", ".join(spare)})) <> ''
            THEN {refuse(f"a row has more than the header's {size} cells")}
        WHEN contains({last}, chr(10)) AND len(split({last}, {separator})) >= {size}
            THEN {refuse("a quote is never closed")}
        ELSE true END"""
