"""Which types each argument may have, and its cast to DOUBLE."""

from dataclasses import dataclass
from functools import cache

from ...language.misuse import MOST_CELLS
from ...language.parameters import Kind, Parameter
from ...quoting import literal
from ..text import UNTYPED, call, case, helper, message, shared

_FIXED_WIDTH = r"U?(TINY|SMALL|BIG|HUGE)INT|U?INTEGER|FLOAT|DOUBLE|DECIMAL\([\d, ]+\)|BOOLEAN"
_NUMBER = f"({_FIXED_WIDTH}|BIGNUM|{UNTYPED})"
_TIME = f"({_FIXED_WIDTH}|DATE|TIMESTAMP[A-Z_ ]*|{UNTYPED})"
_LIST = r"\[\d*\]"


@dataclass(frozen=True)
class Shape:
    name: str
    words: str  # completes "<argument> must be ..."
    pattern: str  # of the names of its types
    depth: int  # of its lists, at most

    def fits(self, type_name: str) -> str:
        return call("regexp_full_match", type_name, literal(f"{self.pattern}|{UNTYPED}"))


NUMBER = Shape("number", "numeric", _NUMBER, 0)
NUMBERS = Shape("numbers", "a numeric list", _NUMBER + _LIST, 1)
NUMBER_OR_NUMBERS = Shape(
    "number_or_numbers", "numeric, or a numeric list", f"{_NUMBER}({_LIST})?", 1
)
LISTS = Shape("lists", "a list of numeric lists", f"({_NUMBER}{_LIST}|{UNTYPED}){_LIST}", 2)
NUMBERS_OR_LISTS = Shape(
    "numbers_or_lists", "a numeric list, or a list of them", f"{_NUMBER}({_LIST}){{1,2}}", 2
)
TIME = Shape("time", "a number, a date or a timestamp", _TIME, 0)
TIMES = Shape("times", "a list of numbers, dates or timestamps", _TIME + _LIST, 1)
SCALES = Shape(
    "scales",
    "a number, or the struct that ts_scale gives",
    rf'STRUCT\((("?absolute"?|squared) {_NUMBER}(, |\))){{2}}',
    0,
)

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
    return type_in_rows(parameter.name) if aggregate else f"typeof({parameter.name})"


@shared
def type_in_rows(x: str) -> str:
    """Beside aggregates a column may only be named inside one. This one is never computed:
    DuckDB folds typeof() for any type but an untyped NULL, hence the list around it."""
    return f"typeof([first({x})])[:-3]"


def is_passed(parameter: Parameter, aggregate: bool = False) -> str:
    if aggregate:  # as in `type_in_rows`, with less to plan
        return f"typeof([first({parameter.name})]) <> '{UNTYPED}[]'"
    return f"typeof({parameter.name}) <> '{UNTYPED}'"


@cache
def type_problem(parameter: Parameter, shape: Shape, aggregate: bool = False) -> str:
    """Types are known when a query is planned, so this costs nothing for each row."""
    complaint = message(f"{{}} must be {shape.words}, got {{}}", "name", "type")
    body = case((f"NOT {shape.fits('type')}", complaint))
    check = helper(f"not_{shape.name}", ["name", "type"], body)
    return check(literal(parameter.name), type_of(parameter, aggregate))


@cache
def as_double(parameter: Parameter, shape: Shape, levels: Parameter | None = None) -> str:
    """The argument as DOUBLE, at the greatest depth that it may have. Times keep their type."""

    def cast(value: str, depth: int) -> str:
        # Text would pass this cast, but `type_problem` refuses it first.
        return f"TRY_CAST({value} AS DOUBLE{'[]' * depth})"

    if shape in (TIME, TIMES):
        keep = helper(f"as_{shape.name}", ["x"], case((shape.fits("typeof(x)"), "x")))
        return keep(parameter.name)
    if shape not in (NUMBER_OR_NUMBERS, NUMBERS_OR_LISTS):
        return cast(parameter.name, shape.depth)
    # Repeated levels are refused later. With one for each row, that many copies would fill memory.
    count = f"len({cast('levels', 1)})"
    if shape is NUMBERS_OR_LISTS:
        count = f"list_unique({cast('levels', 1)})::BIGINT"
    within = f"len({cast('levels', 1)}) <= {MOST_CELLS}"
    copies = case((within, count), otherwise="0") if levels else case(("x IS NOT NULL", "1"))
    body = case(
        (f"typeof(x) LIKE '{'%]' * shape.depth}'", cast("x", shape.depth)),
        otherwise=call("repeat", f"[{cast('x', shape.depth - 1)}]", copies),
    )
    if not levels:
        return helper("as_curves", ["x"], body)(parameter.name)
    name = "as_lists_by_level" if shape is NUMBERS_OR_LISTS else "as_numbers_by_level"
    return helper(name, ["x", "levels"], body)(parameter.name, levels.name)
