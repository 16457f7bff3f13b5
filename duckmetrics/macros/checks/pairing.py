"""Lists that are gathered in a call must hold the same rows in the same order.

`alias(argument)` gives an argument as DuckDB spells it, with its DISTINCT, ORDER BY and FILTER. A
window is spelled # and a number. So, on DuckDB 1.x, is an expression that the plan works out once
for several uses.
"""

from collections.abc import Iterable, Mapping

from ...language.parameters import HISTORY, ORDER_BY, PAIRED, Kind, Parameter
from ...quoting import literal
from ..text import call, case, message, shared
from .types import is_passed, type_of

STACKED = (Kind.FORECASTS, Kind.CURVES)  # may be written as a list of LISTs
_DEEPEST = 8  # pairs of brackets within one LIST

DISTINCT = "LIST(DISTINCT ...) drops values, so the lists do not pair up: leave out DISTINCT"
UNLIKE = (
    "these lists are not gathered alike, so they may not pair up: {}. Give them all the same"
    " ORDER BY, or none and the same FILTER. Keep the NULLs (in Ibis, include_null=True)"
)
UNGATHERED = (
    "a LIST without an order may not pair up with a list that was made elsewhere: {}."
    " Give each LIST an ORDER BY, or gather them all in the call"
)
ROW_FOR_EACH_LEVEL = (
    "quantiles is gathered from the rows, so the lists do not pair up. With a row for each level,"
    " write ts_quantile_loss_agg(y, f, q), or for one point ts_wis([y], LIST([f]), LIST(q))"
)
LIST_FOR_EACH_POINT = (
    "LIST([...]) holds a list for each point, which does not pair up with the levels."
    " Write a list for each level: [LIST(q10), LIST(q50), LIST(q90)]"
)


LIST = r"\b(?:list|array_agg)\("
# Breaks off a pattern's literal, to stand for any text whose brackets are balanced.
BALANCED = rf"' || repeat('(?:[^()]|''[^'']*''|\(', {_DEEPEST}) || repeat('\))*', {_DEEPEST}) || '"


def spellings(parameters: Iterable[Parameter]) -> str:
    """A line for each argument."""
    return call("concat_ws", "chr(10)", *(f"alias({p.name})" for p in parameters))


@shared
def unpaired(groups: str) -> str:
    """The problem with lists that may not hold the same rows in the same order.

    Each group has the spellings of the lists that must pair up, and chr(1) parts the groups.
    """
    # DuckDB 1.x respells LIST(x ORDER BY x), which then tells no more than a window does.
    unknown = r"(?m)^(CAST\()?(#|NULL\b|list_sort\(.*''ORDER_DEFAULT''\)).*\n?"
    known = f"regexp_replace(regexp_replace(_dm, '{unknown}', '', 'g'), '{LIST}', 'LIST(', 'g')"
    # The way of a LIST is its ORDER BY, or else its FILTER. A filter that only drops NULLs, as Ibis
    # writes, shifts the pairs even under an ORDER BY.
    order = r"( ORDER BY .*? NULLS \w+\))( FILTER \(WHERE \([^()]* IS NOT NULL\)\))?"
    way = rf"(?s)^.*?(?:{order}|( FILTER \({BALANCED}\))|\n|$).*"
    way = rf"regexp_replace(_dm_list, '{way}', '\1\2\3')"
    ways = f"list_transform(string_split(_dm, 'LIST(')[2:], lambda _dm_list: {way})"
    has_other = r"regexp_replace(_dm, '.*LIST\(.*|\n', '', 'g') <> ''"
    shown = "replace(rtrim(_dm, chr(10)), chr(10), ', ')"
    problem = case(
        ("NOT contains(_dm, 'LIST(')", "NULL"),
        ("contains(_dm, 'LIST(DISTINCT ')", literal(DISTINCT)),
        (f"list_unique({ways}) > 1", message(UNLIKE, shown)),
        (f"NOT contains(_dm, ' ORDER BY ') AND {has_other}", message(UNGATHERED, shown)),
    )
    each = f"list_transform(string_split({groups}, chr(1)), lambda _dm: {known})"
    found = f"list_any_value({each}.list_transform(lambda _dm: {problem}))"
    # The usual calls are passed at once, since DuckDB 1.x runs the lambdas for every row.
    usual = r"[^(]*|(list\(\w+\)|list_value\(|NULL|[\s,)\x01])*"
    return case((f"NOT regexp_full_match({groups}, '{usual}')", found))


def legible(sql: str, passed: Mapping[Parameter, Parameter]) -> str:
    """SQL that names a list of lists, kept so that DuckDB 1.x still spells [LIST(a), LIST(b)] out.

    It shares no work between the branches of a CASE. With no flat list, a call has no points.
    """
    if not any(p.kind in STACKED for p in passed):
        return sql
    flat = next(p for p in passed if p.kind not in STACKED)
    return case((f"{flat.name} IS NOT NULL", sql))


def problem(passed: Mapping[Parameter, Parameter]) -> str:
    """`passed` names the macro's parameter that holds each of the metric's."""

    def groups(*each: Iterable[Parameter]) -> str:
        return " || chr(1) || ".join(spellings(passed[p] for p in group) for group in each)

    def is_nested(parameter: Parameter) -> str:
        return f"{type_of(parameter)} LIKE '%]%]'"

    def is_gathered(parameter: Parameter, of: str = "") -> str:
        return rf"regexp_matches(alias({parameter.name}), '^(CAST\()?{LIST}{of}')"

    points = [p for p in passed if p.kind in PAIRED]
    lead, kinds = points[0], {p.kind: p for p in passed}
    alike = groups([*points, *(p for p in passed if p.kind in (Kind.GRID, Kind.TIMES))])
    if Kind.GRID in kinds:
        alike = case((is_nested(lead), groups(points)), otherwise=alike)
    if HISTORY in passed:
        alike = case((is_passed(HISTORY), groups(points, [HISTORY, ORDER_BY])), otherwise=alike)
    if not (levels := kinds.get(Kind.QUANTILES)):
        return unpaired(alike)
    forecasts = kinds[Kind.FORECASTS]
    # One LIST of lists runs over the levels.
    by_level = f"{is_nested(forecasts)} AND {is_gathered(forecasts)}"
    by_point = f"{is_gathered(lead)} OR {is_gathered(forecasts, 'list_value[(][^()]*,')}"
    by_row = " AND ".join(map(is_gathered, (levels, forecasts)))
    return case(
        (f"{is_gathered(lead)} AND {by_row}", literal(ROW_FOR_EACH_LEVEL)),
        (f"{by_level} AND NOT ({by_row}) AND ({by_point})", literal(LIST_FOR_EACH_POINT)),
        otherwise=unpaired(case((by_level, groups([forecasts, levels])), otherwise=alike)),
    )
