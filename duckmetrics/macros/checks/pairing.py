"""Lists that are gathered in a call must hold the same rows in the same order.

`alias(argument)` gives an argument as DuckDB spells it, with its DISTINCT, ORDER BY and FILTER. A
window is spelled # and a number. So, on DuckDB 1.x, is any expression around a list.
"""

from collections.abc import Iterable, Mapping

from ...language.parameters import HISTORY, ORDER_BY, PAIRED, Kind, Parameter
from ...quoting import literal
from ..text import call, case, message, shared
from .types import is_passed, type_of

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
def ways_gathered(spellings: str) -> str:
    """For each LIST its ORDER BY, or else its FILTER.

    A filter that only drops NULLs, as Ibis writes, shifts the pairs even under an ORDER BY.
    """
    order = r"( ORDER BY .*? NULLS \w+\))( FILTER \(WHERE \([^()]* IS NOT NULL\)\))?"
    way = rf"'(?s)^.*?(?:{order}|( FILTER \({BALANCED}\))|\n|$).*'"
    lists = f"string_split_regex({spellings}, '{LIST}')[2:]"
    return rf"list_transform({lists}, lambda _dm: regexp_replace(_dm, {way}, '\1\2\3'))"


@shared
def unpaired(spellings: str) -> str:
    """The problem with lists that may not hold the same rows in the same order."""
    # DuckDB 1.x respells LIST(x ORDER BY x), which then tells no more than a window does.
    unknown = r"(?m)^(CAST\()?(#|NULL\b|list_sort\(.*''ORDER_DEFAULT''\)).*"
    known = f"regexp_replace({spellings}, '{unknown}', '', 'g')"
    shown = f"replace(replace({spellings}, chr(10) || 'NULL', ''), chr(10), ', ')"
    plain = r"'(list\(\w+\)\s*)+(NULL\s*)*'"  # the usual case, at once
    others = f"regexp_replace({known}, '.*{LIST}.*|\\n', '', 'g')"
    return case(
        (f"regexp_full_match({spellings}, {plain})", "NULL"),
        (f"NOT regexp_matches({known}, '{LIST}')", "NULL"),
        (f"contains(replace({known}, 'array_agg', 'list'), 'list(DISTINCT ')", literal(DISTINCT)),
        (f"list_unique({ways_gathered(known)}) > 1", message(UNLIKE, shown)),
        (f"NOT contains({known}, ' ORDER BY ') AND {others} <> ''", message(UNGATHERED, shown)),
    )


def problems(passed: Mapping[Parameter, Parameter]) -> list[str]:
    """`passed` names the macro's parameter that holds each of the metric's."""

    def among(*parameters: Parameter) -> str:
        return unpaired(spellings(passed[p] for p in parameters))

    def is_nested(parameter: Parameter) -> str:
        return f"{type_of(parameter)} LIKE '%]%]'"

    def is_gathered(parameter: Parameter, of: str = "") -> str:
        return rf"regexp_matches(alias({parameter.name}), '^(CAST\()?{LIST}{of}')"

    points = [p for p in passed if p.kind in PAIRED]
    lead, kinds = points[0], {p.kind: p for p in passed}
    if grid := kinds.get(Kind.GRID):
        return [case((is_nested(lead), among(*points)), otherwise=among(*points, grid))]
    if HISTORY in passed:
        apart = f"coalesce({among(*points)}, {among(HISTORY, ORDER_BY)})"
        found = case((is_passed(HISTORY), apart), otherwise=among(*points, ORDER_BY))
    else:
        found = among(*points, *passed.keys() & {ORDER_BY})
    if levels := kinds.get(Kind.QUANTILES):
        forecasts = kinds[Kind.FORECASTS]
        # One LIST of lists runs over the levels.
        by_level = f"{is_nested(forecasts)} AND {is_gathered(forecasts)}"
        by_point = f"{is_gathered(lead)} OR {is_gathered(forecasts, 'list_value[(][^()]*,')}"
        by_row = " AND ".join(map(is_gathered, (forecasts, levels)))
        found = case(
            (f"{by_row} AND {is_gathered(lead)}", literal(ROW_FOR_EACH_LEVEL)),
            (f"{by_level} AND NOT ({by_row}) AND ({by_point})", literal(LIST_FOR_EACH_POINT)),
            (by_level, among(forecasts, levels)),
            otherwise=found,
        )
    return [found]
