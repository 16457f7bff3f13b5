"""How SQL looks at SQL: through DuckDB's own parser and planner, which both answer in JSON."""

from ...metrics import METRICS
from ...quoting import literal
from ..marks import ANOFOX_PREFIX
from ..text import case, message, shared

_COMMENT = r"--[^\n]*|/\*.*?\*/"
_NAME = r'(?:"[^"]*"|[^\s"(;])+'
_START = rf"(?is)^(?:\s|{_COMMENT})*"
# The parser serialises only queries, so a statement that holds one is cut down to it.
_TO_QUERY = {
    rf"(?s)^CREATE (?:TEMP )?VIEW {_NAME}( \(.*?\))? AS (.*?);\s*$": r"FROM (\2) v\1",
    rf"{_START}(?:(COPY\b.*\))\s*TO\s*['?$]|(EXECUTE\s+{_NAME})).*": r"\1\2",
    rf"""{_START}(?:CREATE|INSERT|COPY|EXPLAIN|SET)\b(?:{_COMMENT}|'[^']*'|"[^"]*"|.)*?"""
    rf"((?:[(\s]|{_COMMENT})*\b(?:SELECT|WITH|FROM|VALUES)\b)": r"\1",
    r"(?i)^EXECUTE": "FROM",
}
_COMPACT = "skip_null := true, skip_empty := true"


def has_order(node: str) -> str:
    """Of an aggregate or a window, in a tree or a plan."""
    return f"true IN json_exists({node}, ['$.order_bys.orders', '$.orders', '$.arg_orders'])"


@shared
def tree(statement: str) -> str:
    """The syntax tree of the query in a statement, in lower case."""
    # DuckDB 1.x spells a relation over a frame with addresses, which its parser cannot read.
    query = rf"regexp_replace({statement}::VARCHAR, '_scan\(0x[\w, ]+\)', '_scan()', 'g')"
    for old, new in _TO_QUERY.items():
        query = f"regexp_replace({query}, {literal(old)}, {literal(new)})"
    # DuckDB 1.x parses LIST(x ORDER BY x) as list_sort(LIST(x)).
    old, new = (
        r'"list_sort",("children":\[\{[^{]*"function_name":)"list"',
        r'"list","orders":1,\1"+"',
    )
    return f"regexp_replace(lower(json_serialize_sql({query}, {_COMPACT})), '{old}', '{new}', 'g')"


@shared
def plan_gathers(statement: str) -> str:
    """Whether a statement's plan gathers numbers into a list with no order; NULL with no plan."""
    bare = (
        "coalesce(node->>'name', node->>'$.qname.path[#-1]') IN ('list', 'array_agg')"
        f" AND NOT {has_order('node')} AND NOT contains(node->'return_type', 'VARCHAR')"
    )
    plan = f"json_serialize_plan({statement}::VARCHAR, {_COMPACT})"
    nodes = f"json_extract({plan}, '$..expressions[*]')"
    return f"list_bool_or(list_transform({nodes}, lambda node: ({bare}) IS TRUE))"


@shared
def has_at_least(path: str, size: str) -> str:
    """Unlike the catalogue, 2.0's planner counts uncommitted rows. Its larger side comes first.

    That call is text within another, as 2.0 ignores the names of arguments in an old file format.
    """
    plan = "json_serialize_plan('SELECT 1 FROM range({1}), {0}', optimize := true)"
    is_first = f"""FROM range(({plan} LIKE '%"seq_scan"%"value":{{1}}%')::INT)"""
    probe = message(is_first, f"replace({path}, chr(39), chr(39) || chr(39))", size)
    return f"""json_serialize_plan({probe}) LIKE '%"value":1%'"""


@shared
def hides_sql(name: str) -> str:
    """Whether a function may run SQL that no tree shows: a user's macro, or the likes of query().

    Reading duckdb_functions() is slow, so the planner is given a call, and its complaint is read.
    """

    def complains(call: str, complaint: str, function: str = name) -> str:
        return f"contains(json_serialize_plan(format('SELECT {call}', {function})), '{complaint}')"

    built_in = literal(" ".join(["", *(m.name for m in METRICS.values() if m.builtin), ""]))
    metric = f"regexp_replace({name}, '^{ANOFOX_PREFIX}|_agg$', '', 'g')"
    twin = f"replace({name} || '_agg', '_agg_agg', '')"  # which a user's own metric has
    return case(
        (rf"regexp_full_match({name}, '\W+|list|if|unnest|unlist')", "false"),
        (f"contains({built_in}, ' ' || {metric} || ' ')", "false"),
        (f"{name} IN ('query', 'query_table', 'json_execute_serialized_sql')", "true"),
        (f"starts_with({name}, 'ts_')", complains('"{}"()', "not exist", twin)),
        (complains('system.main."{}"()', "table function"), "false"),
        otherwise=complains('system.main."{}"() OVER ()', "not exist"),
    )
