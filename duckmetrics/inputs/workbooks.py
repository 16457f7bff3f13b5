"""A sheet of a workbook, under the rules for CSV."""

from typing import Any

import duckdb
import pyarrow as pa
import pyarrow.compute as pc

from .csv.cells import HEAD_LINES, best_header
from .csv.samples import Sample
from .csv.types import Reading, typed
from .usual_names import listed, named

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_ERRORS = {"NA": "#N/A", "Div0": "#DIV/0!"}


def read_sheet(
    con: duckdb.DuckDBPyConnection, path: str, sheet: str, reading: Reading
) -> duckdb.DuckDBPyRelation:
    """The sheet of this name, or with no name the only visible one that holds a table."""
    cells = _cells(path, sheet)
    head = zip(*(column[:HEAD_LINES].to_pylist() for column in cells), strict=True)
    if (header := best_header({"": list(head)})) is None:
        raise ValueError(f"{path} is empty")
    header.require_first(path)
    names = header.column_names(path)
    names += [f"column{at}" for at in range(len(names), len(cells))]
    columns = [
        _unmistakable(column[header.row + 1 :], reading.is_key(name))
        for name, column in zip(names, cells, strict=True)
    ]
    text = con.from_arrow(pa.table(columns, names))
    sample = Sample.of(text).settled(text)
    return text.project(typed(con, path, text, sample, reading, comma_separated=True))


def _cells(path: str, name: str) -> list[pa.Array]:
    """Each column as text, as a CSV file would have it."""
    try:
        import fastexcel
    except ImportError:
        raise ImportError("a workbook needs fastexcel: pip install 'duckmetrics[excel]'") from None
    try:
        book = fastexcel.read_excel(path)
        names = [named(name, book.sheet_names, "sheet")] if name else book.sheet_names
        sheets = [book.load_sheet(each, header_row=None, dtypes="float") for each in names]
        tables = [each for each in sheets if each.visible == "visible" and _holds_table(each)]
        if len(tables) > 1:
            found = listed([each.name for each in tables])
            raise ValueError(f"{path} needs a sheet, as in {path}:SHEET; it has {found}")
        if not (sheet := (tables or sheets)[0]).height:
            return []
        numbers, as_text = (
            sheet.to_arrow(),
            book.load_sheet(sheet.name, header_row=None, dtypes="string"),
        )
        text, errors = as_text.to_arrow_with_errors()
    except fastexcel.FastExcelError as error:
        raise ValueError(f"{path} is not a workbook that can be read: {error}") from None
    cells = list(map(_unrounded, text.columns, numbers.columns, strict=True))
    return _with_errors(cells, errors.errors if errors else [])


def _holds_table(sheet: Any) -> bool:
    """Notes have one column, or no numbers."""
    return sheet.width > 1 and any(column.null_count < len(column) for column in sheet.to_arrow())


def _unrounded(text: pa.Array, numbers: pa.Array) -> pa.Array:
    """As text, a number has been rounded to nine decimals."""
    shown = pc.if_else(pc.match_substring_regex(text, r"^-?\d+(\.\d+)?$"), text, None)
    is_rounded = pc.not_equal(shown.cast(pa.float64()), numbers).fill_null(False)
    return pc.if_else(is_rounded, numbers.cast(pa.string()), text).fill_null("")


def _with_errors(cells: list[pa.Array], errors: list[Any]) -> list[pa.Array]:
    """A cell such as #DIV/0! has been read as an empty one."""
    faulty = {at: cells[at].to_pylist() for at in {error.offset_position[1] for error in errors}}
    for error in errors:
        row, at = error.offset_position
        kind = error.detail.rpartition("(")[2].rstrip(")'")
        faulty[at][row] = _ERRORS.get(kind, f"#{kind.upper()}!")
    return [pa.array(faulty[at]) if at in faulty else each for at, each in enumerate(cells)]


def _unmistakable(column: pa.Array, is_key: bool) -> pa.Array:
    """Dates with no midnight after them, and 1.234 with a zero, as it is never a thousand."""
    if pc.match_substring(column, ":").equals(pc.ends_with(column, " 00:00:00")):
        column = pc.replace_substring_regex(column, " 00:00:00$", "")
    return column if is_key else pc.replace_substring_regex(column, r"^-?\d{1,3}\.\d{3}$", r"\00")
