"""A type for each column of a CSV file. A value that does not fit is an error, never a NULL."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass

import duckdb
import pyarrow as pa
import pyarrow.compute as pc

from ...quoting import identifier, literal
from ..spellings import (
    INTEGER,
    MISSING,
    all_match,
    date_readings,
    matches,
    number_pattern,
    number_sql,
)
from ..usual_names import USUAL_NAMES, plain

SAMPLE_ROWS = 20_000
_ORDERS = ("dmy", "mdy")
_EITHER_MARK = r"-?(\d+|[1-9]\d{0,2}[.,]\d{3})"


@dataclass(frozen=True)
class Reading:
    """What a user can say about a CSV file where the file itself does not."""

    encoding: str = "utf-8"
    decimal: str | None = None
    dates: str | None = None  # "dmy" or "mdy"
    ids: Collection[str] = ()  # columns in which 1.10 is not 1.1


def typed(
    con: duckdb.DuckDBPyConnection,
    label: str,
    text: duckdb.DuckDBPyRelation,
    reading: Reading,
    comma_separated: bool,
) -> duckdb.DuckDBPyRelation:
    samples = _samples(text)
    marks = {name: _marks(name, values, reading) for name, values in samples.items()}
    dates = {
        name: date_readings(con, values) if len(values) and not _is_id(name, reading) else {}
        for name, values in samples.items()
    }
    # What one column leaves open, the rest of the file may settle.
    mark, order = reading.decimal or _agreed(marks, ".,"), reading.dates or _agreed(dates, _ORDERS)
    columns = []
    for name, values in samples.items():
        column, clean = identifier(name), f"trim({identifier(name)})"
        fault = f"{label}: column {name!r} has {{}}, which "
        if not len(values) and re.fullmatch(r"column\d+", name):
            continue
        if not len(values):
            sql = "NULL::DOUBLE"
        elif all_match(values, INTEGER):
            sql = f"TRY_CAST({column} AS BIGINT)"
        elif date := _only(dates[name], order):
            sql = f"coalesce({date.format(column)}, {date.format(clean)})"
            sql = _or_refuse(sql, column, fault + "is not a date like those above it")
        elif marks[name] and not dates[name]:
            own = _only({each: each for each in marks[name]}, mark)
            if own is None and comma_separated and all_match(values, "[^,]*"):
                own = "."
            fault += "is not a number" if own else "has a decimal mark or a thousands separator"
            fix = "correct it or leave the cell empty" if own else "save it without separators"
            sql = _or_refuse(number_sql(column, own), column, f"{fault}: {fix}")
        else:
            sql = f"nullif(nfc_normalize({_trimmed(column)}), '')"
        columns.append(f"{sql} AS {column}")
    return text.project(", ".join(columns))


def _samples(text: duckdb.DuckDBPyRelation) -> dict[str, pa.Array]:
    """For each column, distinct values that are enough to tell its type."""
    head = pa.table(text.limit(SAMPLE_ROWS))
    samples = {name: _present(head.column(name)) for name in head.column_names}
    # Whole numbers, or nothing, may give way to anything: only those columns are read to the end.
    unsettled = [name for name, values in samples.items() if all_match(values, _EITHER_MARK)]
    if len(head) < SAMPLE_ROWS or not unsettled:
        return samples
    searches = []
    for name in unsettled:
        column = identifier(name)
        news = f"NOT regexp_full_match(trim({column}), {literal(MISSING)})"
        if len(samples[name]):
            is_new = f"TRY_CAST({column} AS BIGINT)::VARCHAR IS DISTINCT FROM {column}"
            news = f"CASE WHEN {is_new} THEN {news} END"
        # Leading zeros sort first and words last.
        ends = (f"{end}({column}, 200) FILTER ({news})" for end in ("min", "max"))
        searches.append(f"list_concat({', '.join(ends)})")
    (found,) = text.aggregate(", ".join(searches)).fetchall()
    for name, later in zip(unsettled, found, strict=True):
        values = [samples[name], pa.array(later or [], pa.string())]
        samples[name] = _present(pa.chunked_array(values))
    return samples


def _present(column: pa.ChunkedArray) -> pa.Array:
    values = pc.utf8_trim_whitespace(column.cast(pa.string())).unique().drop_null()
    return values.filter(pc.invert(matches(values, MISSING)))


def _is_id(name: str, reading: Reading) -> bool:
    ids = (*USUAL_NAMES["series"], *map(plain, reading.ids))
    return plain(name) in ids or plain(name).endswith("_id")


def _marks(name: str, values: pa.Array, reading: Reading) -> list[str]:
    """The decimal marks that fit a column best; none if it is not one of numbers."""
    if _is_id(name, reading):
        return ["."] * all_match(values, r"(0|[1-9]\d{0,14})(\.0)?")  # as pandas saves ids
    is_actual = plain(name) in USUAL_NAMES["actual"]
    fits = {mark: matches(values, number_pattern(mark)) for mark in reading.decimal or ".,"}
    best = max(fits.values(), key=lambda fit: fit.true_count)
    numbers = values.filter(best)
    # Digits alone, with leading zeros or among words, are codes.
    if not is_actual and (2 * len(numbers) < len(values) or all_match(numbers, r"\d+")):
        return []
    marks = [mark for mark, fit in fits.items() if fit.true_count == best.true_count]
    return marks if len(numbers) else marks[:1]


def _agreed(fitting: Mapping[str, Collection[str]], among: Collection[str]) -> str | None:
    """The one choice that the columns with a single choice have made."""
    made = {choice for each in fitting.values() if len(each) == 1 for choice in each} & set(among)
    return made.pop() if len(made) == 1 else None


def _only(choices: Mapping[str, str], preferred: str | None) -> str | None:
    return next(iter(choices.values())) if len(choices) == 1 else choices.get(preferred or "")


def _trimmed(column: str) -> str:
    padded = f"starts_with({column}, ' ') OR ends_with({column}, ' ')"  # quicker than trimming
    return f"CASE WHEN {padded} THEN trim({column}) ELSE {column} END"


def _or_refuse(sql: str, column: str, fault: str) -> str:
    before, after = map(literal, fault.rsplit("{}", 1))
    return f"""coalesce({sql}, CASE WHEN NOT regexp_full_match(trim({column}), {literal(MISSING)})
        THEN error({before} || '''' || left({column}, 60) || '''' || {after}) END)"""
