"""One point in SQL: whether it counts, and the value of a formula there."""

from collections.abc import Callable, Sequence

from ..language.expression import CELL_REDUCTIONS, Expr, Per, argument, node, stages, walk
from ..language.program import Program
from ..language.vocabulary import simpson_weights, trapezoid
from .arithmetic import Known, render
from .text import INFINITY, PRIVATE, Macro, Scope, case, present, private


def counted(program: Program, known: Known) -> str:
    tests = []
    for expr in program.inputs:
        value = known[expr]
        if expr.per == Per.POINT:
            tests.append(f"isfinite({value})" if program.finite_only else present(value))
        elif expr is program.draws:
            tests.append(present(f"list_min({value})"))
        else:
            tests += [f"list_count({value}) = len({value})", present(f"list_max({value})")]
            tests += [f"len({value}) > 1"] * program.integrates
    return " AND ".join(
        tests + ([f"{known[program.weight]} <> 0"] if program.weight is not None else [])
    )


def at_point(expr: Expr, program: Program, known: Known, scope: Scope) -> str:
    """The formula at a point whose nested arguments are lists of its cells."""
    integrands = {e.args[0] for e in walk([expr]) if e.op == "integral"}
    passes = stages([expr], CELL_REDUCTIONS, integrands)

    def value(known: Known) -> str:
        return in_stages(passes, known, scope, _reduce_cells(scope), lambda k: render(expr, k))

    if passes and program.draws is not None:
        draws = f"list_sort({scope.each(known[program.draws], present, 'list_filter')})"
        return scope.let({program.draws: draws}, lambda bound: value({**known, **bound}))
    return value(known)


def in_stages(
    passes: Sequence[Sequence[Expr]],
    known: Known,
    scope: Scope,
    reduce: Callable[[Expr, Known], str],
    finish: Callable[[Known], str],
    read: Callable[[str], str] = str,
) -> str:
    """Bind the reductions pass by pass, so that none is worked out again inside another."""

    def knowing(bound: dict[Expr, str]) -> Known:
        return {**known, **{expr: read(name) for expr, name in bound.items()}}

    def step(stage: Sequence[Expr]) -> Callable[[dict[Expr, str]], dict[Expr, str]]:
        return lambda bound: {expr: reduce(expr, knowing(bound)) for expr in stage}

    if not passes:
        return finish(known)
    first, *later = map(step, passes)
    return scope.let(first({}), lambda bound: finish(knowing(bound)), later)


def _reduce_cells(scope: Scope) -> Callable[[Expr, Known], str]:
    def listed(x: Expr, known: Known) -> str:
        if x in known:
            return known[x]
        lead, *others = (e for e in walk([x], CELL_REDUCTIONS) if e in known and e.per == Per.CELL)

        def body(cell: str, place: str) -> str:
            cells = {lead: cell, node("rank", per=Per.CELL): place}
            return render(x, {**known, **cells, **{e: f"{known[e]}[{place}]" for e in others}})

        return scope.each_at(known[lead], body)

    def reduce(expr: Expr, known: Known) -> str:
        if expr.per == Per.CELL:
            return listed(expr, known)
        cells = listed(expr.args[0], known)
        if expr.op == "nth":
            return f"{cells}[TRY_CAST({render(expr.args[1], known)} AS BIGINT)]"
        if expr.op == "integral":
            return private("simpson", cells, known[expr.args[1]], str(expr.detail).lower())
        return f"{_OVER_CELLS[expr.op]}({cells})"

    return reduce


_OVER_CELLS = {
    "cell_mean": "list_avg",
    "cell_largest": "list_max",
    "cell_smallest": "list_min",
    "cell_count": "len",
}


def _simpson() -> Macro:
    scope = Scope("_simpson")
    left, right, *heights = (argument(name, Per.CELL) for name in ("l", "r", "a", "b", "c"))
    first, middle, last = (
        w * h for w, h in zip(simpson_weights(left, right), heights, strict=True)
    )
    lower, upper = trapezoid(left, *heights[:2]), trapezoid(right, *heights[1:])

    def panel(i: str) -> str:
        known = {height: f"heights[{i} + {at}]" for at, height in enumerate(heights)}
        known[left] = f"(grid[{i} + 1] - grid[{i}])"
        known[right] = f"(grid[{i} + 2] - grid[{i} + 1])"
        area = render(first + middle + last, known)
        return case(
            (f"{i} + 1 = len(heights)", render(lower, known)),
            (f"signed OR {area} BETWEEN 0 AND {INFINITY}", area),
            otherwise=render(lower + upper, known),
        )

    # The lists are named inside a lambda, so callers pass values that they have already bound.
    body = f"list_sum({scope.each('range(1, len(heights), 2)', panel)})"
    return Macro(PRIVATE + "simpson", ["heights", "grid", "signed"], body)


def helpers() -> list[Macro]:
    return [_simpson()]
