"""The macros that are not metrics: the list of functions, the version, and a scorecard."""

from collections.abc import Collection, Iterable

from ..language.parameters import Kind, Parameter
from ..language.registry import Metric
from ..quoting import literal
from ..version import __version__
from . import tables
from .checks.types import NUMBER, as_double, type_problem
from .functions import signature
from .marks import AGGREGATE
from .text import PRIVATE, Macro, case, message, present, shared, unless_problem

SCORECARD = ("mae", "rmse", "me", "mape", "smape", "wape", "r2")
LISTINGS = ("ts_functions", PRIVATE + "traits")  # the macros that name every metric
_LISTED = ("name", "arguments", "aggregate", "family", "unit", "best", "description")
_LISTING = "{}\n\t{}\n\t{}\t{}\t{}\t{}\n\t{}"  # tabs part the fields; an indent continues a row
_NAME_PART = r'("([^"]|"")+"|[^"./\\]+)'  # of database.schema.table


def macros(metrics: Collection[Metric] = ()) -> list[Macro]:
    marked = case(("true", literal(__version__)), otherwise=literal(PRIVATE))  # see IS_OURS
    version = Macro("duckmetrics_version", [], marked, "The installed version.")
    others = [_scorecard(), *tables.macros(metrics)]
    return [version, _functions(metrics, [macro for macro in others if macro.comment]), *others]


def _functions(metrics: Iterable[Metric], table_macros: Iterable[Macro]) -> Macro:
    rows: list[tuple[str, ...]] = [
        (
            metric.name,
            ", ".join(signature(metric)),
            metric.name + AGGREGATE if metric.family.aggregates else "",
            metric.family.title,
            metric.dimension,
            str(metric.goal.best) if metric.goal and metric.goal.best is not None else "",
            metric.summary,
        )
        for metric in metrics
    ]
    for macro in table_macros:
        arguments = ", ".join(macro.parameters)
        rows.append((macro.name, arguments, "", "Whole tables", "", "", macro.comment or ""))
    # One string is parsed many times faster than as many rows of VALUES.
    table = literal("\n".join(_LISTING.format(*row) for row in rows))
    columns = ",\n".join(
        f"  nullif(field[{at}], ''){'::DOUBLE' * (name == 'best')} AS \"{name}\""
        for at, name in enumerate(_LISTED, 1)
    )
    lines = f"unnest(string_split(replace(\n{table},\nchr(10) || chr(9), chr(9)), chr(10)))"
    body = (
        f"SELECT\n{columns}\nFROM (SELECT string_split({lines}, chr(9)) AS field) {PRIVATE}listing"
    )
    return Macro("ts_functions", [], body, "A row for each metric and table macro.", table=True)


@shared
def quoted(text: str, mark: str) -> str:
    return f"{mark} || replace({text}, {mark}, {mark} || {mark}) || {mark}"


@shared
def column(name: str, value: str) -> str:
    """A column as DOUBLE. Models share a list of structs, which must not choose their type."""
    parameter = Parameter(Kind.POINTS, name=value)
    caller = message('ts_evaluate: column "{}"', name)
    return unless_problem(caller, [type_problem(parameter, NUMBER)], as_double(parameter, NUMBER))


def _scorecard() -> Macro:
    """Columns cannot be chosen by a macro's arguments, so it writes a statement and runs that."""

    def as_name(text: str) -> str:
        return quoted(text, literal('"'))

    def as_text(text: str) -> str:
        return quoted(text, literal("'"))

    def as_numbers(text: str) -> str:
        return message(column("{}", "{}"), as_text(text), as_name(text))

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
