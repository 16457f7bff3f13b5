"""A metric over lists in pure SQL: one private macro for each, on arguments already cast."""

from collections.abc import Callable, Mapping

from ..language.expression import REDUCTIONS, Expr, Per, argument, reused, stages
from ..language.misuse import LONGEST_LIST
from ..language.parameters import AXES, HISTORY, NESTED, ORDER_BY, PERIOD, Kind, Parameter, Scale
from ..language.program import Program, scale_program
from ..language.registry import Bundle, Metric
from ..language.vocabulary import given
from .arithmetic import Known, defined, render
from .checks.lengths import any_problem, complete, list_problems, order_problems, size_problem
from .points import at_point, counted, in_stages
from .results import result, result_type
from .text import PRIVATE, Macro, Scope, call, case, first_of, private, unless_problem

_OVER_POINTS = {
    "total": "list_sum",
    "mean": "list_avg",
    "largest": "list_max",
    "smallest": "list_min",
}


def list_macro(metric: Metric) -> Macro:
    """Takes the caller's name, the arguments, then whether each omissible one was passed."""
    scope = Scope()
    values = {p: p.name for p in metric.parameters}
    flags = {p: f"has_{p.name}" for p in metric.parameters if p.omissible}

    def variants(values: Mapping[Parameter, str]) -> str:
        plain = {p: value for p, value in values.items() if p is not metric.weights}
        unweighted = _score(metric, plain, flags, scope)
        if not metric.weights:
            return unweighted
        return case(
            (flags[metric.weights], _score(metric, values, flags, scope)), otherwise=unweighted
        )

    # An aggregate or a subquery cannot be named inside a lambda, as nested arguments need to be.
    nested = any(p.kind in NESTED for p in values)
    if metric.scale:
        body = _with_scale(metric, metric.scale, values, flags, scope, variants)
    else:
        body = scope.let(values, variants) if nested else variants(values)
    return Macro(PRIVATE + metric.name, ["caller", *values.values(), *flags.values()], body)


def scale_macro(scale: Scale) -> Macro:
    scope, program = Scope("_scale"), scale_program((scale,))

    def body(bound: dict[str, str]) -> str:
        history, lag = bound["history"], bound["lag"]
        pairs = f"{history}[{lag} + 1:]", f"{history}[:-{lag} - 1]"
        columns = dict(zip(program.inputs, pairs, strict=True))
        return _reduce(program, columns, {}, scope, lambda known: render(program.scores[0], known))

    # A period that is not valid is refused by the metric's own check.
    bound = {"history": "history", "lag": "least(greatest(period, 1), 1e15)::BIGINT"}
    return Macro(PRIVATE + scale.name, ["history", "period"], scope.let(bound, body))


def _with_scale(
    metric: Metric,
    scale: Scale,
    values: dict[Parameter, str],
    flags: Mapping[Parameter, str],
    scope: Scope,
    score: Callable[[Mapping[Parameter, str]], str],
) -> str:
    """Bind the arguments, with the scale in the place of `history`."""
    lead = metric.parameters[0]
    history = case((flags[HISTORY], values[HISTORY]), otherwise=values[lead])
    times = values[ORDER_BY]
    problem = first_of(order_problems(history, times, flags[HISTORY], lead.name, scope))
    ordered = unless_problem(
        "caller",
        [any_problem({lead: values[lead], HISTORY: history}, [problem])],
        f"list_select({history}, list_grade_up({times}))",
        "DOUBLE[]",
    )
    in_order = case((flags[ORDER_BY], ordered), otherwise=history)
    known = f"{history} IS NOT NULL AND (NOT {flags[ORDER_BY]} OR {times} IS NOT NULL)"
    bound = {p: value for p, value in values.items() if p is not ORDER_BY}
    bound[lead] = case((known, values[lead]))
    too_long = size_problem(HISTORY.name, f"len({values[HISTORY]})", LONGEST_LIST)
    unit = private(scale.name, in_order, values[PERIOD])
    bound[HISTORY] = unless_problem("caller", [too_long], unit)
    return scope.let(bound, score)


def _score(
    metric: Metric, values: Mapping[Parameter, str], flags: Mapping[Parameter, str], scope: Scope
) -> str:
    program = Bundle((metric,)).program([p.name for p in values])
    lists = {p: v for p, v in values.items() if p.kind not in (Kind.NUMBER, Kind.HISTORY)}
    numbers = {p.expr: defined(v) for p, v in values.items() if p.kind is Kind.NUMBER}
    if metric.scale:
        numbers[argument(metric.scale.name, Per.SERIES)] = values[HISTORY]
    columns = {p.expr: value for p, value in lists.items() if p.kind not in AXES}
    for axis in (p for p in lists if p.kind in AXES):
        places = lists[axis]
        numbers[axis.expr] = f"list_sort({places})" if axis.kind is Kind.GRID else places
        for nested in (p for p in lists if p.kind in NESTED):
            by_point = _sorted_curves if axis.kind is Kind.GRID else _forecasts_by_point
            columns[nested.expr] = case((complete(lists), by_point(lists[nested], places, scope)))
    passed = {given(p.expr): flag for p, flag in flags.items()}

    def finish(known: Known) -> str:
        return result("caller", metric, program, known)

    value = _reduce(program, columns, numbers, scope, finish, passed)
    return unless_problem(
        "caller", [any_problem(lists, list_problems(lists, scope))], value, result_type(metric)
    )


def _sorted_curves(curves: str, grid: str, scope: Scope) -> str:
    def select(bound: dict[str, str]) -> str:
        return scope.each(curves, lambda curve: f"list_select({curve}, {bound['']})")

    return scope.let({"": f"list_grade_up({grid})"}, select)


def _forecasts_by_point(forecasts: str, quantiles: str, scope: Scope) -> str:
    def transpose(bound: dict[str, str]) -> str:
        flat, size = bound["flat"], bound["size"]
        return scope.each(
            f"range(1, {size} + 1)",
            lambda i: scope.each(
                f"range(len({quantiles}))", lambda k: f"{flat}[{i} + {k} * {size}]"
            ),
        )

    return scope.let({"flat": f"flatten({forecasts})", "size": f"len({forecasts}[1])"}, transpose)


def _zippable(column: Expr, values: str) -> str:
    """DuckDB 1.x cannot zip a list cast from [NULL, NULL], but can zip a copy of it."""
    if column.per == Per.CELL:
        # 1.4 pads a NULL list of lists from uninitialised memory, so add a missing point.
        return f"list_append({values}, NULL)"
    if not values.isidentifier():  # naming it twice would cost more than the copy
        return f"({values})[:]"
    return case(("version() LIKE 'v1.%'", f"{values}[:]"), otherwise=values)


def _reduce(
    program: Program,
    columns: Known,
    numbers: Known,
    scope: Scope,
    finish: Callable[[Known], str],
    constants: Known | None = None,
) -> str:
    """Run the program's reductions over lists with a value for each point."""
    # SQL spells out each use in full, so what branches and is used again gets a name as well.
    branching = (e for e in reused(program.roots) if e.op in ("where", "maximum"))
    passes = stages(program.roots, REDUCTIONS, {e for e in branching if e.per == Per.SERIES})
    zipped = call("list_zip", *map(_zippable, columns, columns.values()))

    def fields(point: str) -> dict[Expr, str]:
        return {expr: f"{point}[{at}]" for at, expr in enumerate(columns, 1)}

    def run(points: str, numbers: Known, masked: bool) -> str:
        def reduce(expr: Expr, known: Known) -> str:
            def column(x: Expr | None, unless: Expr | None = None) -> str:
                def body(point: str) -> str:
                    here = {**known, **fields(point)}
                    value = "1" if x is None else at_point(x, program, here, scope)
                    if unless is not None:
                        value = case(
                            (at_point(unless, program, here, scope), "NULL"), otherwise=value
                        )
                    return case((counted(program, here), value)) if masked else value

                return scope.each(points, body)

            if expr.op not in REDUCTIONS:
                return render(expr, known)
            if expr.op == "count":
                return f"coalesce(list_count({column(None, *expr.args)}), 0)"
            if expr.op == "quantile":
                x, share, *weight = expr.args
                helper = "weighted_quantile" if weight else "quantile"
                return private(helper, column(x), render(share, known), *map(column, weight))
            return f"{_OVER_POINTS[expr.op]}({column(*expr.args)})"

        return in_stages(passes, {**numbers, **(constants or {})}, scope, reduce, finish, defined)

    # One pass that masks as it goes is faster than filtering first.
    only, *others = (expr for stage in passes for expr in stage)
    if not numbers and not others and only.op != "quantile":
        return run(zipped, {}, masked=True)
    kept = scope.each(zipped, lambda point: counted(program, fields(point)), "list_filter")
    points = argument("points", Per.POINT)
    return scope.let({points: kept, **numbers}, lambda bound: run(bound[points], bound, False))
