"""A program in the form that NumPy runs: what to reduce, in what order, and what to remember."""

from dataclasses import dataclass
from functools import lru_cache

from ..language import operations as ops
from ..language.expression import (
    Expr,
    node,
    outermost,
    reused,
    rewrite,
    stages,
    walk,
)
from ..language.program import Program
from ..language.vocabulary import NULL, count, total


@dataclass(frozen=True)
class Plan:
    program: Program
    roots: list[Expr]  # the scores, then the offender of each check
    reductions: list[Expr]  # those that the roots are made from
    stages: list[list[Expr]]  # all reductions, in passes
    cell_reductions: list[Expr]
    shared: frozenset[Expr]  # nodes whose value is needed more than once


@lru_cache(maxsize=1024)
def plan_for(program: Program, given: frozenset[str]) -> Plan:
    def lower(expr: Expr) -> Expr:
        if expr.op is ops.MEAN:
            return total(*expr.args) / count(*expr.args[1:])
        if expr.op is ops.WHERE and expr.args[0].op is ops.GIVEN:
            return expr.args[1 if expr.args[0].detail in given else 2]
        if expr.op is ops.ARGUMENT and expr.detail not in given:
            return NULL
        if expr.op is ops.DIVIDE and expr.args[1].op is ops.CONSTANT and expr.args[1].detail == 2:
            return node(ops.MULTIPLY, expr.args[0], 0.5)
        return expr

    roots = [rewrite(root, lower) for root in program.roots]
    everything = [*roots, count()]
    reductions = (expr for expr in walk(roots) if expr.op in ops.REDUCTIONS | ops.CELL_REDUCTIONS)
    return Plan(
        program,
        roots,
        outermost(everything, ops.REDUCTIONS),
        stages(everything, ops.REDUCTIONS),
        outermost(roots, ops.CELL_REDUCTIONS),
        frozenset({*reused(roots), *reductions}),
    )
