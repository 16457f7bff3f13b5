"""A formula cut into steps, so that SQL works out no reduction, and nothing long, twice."""

from collections.abc import Callable, Collection

from ..language import operations as ops
from ..language.expression import Expr, Per, stages, walk
from .arithmetic import Known, render
from .reuse import reductions_above, worth_naming
from .scope import Step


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

    named = {*others, *worth_naming(roots, per)}
    # What comes from a coarser level is known already, with all that went into it.
    here = set(walk(roots, stop_at=reductions_above(per))) - set(ready)
    passes = ([e for e in stage if e in here] for stage in stages(roots, reductions, named))
    return [step(stage) for stage in passes if stage]
