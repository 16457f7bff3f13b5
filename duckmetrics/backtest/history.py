"""The part of a history that each forecast may be scaled by."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..inputs.arrow_types import as_label, is_numeric, is_text, whole
from ..kernels.lists import Array, Lists
from ..kernels.scales import scales_up_to
from ..language.parameters import Scale
from .column_parts import HistoryLayout, Layout
from .grouping import codes_of
from .timelines import Timelines, ordinal


class History:
    """For each timeline of the forecasts, the rows from `starts` up to `ends` of its history."""

    def __init__(
        self, table: pa.Table, columns: HistoryLayout, data: Timelines, layout: Layout
    ) -> None:
        self.past = past = Timelines(
            "history", table, columns.series, columns.time, needs_order=True, threads=data.threads
        )
        self.values = past.numbers(columns.actual)
        series = _matches(data, layout.series, past)
        found = series >= 0
        self.starts = np.where(found, past.groups.offsets[series], 0)
        self.ends = np.where(found, past.groups.offsets[series + 1], 0)
        if past.times is None or not len(data):
            return
        if data.times is not None:
            self._stop_at(data.times.take(data.groups.firsts), np.less, str(layout.time))
        if layout.cutoff and not layout.cutoff_is_label:
            cutoffs = whole(data.keys.column(layout.cutoff))
            if data.times is not None and _are_names(cutoffs):
                return
            cutoffs = ordinal(layout.cutoff, cutoffs)
            # Folds numbered 1, 2, 3 beside dates are labels; the first forecast bounds those.
            if data.times is None or is_numeric(cutoffs.type) == is_numeric(data.times.type):
                self._stop_at(cutoffs, np.less_equal, layout.cutoff)

    def scales(self, scales: tuple[Scale, ...], period: int) -> dict[str, Array]:
        history = Lists(self.values, self.past.groups.offsets)
        return scales_up_to(scales, history, self.starts, self.ends, period, self.past.threads)

    def _stop_at(self, bounds: pa.Array, allowed: np.ufunc, name: str) -> None:
        """Move each end back to the first row whose time is not `allowed`, by bisection."""
        times = self.past.times
        assert times is not None
        if _clock(bounds.type) != _clock(times.type):
            raise ValueError(
                f"column {name!r} holds {_clock(bounds.type)}, but the history's times are"
                f" {_clock(times.type)}"
            )
        limits = bounds.to_numpy(zero_copy_only=False)

        def is_allowed(which: Array, places: Array) -> Any:
            probed = times.take(self.past.groups.rows(places)).to_numpy(zero_copy_only=False)
            return allowed(probed, limits[which])

        low, high = self.starts.copy(), self.ends
        unsettled = np.flatnonzero(low < high)
        middle = high[unsettled] - 1  # most histories need no cut, which one look shows
        while len(unsettled):
            before = is_allowed(unsettled, middle)
            low[unsettled[before]], high[unsettled[~before]] = middle[before] + 1, middle[~before]
            unsettled = unsettled[low[unsettled] < high[unsettled]]
            middle = (low[unsettled] + high[unsettled]) // 2


def _are_names(cutoffs: pa.Array) -> bool:
    """Whether these are words such as "run 2", which no date could be."""
    return is_text(cutoffs.type) and bool(
        pc.all(pc.match_substring_regex(cutoffs, r"^\pL\D*\d{0,3}$")).as_py()
    )


def _clock(kind: pa.DataType) -> str:
    if is_numeric(kind):
        return "numbers"
    return "times with a time zone" if getattr(kind, "tz", None) else "dates or local times"


def _matches(data: Timelines, series: tuple[str, ...], past: Timelines) -> Array:
    """For each timeline of the data, that of its series in the history, or -1."""
    if not series or not len(past) or not len(data):
        return np.full(len(data), 0 if len(past) else -1)
    stacked = []
    for name, theirs in zip(series, past.keys.columns, strict=True):
        pair = [whole(theirs), whole(data.keys.column(name))]
        if pair[0].type != pair[1].type:
            pair = [as_label(column) for column in pair]
        stacked.append(pa.concat_arrays(pair))
    codes = codes_of(stacked)
    timeline = np.full(codes.max() + 1, -1)
    timeline[codes[: len(past)]] = np.arange(len(past))
    return timeline[codes[len(past) :]]
