"""The order guard: a scale is never taken from a list that DuckDB may have scrambled.

A macro can see how its arguments were spelled, and the text of the running statement. From those
it tells whether a list is a bare LIST(x), and whether one thread reads its rows in stored order.
Whatever it cannot tell is refused.
"""

from collections.abc import Iterable

from ...quoting import literal
from ..engines import Engine
from ..text import INFINITY, PRIVATE, Macro, call, case, private
from .outline import let
from .statement import ROW_GROUP, STATEMENT, names_in

WARN_UDF = PRIVATE + "warn"
ADVICE = (
    "Write ts_mase(LIST(y ORDER BY ds), LIST(f ORDER BY ds), 7),"
    " ts_mase(LIST(y), LIST(f), 7, order_by := LIST(ds)) or ts_mase_agg(y, f, 7, ds)."
)
WARNING = (
    "A scaled metric was given a bare LIST(x), so it takes the rows in the order they are stored."
    f" That is refused once a table passes {ROW_GROUP:,} rows. {ADVICE}"
)
REFUSAL = (
    "its scale depends on order, and DuckDB may have reordered the rows of this bare LIST(x)."
    f" {ADVICE}"
)
MIXED = "one LIST has an ORDER BY and another has none, so they may not pair up: order all or none"


def pairing_problem(names: Iterable[str]) -> str:
    """For arguments that must list the same rows in the same order."""
    return private("unpaired", call("concat_ws", "' '", *(f"alias({name})" for name in names)))


def order_problem(spelling: str, values: str) -> str:
    """For the list that gives a scale."""
    points = f"len({values})"
    return case(
        (f"{points} > 1", private("unordered", f"{points} <= {private('longest_bare', spelling)}"))
    )


def helpers(engine: Engine) -> list[Macro]:
    mixed = f"regexp_matches({_initials('spelling')}, 'O.*[la]([la]|$)|[la][la].*O')"
    # Gathered first, as a lambda may not hold a subquery.
    facts = f"{{'spelling': concat(spelling), 'statement': {STATEMENT}}}"
    longest = _longest_bare("_dm_facts['spelling']", "_dm_facts['statement']")
    verdict = case(("_dm_safe", _warning(engine)), ("NOT _dm_safe", literal(REFUSAL)))
    return [
        Macro(PRIVATE + "unpaired", ["spelling"], case((mixed, literal(MIXED)))),
        Macro(PRIVATE + "longest_bare", ["spelling"], let("_dm_facts", facts, longest)),
        Macro(PRIVATE + "unordered", ["safe"], let("_dm_safe", "safe", verdict)),
    ]


def _longest_bare(spelling: str, statement: str) -> str:
    """How long a list can be and still be in order; NULL unless it is a bare LIST(x)."""
    initials = _initials(spelling)
    bare = case(
        (f"{initials} = ''", f"list_has_any({names_in(spelling)}, {statement}['suspects'])"),
        otherwise=f"regexp_matches({initials}, '[la]([la]|$)')",
    )
    return case(
        (f"NOT {bare}", "NULL"),
        (f"NOT {statement}['plain']", "0"),
        ("current_setting('threads') = 1", INFINITY),
        # Not any length, as the size of a table leaves out rows that are not yet committed.
        (f"{statement}['small']", str(ROW_GROUP)),
        otherwise="0",
    )


def _warning(engine: Engine) -> str:
    """Warns, and is NULL."""
    if engine == "numpy":
        return call(WARN_UDF, "current_query_id() || ' ' || get_current_timestamp()")
    level = case(("version() LIKE 'v1.4.%'", "'warn'"), otherwise="'warning'")
    return f"write_log({literal(WARNING)}, level := {level})::VARCHAR"


def _initials(spelling: str) -> str:
    """An l or an a for each LIST or ARRAY_AGG in an argument, and an O for each ORDER BY."""
    # DuckDB 1.x respells LIST(x ORDER BY x).
    ordered = f"replace({spelling}, 'list_sort(list(', 'list( ORDER BY ')"
    wanted = r"\b(l)ist\(|\b(a)rray_agg\(| (O)RDER BY |$"
    return rf"regexp_replace({ordered}, '(?s).*?(?:{wanted})', '\1\2\3', 'g')"
