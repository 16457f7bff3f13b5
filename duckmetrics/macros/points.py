"""One point in SQL: whether it counts, and the value of a formula there."""

from collections.abc import Callable

from ..language import operations as ops
from ..language.expression import Expr, Per, argument, node, rewrite, walk
from ..language.program import Program
from ..language.vocabulary import over, simpson_weights, trapezoid, where
from .arithmetic import Known, render
from .scope import Scope, Step
from .steps import steps_of
from .text import ASCENDING, INFINITY, case, helper, present, shared


def lettered(program: Program) -> dict[Expr, str]:
    """A name for each input in a private macro that programs of one shape share."""
    return {expr: f"x{at}" for at, expr in enumerate(program.inputs, 1)}


def shape_of(program: Program) -> str:
    """What decides which points count, in words for the name of such a macro."""
    weighted = program.weight is not None
    words = [str(len(program.inputs) - weighted), *["finite"] * program.finite_only, "inputs"]
    if any(expr.per == Per.CELL for expr in program.inputs):
        cells = "curves" if program.integrates else "levels"
        words += ["with", cells if program.draws is None else "draws"]
    return "_".join(words + ["weighted"] * weighted)


def counted(program: Program, known: Known) -> str:
    """Whether a point counts."""
    names, tests = lettered(program), []
    for expr, value in names.items():
        if expr.per == Per.POINT:
            value = f"TRY_CAST({value} AS DOUBLE)"
            tests.append(f"isfinite({value})" if program.finite_only else present(value))
        elif expr is program.draws:
            tests.append(present(f"list_min({value})"))
        else:
            tests += [f"list_count({value}) = len({value})", present(f"list_max({value})")]
            tests += [f"len({value}) > 1"] * program.integrates
    if program.weight is not None:
        tests.append(f"{names[program.weight]} <> 0")
    test = helper(f"counts_{shape_of(program)}", names.values(), " AND ".join(tests))
    return test(*(known[expr] for expr in names))


def term_of(reduction: Expr) -> tuple[Expr | None, Expr | None]:
    """What a reduction takes from each point, which for a count is nothing, and unless what."""
    if reduction.op is ops.TOTAL and len(reduction.args) > 1:  # a total of nothing is 0
        return where(reduction.args[1], 0, reduction.args[0]), None
    operands: list[Expr | None] = [*reduction.args, None]
    return (None, operands[0]) if reduction.op is ops.COUNT else (operands[0], operands[1])


def at_point(
    x: Expr | None, unless: Expr | None, program: Program, outer: Known, scope: Scope
) -> tuple[list[Step[Expr]], Callable[[Known], str]]:
    """The steps to a term at a point whose nested arguments are lists of cells, and the term."""
    if x is not None and unless is not None and unless.op is ops.NEGLIGIBLE:
        x = rewrite(x, dividing_plainly(unless.args[0]))
    roots = [expr for expr in (x, unless) if expr is not None]
    nodes = list(walk(roots, stop_at=ops.REDUCTIONS))
    integrands = {expr.args[0] for expr in nodes if expr.op is ops.INTEGRAL}
    reduce = _reduce_cells(scope)
    steps = steps_of(roots, Per.POINT, ops.CELL_REDUCTIONS, reduce, outer=outer, others=integrands)
    if (draws := program.draws) is not None and draws in nodes:
        steps.insert(0, lambda bound: {draws: sorted_draws(bound[draws])})

    def term(bound: Known) -> str:
        known = {**outer, **bound}
        value = "1" if x is None else render(x, known)
        return value if unless is None else case((render(unless, known), "NULL"), otherwise=value)

    return steps, term


def dividing_plainly(*nonzero: Expr) -> Callable[[Expr], Expr]:
    """A rule that drops the guard against a zero if the divisor is one of these, or its size."""

    def unguarded(expr: Expr) -> Expr:
        plain = expr.op is ops.DIVIDE and not {expr.args[1], abs(expr.args[1])}.isdisjoint(nonzero)
        return over(*expr.args) if plain else expr

    return unguarded


@shared
def sorted_draws(draws: str) -> str:
    return f"list_sort({Scope('_draw').each(draws, present, 'list_filter')}, {ASCENDING})"


def _reduce_cells(scope: Scope) -> Callable[[Expr, Known], str]:
    def listed(x: Expr, known: Known) -> str:
        if x in known:
            return known[x]
        nodes = walk([x], ops.CELL_REDUCTIONS | ops.REDUCTIONS)
        lead, *others = (expr for expr in nodes if expr in known and expr.per == Per.CELL)

        def cells(cell: str, place: str) -> dict[Expr, str]:
            found = {lead: cell, node(ops.RANK, per=Per.CELL): f"{place}::DOUBLE"}
            return found | {expr: f"{known[expr]}[{place}]" for expr in others}

        steps = steps_of([x], Per.CELL, (), render, outer=known, ready=known)
        return scope.chain(
            known[lead], cells, steps, lambda bound: render(x, {**known, **bound}), placed=True
        )

    def reduce(expr: Expr, known: Known) -> str:
        if expr.per == Per.CELL:
            return listed(expr, known)
        cells = listed(expr.args[0], known)
        if expr.op is ops.NTH:
            return f"{cells}[TRY_CAST({render(expr.args[1], known)} AS BIGINT)]"
        if expr.op is ops.INTEGRAL:
            return simpson(cells, known[expr.args[1]], str(expr.detail).lower())
        assert isinstance(expr.op, ops.CellReduction)
        return f"{expr.op.over_list}({cells}){'::DOUBLE' * (expr.op is ops.CELL_COUNT)}"

    return reduce


@shared
def simpson(heights: str, grid: str, signed: str) -> str:
    """Simpson's rule on an uneven grid, with a trapezoid for an odd last interval.

    Unless signed, a panel that comes out negative is two trapezoids.
    """
    left, right, *points = (
        argument(name, Per.CELL) for name in ("left", "right", "first", "middle", "last")
    )
    first, middle, last = (w * h for w, h in zip(simpson_weights(left, right), points, strict=True))
    area = rewrite(first + middle + last, dividing_plainly(left, right))
    lower, upper = trapezoid(left, *points[:2]), trapezoid(right, *points[1:])

    # The lists are named inside a lambda, so callers pass values that they have already bound.
    def panel(bound: Known) -> Known:
        [i] = bound.values()
        return {
            left: f"{grid}[{i} + 1] - {grid}[{i}]",
            right: f"{grid}[{i} + 2] - {grid}[{i} + 1]",
            **{point: f"{heights}[{i} + {at}]" for at, point in enumerate(points)},
        }

    def chosen(known: Known) -> str:
        return case(
            (f"{known[right]} IS NULL", render(lower, known)),
            (f"{signed} OR {known[area]} BETWEEN 0 AND {INFINITY}", known[area]),
            otherwise=render(lower + upper, known),
        )

    panels = Scope("_panel").chain(
        f"range(1, len({heights}), 2)",
        lambda i: {argument("place", Per.CELL): i},
        [panel, lambda known: {area: render(area, known)}],
        chosen,
    )
    return f"list_sum({panels})"
