"""A result as a table to read, CSV, JSON or Parquet. DuckDB formats the rows."""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
import pyarrow as pa

from ..inputs.arrow_types import is_numeric, is_text
from ..progress import progress
from ..quoting import identifier, literal
from .terminal import CONTROLS, printable

_EXTENSIONS = {".csv": "csv", ".json": "json", ".parquet": "parquet", ".pq": "parquet"}
_COPY_OPTIONS = {
    "csv": "FORMAT csv, HEADER false",
    "table": "FORMAT csv, HEADER false, QUOTE '', ESCAPE ''",
    "json": "FORMAT json, ARRAY true",
    "parquet": "FORMAT parquet",
}


def format_of(target: Path | None, asked: str | None) -> str:
    if target is None:
        return asked or "table"
    implied = _EXTENSIONS.get(target.suffix.lower())
    if implied and asked and implied != asked:
        raise ValueError(f"--format {asked} does not agree with the name {target}")
    if not (found := implied or asked):
        raise ValueError(f"-o takes a name that ends in .csv, .parquet or .json, not {target}")
    return found


def check_targets(targets: Sequence[Path | None], inputs: Sequence[str]) -> None:
    given = [target for target in targets if target]
    if len({target.resolve() for target in given}) < len(given):
        raise ValueError(f"-o and --html both name {given[0]}")
    for target in given:
        if not target.parent.is_dir():
            raise ValueError(f"cannot write {target}: there is no directory {target.parent}")
        if target.exists() and not target.is_file():
            raise ValueError(f"cannot write {target}: it is not a regular file")
        if target.exists() and any(map(target.samefile, filter(os.path.exists, inputs))):
            raise ValueError(f"{target} is an input: choose another name for the output")


@contextmanager
def whole_file(target: Path) -> Iterator[Path]:
    """A path to write to, which takes the target's place only if all goes well."""
    progress.info("writing %s", target)
    real = target.resolve()
    try:
        with TemporaryDirectory(prefix=".duckmetrics-", dir=real.parent) as folder:
            yield (draft := Path(folder, "draft"))
            if real.exists():
                draft.chmod(real.stat().st_mode)
            draft.replace(real)
    except OSError as error:
        raise ValueError(f"cannot write {target}: {error.strerror or error}") from None


def show(con: duckdb.DuckDBPyConnection, table: pa.Table, kind: str) -> None:
    with TemporaryDirectory(prefix="duckmetrics-") as folder:
        write(con, table, kind, file := Path(folder, "result"))
        with file.open(encoding="utf-8", newline="") as text:
            while piece := text.read(2**20):
                sys.stdout.buffer.write(printable(piece).encode())
    sys.stdout.buffer.flush()


def write(con: duckdb.DuckDBPyConnection, table: pa.Table, kind: str, file: Path) -> None:
    # Numbered, since DuckDB would take a key named N for the count n.
    columns = [f"c{at}" for at in range(table.num_columns)]
    con.register("result", table.rename_columns(columns))
    fields = list(zip(columns, table.schema, strict=True))
    if kind == "table":
        query = _aligned(con, fields)
    elif kind == "csv":
        names = ", ".join(_inert(literal(field.name)) for _, field in fields)
        cells = ", ".join(_inert(c) if is_text(f.type) else f"{c}::VARCHAR" for c, f in fields)
        query = f"SELECT {names} UNION ALL SELECT {cells} FROM result"
    else:
        cells = ", ".join(
            f"{_as_json(c, f) if kind == 'json' else c} AS {identifier(f.name)}" for c, f in fields
        )
        query = f"SELECT {cells} FROM result"
    con.execute(f"COPY ({query}) TO {literal(str(file))} ({_COPY_OPTIONS[kind]})")


def _inert(text: str) -> str:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe leads it."""
    formula = rf"regexp_matches({text}, '^\s*[-=+@]') AND NOT regexp_full_match({text}, '-[\d.]+')"
    return f"CASE WHEN {formula} THEN '''' || {text} ELSE {text} END"


def _as_json(column: str, field: pa.Field) -> str:
    """JSON has no infinity, but Python and JavaScript read these words as numbers."""
    if not pa.types.is_floating(field.type):
        return column
    return f"""CASE WHEN isfinite({column}) THEN to_json({column})
        WHEN isinf({column}) THEN to_json(if({column} > 0, 'Infinity', '-Infinity')) END"""


def _aligned(con: duckdb.DuckDBPyConnection, fields: Sequence[tuple[str, pa.Field]]) -> str:
    names = ", ".join(f"{_one_line(literal(field.name))} AS {c}" for c, field in fields)
    cells = ", ".join(f"coalesce({_readable(c, field)}, 'NULL')" for c, field in fields)
    rows = f"SELECT {names} UNION ALL SELECT {cells} FROM result"
    (widths,) = con.sql(f"SELECT max(length(COLUMNS(*))) FROM ({rows})").fetchall()
    padded = (
        f"{'lpad' if is_numeric(field.type) else 'rpad'}({column}, {width}, ' ')"
        for (column, field), width in zip(fields, widths, strict=True)
    )
    return f"SELECT concat_ws('  ', {', '.join(padded)}) FROM ({rows})"


def _readable(column: str, field: pa.Field) -> str:
    if not pa.types.is_floating(field.type):
        return _one_line(f"{column}::VARCHAR")
    return f"""CASE WHEN {column} = 0 OR abs({column}) BETWEEN 0.001 AND 1e12
        THEN printf('%.4f', {column}) ELSE printf('%.3e', {column}) END"""


def _one_line(text: str) -> str:
    return rf"regexp_replace({text}, '[\t\n{CONTROLS}]', chr(65533), 'g')"
