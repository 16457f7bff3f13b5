"""Reductions within each point: over quantile levels, draws, or the places of a curve."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from ..language.expression import Expr
from ..language.misuse import MOST_CELLS
from ..language.vocabulary import simpson_weights, trapezoid
from .arithmetic import Evaluator
from .lists import Array, Rows, by_length, check_size, has_nan, matrix, run_all
from .plan import Plan


@dataclass(frozen=True)
class Scattered:
    """Cell k of point p is `values[starts[p] + k * steps[p]]`, for k below `counts[p]`."""

    values: Array
    starts: Array
    counts: Array
    steps: Array | None = None  # None: every step is 1


# As an array: a row for each cell, and a column for each point or one column for all of them.
Cells: TypeAlias = "Scattered | Array"


def reduce_cells(
    plan: Plan, cells: dict[Expr, Cells], columns: dict[Expr, Any], size: int, threads: int
) -> dict[Expr, Array]:
    """A column for each cell reduction, and for each nested input one that is NaN if missing.

    `columns` holds the other arguments: a value for each of the `size` points, or one for all.
    """
    inputs = [expr for expr in plan.program.inputs if expr in cells]
    for expr in inputs:
        check_size(f"each list in {expr.detail}", _counts(cells[expr], size), MOST_CELLS)
    axis = next((expr for expr in cells if expr not in inputs), None)
    integrates = plan.program.integrates
    found = {expr: np.full(size, np.nan) for expr in plan.cell_reductions}
    presence = np.full(size, np.nan)
    rules: dict[bytes, _Simpson] = {}

    def reduce(rows: Rows, dense: dict[Expr, Array], present: Any) -> None:
        known = {e: v[rows] if np.ndim(v) else v for e, v in columns.items()} | dense
        block = _Block(known, plan.shared, len(dense[inputs[0]]), rules)
        presence[rows] = present
        for expr, values in found.items():
            values[rows] = block(expr)

    def reduce_draws(rows: Rows, draws: Array) -> None:
        draws = np.sort(draws, axis=0)
        if not has_nan(draws[-1]):
            return reduce(rows, {inputs[0]: draws}, 0)
        # Missing draws sort last, so the points that have equally many left make a block.
        places = np.arange(*rows.indices(size)) if isinstance(rows, slice) else rows
        for part, left in by_length((draws == draws).sum(axis=0)):
            reduce(places[part], {inputs[0]: draws[:left, part]}, 0)
        return None

    def reduce_block(job: tuple[Rows, int]) -> None:
        rows, count = job
        dense = {expr: _dense(source, rows, count) for expr, source in cells.items()}
        if axis is None:
            return reduce_draws(rows, dense[inputs[0]])
        if integrates and (np.diff(dense[axis], axis=0) < 0).any():
            order = np.argsort(dense[axis], axis=0)
            dense = {expr: np.take_along_axis(v, order, axis=0) for expr, v in dense.items()}
        gaps = [np.isnan(dense[expr]).any(axis=0) for expr in inputs if has_nan(dense[expr])]
        return reduce(rows, dense, np.where(np.any(gaps, axis=0), np.nan, 0) if gaps else 0)

    counts = _counts(cells[inputs[0]], size)
    for expr in inputs[1:]:
        counts = np.minimum(counts, _counts(cells[expr], size))
    jobs = [job for job in by_length(counts) if job[1] > 1 or not integrates]
    run_all(reduce_block, jobs, threads)
    return found | dict.fromkeys(inputs, presence)


def _counts(cells: Cells, size: int) -> Array:
    return cells.counts if isinstance(cells, Scattered) else np.broadcast_to(len(cells), size)


def _dense(cells: Cells, rows: Rows, count: int) -> Array:
    if not isinstance(cells, Scattered):
        return cells if cells.shape[1] == 1 else cells[:, rows]
    starts = cells.starts[rows]
    if cells.steps is None:
        return matrix(cells.values, starts, count).T
    return cells.values.take(starts + np.arange(count)[:, None] * cells.steps[rows])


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
        rules: dict[bytes, _Simpson],
    ) -> None:
        super().__init__(known, shared)
        self.cells, self.rules = cells, rules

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
        heights, grid = map(self, expr.args)
        if grid.shape[1] > 1:
            return _Simpson(grid)(heights, signed=expr.detail)
        if (key := grid.tobytes()) not in self.rules:
            self.rules[key] = _Simpson(grid)
        return self.rules[key](heights, signed=expr.detail)


class _Simpson:
    """Simpson's rule on ascending grids, one to a column."""

    def __init__(self, grid: Array) -> None:
        self.widths = np.diff(grid, axis=0)
        self.paired = len(self.widths) // 2 * 2
        self.thirds = [slice(at, self.paired - 1 + at, 2) for at in range(3)]
        if not self.paired:
            self.thirds = [slice(0)] * 3
        self.left, self.right = (self.widths[third] for third in self.thirds[:2])
        self.panel_weights = simpson_weights(self.left, self.right)
        self.positive = all((weights > 0).all() for weights in self.panel_weights)
        self.weights = np.zeros_like(grid)
        for third, weights in zip(self.thirds, self.panel_weights, strict=True):
            self.weights[third] += weights
        self.weights[-2:] += self._last_interval(1, 0)

    def __call__(self, heights: Array, *, signed: bool) -> Any:
        if signed or self.positive:  # then no panel needs a look of its own
            if self.weights.shape[1] == 1:
                return self.weights[:, 0] @ heights
            return np.einsum("kp,kp->p", heights, self.weights)
        first, middle, last = (heights[third] for third in self.thirds)
        panels = sum(w * h for w, h in zip(self.panel_weights, (first, middle, last), strict=True))
        fallback = trapezoid(self.left, first, middle) + trapezoid(self.right, middle, last)
        whole = np.where(panels >= 0, panels, fallback).sum(axis=0)
        return whole + self._last_interval(heights[-2], heights[-1])

    def _last_interval(self, first: Any, last: Any) -> Any:
        return trapezoid(self.widths[-1], first, last) if len(self.widths) > self.paired else 0
