"""The quick way for the commonest call in pure SQL: plain lists, without weights.

For a pass or two, leaving points out on the way is faster than making a list of those that count.
"""

from collections.abc import Mapping, Sequence

from ..language import operations as ops
from ..language.expression import walk
from ..language.metric import Metric
from ..language.misuse import LONGEST_LIST
from ..language.parameters import Kind, Parameter
from ..language.registry import Bundle
from .checks.lengths import shape_problem
from .points import lettered
from .reductions import POINTS, series_steps
from .results import result, result_type
from .scope import Scope
from .text import CALLER, case, first_of, helper, unless_problem
from .zipping import zipped

MOST_PASSES = 2


def plain_score(
    metric: Metric, caller: str, names: Sequence[str], problem: str, values: Mapping[Parameter, str]
) -> str | None:
    """The score if no weights are passed; None for a metric that needs more."""
    if any(p.kind is not Kind.POINTS for p in metric.parameters):
        return None
    program, scope = Bundle((metric,)).program([]), Scope("_plain")
    passes = [expr.op for expr in walk(program.roots) if expr.op in ops.REDUCTIONS]
    if len(passes) > MOST_PASSES or {ops.COUNT, ops.QUANTILE} & set(passes):
        return None
    lists = {p: value for p, value in values.items() if p is not metric.weights}
    problems = first_of([problem, shape_problem(lists, {})])
    check = helper(f"check_plain_{'_'.join(names)}", [CALLER, *names], problems)
    columns = lettered(program)
    cast = {expr: f"TRY_CAST({name} AS DOUBLE[])" for expr, name in columns.items()}
    within = case((f"len({cast[program.inputs[0]]}) <= {LONGEST_LIST}", zipped(cast)))
    places = helper(f"places_of_{len(columns)}_inputs", columns.values(), within)
    start = {POINTS: places(*(p.name for p in lists))}
    steps, program = series_steps(program, scope, masked=True)
    if len(passes) == 1:  # the list is named once, so it need not be bound
        start = dict(steps.pop(0)(start))
    score = scope.let(start, lambda known: result(caller, metric, program, known), steps)
    return unless_problem(caller, [check(caller, *names)], score, result_type(metric))
