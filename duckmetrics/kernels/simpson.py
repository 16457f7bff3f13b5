"""The integral of curves that are known at the places of a grid."""

from functools import cached_property
from typing import Any

import numpy as np

from ..language.vocabulary import simpson_weights, trapezoid
from .lists import Array


def _weighted_sum(weights: Array, heights: Array) -> Any:
    if weights.shape[1] == 1:
        return weights[:, 0] @ heights
    return np.einsum("kp,kp->p", heights, weights)


class Simpson:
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
            return _weighted_sum(self.weights, heights)
        first, middle, last = (heights[third] for third in self.thirds)
        panels = sum(w * h for w, h in zip(self.panel_weights, (first, middle, last), strict=True))
        fallback = trapezoid(self.left, first, middle) + trapezoid(self.right, middle, last)
        whole = np.where(panels >= 0, panels, fallback).sum(axis=0)
        return whole + self._last_interval(heights[-2], heights[-1])

    def mean(self, heights: Array) -> Any:
        """By the signed rule."""
        return _weighted_sum(self.shares, heights)

    @cached_property
    def shares(self) -> Array:
        shares: Array = self.weights / self.weights.sum(axis=0)
        return shares

    def _last_interval(self, first: Any, last: Any) -> Any:
        return trapezoid(self.widths[-1], first, last) if len(self.widths) > self.paired else 0
