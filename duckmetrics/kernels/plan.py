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
    from_cells: list[Expr]  # what is worked out for each point while its cells are at hand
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
        _from_cells(roots),
        frozenset({*reused(roots), *reductions}),
    )


def _from_cells(roots: list[Expr]) -> list[Expr]:
    """The largest expressions that reduce a point's cells and need no other point."""
    of_series: set[Expr] = set()
    of_cells: set[Expr] = set()
    for expr in walk(roots):
        if expr.op in ops.REDUCTIONS or not of_series.isdisjoint(expr.args):
            of_series.add(expr)
        elif expr.op in ops.CELL_REDUCTIONS or not of_cells.isdisjoint(expr.args):
            of_cells.add(expr)
    operands = (arg for expr in walk(roots) if expr in of_series for arg in expr.args)
    return list(dict.fromkeys(arg for arg in operands if arg in of_cells))
