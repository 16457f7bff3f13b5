"""Lists that are gathered in a call must hold the same rows in the same order.

`alias(argument)` gives an argument as DuckDB spells it, with its DISTINCT, ORDER BY and FILTER. A
window is spelled # and a number. So, on DuckDB 1.x, is any expression around a list.
"""

from collections.abc import Iterable, Mapping

from ...language.parameters import HISTORY, ORDER_BY, PAIRED, Kind, Parameter
from ...quoting import literal
from ..text import PRIVATE, Macro, case, private
from .types import is_passed, type_of

_DEEPEST = 12  # pairs of brackets within one LIST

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


def gathered(ending: str = "") -> str:
    """A pattern for a whole LIST(...) that has this at the end of its brackets."""
    plain = "[^()]|''[^'']*''"
    inside = rf"' || repeat('(?:{plain}|\(', {_DEEPEST}) || repeat('\))*', {_DEEPEST}) || '"
    return rf"'\b(?:list|array_agg)\({inside}{ending}\)(?: FILTER \({inside}\))?'"


def spellings(parameters: Iterable[Parameter]) -> str:
    return f"[{', '.join(f'alias({p.name})' for p in parameters)}]"


def problems(passed: Mapping[Parameter, Parameter]) -> list[str]:
    """`passed` names the macro's parameter that holds each of the metric's."""

    def unpaired(*parameters: Parameter) -> str:
        return private("unpaired", spellings(passed[p] for p in parameters))

    def is_nested(parameter: Parameter) -> str:
        return f"{type_of(parameter)} LIKE '%]%]'"

    def is_gathered(parameter: Parameter, of: str = "") -> str:
        return rf"regexp_matches(alias({parameter.name}), '^(CAST\()?(list|array_agg)\({of}')"

    points = [p for p in passed if p.kind in PAIRED]
    lead, kinds = points[0], {p.kind: p for p in passed}
    if grid := kinds.get(Kind.GRID):
        return [case((is_nested(lead), unpaired(*points)), otherwise=unpaired(*points, grid))]
    if HISTORY in passed:
        apart = f"coalesce({unpaired(*points)}, {unpaired(HISTORY, ORDER_BY)})"
        found = case((is_passed(HISTORY), apart), otherwise=unpaired(*points, ORDER_BY))
    else:
        found = unpaired(*points, *passed.keys() & {ORDER_BY})
    if levels := kinds.get(Kind.QUANTILES):
        forecasts = kinds[Kind.FORECASTS]
        # One LIST of lists runs over the levels.
        by_level = f"{is_nested(forecasts)} AND {is_gathered(forecasts)}"
        by_point = f"{is_gathered(lead)} OR {is_gathered(forecasts, 'list_value[(][^()]*,')}"
        by_row = " AND ".join(map(is_gathered, (forecasts, levels)))
        found = case(
            (f"{by_row} AND {is_gathered(lead)}", literal(ROW_FOR_EACH_LEVEL)),
            (f"{by_level} AND NOT {by_row} AND ({by_point})", literal(LIST_FOR_EACH_POINT)),
            (by_level, unpaired(forecasts, levels)),
            otherwise=found,
        )
    return [found]


def helpers() -> list[Macro]:
    # How a list is gathered: its ORDER BY, or else its FILTER. A filter that only drops the list's
    # own NULLs, as Ibis writes, shifts the pairs even under an ORDER BY.
    ways = rf"""list_distinct(list_transform(regexp_extract_all(_dm, {gathered()}),
      lambda _dm_list: regexp_replace(_dm_list, '(?s)^.*?(?:( ORDER BY .* NULLS \w+\))'
        || '(?:( FILTER .* IS NOT NULL\)\))| FILTER .*)?|( FILTER \(WHERE .*))?$', '\1\2\3')))"""
    # DuckDB 1.x respells LIST(x ORDER BY x), which then tells no more than a window.
    unknown = r"(^|\n)(CAST\()?(#|NULL\b|list_sort\(.*''ORDER_DEFAULT''\)).*"
    verdict = rf"""CASE
    WHEN regexp_matches(_dm, '\b(list|array_agg)\(DISTINCT ') THEN {literal(DISTINCT)}
    WHEN len({ways}) > 1 THEN format({literal(UNLIKE)}, replace(trim(_dm, chr(10)), chr(10), ', '))
    WHEN NOT contains(_dm, ' ORDER BY ') AND regexp_matches(_dm, '\b(list|array_agg)\(')
      AND regexp_matches(regexp_replace(_dm, '.*\b(list|array_agg)\(.*', '', 'g'), '.')
    THEN format({literal(UNGATHERED)}, replace(trim(_dm, chr(10)), chr(10), ', ')) END"""
    known = (
        f"regexp_replace(list_aggregate(spellings, 'string_agg', chr(10)), '{unknown}', '', 'g')"
    )
    body = f"list_transform([{known}], lambda _dm: {verdict})[1]"
    return [Macro(PRIVATE + "unpaired", ["spellings"], body)]
