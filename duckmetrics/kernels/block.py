"""Reductions over one block of points. This is where missing points are left out."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..language import operations as ops
from ..language.expression import Expr, Per, walk
from ..language.time_order import LAG, PRODUCTS
from ..language.vocabulary import ROUNDING
from .arithmetic import Evaluator
from .lists import Array, Lists, has_nan, offsets_of, select
from .plan import Plan
from .quantiles import quantiles
from .time_order import lag_products, whole_steps

_INFINITY = np.float64(np.inf).view(np.uint64)  # NaN and the sign bit lie above it


@dataclass(frozen=True)
class Points:
    offsets: Array
    columns: dict[Expr, Array]  # a value for each point
    numbers: dict[Expr, Any]  # a value for each series, or one for all

    def select(self, series: slice | Array) -> dict[Expr, Any]:
        return {e: v[series] if np.ndim(v) else v for e, v in self.numbers.items()}


class Block(Evaluator):
    """The counted points of the series from `first` up to `last` that have any."""

    def __init__(self, plan: Plan, points: Points, first: int, last: int, *, whole: bool) -> None:
        self.whole = whole  # whether these are complete series, and not parts of larger ones
        span = slice(points.offsets[first], points.offsets[last])
        offsets = points.offsets[first : last + 1] - span.start
        columns = {expr: column[span] for expr, column in points.columns.items()}
        self.all_offsets, self.kept = offsets, None  # where the counted points stood
        self.unsigned = {e for e in plan.program.inputs if _is_unsigned(columns[e])}
        if (counted := _counted(plan, columns, self.unsigned)) is not None:
            self.kept = kept = np.flatnonzero(counted)
            offsets = np.searchsorted(kept, offsets)
            columns = {expr: column.take(kept) for expr, column in columns.items()}
        self.series: slice | Array = slice(first, last)
        self.lengths = offsets[1:] - offsets[:-1]
        if not self.lengths.all():
            filled = np.flatnonzero(self.lengths)
            self.series, self.lengths = first + filled, self.lengths[filled]
            offsets = offsets_of(self.lengths)
        self.offsets, self.size = offsets, int(offsets[-1])
        super().__init__(columns | points.select(self.series), plan.shared)

    def take_over(self, other: Block, common: set[Expr]) -> None:
        """Reuse what a block of the same points has worked out, if both count all of them."""
        if self.kept is None and other.kept is None:
            self.known |= {e: value for e, value in other.known.items() if e in common}

    def operand(self, arg: Expr, of: Expr) -> Any:
        value = self(arg)
        if arg.per < of.per and np.ndim(value):
            return value[0] if len(value) == 1 else value.repeat(self.lengths)
        return value

    def absolute(self, expr: Expr) -> Any:
        return self(expr.args[0]) if expr.args[0] in self.unsigned else self._calculate(expr)

    def where(self, expr: Expr) -> Any:
        test, then, otherwise = expr.args
        if test.per < Per.POINT or otherwise.per < Per.POINT:
            return super().where(expr)
        holds = self(test)
        if np.count_nonzero(holds) > self.size // 8:
            return select(holds, self.operand(then, expr), self(otherwise))
        # A special case that is rare is worked out only where it holds.
        if not len(places := np.flatnonzero(holds)):
            return self(otherwise)
        values = self._writable(otherwise)
        values[places] = _Chosen(self, places)(then)
        return values

    def total(self, expr: Expr) -> Array:
        x, *unless = expr.args
        if unless and (left_out := self._holds(unless[0])).any():
            bits = (values := self._writable(x)).view(np.int64)
            np.multiply(bits, ~left_out, out=bits)  # which makes a zero of NaN and infinity too
        else:
            values = self._column(x)
        return np.add.reduceat(values, self.offsets[:-1])

    def count(self, expr: Expr) -> Array:
        counts: Array = self.lengths.astype(np.float64)
        if expr.args and (left_out := self._holds(expr.args[0])).any():
            counts -= np.add.reduceat(left_out.astype(np.int32), self.offsets[:-1], dtype=np.int32)
        return counts

    def largest(self, expr: Expr) -> Array:
        return np.maximum.reduceat(self._column(expr.args[0]), self.offsets[:-1])

    def smallest(self, expr: Expr) -> Array:
        return np.minimum.reduceat(self._column(expr.args[0]), self.offsets[:-1])

    def quantile(self, expr: Expr) -> Array:
        values, *weights = self.ranked(expr)
        lists = Lists(values, self.offsets)
        return quantiles(lists, self(expr.args[1]), weights[0] if weights else None)

    def ranked(self, quantile: Expr) -> list[Array]:
        """The values that a quantile is taken of, then their weights if they have any."""
        x, _, *weight = quantile.args
        return [self._column(expr) for expr in (x, *weight)]

    def over_lags(self, expr: Expr) -> Array:
        x, lags, term = expr.args
        values, lengths = self._column(x), self.lengths
        if self.kept is not None:  # each point goes back to its place, with zeros between
            lengths = np.diff(self.all_offsets)
            values, counted = np.zeros(self.all_offsets[-1]), values
            values[self.kept] = counted
            if not (filled := np.diff(np.searchsorted(self.kept, self.all_offsets)) > 0).all():
                values, lengths = values[filled.repeat(lengths)], lengths[filled]
        last = np.minimum(whole_steps(self(lags), len(values)), lengths - 1)
        numbers = {e: self(e) for e in walk([term], ops.REDUCTIONS) if e.per == Per.SERIES}
        found = np.zeros(len(lengths))
        for rows, products in lag_products(values, lengths, int(last.max())):
            steps = np.arange(1.0, len(products) + 1)[:, None]
            known = {e: v[rows] if np.ndim(v) else v for e, v in numbers.items()}
            terms = Evaluator(known | {LAG: steps, PRODUCTS: products}, frozenset())(term)
            found[rows] = np.where(steps <= last[rows], terms, 0).sum(axis=0)
        return found

    def negligible(self, expr: Expr) -> Any:
        size, exactly = expr.args
        if self.whole:
            # If all that is small beside the whole block is zero, no series need be looked at.
            values = self(size)
            small = values <= ROUNDING * values.max()
            if not small.any() or np.count_nonzero(small) == np.count_nonzero(values == 0):
                return small
        return self(exactly)

    def _holds(self, condition: Expr) -> Array:
        """One that comes from a point's cells is a column of 0 and 1."""
        return np.asarray(self(condition), bool)

    def _column(self, x: Expr) -> Array:
        value: Array = self(x)
        if x.per == Per.SERIES and np.ndim(value):
            return value.repeat(self.lengths)
        return value if np.ndim(value) else np.full(self.size, value)

    def _writable(self, x: Expr) -> Array:
        values = self._column(x)
        return values if self.is_scratch(values) else values.copy()


class _Chosen(Evaluator):
    """Some of a block's points."""

    def __init__(self, block: Block, places: Array) -> None:
        super().__init__({}, block.shared)
        self.block, self.places = block, places

    def __call__(self, expr: Expr) -> Any:
        if expr.per == Per.POINT and expr not in self.block.known:
            return super().__call__(expr)
        if not np.ndim(value := self.block(expr)):
            return value
        if expr.per == Per.POINT:
            return value.take(self.places)
        return value.take(np.searchsorted(self.block.offsets, self.places, side="right") - 1)


def _is_unsigned(values: Array) -> bool:
    """Whether none is missing or has a minus sign, as with most demand. One pass shows both."""
    return bool(values.view(np.uint64).max(initial=0) <= _INFINITY)


def _counted(plan: Plan, columns: dict[Expr, Array], unsigned: set[Expr]) -> Array | None:
    """Which points count, or None if all do: clean data pays for no mask."""
    program, tests = plan.program, []
    for expr in program.inputs:
        values = columns[expr]
        if program.finite_only:
            if not (finite := np.isfinite(values)).all():
                tests.append(finite)
        elif expr not in unsigned and has_nan(values):
            tests.append(values == values)
        if expr is program.weight and not values.all():
            tests.append(values != 0)
    return np.logical_and.reduce(tests) if tests else None
