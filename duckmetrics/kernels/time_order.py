"""What a formula in time order needs: derived columns, and sums of products at many lags."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from ..language.expression import Expr, Per, argument
from ..language.program import Program
from ..language.time_order import PERIODS_LEFT
from .arithmetic import Evaluator
from .lists import Array, Rows, offsets_of, runs

if TYPE_CHECKING:
    from .scoring import Batch

FOURIER_LAGS = 100  # from here a transform, which gives all lags at once, is the faster


def derived_columns(program: Program, batch: Batch) -> dict[str, Array]:
    """The program's derived columns that the batch lacks. Its series are whole and in order."""
    numbers = {argument(name, Per.SERIES): value for name, value in batch.numbers.items()}

    def derive(definition: Expr) -> Array:
        if definition.op is PERIODS_LEFT:
            ends = batch.offsets[1:].astype(np.float64).repeat(np.diff(batch.offsets))
            return np.subtract(ends, np.arange(len(ends), dtype=np.float64), out=ends)
        source, steps = definition.args
        values = batch.columns[source.detail]
        return _lagged(values, batch.offsets, Evaluator(numbers, frozenset())(steps))

    wanted = {column.detail: definition for column, definition in program.derived.items()}
    return {name: derive(each) for name, each in wanted.items() if name not in batch.columns}


def whole_steps(steps: Any, most: int) -> Any:
    """A lag to index by. One that is not valid is refused by the metric's own check."""
    return np.nan_to_num(steps, nan=1).clip(1, max(most, 1)).astype(np.int64)


def _lagged(values: Array, offsets: Array, steps: Any) -> Array:
    size, lengths = len(values), np.diff(offsets)
    steps = whole_steps(steps, size)
    if np.ndim(steps):
        lagged: Array = values.take(np.arange(size) - steps.repeat(lengths), mode="clip")
    else:
        lagged = np.empty(size)
        lagged[steps:] = values[: size - steps]
    lagged[runs(offsets[:-1], np.minimum(steps, lengths))] = np.nan
    return lagged


def lag_products(values: Array, lengths: Array, most: int) -> Iterator[tuple[Rows, Array]]:
    """Some of the series, and a row for each lag up to `most` of their sums of products."""
    for rows, padded in _padded(values, lengths):
        width = padded.shape[1]
        if (lags := min(most, width - 1)) >= FOURIER_LAGS:
            size = 1 << (width + lags).bit_length()
            power = abs(np.fft.rfft(padded, size)) ** 2
            yield rows, np.fft.irfft(power, size)[:, 1 : lags + 1].T
        elif lags:
            pairs = ((padded[:, k:], padded[:, :-k]) for k in range(1, lags + 1))
            yield rows, np.stack([np.einsum("ij,ij->i", *pair) for pair in pairs])


def _padded(values: Array, lengths: Array) -> Iterator[tuple[Rows, Array]]:
    """A row for each series, filled out with zeros, among those of at most twice its length."""
    if lengths.min() == lengths.max():
        yield slice(None), values.reshape(len(lengths), -1)
        return
    sizes = np.frexp(lengths)[1]
    starts, values = offsets_of(lengths)[:-1], np.append(values, np.zeros(lengths.max()))
    for size in np.unique(sizes):
        rows = np.flatnonzero(sizes == size)
        width = lengths[rows].max()
        padded = np.lib.stride_tricks.sliding_window_view(values, width)[starts[rows]]
        padded[np.arange(width) >= lengths[rows, None]] = 0
        yield rows, padded
