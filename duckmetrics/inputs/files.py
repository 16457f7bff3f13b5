"""The files that a path names, and what can be wrong with them."""

import glob
import gzip
import os
import re
import zlib

import duckdb

from ..quoting import literal

PARQUET = (".parquet", ".pq")
_TABLE_LOGS = ("_delta_log", ".hoodie", "metadata/*.metadata.json")  # Delta, Hudi and Iceberg
_SIGNATURES = {
    rb"PAR1": "is a Parquet file: give it the extension .parquet",
    rb"PK\x03\x04|\xd0\xcf\x11\xe0": "is a workbook or a zip archive: name it .xlsx, or unpack it",
    rb".{8}DUCK": "is a DuckDB database: name a table in it",
}


def matching_files(con: duckdb.DuckDBPyConnection, path: str) -> list[str]:
    """DuckDB does the looking, so that a connection with no access to files reads none."""
    pattern = os.path.join(escaped(path), "**") if os.path.isdir(path) else escaped(path)
    found = sorted(file for (file,) in con.sql(f"FROM glob({literal(pattern)})").fetchall())
    if os.path.isdir(path):
        return _in_folder(path, found)
    if os.path.exists(path):
        return [path]
    if not found:
        raise ValueError(f"{'no file matches' if '*' in path else 'there is no file'} {path}")
    return found


def _in_folder(folder: str, files: list[str]) -> list[str]:
    """The Parquet files of a dataset, without the hidden ones that its writer leaves."""
    if any(glob.glob(log, root_dir=folder) for log in _TABLE_LOGS):
        raise ValueError(
            f"{folder} also keeps the files of older versions of its table: pass a DuckDB relation"
            " that reads it, as with delta_scan or iceberg_scan"
        )
    found = [
        file
        for file in files
        if not re.search(r"(^|[/\\])[._][^=/\\]*([/\\]|$)", os.path.relpath(file, folder))
    ]
    if not found or not all(file.lower().endswith(PARQUET) for file in found):
        example = os.path.join(folder, "*.csv")
        raise ValueError(
            f"{folder} is a directory, and not one of Parquet files alone: name a file, or a"
            f" pattern such as '{example}'"
        )
    return found


def plain_fault(error: Exception) -> str:
    """One line for an error that DuckDB met in a file."""
    text = str(error)
    if encoding := re.search(r"ile is not (\S+) encoded", text):
        return f"the text is not {encoding[1].upper()}: save the file as UTF-8"
    if "null_padding in conjunction with quoted new lines" in text:
        return "a cell far down a large CSV file has a line break, or a quote is never closed"
    return re.sub(r"^.*?\b(Invalid Input|IO) Error: ", "", text, flags=re.S).partition("\n")[0]


def check_file(file: str) -> None:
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
    except EOFError, zlib.error, gzip.BadGzipFile:
        raise ValueError(f"{file} is not a whole GZIP stream") from None


def escaped(file: str) -> str:
    """DuckDB takes every path for a pattern."""
    return glob.escape(file) if os.path.exists(file) else file
