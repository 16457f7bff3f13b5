"""The order guard: a list whose order matters is scored only if it is shown to be in order.

1. It is a LIST(... ORDER BY ...) or a constant, directly or under a name.
2. The statement gathers no list without an order.
3. One thread reads the rows in stored order.
"""

from collections.abc import Mapping

from ...language.metric import Metric
from ...language.parameters import HISTORY, ORDER_BY, PAIRED, Parameter
from ...quoting import literal
from ..marks import ROW_GROUP, WARN_UDF, Engine
from ..text import CALLER, PRIVATE, Macro, Scope, call, case, private, shared
from . import statement
from .pairing import BALANCED, LIST, spellings
from .types import is_passed

_REFUSAL = (
    "the order of {0} matters, and DuckDB may reorder the rows of a LIST that has no ORDER BY."
    " With ds for the time, "
)
_IN_THE_CALL = _REFUSAL + (
    "write {1}_agg({2}, order_by := ds) or {1}({3}, order_by := LIST(ds)),"
    " or give each LIST an ORDER BY ds"
)
_OF_HISTORY = _REFUSAL + "write history := LIST({2} ORDER BY ds)"
_ELSEWHERE = _REFUSAL + "pass order_by, or give each LIST in the statement an ORDER BY ds"


def _size(parameter: Parameter) -> str:
    return f"len(TRY_CAST({parameter.name} AS DOUBLE[]))"


_OF_A_HISTORY = [f"alias({HISTORY.name})", _size(HISTORY), "NULL"]


def in_list_form(passed: Mapping[Parameter, Parameter]) -> list[str]:
    """`passed` names the macro's parameter that holds each of the metric's."""
    if ORDER_BY not in passed:
        return []
    points = [p for p in passed if p.kind in PAIRED]
    seen = [spellings(points), _size(points[0]), spellings(p for p in passed if p.required)]
    if HISTORY in passed:
        pairs = zip(_OF_A_HISTORY, seen, strict=True)
        seen = [case((is_passed(HISTORY), a), otherwise=b) for a, b in pairs]
    # In brackets, order_by is never left out, so only a LIST(ds) in the call skips the guard.
    problem = private("unordered", f"[{ORDER_BY.name}]", CALLER, *seen)
    return [case((f"NOT {is_passed(ORDER_BY)}", problem))]


def in_aggregate_form(metric: Metric) -> list[str]:
    if HISTORY not in metric.parameters:
        return []
    # Inside an aggregate, a subquery does not keep the caller from reusing the score's alias.
    problem = call("any_value", private("unordered", HISTORY.name, CALLER, *_OF_A_HISTORY))
    return [case((is_passed(HISTORY, aggregate=True), problem))]


def guard(engine: Engine) -> Macro:
    """Its `arguments` are those that the advice repeats, or NULL if the list is a history."""
    warned = "false"
    if engine == "numpy":
        once = "current_query_id() || ' ' || get_current_timestamp()"
        warned = f"{call(WARN_UDF, once)} IS NOT NULL"
    is_named = "list_has_all(coalesce(_dm['facts']['ordered'], []), _dm['names'])"
    verdict = case(
        (f"_dm['facts']['tidy'] OR {is_named}", "false"),
        # DuckDB 1.x leaves uncommitted rows out of a table's size, so the list's counts too.
        (f"_dm['facts']['small'] AND _dm['size'] <= {ROW_GROUP}", warned),
        otherwise="true",
    )
    # In a correlated subquery, DuckDB 1.x loses the name of a field that is just a macro's call.
    facts, names = statement.facts("size"), names_in("spellings")
    seen = f"{{'facts': coalesce({facts}), 'names': coalesce({names}), 'size': size}}"
    judged = case(("size > 1", f"list_transform([{seen}], lambda _dm: {verdict})[1]"))
    body = case((judged, refusal(CALLER, "coalesce(arguments, spellings)", "arguments IS NULL")))
    parameters = ["wanted", CALLER, "spellings", "size", "arguments"]
    return Macro(PRIVATE + "unordered", parameters, body, notes=__doc__, skippable=True)


@shared
def names_in(spellings: str) -> str:
    """The names that arguments take their lists from. A bare LIST counts as one that none has."""
    ordered = rf"'{LIST}{BALANCED} NULLS \w+\)(?: FILTER \({BALANCED}\))?'"
    number = r"-?\d[\d.e+-]*\b"
    noise = rf'\bNULL\b| AS [A-Z]+(?:\(.*?\))?|[\w"]+\((?:{number})?|(?:\[|, ){number}'
    rest = f"regexp_replace({spellings}, {ordered}, '', 'g')"
    rest = rf"regexp_replace({rest}, '\b((?:list|array_agg|flatten)\()|{noise}', '\1,', 'g')"
    return rf"regexp_extract_all(lower({rest}), '[^\s,()\[\]](?:[^\n,)\[\]]*[^\s,)\[\]])?')"


@shared
def refusal(caller: str, spellings: str, is_history: str) -> str:
    """The advice repeats the call where its lists are plain LISTs, as the result then runs."""

    def advice(known: dict[str, str]) -> str:
        lists = known["lists"]
        is_odd = rf"regexp_matches({lists}, 'FILTER|ORDER BY|#|slice|\[\]')"
        is_odd += f" OR split_part({lists}, '(', 1) NOT IN ('list', 'array_agg')"
        words = case(
            (is_odd, literal(_ELSEWHERE)),
            (known["is_history"], literal(_OF_HISTORY)),
            otherwise=literal(_IN_THE_CALL),
        )
        columns = rf"regexp_replace({lists}, '(?m)^{LIST}(.*)\)$', '\1', 'g')"
        first = f"split_part({lists}, chr(10), 1)"
        text = call("format", words, first, known["caller"], columns, lists)
        return f"replace({text}, chr(10), ', ')"

    quoted = rf"""regexp_replace({spellings}, '\((\w+(?: \w+)+)\)', '("\1")', 'g')"""
    values = {"caller": caller, "lists": quoted, "is_history": is_history}
    return Scope("_advice").let(values, advice)
