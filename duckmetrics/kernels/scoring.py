"""Run a program on series that are laid end to end."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..language.expression import Expr, Per, argument
from ..language.misuse import MisuseError
from ..language.program import Program
from .arithmetic import Evaluator
from .block import Points
from .cells import Cells, reduce_cells
from .lists import Array
from .plan import Plan, plan_for
from .points import reduce_groups, reduce_prefixes, reduce_series
from .time_order import derived_columns


@dataclass(frozen=True)
class Batch:
    """Arguments by name, as float64 with NaN for a missing value."""

    offsets: Array  # where each series starts, from 0, and where the last ends
    columns: Mapping[str, Array]  # a value for each point
    numbers: Mapping[str, Array | float]  # a value for each series, or one for all
    cells: Mapping[str, Cells]


def score(program: Program, batch: Batch, threads: int = 1) -> list[Array]:
    """Each of the program's scores, for each series. NaN is an undefined score."""
    return next(score_each(program, [batch], threads))


def score_each(program: Program, batches: Sequence[Batch], threads: int) -> Iterator[list[Array]]:
    """`score` for batches of the same series and arguments, which share the work on equal arrays.

    Misuse is raised in the turn of the batch at fault.
    """
    batches = [replace(b, columns={**b.columns, **derived_columns(program, b)}) for b in batches]
    plan = _plan(program, batches[0])
    models = [_points(plan, batch, threads) for batch in batches]
    with np.errstate(all="ignore"):
        reduced = reduce_series(plan, models, threads)
    for points, known in zip(models, reduced, strict=True):
        yield _finish(plan, points.numbers | known, len(points.offsets) - 1)


def score_pooled(
    program: Program,
    batches: Callable[[], Iterable[tuple[Batch, Array]]],
    groups: int,
    threads: int = 1,
) -> list[Array]:
    """Each score, for each group of series. `batches` pairs each series with its group's number.

    It must give a batch at least, and is called again for each pass that the formulas need.
    Of the numbers, only a scale may differ between series. The batches hold any derived columns.
    """
    first = next(iter(batches()))[0]
    plan = _plan(program, first)
    numbers = {argument(n, Per.SERIES): v for n, v in first.numbers.items() if not np.ndim(v)}
    del first

    def parts() -> Iterator[tuple[Points, Array]]:
        for batch, owners in batches():
            yield _points(plan, batch, threads), owners

    with np.errstate(all="ignore"):
        return _finish(plan, numbers | reduce_groups(plan, parts, groups, numbers, threads), groups)


def score_prefixes(
    program: Program, batch: Batch, starts: Array, ends: Array, threads: int = 1
) -> list[Array]:
    """Each score, for each span of points from the start of a series, in one pass for all spans."""
    plan = _plan(program, batch)
    with np.errstate(all="ignore"):
        reduced = reduce_prefixes(plan, _points(plan, batch, threads), starts, ends, threads)
    return _finish(plan, reduced, len(ends))


def _plan(program: Program, batch: Batch) -> Plan:
    return plan_for(program, frozenset([*batch.columns, *batch.numbers, *batch.cells]))


def _points(plan: Plan, batch: Batch, threads: int) -> Points:
    columns = {argument(name, Per.POINT): column for name, column in batch.columns.items()}
    numbers = {argument(name, Per.SERIES): number for name, number in batch.numbers.items()}
    if batch.cells:
        cells = {argument(name, Per.CELL): source for name, source in batch.cells.items()}
        spread = {
            expr: np.repeat(number, np.diff(batch.offsets)) if np.ndim(number) else number
            for expr, number in numbers.items()
        }
        columns |= reduce_cells(plan, cells, columns | spread, int(batch.offsets[-1]), threads)
    return Points(batch.offsets, columns, numbers)


def _finish(plan: Plan, known: dict[Expr, Any], size: int) -> list[Array]:
    evaluate = Evaluator(known, plan.shared)
    with np.errstate(all="ignore"):
        values = [evaluate(root) for root in plan.roots]
    values = [value if np.ndim(value) else np.full(size, value) for value in values]
    scores = len(plan.program.scores)
    for check, offenders in zip(plan.program.checks, values[scores:], strict=True):
        if len(broken := np.flatnonzero(offenders == offenders)):
            raise MisuseError(check.message.format(offenders[broken[0]]), int(broken[0]))
    return [value + 0.0 for value in values[:scores]]  # which turns -0.0 into 0.0
