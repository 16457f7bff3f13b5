"""The order guard: a list whose order matters is scored only if it is shown to be in order.

1. It is a LIST(... ORDER BY ...) or a constant, directly or under a name.
2. The statement gathers no list without an order.
3. One thread reads the rows in stored order.
"""

from collections.abc import Mapping

from ...language.metric import Metric
from ...language.parameters import HISTORY, ORDER_BY, PAIRED, Parameter
from ..engines import Engine
from ..text import CALLER, PRIVATE, Macro, call, case, message, private, shared
from . import pairing, statement
from .pairing import BALANCED, LIST, spellings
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
    lists, size = spellings(points), _size(points[0])
    refusal = points_refusal(CALLER, spellings(p for p in passed if p.required))
    if HISTORY in passed:
        history = spellings([HISTORY])
        pairs = (history, lists), (_size(HISTORY), size), (history_refusal(history), refusal)
        lists, size, refusal = (case((is_passed(HISTORY), a), otherwise=b) for a, b in pairs)
    unordered = case((private("unordered", lists, size), refusal))
    return [*found, case((f"NOT {is_passed(ORDER_BY)}", unordered))]


def in_aggregate_form(metric: Metric) -> list[str]:
    if HISTORY not in metric.parameters:
        return []
    # Inside an aggregate, a subquery does not keep the caller from reusing the score's alias.
    problem = call("any_value", private("unordered_history", HISTORY.name))
    return [case((is_passed(HISTORY, aggregate=True), problem))]


def helpers(engine: Engine) -> list[Macro]:
    warned = "false"
    if engine == "numpy":
        once = "current_query_id() || ' ' || get_current_timestamp()"
        warned = f"{call(WARN_UDF, once)} IS NOT NULL"
    verdict = case(
        ("_dm['tidy'] OR list_has_all(_dm['ordered'], _dm['names'])", "false"),
        # The size of a table leaves out rows that are not yet committed, so the list's counts too.
        (f"_dm['small'] AND _dm['size'] <= {ROW_GROUP}", warned),
        otherwise="true",
    )
    names = names_in("spellings")
    seen = f"struct_insert({statement.facts('size')}, names := {names}, size := size)"
    judged = f"list_transform([{seen}], lambda _dm: {verdict})[1]"
    unordered = case((f"len({names}) = 0", "false"), ("size > 1", judged))
    history = spellings([HISTORY])
    of_history = case((private("unordered", history, _size(HISTORY)), history_refusal(history)))
    return [
        Macro(PRIVATE + "unordered", ["spellings", "size"], unordered, notes=__doc__),
        Macro(PRIVATE + "unordered_history", [HISTORY.name], of_history),
    ]


@shared
def names_in(spellings: str) -> str:
    """The names that arguments take their lists from. A bare LIST counts as one that none has."""
    ordered = rf"'{LIST}{BALANCED} NULLS \w+\)(?: FILTER \({BALANCED}\))?'"
    number = r"-?\d[\d.e+-]*\b"
    noise = rf'\bNULL\b| AS [A-Z]+(?:\(.*?\))?|[\w"]+\((?:{number})?|(?:\[|, ){number}'
    rest = f"regexp_replace({spellings}, {ordered}, '', 'g')"
    rest = rf"regexp_replace({rest}, '\b((?:list|array_agg|flatten)\()|{noise}', '\1,', 'g')"
    return rf"regexp_extract_all(lower({rest}), '[^\s,()\[\]](?:[^\n,)\[\]]*[^\s,)\[\]])?')"


def _ungathered(spelling: str) -> str:
    """With each LIST(x) as x."""
    return rf"regexp_replace({spelling}, '{LIST}([^()]*)\)', '\1', 'g')"


@shared
def points_refusal(caller: str, spellings: str) -> str:
    lists = f"replace({spellings}, chr(10), ', ')"
    first = f"split_part({spellings}, chr(10), 1)"
    return message(_OF_POINTS, first, caller, _ungathered(lists), lists)


@shared
def history_refusal(spelling: str) -> str:
    column = f"coalesce(nullif({_ungathered(spelling)}, {spelling}), '...')"
    return message(_OF_HISTORY, spelling, column)


def _size(parameter: Parameter) -> str:
    return f"len(TRY_CAST({parameter.name} AS DOUBLE[]))"
