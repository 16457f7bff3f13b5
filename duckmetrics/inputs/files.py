"""CSV and Parquet files, read by DuckDB."""

import glob
import gzip
import os
import re
import zlib

import duckdb

from ..quoting import literal
from .csv.cells import Header, find_header, text_query
from .csv.types import Reading, typed

PARQUET = (".parquet", ".pq")
# DuckDB reads cells with line breaks only on one thread, and then keeps the file in memory.
PARALLEL_BYTES = 128 * 2**20
_SIGNATURES = {
    rb"PAR1": "is a Parquet file: give it the extension .parquet",
    rb"PK\x03\x04|\xd0\xcf\x11\xe0": "is a workbook or a zip archive: save the table as CSV",
    rb".{8}DUCK": "is a DuckDB database: name a table in it",
}


def read_file(
    con: duckdb.DuckDBPyConnection, path: str, reading: Reading | None = None
) -> duckdb.DuckDBPyRelation:
    """The rows of a file, or of all the files that match a glob."""
    files = matching_files(con, path)
    is_parquet = [file.lower().endswith(PARQUET) for file in files]
    for file in filter(os.path.exists, files):
        _check(file)
    try:
        if all(is_parquet):
            return con.read_parquet(list(map(_escaped, files)), union_by_name=True)
        if any(is_parquet):
            other = files[is_parquet.index(False)]
            raise ValueError(f"{path} matches Parquet files and also {other}: narrow the pattern")
        return _read_csv(con, path, files, reading or Reading())
    except (duckdb.Error, OSError) as error:
        fault = plain_fault(error)
        raise ValueError(fault if path in fault else f"{path}: {fault}") from None


def matching_files(con: duckdb.DuckDBPyConnection, path: str) -> list[str]:
    if os.path.isdir(path):
        example = os.path.join(path, "*.csv")
        raise ValueError(f"{path} is a directory: name a file, or a pattern such as '{example}'")
    if os.path.exists(path):
        return [path]
    found = sorted(file for (file,) in con.sql(f"FROM glob({literal(path)})").fetchall())
    if not found:
        raise ValueError(f"{'no file matches' if '*' in path else 'there is no file'} {path}")
    return found


def plain_fault(error: Exception) -> str:
    """One line for an error that DuckDB met in a file."""
    text = str(error)
    if encoding := re.search(r"ile is not (\S+) encoded", text):
        return f"the text is not {encoding[1].upper()}: save the file as UTF-8"
    if "null_padding in conjunction with quoted new lines" in text:
        return "a cell far down a large CSV file has a line break, or a quote is never closed"
    return re.sub(r"^.*?\b(Invalid Input|IO) Error: ", "", text, flags=re.S).partition("\n")[0]


def _check(file: str) -> None:
    if not os.path.isfile(file):
        raise ValueError(f"{file} is a pipe or a device: save its content to a file first")
    with open(file, "rb") as opened:
        start = opened.read(12)
    if file.lower().endswith(PARQUET):
        if not start.startswith(b"PAR"):
            raise ValueError(f"{file} is {'not a Parquet file' if start else 'empty'}")
        return
    for signature, fault in _SIGNATURES.items():
        if re.match(signature, start, re.DOTALL):
            raise ValueError(f"{file} {fault}")
    if file.endswith(".gz") and duckdb.__version__.startswith("1."):
        _check_gzip(file)


def _check_gzip(file: str) -> None:
    """DuckDB 1.x takes an archive that was cut off for a shorter table."""
    try:
        with gzip.open(file) as opened:
            opened.seek(0, os.SEEK_END)
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise ValueError(f"{file} is not a whole GZIP stream") from None


def _escaped(file: str) -> str:
    """DuckDB takes every path for a pattern."""
    return glob.escape(file) if os.path.exists(file) else file


def _read_csv(
    con: duckdb.DuckDBPyConnection, path: str, files: list[str], reading: Reading
) -> duckdb.DuckDBPyRelation:
    alike: dict[Header, list[str]] = {}
    for file in files:
        header = find_header(con, _escaped(file), reading.encoding)
        if header is None:
            raise ValueError(f"{file} is empty")
        if any("\0" in name for name in header.names):
            raise ValueError(f"{file}: the text is not UTF-8: save the file as UTF-8")
        if len(header.names) < 2:
            raise ValueError(f"{file} has no columns separated by commas, semicolons, tabs or bars")
        if header.follows_data:
            raise ValueError(
                f"{file} has data above its header, row {header.row + 1}: move that up"
            )
        alike.setdefault(header, []).append(_escaped(file))
    large = sum(map(os.path.getsize, filter(os.path.exists, files))) > PARALLEL_BYTES
    queries = [
        text_query(con, path, group, header, reading.encoding, large)
        for header, group in alike.items()
    ]
    text = con.sql(" UNION ALL BY NAME ".join(queries))
    return typed(con, path, text, reading, all(header.separator == "," for header in alike))
