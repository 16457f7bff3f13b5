"""Dates and numbers that were saved as text, and the SQL that reads each spelling."""

import re
from collections.abc import Sequence

import duckdb
import pyarrow as pa
import pyarrow.compute as pc

from ..quoting import literal

MISSING = r"(?i:|na|n/a|n\.a\.|#n/a|#na|<na>|nan|nat|null|none|\\N)"
INTEGER = r"0|-?[1-9]\d{0,17}"  # one that reads back as it was written
# A time with an offset, whose date in UTC may be another: any but a midnight west of Greenwich.
OFF_UTC = r"[T ][\d:.]*(\+|[1-9][\d:.]*-)[0:]*[1-9]"
CENTURY = "a year from 40 to 48 needs its century"
_NUMBER = r"^\s*[-+\x{2212}(]?\p{Sc}?\s?[\d.,'\pZ]*\d[\d.,'\pZ]*([eE][-+]?\d+)?\pZ?[%\p{Sc})]?\s*$"

_CLOCKS = (" %H:%M", " %H:%M:%S", " %H:%M:%S.%f", " %I:%M %p", " %I:%M:%S %p")
_ISO_DAY = r"\d{4}[-/]\d\d?[-/]\d\d?"
_ISO_CLOCK = r"[T ]\d\d?:\d\d(:\d\d(\.\d+)?)?"
_ZONE = r"(Z| UTC|[-+]\d\d(:?\d\d)?)"
_NAMED_MONTH = ("%d %b ", "%d-%b-", "%d%b", "%d %B ", "%b %d, ", "%B %d, ", "%b %d ", "%B %d ")
# For each way to write a day: how such a value starts, and its formats.
_DAYS = {
    "ymd": (r"\d{4}[-/.]\d\d?[-/.]", ["%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d"]),
    "dmy": (r"\d\d?[-/.]\d\d?[-/.]", [f"%d{s}%m{s}{year}" for s in "/.-" for year in ("%y", "%Y")]),
    "mdy": (r"\d\d?[-/]\d\d?[-/]", [f"%m{s}%d{s}{year}" for s in "/-" for year in ("%y", "%Y")]),
    "short ymd": (r"\d\d-\d", ["%y-%m-%d", "%Y-%m-%d"]),
    "named": (
        r"\d*[- ]?[A-Za-z]{3,9}[- ]?\d",
        [day + year for day in _NAMED_MONTH for year in ("%y", "%Y")],
    ),
}
_MONTHS = ["%Y-%m", "%Y/%m", "%YM%m", "%m/%Y", "%b-%y", "%b-%Y", "%b %Y", "%B %Y", "%Y %b", "%Y-%b"]
_WEEKS = ["%G-W%V", "%GW%V", "%G W%V"]


def matches(text: pa.Array, pattern: str) -> pa.Array:
    return pc.match_substring_regex(text, f"^(?:{pattern})$")


def all_match(text: pa.Array, pattern: str) -> bool:
    looks = (text[:16], text) if len(text) > 16 else (text,)  # a few values rule most patterns out
    return all(pc.all(matches(some, pattern), min_count=0).as_py() for some in looks)


def looks_numeric(text: pa.Array) -> bool:
    """Whether this sample of a text column seems to be forecasts, and not labels."""
    text = text.filter(pc.invert(matches(text, rf"\s*({MISSING}|-|#.*|\d\d?\.\d\d?\.\d{{4}})\s*")))
    numbers = text.filter(pc.match_substring_regex(text, _NUMBER))
    fractions = pc.any(pc.match_substring_regex(numbers, r"\d[.,]\d"), min_count=0).as_py()
    return bool(fractions) or 2 * len(numbers) >= len(text) > 0


def number_pattern(mark: str | None) -> str:
    """Numbers with this decimal mark. With None, those that read the same under either."""
    group = rf"[\pZ'\x{{2019}}{ {'.': ',', ',': '.', None: ''}[mark] }]"
    whole = rf"(\d+|[1-9]\d{{0,2}}({group}\d\d\d?)*{group}\d{{3}})"
    digits = rf"({whole}([{mark}]\d*)?|[{mark}]\d+)" if mark else whole
    sign = r"[-+\x{2212}]?"
    return rf"{sign}((\p{{Sc}}\pZ?)?{digits}([eE][-+]?\d+)?(\pZ?\p{{Sc}})?|(?i:inf|infinity))"


def number_sql(column: str, mark: str | None) -> str:
    """The text as a DOUBLE, or NULL if it is not a number with this decimal mark."""
    signed = f"replace({column}, chr(8722), '-')"
    bare = f"regexp_replace({signed}, '[^-+0-9A-Za-z{mark or ''}]', '', 'g')"
    spelt = f"""CASE WHEN regexp_full_match(trim({column}), {literal(number_pattern(mark))})
        THEN TRY_CAST(replace({bare}, ',', '.') AS DOUBLE) END"""
    return f"coalesce(TRY_CAST({column} AS DOUBLE), {spelt})" if mark == "." else spelt


def date_readings(con: duckdb.DuckDBPyConnection, text: pa.Array) -> dict[str, str]:
    """SQL over `{0}` for each order of day, month and year that fits all of the values.

    Orders that give the same dates count as one, so two readings mean that the text is ambiguous.
    """
    if all_match(text, _ISO_DAY):  # a cast would cut a time of day off
        return {"iso": "CASE WHEN strlen({0}) <= 10 THEN TRY_CAST({0} AS DATE) END"}
    seconds = r"regexp_replace({0}, '^([^:]*:\d\d)([-+Z].*)?$', '\1:00\2')"
    if all_match(text, _ISO_DAY + _ISO_CLOCK + _ZONE):
        cast = "TRY_CAST({0} AS TIMESTAMPTZ)"
        return {"iso": f"coalesce({cast}, {cast.format(seconds)})"}
    if all_match(text, f"{_ISO_DAY}({_ISO_CLOCK})?"):
        return {"iso": "TRY_CAST({0} AS TIMESTAMP)"}
    timed = not all_match(text, "[^:]*")
    readings = {}
    for order, (start, days) in _DAYS.items():
        if all_match(text, start + ".*"):
            formats = [day + clock for day in days for clock in ("", *_CLOCKS * timed)]
            readings[order] = _strptime("{0}", formats) + "::DATE" * (not timed)
    found: dict[str, pa.Array] = {}
    for order, sql in readings.items():
        dates = _read(con, text, sql)
        if not dates.null_count and not any(dates.equals(other) for other in found.values()):
            found[order] = dates
    return {order: readings[order] for order in found}


def as_times(name: str, text: pa.Array) -> pa.Array:
    """The column as dates, timestamps or numbers. A `ValueError` if its order is not certain."""
    text = pc.utf8_trim_whitespace(text)
    given = text.drop_null()
    with duckdb.connect() as con:
        con.execute("SET TimeZone = 'UTC'")
        readings = list(date_readings(con, given).values())
        if len(readings) > 1:
            differ = pc.not_equal(*(_read(con, given, sql) for sql in readings[:2]))
            raise ValueError(
                f"column {name!r} has dates such as {given.filter(differ)[0].as_py()!r}, in which"
                " the day cannot be told from the month: write them as 2024-01-31"
            )
        quarter = r"regexp_replace(upper({0}), '^Q([1-4])[- /]?(\d+)$', '\2Q\1')"
        parts = rf"regexp_extract({quarter}, '^(\d\d\d\d)[- ]?Q([1-4])$', ['year', 'quarter'])"
        year, number = (f"TRY_CAST({parts}.{part} AS INTEGER)" for part in ("year", "quarter"))
        others = [
            "TRY_CAST({0} AS DOUBLE)",
            _strptime("{0}", _MONTHS),
            _strptime("{0}", _WEEKS),
            f"make_date({year}, 3 * {number} - 2, 1)",
            *(_strptime("{0}", formats) for _, formats in _DAYS.values()),
        ]
        tried = []
        for sql in readings or others[:4]:
            tried.append(times := _read(con, text, sql))
            if times.null_count == text.null_count:
                return times
        # The spelling that fits most of the values shows which one is odd.
        tried += [_read(con, text, sql) for sql in others[4:]]
    closest = min(tried, key=lambda times: times.null_count)
    odd = [*text.filter(closest.is_null()).drop_null()[:1], given[0]][0].as_py()
    raise ValueError(
        f"column {name!r} must hold dates in one spelling, such as 2024-01-31, but has {odd!r}"
        + (f": {CENTURY}" if re.search(r"^[^:]*\b4[0-8]\b", odd) else "")
    )


def is_word(cell: str) -> bool:
    """Whether a cell could be a column's name, and is no number, date or missing value."""
    return bool(re.search(r"[^\W\d]", cell)) and not re.fullmatch(
        rf"{MISSING}|[-+\d.,:eETZ]*\d[-+\d.,:Z]*", cell
    )


def _strptime(column: str, formats: Sequence[str]) -> str:
    if any("%y" in each for each in formats):
        column = _with_century(column)
    return f"try_strptime({column}, [{', '.join(map(literal, formats))}])"


def _with_century(column: str) -> str:
    """Two-digit years from 49 up are 19xx, those up to 39 are left to be 20xx, and others unread.

    With no band between the two, a series could cross from one century into the other unnoticed.
    """
    for years, spelt in (("4[0-8]", "??"), ("49|[56]\\d", "19")):
        column = rf"regexp_replace({column}, '^(|[^:]*[^\d:])({years})(\D|$)', '\1{spelt}\2\3')"
    return column


def _read(con: duckdb.DuckDBPyConnection, text: pa.Array, sql: str) -> pa.Array:
    rows = con.from_arrow(pa.table({"text": text})).project(f"{sql.format('text')} AS value")
    return pa.table(rows).column(0).combine_chunks()
