"""A series' lists made into one list of points, each a struct with a field for every input."""

from collections.abc import Mapping

from ..language.expression import Expr, Per
from ..language.misuse import LONGEST_LIST
from ..language.program import Program
from ..language.time_order import SHIFT
from ..language.vocabulary import given
from .arithmetic import Known, render
from .points import counted, lettered, shape_of
from .text import Scope, call, case, helper, shared


def fields(program: Program, point: str) -> dict[Expr, str]:
    return {expr: f"{point}[{at}]" for at, expr in enumerate(program.inputs, 1)}


def zipped(columns: Mapping[Expr, str]) -> str:
    """Every place of the series, whether or not it counts."""
    # DuckDB 1.4 pads a NULL list of lists from uninitialised memory, so a missing point is added.
    lists = (
        f"list_append({values}, NULL)" if expr.per == Per.CELL else zippable(values)
        for expr, values in columns.items()
    )
    return call("list_zip", *lists)


def counted_points(program: Program, known: Known) -> str:
    """The points that count."""
    columns = lettered(program)
    nested = any(expr.per == Per.CELL for expr in columns)
    parameters, arguments = list(columns.values()), [known[expr] for expr in columns]
    whole = [no_gaps(values) for expr, values in columns.items() if expr is not program.weight]
    if (weight := program.weight) is not None:
        parameters.append("has_weights")
        arguments.append(known[given(weight)])
        columns[weight] = case(("has_weights", columns[weight]), otherwise=repeated("1", "len(x1)"))
        whole.insert(0, "NOT has_weights")
    kept = Scope("_point").each(
        zipped(columns), lambda point: counted(program, fields(program, point)), "list_filter"
    )
    # DuckDB works out a shared value first, before a check can refuse the size.
    branches = [(f"len(x1) > {LONGEST_LIST}", "NULL")]
    if not (nested or program.finite_only):
        branches.append((" AND ".join(whole), call("list_zip", *columns.values())))
    body = case(*branches, otherwise=kept)
    return helper(f"points_of_{shape_of(program)}", parameters, body)(*arguments)


def derived_column(definition: Expr, known: Known, lead: str) -> str:
    """A lag or the periods left, from lists that are in time order."""
    if definition.op is SHIFT:
        values, steps = definition.args
        return shifted(known[values], render(steps, known))
    return f"range(len({lead}), 0, -1)::DOUBLE[]"


@shared
def zippable(x: str) -> str:
    """DuckDB 1.x cannot zip a list cast from [NULL, NULL], but can zip a copy of it."""
    return case(("version() LIKE 'v1.%'", f"{x}[:]"), otherwise=x)


@shared
def no_gaps(x: str) -> str:
    return f"list_count({x}) = len({x}) AND NOT list_contains({x}, 'nan'::DOUBLE)"


@shared
def repeated(x: str, size: str) -> str:
    return f"list_resize([]::DOUBLE[], {size}, {x})"


@shared
def shifted(x: str, steps: str) -> str:
    """Each value moved so many places on. Steps that are not valid are refused elsewhere."""
    gap = repeated("NULL", f"least(greatest({steps}, 1), len({x}))::BIGINT")
    return f"list_resize(list_concat({gap}, {x}), len({x}))"


@shared
def by_point(forecasts: str) -> str:
    """A list for each level, turned into a list for each point."""
    scope = Scope("_by_point")

    def transposed(known: dict[str, str]) -> str:
        flat, size, levels = known["flat"], known["size"], f"range({known['levels']})"
        return scope.each(
            f"range(1, {size} + 1)",
            lambda i: scope.each(levels, lambda k: f"{flat}[{i} + {k} * {size}]"),
        )

    start = {"flat": "flatten({})", "size": "len({}[1])", "levels": "len({})"}
    return scope.let({key: sql.format(forecasts) for key, sql in start.items()}, transposed)
