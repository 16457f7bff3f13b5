"""The macros that are not metrics: the list of functions, the version, and a scorecard."""

from ..language.parameters import Kind, Parameter
from ..language.registry import Metric
from ..metrics import METRICS
from ..quoting import literal
from ..version import __version__
from .checks.types import NUMBER, as_double, type_problem
from .functions import AGGREGATE, signature
from .text import PRIVATE, Macro, case, message, present, private, unless_problem

SCORECARD = ("mae", "rmse", "me", "mape", "smape", "wape", "r2")
_NAME_PART = r'("([^"]|"")+"|[^"./\\]+)'  # of database.schema.table


def macros() -> list[Macro]:
    version = Macro("duckmetrics_version", [], literal(__version__), "The installed version.")
    quoted = Macro(
        PRIVATE + "quoted", ["text", "mark"], "mark || replace(text, mark, mark || mark) || mark"
    )
    return [version, _functions(), quoted, _column(), _scorecard()]


def _functions() -> Macro:
    def describe(metric: Metric) -> dict[str, object]:
        return {
            "name": metric.name,
            "arguments": ", ".join(signature(metric)),
            "aggregate": metric.name + AGGREGATE if metric.family.aggregates else "",
            "family": metric.family.title,
            "unit": metric.dimension,
            "best": metric.goal.best if metric.goal and metric.goal.best is not None else "",
            "description": metric.summary,
        }

    rows = [describe(metric) for metric in METRICS.values()]
    # One string is parsed many times faster than as many rows of VALUES.
    table = "\n".join("\t".join(map(str, row.values())) for row in rows)
    columns = ", ".join(
        f"nullif(field[{at}], ''){'::DOUBLE' * (name == 'best')} AS \"{name}\""
        for at, name in enumerate(rows[0], 1)
    )
    lines = f"unnest(string_split({literal(table)}, chr(10)))"
    body = f"SELECT {columns} FROM (SELECT string_split({lines}, chr(9)) AS field)"
    return Macro("ts_functions", [], body, "A row for each metric.", table=True)


def _column() -> Macro:
    """A column as DOUBLE. Models share a list of structs, which must not choose their type."""
    value = Parameter(Kind.POINTS, name="value")
    caller = message('ts_evaluate: column "{}"', "name")
    body = unless_problem(caller, [type_problem({value: NUMBER})], as_double(value, NUMBER))
    return Macro(PRIVATE + "column", ["name", value.name], body)


def _scorecard() -> Macro:
    """Columns cannot be chosen by a macro's arguments, so it writes a statement and runs that."""

    def as_name(text: str) -> str:
        return private("quoted", text, literal('"'))

    def as_text(text: str) -> str:
        return private("quoted", text, literal("'"))

    def as_numbers(text: str) -> str:
        return message(private("column", "{}", "{}"), as_text(text), as_name(text))

    def joined(names: str, each: str, separator: str = "") -> str:
        parts = f"list_transform({names}::VARCHAR[], lambda _dm_name: {each})"
        return f"coalesce(list_aggregate({parts}, 'string_agg', {literal(separator)}), '')"

    # Not query_table: DuckDB 1.4 splits a path at its dots, and reads ./a.parquet as /a.parquet.
    parts = f"regexp_extract_all(source, {literal(_NAME_PART)})"
    part = case(("""_dm_name LIKE '"%'""", "_dm_name"), otherwise=as_name("_dm_name"))
    qualified = literal(rf"{_NAME_PART}(\.{_NAME_PART}){{0,2}}")
    table = case(
        (f"regexp_full_match(source, {qualified})", joined(parts, part, ".")),
        otherwise=as_name("source"),
    )
    entry = message(
        f"struct_pack(model := {{0}}, n := count(*) FILTER ({present('{1}')} AND {present('{2}')}),"
        " actual := list({1}), predicted := list({2}))",
        *(as_text("_dm_name"), as_numbers("actual"), as_numbers("_dm_name")),
    )
    # DuckDB would rename the later of two equal names, which is ours.
    clash = f"lower(_dm_name) IN ({', '.join(map(literal, ('model', 'n', *SCORECARD)))})"
    heading = case((clash, "'group_' || _dm_name"), otherwise="_dm_name")
    scores = ", ".join(f"ts_{m}(_dm.actual, _dm.predicted) AS {m}" for m in SCORECARD)
    statement = message(
        f"SELECT {{0}} _dm.model AS model, _dm.n AS n, {scores}"
        " FROM (SELECT {1} unnest([{2}]) AS _dm FROM {3} GROUP BY {1} ()) ORDER BY ALL",
        joined("group_by", message("{} AS {}, ", as_name("_dm_name"), as_name(heading))),
        joined("group_by", message("{}, ", as_name("_dm_name"))),
        joined("models", entry, ", "),
        table,
    )
    names = "list_concat([source, actual], models::VARCHAR[], group_by::VARCHAR[])"
    problem = case(
        ("coalesce(len(models), 0) = 0", literal("models must name at least one column")),
        (f"list_count({names}) < len({names})", literal("a table or column name is NULL")),
    )
    return Macro(
        "ts_evaluate",
        ["source", "actual", "models", "group_by := []"],
        f"FROM query(coalesce(error('ts_evaluate: ' || {problem}), {statement}))",
        "The usual point metrics of a table, for each group and model column.",
        table=True,
    )
