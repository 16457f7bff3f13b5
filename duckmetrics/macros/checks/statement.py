"""What the order guard learns from the running statement, as DuckDB's own parser reads it.

The statement and each view that it names become syntax trees, in JSON. Three facts come of them:

    ordered  the names that it gives to ordered lists or constants, and to nothing else
    tidy     whether it gathers no list without an order
    small    whether one thread reads its rows, in the order in which they are stored

The parser cannot see into a user's macro or a Python relation. There DuckDB's plan is asked, which
is slower, and is not to be had for most files and frames.
"""

from ...metrics import METRICS
from ...quoting import literal
from ..text import PRIVATE, Macro

ROW_GROUP = 122_880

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
_GATHERERS = ("list", "array_agg", "string_agg", "group_concat", "listagg", "json_group_array")
_GATHERS = f"""'"function_name":"({"|".join(_GATHERERS)})"'"""
_HAS_ORDER = "true IN json_exists({}, ['$.order_bys.orders', '$.orders', '$.arg_orders'])"

_PLAN_GATHERS = f"""list_transform([json_serialize_plan(text::VARCHAR, {_COMPACT})], lambda plan:
  CASE WHEN json_exists(plan, '$.plans[0]') THEN [] <> list_filter(
    json_extract(plan, '$..expressions[*]'), lambda node: NOT {_HAS_ORDER.format("node")}
      AND coalesce(node->>'name', node->>'$.qname.path[#-1]') IN {_GATHERERS[:2]}
      AND NOT contains(node->'return_type', 'VARCHAR'))
  END)[1]"""

# The parts of a node that name a column other than by an alias on its own expression. The first
# query of a set operation is one: it names the rows of the others.
_QUERY = '{"select_list": [{"class": "TEXT", "alias": "TEXT", "column_names": ["TEXT"]}]}'
_RENAMES = f"""{{"aliases": "JSON", "column_name_alias": "JSON", "rename_list": "JSON",
      "replace_list": [{{"key": "TEXT"}}], "left": {_QUERY}, "children": [{_QUERY}]}}"""
_REORDERS = (
    '"type":"(join|set_operation_node|recursive_cte_node|pivot|distinct_modifier)"'
    r'|"class":"(subquery|window)"|"sample":|cte_materialize_always|"group_sets":\[\[[^]]*\],'
)

_FACTS = rf"""(
WITH RECURSIVE _dm_trees(name, tree) AS (
  SELECT '', '"table_name":""'
  UNION
  SELECT lower(d.name), _duckmetrics_tree(text) FROM _dm_trees, (
    SELECT '', current_query()
    UNION ALL SELECT name, statement FROM duckdb_prepared_statements()
    UNION ALL SELECT view_name, coalesce(nullif(sql, ''), 'FROM arrow_scan()')
    FROM duckdb_views() WHERE NOT internal) d(name, text)
  WHERE contains(tree, '"table_name":' || lower(to_json(d.name)))),
_dm_nodes AS (
  SELECT *, node->>'type' AS kind, node->>'alias' AS alias, json_extract(node, CASE kind
    WHEN 'operator_cast' THEN '$.child' WHEN 'subquery' THEN '$.subquery.node.select_list[0]'
    WHEN 'array_slice' THEN '$.children[0]' ELSE '$' END) AS value,
    (value->>'function_name') IN {_GATHERERS} AS is_list, {_HAS_ORDER.format("value")} AS is_sorted,
    CASE WHEN (node->>'subquery_type') = 'scalar' THEN [alias, 'subquery']
      WHEN starts_with(node, '{{"class"') THEN [alias] END AS names,
    regexp_matches(node->'select_list', {_GATHERS}) AS selects_list
  FROM (SELECT *, unnest(json_extract(tree, '$..*')) AS node FROM _dm_trees WHERE tree[1] = '{{')),
_dm_marks AS (
  SELECT *, json_extract_string(value, '$..column_names[#-1]') AS columns, CASE
    WHEN is_list THEN is_sorted
    WHEN regexp_matches(value, {_GATHERS} || '|"class":"(star|positional_reference)"') THEN false
    WHEN NOT list_has_all(names, columns) THEN false
    WHEN columns = [] THEN (value->>'function_name') IN ('list_value', 'range', 'generate_series')
    END AS in_order
  FROM _dm_nodes),
_dm_totals AS (
  SELECT string_agg(DISTINCT tree) AS trees,
    bool_or(is_list AND NOT is_sorted) AS has_bare,
    flatten(list(names) FILTER (in_order)) AS ordered_names,
    string_agg(concat(CASE WHEN NOT in_order THEN to_json(names) END,
      to_json(from_json(node, '{_RENAMES}')))) AS other_names,
    list(DISTINCT node->>'function_name') FILTER (kind IN ('function', 'window_aggregate'))
      AS calls,
    list(node->>'$.function.function_name') AS table_calls,
    list(node->>'table_name') AS tables,
    list(coalesce(node->>'key', CASE WHEN NOT contains(tree, '"arrow_scan"') THEN name END))
      AS derived,
    count(*) FILTER (selects_list) > 1 OR count(*) FILTER (NOT selects_list
      AND (json_exists(node, 'group_sets') OR (node->>'aggregate_handling') = 'force_aggregates')
      AND NOT (name = '' AND contains(tree, '"statements":[{{"node":' || node))) > 0 AS regroups,
    bool_or(kind = 'table_function' AND (
      json_extract_string(node, '$..function_name') NOT IN (['range'], ['generate_series'])
      OR regexp_matches(node, '"class":"parameter"|"(value|text)":"?-?\d{{6}}'))) AS scans
  FROM _dm_marks),
_dm_small AS (
  SELECT coalesce(list(name), []) AS small_tables FROM (
    SELECT lower(table_name) AS name
    FROM duckdb_tables() JOIN duckdb_databases() d USING (database_name) GROUP BY ALL
    HAVING bool_and(coalesce(estimated_size, 0) BETWEEN 1 AND {ROW_GROUP}
      AND NOT contains(d::VARCHAR, 'row_group_size')))),
_dm_unseen AS (
  SELECT *, list_filter(tables, lambda name: NOT list_contains(small_tables, name)) AS sources,
    NOT contains(trees, '"node":') OR contains(trees, '{{"error":true') AS unread,
    list_filter(calls, lambda name: _duckmetrics_hides_sql(name)) AS macros,
    [] <> list_filter(sources, lambda name: CASE
      WHEN NOT list_contains(derived, name) AND NOT contains(name, '.')
      THEN _duckmetrics_plan_gathers('FROM "' || name || '"') END) AS bare_relation
  FROM _dm_totals, _dm_small)
SELECT {{
  'ordered': CASE WHEN NOT (unread OR bare_relation OR list_has_any(macros, table_calls)
      OR regexp_matches(trees, '"type":"pivot"|"columns":true') OR contains(other_names, '"star"'))
    THEN list_filter(ordered_names, lambda name: NOT contains(other_names, to_json(name))) END,
  'tidy': CASE WHEN has_bare OR bare_relation THEN false
    WHEN unread OR macros <> [] THEN NOT _duckmetrics_plan_gathers(current_query()) ELSE true END,
  'small': NOT (unread OR regroups OR scans OR regexp_matches(trees, {literal(_REORDERS)}))
    AND len(sources) = len(list_intersect(sources, derived))}}
FROM _dm_unseen)"""


def helpers() -> list[Macro]:
    query = "text::VARCHAR"
    for old, new in _TO_QUERY.items():
        query = f"regexp_replace({query}, {literal(old)}, {literal(new)})"
    hides_sql = rf"""CASE
  WHEN regexp_full_match(name, '\W+|list|if|unnest|unlist')
    OR contains({literal(f" {' '.join(METRICS)} ")},
    ' ' || regexp_replace(name, '^anofox_fcst_|_agg$', '', 'g') || ' ') THEN false
  ELSE name IN ('query', 'query_table', 'json_execute_serialized_sql')
    OR contains(json_serialize_plan('SELECT system.main."' || name || '"() OVER ()'), 'not exist')
    AND NOT contains(json_serialize_plan('SELECT system.main."' || name || '"()'), 'table function')
  END"""
    # DuckDB 1.x parses LIST(x ORDER BY x) as list_sort(LIST(x)).
    tree = rf"""regexp_replace(lower(json_serialize_sql({query}, {_COMPACT})),
  '"list_sort",("children":\[\{{[^{{]*"function_name":)"list"', '"list","orders":1,\1"+"', 'g')"""
    return [
        Macro(PRIVATE + "tree", ["text"], tree),
        Macro(PRIVATE + "plan_gathers", ["text"], _PLAN_GATHERS),
        Macro(PRIVATE + "hides_sql", ["name"], hides_sql),
        Macro(PRIVATE + "statement", ["argument"], _FACTS),
    ]
