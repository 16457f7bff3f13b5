"""The order guard: a list whose order matters is scored only if it is shown to be in order.

1. It is a LIST(... ORDER BY ...) or a constant, directly or under a name.
2. The statement gathers no list without an order.
3. One thread reads the rows in stored order.
"""

from collections.abc import Mapping

from ...language.metric import Metric
from ...language.parameters import HISTORY, ORDER_BY, PAIRED, Parameter
from ..engines import Engine
from ..text import PRIVATE, Macro, call, case, message, private
from . import pairing, statement
from .statement import ROW_GROUP
from .types import is_passed

WARN_UDF = PRIVATE + "warn"
WARNING = (
    "A metric that needs its rows in order was given a LIST(x) without one, so it takes them as"
    f" they are stored. That is refused once a table passes {ROW_GROUP:,} rows. Write, for example,"
    " ts_mase_agg(y, f, 7, ds) or ts_mase(LIST(y), LIST(f), 7, order_by := LIST(ds))."
)
_REFUSAL = (
    "the order of {0} matters, and DuckDB may reorder the rows of a LIST that has no ORDER BY."
)
_OF_POINTS = (
    f"{_REFUSAL} With ds for the time, write {{1}}_agg({{2}}, order_by := ds) or"
    " {1}({3}, order_by := LIST(ds)), or give each LIST an ORDER BY ds"
)
_OF_HISTORY = f"{_REFUSAL} With ds for the time, gather the history as LIST({{1}} ORDER BY ds)"


def in_list_form(metric: Metric, passed: Mapping[Parameter, Parameter]) -> list[str]:
    """`passed` names the macro's parameter that holds each of the metric's."""
    found = pairing.problems(passed)
    if ORDER_BY not in passed:
        return found
    points = [p for p in passed if p.kind in PAIRED]
    required = pairing.spellings(p for p in passed if p.required)
    lists, size = pairing.spellings(points), _size(points[0])
    refusal = private("order_refusal", "caller", required)
    if HISTORY in passed:
        pairs = (pairing.spellings([HISTORY]), lists), (_size(HISTORY), size), (_history(), refusal)
        lists, size, refusal = (case((is_passed(HISTORY), a), otherwise=b) for a, b in pairs)
    unordered = case((private("unordered", lists, size), refusal))
    return [*found, case((f"NOT {is_passed(ORDER_BY)}", unordered))]


def in_aggregate_form(metric: Metric) -> list[str]:
    if HISTORY not in metric.parameters:
        return []
    unordered = private("unordered", pairing.spellings([HISTORY]), _size(HISTORY))
    # Inside an aggregate, a subquery does not keep the caller from reusing the score's alias.
    problem = call("any_value", case((unordered, _history())))
    return [case((is_passed(HISTORY, aggregate=True), problem))]


def _size(parameter: Parameter) -> str:
    return f"len(TRY_CAST({parameter.name} AS DOUBLE[]))"


def _history() -> str:
    return private("history_refusal", f"alias({HISTORY.name})")


def helpers(engine: Engine) -> list[Macro]:
    # The arguments without their ordered lists, their constants and the names of functions.
    rest = rf"""regexp_replace(regexp_replace(list_aggregate(spellings, 'string_agg', ','),
    {pairing.gathered(" NULLS (?:FIRST|LAST)")}, '', 'g'),
    '\b(list|array_agg|flatten)(\()|\bNULL\b| AS [A-Z]+(\(.*?\))?|[\w"]+(\()(-?\d[\d.e+-]*\b)?'
      || '|(?:\[|, )-?\d[\d.e+-]*\b', '\1\2,', 'g')"""
    names = rf"regexp_extract_all(lower({rest}), '[^\s,()\[\]](?:[^,)\[\]]*[^\s,)\[\]])?')"
    warned = "false"
    if engine == "numpy":
        once = "current_query_id() || ' ' || get_current_timestamp()"
        warned = f"{call(WARN_UDF, once)} IS NOT NULL"
    # The size of a table leaves out rows that are not yet committed, so the list's counts too.
    verdict = f"""CASE
    WHEN _dm['facts']['tidy'] OR list_has_all(_dm['facts']['ordered'], _dm['names']) THEN false
    WHEN _dm['facts']['small'] AND _dm['size'] <= {ROW_GROUP} THEN {warned} ELSE true END"""
    seen = f"{{'names': {names}, 'size': size, 'facts': {private('statement', 'size')}}}"
    judged = f"list_transform([{seen}], lambda _dm: {verdict})[1]"
    unordered = case((f"{names} = []", "false"), ("size > 1", judged))
    lists = "list_aggregate(spellings, 'string_agg', ', ')"
    of_points = message(_OF_POINTS, "spellings[1]", "name", _ungathered(lists), lists)
    column = f"coalesce(nullif({_ungathered('spelling')}, spelling), '...')"
    return [
        *pairing.helpers(),
        *statement.helpers(),
        Macro(PRIVATE + "unordered", ["spellings", "size"], unordered),
        Macro(PRIVATE + "order_refusal", ["name", "spellings"], of_points),
        Macro(PRIVATE + "history_refusal", ["spelling"], message(_OF_HISTORY, "spelling", column)),
    ]


def _ungathered(spelling: str) -> str:
    """With each LIST(x) as x."""
    return rf"regexp_replace({spelling}, '\b(?:list|array_agg)\(([^()]*)\)', '\1', 'g')"
