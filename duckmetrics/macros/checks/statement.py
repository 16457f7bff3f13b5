"""What the order guard learns from the running statement."""

from ...quoting import literal
from ..marks import ROW_GROUP
from ..text import helper, message
from .trees import has_at_least, has_order, hides_sql, plan_gathers, tree

_NOTES = """Three facts about the running statement and its views, from their syntax trees.
ordered: the names that it gives to ordered lists or constants, and to nothing else.
tidy: whether it gathers no list without an order.
small: whether one thread reads its rows, in the order in which they are stored.
No tree shows the inside of a user's macro or of a Python relation. There the plan is asked, which \
is slower, and which DuckDB does not give for most files and frames."""

_GATHERERS = ("list", "array_agg", "string_agg", "group_concat", "listagg", "json_group_array")
_GATHERS = f"""'"function_name":"({"|".join(_GATHERERS)})"'"""
# What names a column, other than an alias on its own expression. The first query of a set
# operation does: it names the rows of the others.
_QUERY = '{"select_list": [{"class": "TEXT", "alias": "TEXT", "column_names": ["TEXT"]}]}'
_RENAMES = f"""{{"aliases": "JSON", "column_name_alias": "JSON", "rename_list": "JSON",
      "replace_list": [{{"key": "TEXT"}}], "left": {_QUERY},
      "children": [{_QUERY}]}}"""
_REORDERS = literal(
    '"type":"(join|set_operation_node|recursive_cte_node|pivot|distinct_modifier)"'
    r'|"class":"(subquery|window)"|"sample":|cte_materialize_always|"group_sets":\[\[[^]]*\],'
)
_PARTS = (f"""replace({part}_name, '"', '""')""" for part in ("database", "schema", "table"))
_PATH = message('"{}"."{}"."{}"', *_PARTS)
# Rows that fill a row group are read by one thread only if all of them are committed.
_HAS_GROWN = has_at_least("t.path", f"greatest(t.size + 1, {ROW_GROUP})")

_FACTS = rf"""(
WITH RECURSIVE _dm_texts(name, text) AS MATERIALIZED (
  -- The statement goes by the empty name. A view without text is a frame or a relation.
  SELECT '', current_query()
  UNION ALL SELECT name, statement FROM duckdb_prepared_statements()
  UNION ALL SELECT view_name, coalesce(nullif(sql, ''), 'FROM arrow_scan()')
  FROM duckdb_views() WHERE NOT internal),
_dm_trees(name, tree) AS (
  SELECT '', '"table_name":""'
  UNION
  SELECT lower(d.name), {tree("text")} FROM _dm_trees, _dm_texts d
  WHERE contains(tree, '"table_name":' || lower(to_json(d.name)))),
_dm_nodes AS (
  SELECT *, node->>'type' AS kind, regexp_matches(node->'select_list', {_GATHERS}) AS selects_list,
    CASE WHEN (node->>'subquery_type') = 'scalar' THEN [node->>'alias', 'subquery']
      WHEN starts_with(node, '{{"class"') THEN [node->>'alias'] END AS names,
    json_extract(node, CASE node->>'type' WHEN 'operator_cast' THEN '$.child'
      WHEN 'array_slice' THEN '$.children[0]' WHEN 'subquery' THEN '$.subquery.node.select_list[0]'
      ELSE '$' END) AS value
  FROM (SELECT *, unnest(json_extract(tree, '$..*')) AS node FROM _dm_trees WHERE tree[1] = '{{')),
_dm_values AS (
  -- in_order is NULL where a column keeps its name, as in any_value(past) AS past.
  SELECT *, (value->>'function_name') IN {_GATHERERS} AS is_list,
    json_extract_string(value, '$..column_names[#-1]') AS columns, CASE
      WHEN is_list THEN {has_order("value")}
      WHEN regexp_matches(value, {_GATHERS} || '|"class":"(star|positional_ref)') THEN false
      WHEN NOT list_has_all(names, columns) THEN false
      WHEN len(columns) = 0 THEN (value->>'function_name') IN ('list_value', 'range', 'repeat')
    END AS in_order,
    CASE WHEN NOT selects_list THEN name <> '' OR NOT contains(tree, '[{{"node":' || node)
      END AS is_inner
  FROM _dm_nodes),
_dm_totals AS (
  SELECT string_agg(tree) FILTER (starts_with(node, '[{{"node":')) AS trees,
    bool_or(contains(tree, '{{"error":true')) OR trees IS NULL AS unread,
    bool_or(is_list AND NOT in_order) AS has_bare,
    flatten(list(names) FILTER (in_order)) AS ordered_names,
    string_agg(concat(CASE WHEN NOT in_order THEN to_json(names) END,
      to_json(from_json(node, '{_RENAMES}')))) AS other_names,
    list(node->>'function_name') FILTER (kind IN ('function', 'window_aggregate')) calls,
    list(node->>'$.function.function_name') AS table_calls,
    list(node->>'table_name') AS tables,
    list(coalesce(node->>'key', if(contains(tree, '"arrow_scan"'), NULL, name))) AS views_and_ctes,
    -- Lists are gathered at two levels, or an inner query groups the rows, or sorts unnested ones.
    count(*) FILTER (selects_list) > 1 OR count(*) FILTER (is_inner AND (json_exists(node,
      'group_sets') OR (node->>'aggregate_handling') = 'force_aggregates')) > 0
      OR list_has_any(calls, ['unnest', 'unlist'])
      AND count(*) FILTER (is_inner AND json_exists(node, '$.modifiers[0].orders')) > 0 AS regroups,
    -- Any table function but a short range.
    bool_or(kind = 'table_function' AND (
      json_extract_string(node, '$..function_name') NOT IN (['range'], ['generate_series'])
      OR regexp_matches(node, '"class":"parameter"|"(value|text)":"?-?\d{{6}}'))) AS scans
  FROM _dm_values),
_dm_stored AS (
  -- A name is small if every table of that name is. Other kinds of database read on many threads.
  SELECT *, list_filter(tables, lambda name: name IS NOT NULL AND list_bool_and(list_transform(
    stored, lambda t: CASE WHEN t.name = name
    THEN t.fits AND NOT {_HAS_GROWN} END)) IS NOT TRUE) AS sources
  FROM _dm_totals, (
    SELECT list({{'name': lower(table_name), 'size': estimated_size, 'fits': coalesce(
      d.type = 'duckdb' AND NOT contains(d::VARCHAR, 'row_group_size')
      AND estimated_size BETWEEN (version() LIKE 'v1.%')::INT AND {ROW_GROUP}, false),
      'path': {_PATH}}}) AS stored
    FROM duckdb_tables() JOIN duckdb_databases() d USING (database_name))),
_dm_unseen AS (
  SELECT *,
    list_filter(list_distinct(calls), lambda name: {hides_sql("name")}) AS macros,
    len(list_filter(sources, lambda name: CASE
      WHEN NOT list_contains(views_and_ctes, name) AND NOT contains(name, '.')
      THEN {plan_gathers("'FROM ' || to_json(name)")} END)) > 0 AS bare_relation
  FROM _dm_stored)
SELECT {{
  'ordered': CASE WHEN NOT (unread OR bare_relation OR list_has_any(macros, table_calls)
      OR regexp_matches(trees, '"type":"pivot"|"columns":true') OR contains(other_names, '"star"'))
    THEN list_filter(ordered_names, lambda name: NOT contains(other_names, to_json(name))) END,
  'tidy': CASE WHEN has_bare OR bare_relation THEN false
    WHEN unread OR len(macros) > 0 THEN NOT {plan_gathers("current_query()")} ELSE true END,
  -- Each source comes once, since WITH df AS (FROM df) FROM df reads a frame.
  'small': len(sources) = len(list_intersect(sources, views_and_ctes))
    AND NOT (unread OR regroups OR scans OR regexp_matches(trees,
      {_REORDERS}))}}
FROM _dm_unseen)"""

# The argument is not used, but a stored macro that calls others needs one to be restored.
facts = helper("statement", ["argument"], _FACTS, _NOTES)
