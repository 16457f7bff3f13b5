"""Reductions over the points of each series or group, block by block."""

from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from ..language import operations as ops
from ..language.expression import Expr, walk
from ..language.time_order import needs_whole_series
from ..language.vocabulary import count
from .arithmetic import Evaluator
from .block import Block, Points
from .lists import BLOCK, Array, Lists, block_bounds, by_length, distinct, offsets_of, run_all
from .plan import Plan
from .quantiles import quantiles

LONG_SERIES = 4 * BLOCK
# Points, and for each of their series the group that it is a part of.
type Parts = Callable[[], Iterable[tuple[Points, Array]]]


def reduce_series(plan: Plan, models: Sequence[Points], threads: int) -> list[dict[Expr, Array]]:
    """The plan's reductions for each series, for each of several models of the same points."""
    offsets = models[0].offsets
    short = offsets[-1] <= LONG_SERIES or np.diff(offsets).max() <= LONG_SERIES
    if short or needs_whole_series(plan.roots):
        return list(map(_nulled, _reduce(plan, plan.reductions, models, threads, whole=True)))
    return [_reduce_in_pieces(plan, points, threads) for points in models]


def _reduce_in_pieces(plan: Plan, points: Points, threads: int) -> dict[Expr, Array]:
    offsets = points.offsets
    cuts = distinct(offsets, np.arange(0, offsets[-1], BLOCK))
    owners = np.searchsorted(offsets, cuts[:-1], side="right") - 1
    pieces = Points(cuts, points.columns, points.select(owners))
    return reduce_groups(
        plan, lambda: [(pieces, owners)], len(offsets) - 1, points.numbers, threads
    )


def reduce_groups(
    plan: Plan, parts: Parts, groups: int, numbers: dict[Expr, Any], threads: int
) -> dict[Expr, Array]:
    """The plan's reductions, for groups that come in parts. The parts are read once a stage."""
    done: dict[Expr, Array] = {}
    for stage in plan.stages:
        found = {e: _empty(e, groups) for e in stage if e.op is not ops.QUANTILE}
        ranked: dict[Expr, list[list[Array]]] = {e: [] for e in stage if e not in found}
        for points, owners in parts():
            earlier = {expr: values[owners] for expr, values in done.items()}
            points = Points(points.offsets, points.columns, points.numbers | earlier)
            [reduced] = _reduce(plan, list(found), [points], threads, whole=False)
            for expr, values in reduced.items():
                _combine(expr).at(found[expr], owners, values)
            for expr, collected in ranked.items():
                block = Block(plan, points, 0, len(owners), whole=False)
                collected.append([owners[block.series], block.lengths, *block.ranked(expr)])
        for expr, collected in ranked.items():
            share = Evaluator(numbers | done, plan.shared)(expr.args[1])
            found[expr] = _pooled_quantiles(collected, share, groups)
        done |= found
    return _nulled(done)


def reduce_prefixes(
    plan: Plan, points: Points, starts: Array, ends: Array, threads: int
) -> dict[Expr, Array]:
    """The reductions of a plan with one stage, for spans that begin where a series does."""
    firsts = distinct(points.offsets)
    cuts = distinct(firsts, ends, np.arange(0, firsts[-1], LONG_SERIES))
    in_pieces = Points(cuts, points.columns, {})
    [pieces] = _reduce(plan, plan.reductions, [in_pieces], threads, whole=False)
    restarts = np.searchsorted(cuts, firsts)
    for rows, length in by_length(np.diff(restarts)):
        places = restarts[:-1][rows][:, None] + np.arange(length)
        for expr, values in pieces.items():
            values[places] = _combine(expr).accumulate(values[places], axis=1)
    # An empty span reads one more piece, which has no points.
    piece = np.where(ends > starts, np.searchsorted(cuts, ends) - 1, -1)
    return _nulled({expr: np.append(values, 0)[piece] for expr, values in pieces.items()})


def _empty(reduction: Expr, size: int) -> Array:
    assert isinstance(reduction.op, ops.Reduction)
    return np.full(size, reduction.op.empty, float)


def _combine(reduction: Expr) -> np.ufunc:
    assert isinstance(reduction.op, ops.Reduction) and reduction.op.combine
    return reduction.op.combine


def _pooled_quantiles(collected: list[list[Array]], share: Any, groups: int) -> Array:
    if not collected:
        return np.full(groups, np.nan)
    owners, lengths, *columns = (
        np.concatenate(parts) if len(parts) > 1 else parts[0]
        for parts in zip(*collected, strict=True)
    )
    if (np.diff(owners) < 0).any():
        order = np.argsort(owners.repeat(lengths), kind="stable")
        columns = [column[order] for column in columns]
    offsets = offsets_of(np.bincount(owners, lengths, groups).astype(np.int64))
    values, *weights = columns
    return quantiles(Lists(values, offsets), share, weights[0] if weights else None)


def _nulled(reduced: dict[Expr, Array]) -> dict[Expr, Array]:
    """With no point left, everything but a count is undefined."""
    empty = np.flatnonzero(reduced[count()] == 0)
    for expr, values in reduced.items():
        if expr.op is not ops.COUNT:
            values[empty] = np.nan
    return reduced


def _reduce(
    plan: Plan, reductions: Sequence[Expr], models: Sequence[Points], threads: int, *, whole: bool
) -> list[dict[Expr, Array]]:
    offsets = models[0].offsets
    found = [{expr: _empty(expr, len(offsets) - 1) for expr in reductions} for _ in models]
    common = _common(plan, models) if len(models) > 1 else set()

    def reduce_block(bounds: tuple[int, int]) -> None:
        previous = None
        for points, reduced in zip(models, found, strict=True):
            block = Block(plan, points, *bounds, whole=whole)
            if previous:
                block.take_over(previous, common)
            previous = block
            if block.size:
                for expr, values in reduced.items():
                    values[block.series] = block(expr)

    run_all(reduce_block, list(pairwise(block_bounds(offsets))), threads)
    return found


def _common(plan: Plan, models: Sequence[Points]) -> set[Expr]:
    """The nodes that are the same for every model, such as which actuals are zero."""
    first, *others = (points.columns | points.numbers for points in models)
    own = {expr for expr in first if any(each[expr] is not first[expr] for each in others)}
    common: set[Expr] = set()
    for expr in walk(plan.roots):
        if expr not in own and common.issuperset(expr.args):
            common.add(expr)
    return common
