"""The reductions of a formula in pure SQL, each a pass over the list of a series' points."""

from collections.abc import Collection

from ..language import operations as ops
from ..language.expression import Expr, Per, node
from ..language.program import Program
from ..language.time_order import LAG, OVER_LAGS, PRODUCTS
from ..language.vocabulary import given
from .arithmetic import Known, render
from .points import at_point, counted, term_of
from .quantiles import quantile
from .scope import Scope, Step, slot
from .steps import steps_of
from .text import case
from .weights import reduced, rewritten
from .zipping import fields

POINTS = slot("points")
PLACES = slot("places")
_UNCOMPACTED = ops.Operation("at_each_place")


def series_steps(
    program: Program, scope: Scope, ready: Collection[Expr] = (), masked: bool = False
) -> tuple[list[Step[Expr]], Program]:
    """The steps from `POINTS` to each reduction that is not `ready`, and a program to read them.

    If `masked`, the list also holds points that do not count.
    """
    program = rewritten(program, _with_lagged_list)

    def column(x: Expr | None, unless: Expr | None, known: Known, gaps: bool = False) -> str:
        """With `gaps`, it has every place of the series, and 0 where a point does not count."""
        steps, term = at_point(x, unless, program, known, scope)

        def value(bound: Known) -> str:
            number = f"coalesce({term(bound)}, {ops.NAN})" if gaps else term(bound)
            if not (gaps or masked):
                return number
            return case((counted(program, bound), number), otherwise="0" if gaps else None)

        points = known[PLACES if gaps else POINTS]
        return scope.chain(points, lambda point: fields(program, point), steps, value)

    def over_points(expr: Expr, known: Known) -> str:
        assert isinstance(expr.op, ops.Reduction)
        terms = column(*term_of(expr), known) if expr.args else known[POINTS]
        if expr.op is ops.COUNT:
            return f"coalesce({'list_count' if expr.args else 'len'}({terms}), 0)::DOUBLE"
        return f"{expr.op.over_list}({terms})"

    def reduce(expr: Expr, known: Known) -> str:
        if expr.op is _UNCOMPACTED:
            return column(expr.args[0], None, known, gaps=True)
        if expr.op is OVER_LAGS:
            return _over_lags(expr, known, scope)
        if expr.op is ops.QUANTILE:
            x, share, *weighted = expr.args
            weights = case(*((known[given(w)], column(w, None, known)) for w in weighted))
            return quantile(column(x, None, known), render(share, known), weights)
        return reduced(expr, lambda part: over_points(part, known), program, known)

    wanted = {*ops.REDUCTIONS, _UNCOMPACTED}
    return steps_of(program.roots, Per.SERIES, wanted, reduce, ready=ready), program


def _with_lagged_list(expr: Expr) -> Expr:
    if expr.op is not OVER_LAGS:
        return expr
    return node(OVER_LAGS, node(_UNCOMPACTED, expr.args[0]), *expr.args[1:])


def _over_lags(expr: Expr, known: Known, scope: Scope) -> str:
    """One lag after another, so that memory does not grow with their number."""
    values, lags, term = known[expr.args[0]], *expr.args[1:]

    def add(total: str, lag: str) -> str:
        ends = f"{values}[{lag}::BIGINT + 1:], {values}[:-{lag}::BIGINT - 1]"
        at_lag = scope.let(
            {PRODUCTS: f"list_dot_product({ends})"},
            lambda bound: render(term, {**known, **bound, LAG: lag}),
        )
        return f"{total} + {at_lag}"

    last = f"greatest(least({render(lags, known)}, len({values}) - 1), 0)::BIGINT"
    return scope.each_at(f"range({last} + 1)::DOUBLE[]", add, "list_reduce")
