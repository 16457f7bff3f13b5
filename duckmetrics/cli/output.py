"""A result as a table to read, CSV, JSON or Parquet. DuckDB formats the rows."""

import io
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from pathlib import Path

import duckdb
import pyarrow as pa

from ..inputs.arrow_types import is_text
from ..inputs.temporary import temporary_folder
from ..progress import progress
from ..quoting import identifier, literal
from .terminal import CONTROLS, printable

PAGE_ROWS = 9_000  # DuckDB 1.x draws no table of 10,000 rows whole
_EXTENSIONS = {".csv": "csv", ".json": "json", ".parquet": "parquet", ".pq": "parquet"}
_COPY_OPTIONS = {
    "csv": "FORMAT csv, HEADER false",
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
        with temporary_folder(".duckmetrics-", inside=real.parent) as folder:
            yield (draft := folder / "draft")
            if real.exists():
                draft.chmod(real.stat().st_mode)
            draft.replace(real)
    except OSError as error:
        raise ValueError(f"cannot write {target}: {error.strerror or error}") from None


def show(con: duckdb.DuckDBPyConnection, table: pa.Table, kind: str) -> None:
    for text in _drawn(con, table) if kind == "table" else _copied(con, table, kind):
        sys.stdout.buffer.write(printable(text).encode())
    sys.stdout.buffer.flush()


def _copied(con: duckdb.DuckDBPyConnection, table: pa.Table, kind: str) -> Iterator[str]:
    with temporary_folder() as folder:
        write(con, table, kind, file := folder / "result")
        with file.open(encoding="utf-8", newline="") as text:
            yield from iter(lambda: text.read(2**20), "")


def _drawn(con: duckdb.DuckDBPyConnection, table: pa.Table) -> Iterator[str]:
    for start in range(0, len(table), PAGE_ROWS):
        fields = _register(con, table[start : start + PAGE_ROWS])
        cells = (f"{_readable(c, field)} AS {identifier(field.name or ' ')}" for c, field in fields)
        with redirect_stdout(io.StringIO()) as page:
            rows = con.sql(f"SELECT {', '.join(cells)} FROM result")
            rows.show(max_rows=PAGE_ROWS, max_width=2**30, max_col_width=2**30)
        yield page.getvalue().rstrip("\n") + "\n"


def _register(con: duckdb.DuckDBPyConnection, table: pa.Table) -> list[tuple[str, pa.Field]]:
    """The table as `result`. Columns are numbered, or DuckDB would take a key N for the count n."""
    columns = [f"c{at}" for at in range(table.num_columns)]
    con.register("result", table.rename_columns(columns))
    return list(zip(columns, table.schema, strict=True))


def write(con: duckdb.DuckDBPyConnection, table: pa.Table, kind: str, file: Path) -> None:
    if kind == "table":
        file.write_text("".join(_drawn(con, table)), encoding="utf-8")
        return
    fields = _register(con, table)
    if kind == "csv":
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


def _readable(column: str, field: pa.Field) -> str:
    if is_text(field.type):
        return rf"regexp_replace({column}, '[{CONTROLS}]', chr(65533), 'g')"
    if not pa.types.is_floating(field.type):
        return column
    return f"""CASE WHEN abs({column}) BETWEEN 0.001 AND 1e12 THEN round({column}::DOUBLE, 4)
        ELSE printf('%.3e', {column})::DOUBLE END"""
