"""One formula for calls with weights and without: where none are passed, each is 1."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache

from ..language import operations as ops
from ..language.expression import Expr, node, rewrite
from ..language.metric import Metric
from ..language.parameters import Kind, Parameter
from ..language.program import Check, Program, prepare
from ..language.registry import Bundle
from ..language.vocabulary import given
from .arithmetic import Known
from .text import case

_WEIGHTED = "mean"  # marks the mean of weighted terms that is to be divided by the mean weight


@cache
def program_of(metric: Metric) -> Program:
    """The weighted program, without `weights_check`. On weights of 1 it needs no extra pass."""
    program = Bundle((metric,)).program([p.name for p in metric.parameters])

    def by_means(expr: Expr) -> Expr:
        if expr.op is ops.DIVIDE and expr.args[1].op is ops.NONZERO:
            above, below = expr.args[0], expr.args[1].args[0]
            sums = above.op is below.op is ops.TOTAL and above.args[1:] == below.args[1:]
            if sums and below.args[0] is program.weight:
                return node(ops.MEAN, *above.args, detail=_WEIGHTED)
        return expr

    if program.weight is None:
        return program
    checks = tuple(check for check in program.checks if check != weights_check(program.weight))
    return rewritten(replace(program, checks=checks), by_means)


def rewritten(program: Program, rule: Callable[[Expr], Expr]) -> Program:
    return replace(
        program,
        scores=tuple(rewrite(score, rule) for score in program.scores),
        checks=tuple(Check(check.rule, rewrite(check.offender, rule)) for check in program.checks),
    )


@cache
def weights_check(weight: Expr) -> Check:
    """All programs with weights have this check, so it is made where their points are."""
    return prepare([], [], Parameter(Kind.POINTS, name=weight.detail)).checks[0]


def reduced(expr: Expr, reduce: Callable[[Expr], str], program: Program, known: Known) -> str:
    """The SQL of a reduction. It does not run if all that it would find is a weight of 1."""
    if expr in known:
        return known[expr]
    if (weight := program.weight) is None:
        return reduce(expr)
    if expr.detail == _WEIGHTED:
        mean_weight = node(ops.MEAN, weight, *expr.args[1:])
        return f"({reduce(expr)} / {reduced(mean_weight, reduce, program, known)})"
    if expr.args[:1] == (weight,) and expr.op in (ops.MEAN, ops.LARGEST, ops.SMALLEST):
        return case((known[given(weight)], reduce(expr)), otherwise="1")
    return reduce(expr)
