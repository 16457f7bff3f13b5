"""A type for each column of a CSV file. A value that does not fit is an error, never a NULL."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass

import duckdb
import pyarrow as pa

from ...quoting import identifier, literal
from ..databases import UTC, time_zone
from ..spellings import (
    CENTURY,
    INTEGER,
    MISSING,
    OFF_UTC,
    all_match,
    date_readings,
    matches,
    number_pattern,
    number_sql,
)
from ..usual_names import FOLDS, USUAL_NAMES, plain
from .samples import Sample

_LABELS = (*FOLDS, *USUAL_NAMES["model_column"])
_ORDERS = ("dmy", "mdy")
NO_ZONE = "has an offset but no zone to sum its dates in: SET TimeZone on the connection"


@dataclass(frozen=True)
class Reading:
    """What a user can say about a CSV file where the file itself does not."""

    encoding: str = "utf-8"
    decimal: str | None = None
    dates: str | None = None  # "dmy" or "mdy"
    keeps_dates: bool = False  # whether a time must not move to another date with its zone
    ids: Collection[str] = ()  # names, which are text unless all are plain whole numbers
    labels: Collection[str] = ()  # what rows are grouped by: numbers, unless 1.1 meets 1.10

    def is_id(self, name: str) -> bool:
        ids = (*USUAL_NAMES["series"], *map(plain, self.ids))
        return plain(name) in ids or plain(name).endswith("_id")

    def is_label(self, name: str) -> bool:
        return plain(name) in (*_LABELS, *map(plain, self.labels))

    def is_key(self, name: str) -> bool:
        return self.is_id(name) or self.is_label(name)


def typed(
    con: duckdb.DuckDBPyConnection,
    label: str,
    text: duckdb.DuckDBPyRelation,
    sample: Sample,
    reading: Reading,
    comma_separated: bool,
) -> str:
    """A select list that reads the text."""
    samples = sample.values
    marks = {name: _marks(name, values, reading) for name, values in samples.items()}
    dates = {
        name: date_readings(con, values) if len(values) and not reading.is_id(name) else {}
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
            if name in sample.unsettled:
                sql = f"CASE WHEN {sql}::VARCHAR = {column} THEN {sql} END"
                sql = _or_refuse(sql, column, fault + "is not a whole number like those above it")
        elif date := _only(dates[name], order):
            sql = f"coalesce({date.format(column)}, if({column} <> '', {date.format(clean)}, NULL))"
            hint = f" ({CENTURY})" * ("%y" in date)
            sql = _or_refuse(sql, column, f"{fault}is not a date like those above it{hint}")
            if reading.keeps_dates and "TIMESTAMPTZ" in date and time_zone(con) in UTC:
                sql = f"CASE WHEN NOT regexp_matches({column}, {literal(OFF_UTC)}) THEN {sql} END"
                sql = _or_refuse(sql, column, fault + NO_ZONE)
        elif marks[name] and not dates[name]:
            own = _only({each: each for each in marks[name]}, mark)
            if own is None and comma_separated and all_match(values, "[^,]*"):
                own = "."
            fault += "is not a number" if own else "has a decimal mark or a thousands separator"
            fix = "correct it or leave the cell empty" if own else "save it without separators"
            sql = _or_refuse(number := number_sql(column, own), column, f"{fault}: {fix}")
            if reading.is_label(name) and _merges_labels(text, column, number):
                sql = _as_text(column)
        else:
            sql = _as_text(column)
        columns.append(f"{sql} AS {column}")
    return ", ".join(columns)


def _merges_labels(text: duckdb.DuckDBPyRelation, column: str, number: str) -> bool:
    spellings = text.project(f"trim({column}) AS {column}").distinct()
    counts = spellings.aggregate(f"count({number}) > count(DISTINCT {number})")
    return bool(counts.fetchall()[0][0])


def _marks(name: str, values: pa.Array, reading: Reading) -> list[str]:
    """The decimal marks that fit a column best; none if it is not one of numbers."""
    if reading.is_id(name):
        return ["."] * all_match(values, r"(0|[1-9]\d{0,14})(\.0)?")  # as pandas saves ids
    is_actual = plain(name) in USUAL_NAMES["actual"]
    fits = {mark: matches(values, number_pattern(mark)) for mark in reading.decimal or ".,"}
    best = max(fits.values(), key=lambda fit: fit.true_count)
    numbers = values.filter(best)
    if not len(numbers):
        return []
    # Digits alone, with leading zeros or among words, are codes.
    if not is_actual and (2 * len(numbers) < len(values) or all_match(numbers, r"\d+")):
        return []
    return [mark for mark, fit in fits.items() if fit.true_count == best.true_count]


def _agreed(fitting: Mapping[str, Collection[str]], among: Collection[str]) -> str | None:
    """The one choice that the columns with a single choice have made."""
    made = {choice for each in fitting.values() if len(each) == 1 for choice in each} & set(among)
    return made.pop() if len(made) == 1 else None


def _only(choices: Mapping[str, str], preferred: str | None) -> str | None:
    return next(iter(choices.values())) if len(choices) == 1 else choices.get(preferred or "")


def _as_text(column: str) -> str:
    padded = f"starts_with({column}, ' ') OR ends_with({column}, ' ')"  # quicker than trimming
    return f"""CASE WHEN {padded} THEN nullif(nfc_normalize(trim({column})), '')
        WHEN {column} <> '' THEN nfc_normalize({column}) END"""


def _or_refuse(sql: str, column: str, fault: str) -> str:
    before, after = map(literal, fault.rsplit("{}", 1))
    # Not trim(): DuckDB would compute one that stands in two conditions for every row.
    missing = literal(rf"\pZ*{MISSING}\pZ*")
    return f"""coalesce({sql}, CASE WHEN NOT regexp_full_match({column}, {missing})
        THEN error({before} || '''' || left({column}, 60) || '''' || {after}) END)"""
