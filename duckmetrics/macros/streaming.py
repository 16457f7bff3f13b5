"""A metric as DuckDB's own aggregates: one pass over the rows, in constant memory."""

from collections.abc import Callable, Mapping

from ..language import operations as ops
from ..language.expression import Expr, Per, node, outermost
from ..language.metric import Metric
from ..language.misuse import MOST_CELLS
from ..language.parameters import Kind, Parameter, Part
from ..language.program import Program
from ..language.vocabulary import given
from .arithmetic import Known, defined, render
from .checks.types import is_passed
from .points import at_point, counted, dividing_plainly, lettered, shape_of, term_of
from .results import problem_with, result
from .scope import Scope, slot
from .steps import steps_of
from .text import UNTYPED, case, helper, shared
from .weights import program_of, reduced, rewritten, weights_check

_COUNTS = slot("counts")


class Stream:
    """`rows` has each argument's value in a row, and `groups` each setting's in the group."""

    def __init__(
        self,
        metric: Metric,
        rows: Mapping[Parameter, str],
        groups: Mapping[Parameter, str],
        flags: Mapping[Parameter, str],
    ) -> None:
        scales = (p.expr for p in rows if p.part is Part.SCALE)  # one of 0 is a missing one
        self.metric, self.program = metric, rewritten(program_of(metric), dividing_plainly(*scales))
        self.row = {p.expr: _in_row(p, value) for p, value in rows.items()}
        self.row |= {given(p.expr): f"({is_passed(p)})" for p in flags}
        self.group = {p.expr: defined(v) for p, v in groups.items() if p.kind is Kind.NUMBER}
        self.group |= {given(p.expr): flag for p, flag in flags.items()}
        if (weights := self.program.weight) is not None:
            inputs = [self.row[expr] for expr in self.program.inputs]
            common = (node(op, weights) for op in (ops.MEAN, ops.SMALLEST))
            self.group |= {expr: _of_weights(expr, self.program)(*inputs) for expr in common}

    def problems(self) -> list[str]:
        if (weights := self.program.weight) is None:
            return []
        return [problem_with(weights_check(weights), self.group)]

    def score(self, caller: str) -> str:
        program, group = self.program, self.group
        # An aggregate cannot stand inside a lambda, so all of them come before the first. Named
        # there, each is also planned only once.
        start = group | {
            expr: reduced(expr, lambda part: _aggregate(part, program, self.row), program, group)
            for expr in outermost(program.roots, ops.REDUCTIONS)
        }
        steps = steps_of(program.roots, Per.SERIES, (), render)
        return Scope().let(start, lambda known: result(caller, self.metric, program, known), steps)


def _of_weights(expr: Expr, program: Program) -> Callable[..., str]:
    """A reduction that is the same for all metrics with such inputs."""
    names = lettered(program)
    is_weighted = is_passed(Parameter(Kind.POINTS, name=names[expr.args[0]]), aggregate=True)
    body = case((is_weighted, _aggregate(expr, program, names)), otherwise="1")
    name = f"{expr.op.name}_weight_of_{shape_of(program).removesuffix('_weighted')}"
    return helper(name, names.values(), body, aggregate=True)


def _in_row(parameter: Parameter, value: str) -> str:
    """A point's own numbers are cast later, where that takes less text."""
    if parameter.kind is Kind.POINTS and parameter.part is not Part.SCALE:
        return parameter.name
    if parameter.kind is Kind.DRAWS:
        return few_enough(value)
    return defined(value) if parameter.kind is Kind.NUMBER else value


def _aggregate(expr: Expr, program: Program, row: Known) -> str:
    scope = Scope("_row")
    steps, term = at_point(*term_of(expr), program, {}, scope)

    def cast(template: str) -> dict[Expr, str]:
        found = {e: template.format(v) if e.per == Per.POINT else v for e, v in row.items()}
        return found | {e: weight(value) for e, value in row.items() if e is program.weight}

    def first_step(known: dict[Expr, str]) -> Known:
        return {_COUNTS: counted(program, known), **steps[0](known)}

    if steps:  # a list would be built again wherever it is named
        value = scope.let(
            cast("TRY_CAST({} AS DOUBLE)"),
            lambda known: case((known[_COUNTS], term(known))),
            [first_step, *steps[1:]],
        )
    else:  # a value that cannot be cast does not count
        value = case((counted(program, cast("{}")), term(cast("{}::DOUBLE"))))
    assert isinstance(expr.op, ops.Reduction)
    return f"{expr.op.over_rows}({value}){'::DOUBLE' * (expr.op is ops.COUNT)}"


@shared
def weight(weights: str) -> str:
    """A row's weight, which is 1 if none was passed."""
    left_out = f"typeof({weights}) = '{UNTYPED}'"
    return case((left_out, "1"), otherwise=f"TRY_CAST({weights} AS DOUBLE)")


@shared
def few_enough(draws: str) -> str:
    """NULL for too many draws, which are refused once the group is complete."""
    return (
        Scope("_few").each(f"[{draws}]", f"len({{}}) <= {MOST_CELLS}".format, "list_filter") + "[1]"
    )
