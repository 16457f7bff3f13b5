"""A metric as DuckDB's own aggregates: one pass over the rows, in constant memory."""

from collections.abc import Mapping

from ..language.expression import REDUCTIONS, Expr, Per, outermost, walk
from ..language.misuse import MOST_CELLS
from ..language.parameters import AXES, Kind, Parameter
from ..language.registry import Bundle, Metric
from .arithmetic import Known, defined
from .checks.lengths import axis_problems, level_problem, size_problem
from .points import at_point, counted
from .results import result, result_type
from .text import Scope, case, unless_problem

_OVER_ROWS = {"count": "count", "total": "sum", "mean": "avg", "largest": "max", "smallest": "min"}


def streamed(
    caller: str,
    metric: Metric,
    rows: Mapping[Parameter, str],
    groups: Mapping[Parameter, str],
    weighted: str,
) -> str:
    """`rows` has each argument's value in a row, and `groups` each setting's in the group."""
    scope = Scope()
    in_row = {p.expr: value for p, value in rows.items()}
    numbers = {p.expr: value for p, value in groups.items() if p.kind is Kind.NUMBER}

    def variant(passed: list[str]) -> str:
        program = Bundle((metric,)).program(passed)

        def reduce(expr: Expr) -> str:
            def value(row: Known) -> str:
                x = at_point(expr.args[0], program, row, scope) if expr.args else "1"
                return case((counted(program, row), x))

            # A list is built again wherever it is named.
            used = {e: in_row[e] for e in in_row if e in program.inputs or e in walk([expr])}
            has_lists = any(e.per == Per.CELL for e in used)
            return f"{_OVER_ROWS[expr.op]}({scope.let(used, value) if has_lists else value(used)})"

        def finish(bound: Known) -> str:
            return result(caller, metric, program, {e: defined(v) for e, v in bound.items()})

        reductions = {expr: reduce(expr) for expr in outermost(program.roots, REDUCTIONS)}
        return scope.let(numbers | reductions, finish)

    score = variant([])
    if metric.weights:
        score = case((weighted, variant([metric.weights.name])), otherwise=score)
    return unless_problem(caller, _shape_problems(rows, groups, scope), score, result_type(metric))


def _shape_problems(
    rows: Mapping[Parameter, str], groups: Mapping[Parameter, str], scope: Scope
) -> list[str]:
    found = []
    for axis in (p for p in rows if p.kind in AXES):
        found += axis_problems(axis, groups[axis], scope)
        [forecasts] = (value for p, value in rows.items() if p.kind is Kind.FORECASTS)
        found.append(f"any_value({level_problem(forecasts, rows[axis])})")
    for draws in (p for p in rows if p.kind is Kind.DRAWS):
        found.append(
            size_problem(f"each list in {draws.name}", f"max(len({rows[draws]}))", MOST_CELLS)
        )
    return found
