"""What the order guard learns from the text of the running statement, as one SQL subquery.

`STATEMENT` is a struct of three facts:

    suspects  the names under which a bare LIST(x) may reach a metric
    plain     whether the rows pass through nothing that reorders them, such as a join
    small     whether they come from tables that one thread reads

The patterns are written against the tokens and the marks that `outline` describes.
"""

from ...quoting import literal
from ..text import call, case
from .outline import WORD, as_word, let, outline, tokens, words

ROW_GROUP = 122_880


def _matches(text: str, *patterns: str) -> str:
    return call("regexp_matches", text, literal("|".join(patterns)))


# Which lists that reach a metric under a name were made by a bare LIST?

_NAMED = (
    rf"[!#][^,;()]* as ({WORD})",  # LIST(y) AS ys
    rf"[!#](?:[^,;()]* (?:~|end))? ({WORD}) (?:,|; from|\))",  # LIST(y) ys
    rf"({WORD}) : [^,;()]*[!#]",  # ys: LIST(y)
    rf"@[^()]*[!#][^()]*\) (?:as )?({WORD}) (?:,|; from)",  # (SELECT LIST(y) FROM t) AS ys
)
# DuckDB spells a window as # and a number, and a subquery as SUBQUERY. A * stands for any name.
_NAMELESS = {
    "#": ("#",),
    "subquery": (r"(?:[(,]|:=) \( @[^()]*[!#]", r"array \( @(?:[^();]|; [^o])*\)"),
    # Renamed by position, as in t(a, b), any list may be the bare one.
    "*": (rf"@[^()]*[!#][^()]*\) (?:as )?{WORD} ~", r"~ as (?:\( @ )?; select[^()]*[!#]"),
}
_OVER_NAMED_WINDOW = rf" list \([^;]*\) over {WORD}"
_UNORDERED_WINDOW = r"; window [^;]*as ~"
_PASSES = 4  # through how many names a list is followed


def names_in(spelling: str) -> str:
    """What an argument may go by among the suspects."""
    return f"regexp_extract_all(lower({spelling}), '#|{WORD}') || [{as_word(spelling)}, '*']"


def _suspects() -> str:
    """Each pass marks the names found so far as bare lists, and looks for names given to them."""
    mark = case(("list_contains(_dm_names, _dm_word)", "'!'"), otherwise="_dm_word")
    marked = f"list_transform(string_split(tokens, ' '), lambda _dm_word: {mark})"
    named = [call("regexp_extract_all", "_dm_marked", literal(rule), "1") for rule in _NAMED]
    nameless = [(name, _matches("_dm_marked", *rules)) for name, rules in _NAMELESS.items()]
    window = _matches("tokens", _OVER_NAMED_WINDOW), _matches("_dm_marked", _UNORDERED_WINDOW)
    nameless += [
        ("*", " AND ".join(window)),
        # DuckDB 1.x spells any expression around a list as it does a window.
        ("#", "version() LIKE 'v1.%' AND contains(_dm_marked, '!')"),
    ]
    others = ", ".join(case((test, literal(name))) for name, test in nameless)
    found = call("list_concat", "_dm_names", *named, f"[{others}]")
    step = let("_dm_marked", outline(f"list_aggregate({marked}, 'string_agg', ' ')"), found)
    passes = f"repeat([[]::VARCHAR[]], {_PASSES})"
    return f"list_reduce({passes}, lambda _dm_names, _dm_pass: {step}, []::VARCHAR[])"


# Does one thread read the rows, in the order that they are stored?

_REORDERING_TOKENS = (
    r" (?:join|union|intersect|except|over|pivot|unpivot|lateral|recursive|materialized) ",
    r" (?:select distinct|list \( distinct|using sample|tablesample) ",
    r" (?:rollup|cube|grouping sets) \(",
    r" unnest .*; order by [^()]*\) [^,)]",  # a sort of more rows than the table has
)
_REORDERING_OUTLINE = (
    r"(?:; from|\)) [^;()]*,",  # FROM a, b
    r"[@)][^()!]*; group by [^()]*\)",  # a GROUP BY below the one that makes the lists
    r"!.*; select.*!",  # or lists made at two levels
)
_SOURCE = r"; from (\S+(?: ~)?)"
_CTE = r"; with (\S+)"


def _is_plain() -> str:
    # A subquery is planned as a join, unless it is a source or a statement of its own.
    joined = r"contains(regexp_replace(outline, '(; from|as|copy|;) \( @', '', 'g'), '@')"
    reorders = [
        joined,
        _matches("tokens", *_REORDERING_TOKENS),
        _matches("outline", *_REORDERING_OUTLINE),
    ]
    # With no LIST in sight, the text is not that of the query which made it.
    return f"contains(outline, '!') AND NOT ({' OR '.join(reorders)})"


def _reads_small_tables() -> str:
    others = (
        f"list_filter(regexp_extract_all(outline, '{_SOURCE}', 1),"
        " lambda _dm_source: _dm_source <> '(' AND NOT list_contains(small, _dm_source))"
    )
    # Each must be a view or a CTE, and come once: WITH df AS (FROM df) FROM df reads a frame.
    derived = f"list_intersect(regexp_extract_all(outline, '{_CTE}', 1) || views, {others})"
    return f"len({others}) = len({derived})"


# The statement is read with each view and prepared statement that it names. A view without text
# is a frame or a relation, and could hold anything.
_TEXTS = f"""
WITH RECURSIVE _dm_texts(name, text) AS (
  SELECT NULL::VARCHAR, current_query()
  UNION
  SELECT d.name, '(SELECT ' || coalesce(nullif(d.text, ''), 'JOIN') || ')' FROM _dm_texts t, (
    SELECT view_name, sql FROM duckdb_views() WHERE NOT internal
    UNION ALL SELECT name, statement FROM duckdb_prepared_statements()) d(name, text)
  WHERE contains(lower(t.text), lower(d.name))
    AND list_has_all({words("t.text")}, {words("d.name")}))
SELECT string_agg(text, chr(10) || ';') AS text, list({as_word("name")}) AS views FROM _dm_texts"""

_WORTH_READING = "CASE WHEN regexp_matches(text, '(?i)list|array') THEN text ELSE ';' END"

# A name is small if every table of that name is. Other kinds of database report no size.
_SMALL_TABLES = f"""
SELECT coalesce(list(name), []) AS small FROM (
  SELECT {as_word("table_name")} AS name
  FROM duckdb_tables() JOIN duckdb_databases() d USING (database_name) GROUP BY ALL
  HAVING bool_and(coalesce(estimated_size, 0) BETWEEN 1 AND {ROW_GROUP}
    AND NOT contains(d::VARCHAR, 'row_group_size')))"""

STATEMENT = f"""(
SELECT {{'suspects': {_suspects()}, 'plain': {_is_plain()}, 'small': {_reads_small_tables()}}}
FROM (SELECT *, {outline("tokens")} AS outline
  FROM (SELECT views, {tokens(_WORTH_READING)} AS tokens FROM ({_TEXTS}))), ({_SMALL_TABLES}))"""
