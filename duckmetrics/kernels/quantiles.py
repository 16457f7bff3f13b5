"""The quantile of each list."""

import numpy as np

from ..language.vocabulary import WEIGHT_TOLERANCE
from .lists import BLOCK, Array, Lists, by_length, has_nan, matrix

SORTED = 256  # up to this length, sorting a list is faster than partitioning it
SAMPLE = 2**14
MARGIN = 400  # ranks in the sample: six standard errors of its median


def quantiles(lists: Lists[Array], share: Array | float, weights: Array | None) -> Array:
    found = np.full(len(lists.lengths), np.nan)
    shares = np.broadcast_to(share, found.shape)
    for rows, length in by_length(lists.lengths):
        starts = lists.offsets[:-1][rows]
        values = matrix(lists.values, starts, length)
        if weights is not None:
            low, high = _weighted(values, shares[rows], matrix(weights, starts, length))
        else:
            low, high = _unweighted(values, shares[rows])
        found[rows] = (low + high) / 2
        if has_nan(values):
            found[rows] = np.where(np.isnan(values).any(axis=1), np.nan, found[rows])
    return found


def _unweighted(values: Array, shares: Array) -> tuple[Array, Array]:
    length = values.shape[1]
    shares = np.nan_to_num(shares)  # a share that is not valid is refused by the metric's check
    low = np.ceil((shares - WEIGHT_TOLERANCE) * length).clip(1, length).astype(np.int64)
    on_a_step = (low < length) & (low <= (shares + WEIGHT_TOLERANCE) * length)
    if length <= SORTED or low.min() < low.max():
        ranked, rows = np.sort(values, axis=1), np.arange(len(values))
        return ranked[rows, low - 1], ranked[rows, low - 1 + on_a_step]
    place = int(low[0])
    if length > BLOCK:  # such a list has a block to itself
        values, place = _near(values, place)
    split = np.partition(values, place - 1, axis=1)
    found = split[:, place - 1]
    return found, np.where(on_a_step, split[:, place:].min(axis=1, initial=np.inf), found)


def _near(values: Array, place: int) -> tuple[Array, int]:
    """The values of one list that rank near this place and the next, and the place among them."""
    step = values.size // SAMPLE
    sample = np.sort(values[0, ::step])
    least, most = sample.take([place // step - MARGIN, place // step + MARGIN], mode="clip")
    below = values < least
    near, before = values[~below & (values <= most)], int(np.count_nonzero(below))
    if before < place < before + len(near):
        return near[None], place - before
    return values, place  # the sample misled


def _weighted(values: Array, shares: Array, weights: Array) -> tuple[Array, Array]:
    order = np.argsort(values, axis=1)
    running = np.take_along_axis(weights, order, axis=1).cumsum(axis=1)
    before, whole, rows = running[:, :-1], running[:, -1:], np.arange(len(values))
    low = (before < (shares[:, None] - WEIGHT_TOLERANCE) * whole).sum(axis=1)
    high = (before <= (shares[:, None] + WEIGHT_TOLERANCE) * whole).sum(axis=1)
    return values[rows, order[rows, low]], values[rows, order[rows, high]]
