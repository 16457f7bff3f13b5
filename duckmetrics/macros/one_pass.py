"""The quick way for the commonest call in pure SQL: one reduction of plain lists, unweighted.

Leaving points out as it goes takes half the time of making a list of those that count.
"""

from collections.abc import Mapping, Sequence

from ..language import operations as ops
from ..language.expression import walk
from ..language.metric import Metric
from ..language.misuse import LONGEST_LIST
from ..language.parameters import Kind, Parameter
from ..language.registry import Bundle
from .arithmetic import Known
from .checks.lengths import shape_problem
from .points import at_point, counted, lettered, term_of
from .results import result
from .scope import Scope
from .text import CALLER, case, first_of, helper, unless_problem
from .zipping import fields, zipped


def in_one_pass(
    metric: Metric, caller: str, names: Sequence[str], problem: str, values: Mapping[Parameter, str]
) -> str | None:
    """The score if no weights are passed; None for a metric that needs more."""
    if not metric.streams or any(p.kind is not Kind.POINTS for p in metric.parameters):
        return None
    program, scope = Bundle((metric,)).program([]), Scope("_pass")
    reduction, *others = (expr for expr in walk(program.roots) if expr.op in ops.REDUCTIONS)
    if others or reduction.op is ops.COUNT or metric.name not in metric.scores:
        return None
    assert isinstance(reduction.op, ops.Reduction)
    lists = {p: value for p, value in values.items() if p is not metric.weights}
    problems = first_of([problem, shape_problem(lists, {})])
    check = helper(f"check_plain_{'_'.join(names)}", [CALLER, *names], problems)
    columns = lettered(program)
    cast = {expr: f"TRY_CAST({name} AS DOUBLE[])" for expr, name in columns.items()}
    within = case((f"len({cast[program.inputs[0]]}) <= {LONGEST_LIST}", zipped(cast)))
    places = helper(f"places_of_{len(columns)}_inputs", columns.values(), within)
    steps, term = at_point(*term_of(reduction), program, {}, scope)

    def masked(known: Known) -> str:
        return case((counted(program, known), term(known)))

    every = places(*(p.name for p in lists))
    terms = scope.chain(every, lambda point: fields(program, point), steps, masked)
    reduced = {reduction: f"{reduction.op.over_list}({terms})"}
    score = scope.let(reduced, lambda known: result(caller, metric, program, known))
    return unless_problem(caller, [check(caller, *names)], score)
