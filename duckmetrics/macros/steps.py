"""A formula cut into steps, so that SQL works out no reduction, and nothing long, twice."""

from collections import Counter
from collections.abc import Callable, Collection

from ..language import operations as ops
from ..language.expression import Expr, Per, stages, walk
from .arithmetic import Known, render
from .scope import Step

REPEATED_NODES = 30  # spelling out more than this again costs more than a step does


def steps_of(
    roots: Collection[Expr],
    per: Per,
    reductions: Collection[ops.Operation],
    reduce: Callable[[Expr, Known], str],
    *,
    outer: Known | None = None,
    others: Collection[Expr] = (),
    ready: Collection[Expr] = (),
) -> list[Step[Expr]]:
    """The steps that name the reductions, the `others`, and the long parts at this level."""

    def step(stage: list[Expr]) -> Step[Expr]:
        def value(expr: Expr, known: Known) -> str:
            return (reduce if expr.op in reductions or expr in others else render)(expr, known)

        return lambda bound: {expr: value(expr, {**(outer or {}), **bound}) for expr in stage}

    named = {*others, *_long_and_reused(roots, per)}
    # What a point needs of its series is known already, with all that went into it.
    here = set(walk(roots, stop_at=ops.REDUCTIONS if per == Per.POINT else ())) - set(ready)
    passes = ([e for e in stage if e in here] for stage in stages(roots, reductions, named))
    return [step(stage) for stage in passes if stage]


def _long_and_reused(roots: Collection[Expr], per: Per) -> set[Expr]:
    nodes = list(walk(roots, stop_at=ops.REDUCTIONS))
    uses = Counter(roots)
    for expr in nodes:
        for at, arg in enumerate(expr.args):
            uses[arg] += _mentions(expr, at)
    sizes: dict[Expr, int] = {}
    found = set()
    for expr in nodes:
        inner = expr.op not in ops.REDUCTIONS and expr.op not in ops.CELL_REDUCTIONS
        size = 1 + sum(sizes[a] * _mentions(expr, at) for at, a in enumerate(expr.args) if inner)
        if not isinstance(expr.op, ops.Arithmetic) and inner and expr.args:
            size += REPEATED_NODES  # a function with steps of its own
        if expr.per == per and size > 1 and (uses[expr] - 1) * size > REPEATED_NODES:
            found.add(expr)
        sizes[expr] = 1 if expr in found else size
    return found


def _mentions(expr: Expr, at: int) -> int:
    """How often the SQL of an operation spells out this operand."""
    return expr.op.sql.count(f"{{{at}") if isinstance(expr.op, ops.Arithmetic) else 1
