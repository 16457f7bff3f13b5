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
    " With ds for the time, "
)
_IN_THE_CALL = _REFUSAL + (
    "write {1}_agg({2}, order_by := ds) or {1}({3}, order_by := LIST(ds)),"
    " or give each LIST an ORDER BY ds"
)
_OF_HISTORY = _REFUSAL + "write history := LIST({1} ORDER BY ds)"
_ELSEWHERE = _REFUSAL + "write LIST(... ORDER BY ds) for each list that the statement gathers"


def in_list_form(metric: Metric, passed: Mapping[Parameter, Parameter]) -> list[str]:
    """`passed` names the macro's parameter that holds each of the metric's."""
    found = pairing.problems(passed)
    if ORDER_BY not in passed:
        return found
    points = [p for p in passed if p.kind in PAIRED]
    texts = [spellings(points), spellings(p for p in passed if p.required), _size(points[0])]
    has_history = is_passed(HISTORY) if HISTORY in passed else "false"
    if HISTORY in passed:
        others = [spellings([HISTORY]), spellings([HISTORY]), _size(HISTORY)]
        texts = [case((has_history, a), otherwise=b) for a, b in zip(others, texts, strict=True)]
    lists, arguments, size = texts
    # In brackets, order_by is never left out, so only a LIST(ds) in the call skips the guard.
    is_unordered = private("unordered", f"[{ORDER_BY.name}]", lists, size)
    unordered = case((is_unordered, refusal(CALLER, arguments, has_history)))
    return [*found, case((f"NOT {is_passed(ORDER_BY)}", unordered))]


def in_aggregate_form(metric: Metric) -> list[str]:
    if HISTORY not in metric.parameters:
        return []
    # Inside an aggregate, a subquery does not keep the caller from reusing the score's alias.
    history = spellings([HISTORY])
    unordered = private("unordered", HISTORY.name, history, _size(HISTORY))
    problem = call("any_value", case((unordered, refusal(CALLER, history, "true"))))
    return [case((is_passed(HISTORY, aggregate=True), problem))]


def helpers(engine: Engine) -> list[Macro]:
    warned = "false"
    if engine == "numpy":
        once = "current_query_id() || ' ' || get_current_timestamp()"
        warned = f"{call(WARN_UDF, once)} IS NOT NULL"
    verdict = case(
        ("_dm['facts']['tidy'] OR list_has_all(_dm['facts']['ordered'], _dm['names'])", "false"),
        # The size of a table leaves out rows that are not yet committed, so the list's counts too.
        (f"_dm['facts']['small'] AND _dm['size'] <= {ROW_GROUP}", warned),
        otherwise="true",
    )
    names = names_in("spellings")
    # In a correlated subquery, DuckDB 1.x loses the name of a field that is just a macro's call.
    facts = statement.facts("size")
    seen = f"{{'facts': coalesce({facts}), 'names': coalesce({names}), 'size': size}}"
    judged = f"list_transform([{seen}], lambda _dm: {verdict})[1]"
    unordered = case((f"len({names}) = 0", "false"), ("size > 1", judged))
    parameters = ["wanted", "spellings", "size"]
    return [Macro(PRIVATE + "unordered", parameters, unordered, notes=__doc__, skippable=True)]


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
    first = f"split_part({spellings}, chr(10), 1)"
    quoted = rf"""regexp_replace({spellings}, '\((\w+(?: \w+)+)\)', '("\1")', 'g')"""
    lists = f"replace({quoted}, chr(10), ', ')"
    columns = rf"regexp_replace({lists}, '{LIST}({BALANCED})\)', '\1', 'g')"
    is_plain = f"regexp_matches({spellings}, '^{LIST}')"
    is_plain += rf" AND NOT regexp_matches({spellings}, 'FILTER|ORDER BY|#|slice|\[\]')"
    return case(
        (f"NOT ({is_plain})", message(_ELSEWHERE, first)),
        (is_history, message(_OF_HISTORY, first, columns)),
        otherwise=message(_IN_THE_CALL, first, caller, columns, lists),
    )


def _size(parameter: Parameter) -> str:
    return f"len(TRY_CAST({parameter.name} AS DOUBLE[]))"
