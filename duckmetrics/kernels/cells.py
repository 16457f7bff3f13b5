"""Reductions within each point: over quantile levels, draws, or the places of a curve."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..language.expression import Expr
from ..language.misuse import MOST_CELLS
from .arithmetic import Evaluator
from .lists import Array, Rows, by_length, check_size, has_nan, matrix, run_all
from .plan import Plan
from .simpson import Simpson

CANCELLATION = 1e-3  # a difference may be this much smaller than its terms
FEW_CELLS = 8  # up to here, NumPy is faster on a cell of many points than on the cells of one


@dataclass(frozen=True)
class Scattered:
    """Cell k of point p is `values[starts[p] + k * steps[p]]`, for k below `counts[p]`."""

    values: Array
    starts: Array
    counts: Array
    steps: Array | None = None  # None: every step is 1


# As an array: a row for each cell, and a column for each point or one column for all of them.
type Cells = Scattered | Array


def reduce_cells(
    plan: Plan, cells: dict[Expr, Cells], columns: dict[Expr, Any], size: int, threads: int
) -> dict[Expr, Array]:
    """A column for each of `plan.from_cells`, and for each nested input one that is NaN if missing.

    `columns` holds the other arguments: a value for each of the `size` points, or one for all.
    """
    inputs = [expr for expr in plan.program.inputs if expr in cells]
    for expr in inputs:
        check_size(f"each list in {expr.detail}", _counts(cells[expr], size), MOST_CELLS)
    axis = next((expr for expr in cells if expr not in inputs), None)
    integrates = plan.program.integrates
    found = {expr: np.zeros(size) for expr in plan.from_cells}
    gaps = np.zeros(size)  # NaN for a missing point; clean data never writes to it
    rules: dict[bytes, Simpson] = {}

    def reduce(rows: Rows, dense: dict[Expr, Array]) -> None:
        known = {e: v[rows] if np.ndim(v) else v for e, v in columns.items()} | dense
        block = _Block(known, plan.shared, len(dense[inputs[0]]), rules)
        for expr, values in found.items():
            values[rows] = block(expr)

    def reduce_draws(rows: Rows, draws: Array) -> None:
        draws = _sorted(draws)
        if not has_nan(draws[-1]):
            return reduce(rows, {inputs[0]: draws})
        # Missing draws sort last, so the points that have equally many left make a block.
        places = np.arange(*rows.indices(size)) if isinstance(rows, slice) else rows
        gaps[rows] = np.where(np.isnan(draws[0]), np.nan, 0)
        for part, left in by_length((draws == draws).sum(axis=0)):
            reduce(places[part], {inputs[0]: draws[:left, part]})
        return None

    def reduce_block(job: tuple[Rows, int]) -> None:
        rows, count = job
        dense = {expr: _dense(source, rows, count) for expr, source in cells.items()}
        if axis is None:
            return reduce_draws(rows, dense[inputs[0]])
        if integrates and (np.diff(dense[axis], axis=0) < 0).any():
            order = np.argsort(dense[axis], axis=0)
            dense = {expr: np.take_along_axis(v, order, axis=0) for expr, v in dense.items()}
        for values in (dense[expr] for expr in inputs if has_nan(dense[expr])):
            gaps[rows] += np.where(np.isnan(values).any(axis=0), np.nan, 0)
        return reduce(rows, dense)

    counts = _counts(cells[inputs[0]], size)
    for expr in inputs[1:]:
        counts = np.minimum(counts, _counts(cells[expr], size))
    fewest = 2 if integrates else 1
    gaps[counts < fewest] = np.nan
    jobs = [(rows, count) for rows, count in by_length(counts, size=2) if count >= fewest]
    run_all(reduce_block, jobs, threads)
    return found | dict.fromkeys(inputs, gaps)


def _counts(cells: Cells, size: int) -> Array:
    return cells.counts if isinstance(cells, Scattered) else np.broadcast_to(len(cells), size)


def _dense(cells: Cells, rows: Rows, count: int) -> Array:
    if not isinstance(cells, Scattered):
        dense = cells if cells.shape[1] == 1 else cells[:, rows]
    elif cells.steps is None:
        dense = matrix(cells.values, cells.starts[rows], count).T
    else:
        return cells.values.take(cells.starts[rows] + np.arange(count)[:, None] * cells.steps[rows])
    return np.ascontiguousarray(dense) if count <= FEW_CELLS else dense


def _sorted(draws: Array) -> Array:
    """Each point's draws in ascending order, with the missing ones last."""
    if len(draws) > FEW_CELLS:
        return np.sort(draws, axis=0)
    draws = draws.copy()
    for turn in range(len(draws)):  # odd-even transposition: neighbours swap, all points at once
        upper, lower = draws[turn % 2 : -1 : 2], draws[turn % 2 + 1 :: 2]
        least = np.fmin(upper, lower)
        np.maximum(upper, lower, out=lower)
        upper[...] = least
    return draws


def _over_cells(combine: np.ufunc, cells: Array) -> Any:
    if cells.flags.f_contiguous:  # then this is twice as fast
        return combine.reduceat(cells.ravel("F"), np.arange(0, cells.size, len(cells)))
    return combine.reduce(cells, axis=0)


class _Block(Evaluator):
    """Points that have the same number of cells."""

    def __init__(
        self,
        known: dict[Expr, Any],
        shared: frozenset[Expr],
        cells: int,
        rules: dict[bytes, Simpson],
    ) -> None:
        super().__init__(known, shared)
        self.cells, self.rules = cells, rules
        self.own_rule: Simpson | None = None  # where each point has a grid of its own

    def cell_mean(self, expr: Expr) -> Any:
        return np.ones(self.cells) @ self(expr.args[0]) / self.cells

    def cell_largest(self, expr: Expr) -> Any:
        return _over_cells(np.maximum, self(expr.args[0]))

    def cell_smallest(self, expr: Expr) -> Any:
        return _over_cells(np.minimum, self(expr.args[0]))

    def cell_count(self, expr: Expr) -> float:
        return float(self.cells)

    def rank(self, expr: Expr) -> Array:
        return np.arange(1.0, self.cells + 1)[:, None]

    def nth(self, expr: Expr) -> Any:
        cells, place = map(self, expr.args)
        # A place outside the cells comes from an argument that a check goes on to refuse.
        row = np.nan_to_num(place, nan=1).clip(1, self.cells).astype(np.int64) - 1
        return cells[row] if not np.ndim(row) else cells[row, np.arange(cells.shape[1])]

    def integral(self, expr: Expr) -> Any:
        heights, grid = expr.args
        return self._rule(grid)(self(heights), signed=expr.detail)

    def variance_along(self, expr: Expr) -> Any:
        curve, grid = expr.detail
        if (rule := self._rule(grid)).positive:
            # The mean square less the squared mean takes half the passes, if few digits cancel.
            heights = self.known[curve] if curve in self.known else self._calculate(curve)
            squared_mean = rule.mean(heights) ** 2
            squares = np.square(heights, out=heights if self.is_scratch(heights) else None)
            variance = rule.mean(squares) - squared_mean
            if (variance / squared_mean).min() > CANCELLATION:
                return variance
        return self(expr.args[0])

    def _rule(self, grid: Expr) -> Simpson:
        places = self(grid)
        if places.shape[1] > 1:
            self.own_rule = self.own_rule or Simpson(places)
            return self.own_rule
        if (key := places.tobytes()) not in self.rules:
            self.rules[key] = Simpson(places)
        return self.rules[key]
