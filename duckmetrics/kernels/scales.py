"""The scale of a series: its history, in time order, compared with itself a period later."""

import numpy as np

from ..language.parameters import Scale
from ..language.program import scale_program
from .lists import Array, Lists
from .scoring import Batch, score, score_prefixes
from .time_order import whole_steps


def scales_of(
    scales: tuple[Scale, ...], history: Lists[Array], period: Array | float, threads: int = 1
) -> dict[str, Array]:
    """Each scale by name, for each list."""
    offsets = history.offsets
    lag = whole_steps(period, len(history.values))
    # Pairs that straddle two series make series of their own, whose scores are dropped.
    bounds = np.empty(2 * len(offsets) - 1, np.int64)
    bounds[::2], bounds[1::2] = offsets, np.maximum(offsets[1:] - lag, offsets[:-1])
    found = score(scale_program(scales), _pairs(history, lag, bounds), threads)
    return {scale.name: each[::2] for scale, each in zip(scales, found, strict=True)}


def scales_up_to(
    scales: tuple[Scale, ...],
    history: Lists[Array],
    starts: Array,
    ends: Array,
    period: int,
    threads: int,
) -> dict[str, Array]:
    """Each scale by name, for each span from the start of a list to a cutoff within it."""
    pairs = _pairs(history, period, history.offsets)
    found = score_prefixes(scale_program(scales), pairs, starts, (ends - period).clip(0), threads)
    return {scale.name: each for scale, each in zip(scales, found, strict=True)}


def _pairs(history: Lists[Array], lag: Array | int, offsets: Array) -> Batch:
    """Point i pairs value i with the one that is `lag` places on."""
    values = history.values
    if np.ndim(lag):
        later = values.take(np.arange(len(values)) + np.repeat(lag, history.lengths), mode="clip")
    else:
        later = values[int(lag) :]
    columns = {"later": later, "earlier": values[: len(later)]}
    return Batch(offsets.clip(max=len(later)), columns, {}, {})
