"""Which types each argument may have, and its cast to DOUBLE."""

from collections.abc import Mapping

from ...language.parameters import Kind, Parameter
from ...quoting import literal
from ..text import PRIVATE, UNTYPED, Macro, call, case, message, private

_FIXED_WIDTH = r"U?(TINY|SMALL|BIG|HUGE)INT|U?INTEGER|FLOAT|DOUBLE|DECIMAL\(\d+, ?\d+\)|BOOLEAN"
_NUMBER = f"({_FIXED_WIDTH}|BIGNUM|{UNTYPED})"
_TIME = f"({_FIXED_WIDTH}|DATE|TIMESTAMP[A-Z_ ]*|{UNTYPED})"
_LIST = r"\[\d*\]"

NUMBER = "numeric"
NUMBERS = "a numeric list"
NUMBER_OR_NUMBERS = "numeric, or a numeric list"
LISTS = "a list of numeric lists"
NUMBERS_OR_LISTS = "a numeric list, or a list of them"
TIME = "a number, a date or a timestamp"
TIMES = "a list of numbers, dates or timestamps"

_PATTERNS = {
    NUMBER: _NUMBER,
    NUMBERS: _NUMBER + _LIST,
    NUMBER_OR_NUMBERS: f"{_NUMBER}({_LIST})?",
    LISTS: f"{_NUMBER}{_LIST}{_LIST}|{UNTYPED}{_LIST}",
    NUMBERS_OR_LISTS: f"{_NUMBER}({_LIST}){{1,2}}",
    TIME: _TIME,
    TIMES: _TIME + _LIST,
}

IN_LIST_FORM = dict.fromkeys(Kind, NUMBERS) | {
    Kind.NUMBER: NUMBER,
    Kind.TIMES: TIMES,
    Kind.FORECASTS: NUMBERS_OR_LISTS,
    Kind.CURVES: NUMBERS_OR_LISTS,
    Kind.DRAWS: LISTS,
}
IN_AGGREGATE_FORM = dict.fromkeys(Kind, NUMBERS) | {
    Kind.POINTS: NUMBER,
    Kind.NUMBER: NUMBER,
    Kind.TIMES: TIME,
    Kind.FORECASTS: NUMBER_OR_NUMBERS,
}


def type_of(parameter: Parameter, aggregate: bool = False) -> str:
    if not aggregate:
        return f"typeof({parameter.name})"
    # Beside aggregates a column may only be named inside one. This one is never computed: DuckDB
    # folds typeof() for any type but an untyped NULL, hence the list around it.
    return f"typeof([first({parameter.name})])[:-3]"


def is_passed(parameter: Parameter, aggregate: bool = False) -> str:
    return f"{type_of(parameter, aggregate)} <> {literal(UNTYPED)}"


def type_problem(expected: Mapping[Parameter, str], aggregate: bool = False) -> str:
    """Types are known when a query is planned, so this costs nothing for each row."""
    complaints = "".join(f"{p.name} must be {shape}, got {{}};" for p, shape in expected.items())
    return private("wrong_type", message(complaints, *(type_of(p, aggregate) for p in expected)))


def as_double(parameter: Parameter, shape: str) -> str:
    """The argument as DOUBLE, at the greatest depth that it may have."""
    name = parameter.name

    def cast(depth: int) -> str:
        # Text would pass this cast, but `type_problem` refuses it first.
        return f"TRY_CAST({name} AS DOUBLE{'[]' * depth})"

    if shape in (TIME, TIMES):
        allowed = f"regexp_full_match(typeof({name}), {literal(_PATTERNS[shape])})"
        return case((allowed, name))
    if shape in (NUMBER_OR_NUMBERS, NUMBERS_OR_LISTS):
        depth = 1 if shape == NUMBER_OR_NUMBERS else 2
        copies = "len(TRY_CAST(quantiles AS DOUBLE[]))"
        if parameter.kind is Kind.CURVES:
            copies = case((f"{name} IS NOT NULL", "1"))
        deep = f"typeof({name}) LIKE '{'%]' * depth}'"
        return case((deep, cast(depth)), otherwise=call("repeat", f"[{cast(depth - 1)}]", copies))
    return cast({NUMBER: 0, NUMBERS: 1, LISTS: 2}[shape])


# Each complaint that turns out to name an allowed type is struck out; the first left is raised.
_ALLOWED = "|".join(f"{shape}, got ({pattern}|{UNTYPED})" for shape, pattern in _PATTERNS.items())
HELPERS = [
    Macro(
        PRIVATE + "wrong_type",
        ["complaints"],
        f"regexp_extract_all(regexp_replace(complaints, '\\w+ must be ({_ALLOWED});', '', 'g'),"
        " '[^;]+')[1]",
    )
]
