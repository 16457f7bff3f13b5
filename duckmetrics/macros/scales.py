"""The scale of a series in pure SQL."""

from collections.abc import Callable
from functools import cache

from ..language.expression import Per, argument
from ..language.parameters import HISTORY, ORDER_BY, Scale
from ..language.program import scale_program
from ..quoting import literal
from .arithmetic import Known, defined, render
from .checks.lengths import too_many_points, unequal_lengths
from .checks.times import time_order
from .reductions import POINTS, series_steps
from .scope import Scope
from .text import case, helper, shared, unless_problem
from .zipping import counted_points


@shared
def history_in_order(
    caller: str, actual: str, history: str, order_by: str, has_history: str, has_order_by: str
) -> str:
    """The values that give a scale: the history if one was passed, or else the actuals."""
    values = case((has_history, history), otherwise=actual)
    name = case((has_history, literal(HISTORY.name)), otherwise="'actual'")
    problems = [
        too_many_points(name, f"len({values})"),
        unequal_lengths(name, literal(ORDER_BY.name), f"len({values})", f"len({order_by})"),
    ]
    ordered = f"list_select({values}, {time_order(caller, order_by)})"
    in_order = case((f"NOT {has_order_by}", values), (f"{values} IS NOT NULL", ordered))
    return unless_problem(caller, problems, in_order, "DOUBLE[]")


@cache
def scale_call(scale: Scale) -> Callable[..., str]:
    scope, program = Scope("_scale"), scale_program((scale,))
    history, lag = argument("history", Per.POINT), argument("lag", Per.SERIES)

    def pairs(known: Known) -> Known:
        ends = f"{known[history]}[{known[lag]} + 1:]", f"{known[history]}[:-{known[lag]} - 1]"
        return dict(zip(program.inputs, ends, strict=True))

    steps, roots = series_steps(program, scope)
    body = scope.let(
        # A period that is not valid is refused by the metric's own check.
        {history: "history", lag: "least(greatest(period, 1), 1e15)::BIGINT"},
        lambda known: defined(render(roots.scores[0], known)),
        [pairs, lambda known: {POINTS: counted_points(program, known)}, *steps],
    )
    return helper(scale.name, ["history", "period"], body)
