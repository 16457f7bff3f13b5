"""Series summed to the levels of a hierarchy."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from ...kernels.lists import Array, offsets_of
from ..calendar.aligned import Calendar
from ..calendar.past import Past
from ..rows.key_codes import members
from ..rows.timelines import Timelines, key_codes, rows_of, values_at
from .totals import summed_columns, totals

SLOTS_PER_ROW = 4  # sums that are sparser than this are found by sorting


def at_levels(bottom: Calendar, levels: Sequence[tuple[str, ...]]) -> list[Calendar]:
    """Each level is summed from the smallest one before it that it is made of."""
    codes = {columns: key_codes(bottom.units, columns) for columns in levels}
    # Each calendar, with the unit in it that each unit of the bottom has gone to.
    done = [(bottom, np.arange(len(bottom.units)), bottom.series)]
    found = {}
    for columns in sorted(levels, key=lambda columns: -codes[columns].max(initial=0)):
        source, owners, _ = next(each for each in done[::-1] if _decides(each[2], codes[columns]))
        level, units = _level(source, columns, rows_of(bottom.units.keys, members(owners)))
        done.append((level, units[owners], codes[columns]))
        found[columns] = level
    return [found[columns] for columns in levels]


def _decides(finer: Array, coarser: Array) -> bool:
    return bool((coarser[members(finer)][finer] == coarser).all())


def _level(source: Calendar, columns: tuple[str, ...], keys: pa.Table) -> tuple[Calendar, Array]:
    """`keys` has all of the hierarchy's columns for each unit. Also gives where each unit goes."""
    setting, missing = source.setting.summed_to(columns), source.setting.absent == "missing"
    units = replace(source.units, keys=keys.select(setting.layout.keys))
    series, codes = key_codes(units, columns), key_codes(units, setting.layout.keys)
    if series.max(initial=0) == source.series.max(initial=0):  # nothing to add up
        return replace(source, setting=setting, units=units), np.arange(len(units))
    chosen = members(codes)
    summed = _added(units, codes, rows_of(units.keys, chosen), *summed_columns(setting), missing)
    history = None
    if past := source.history:
        groups = np.full(len(past.lines), -1)
        groups[past.series[past.found]] = series[past.found]
        names = rows_of(keys.select(columns), members(series))
        lines = _added(past.lines, groups, names, [past.column], [], missing, len(members(series)))
        history = Past(lines, past.column, series[chosen])
    cutoffs = None if source.cutoffs is None else source.cutoffs.take(chosen)
    return replace(source, setting=setting, units=summed, cutoffs=cutoffs, history=history), codes


def _added(
    lines: Timelines,
    groups: Array,
    keys: pa.Table,
    numbers: Sequence[str],
    labels: Sequence[str],
    absent_is_missing: bool,
    count: int | None = None,
) -> Timelines:
    """A timeline for each group, with a row at each time that any of its members has one."""
    count = int(groups.max(initial=-1)) + 1 if count is None else count
    times, ranks = lines.ranked_times
    filled = np.flatnonzero(lines.lengths)
    first, last = np.full(count, len(times)), np.full(count, -1)
    np.minimum.at(first, groups[filled], ranks[lines.offsets[filled]])
    np.maximum.at(last, groups[filled], ranks[lines.offsets[filled + 1] - 1])
    # Each group has a slot for every time that any series has between its first and its last.
    offsets = offsets_of((last - first + 1).clip(0))
    slots = values_at(offsets[:-1] - first, groups).repeat(lines.lengths)
    slots += ranks
    if offsets[-1] > SLOTS_PER_ROW * len(slots):
        used, slots = np.unique(slots, return_inverse=True)
    else:
        is_used = np.zeros(offsets[-1], bool)
        is_used[slots] = True
        if len(used := np.flatnonzero(is_used)) < len(is_used):
            slots = offsets_of(is_used).take(slots)
    columns = totals(lines, slots, len(used), numbers, labels)
    bounds = np.searchsorted(used, offsets)
    lengths = np.diff(bounds)
    if absent_is_missing:  # a member that has begun, and has no row, leaves the sum unknown
        begun = offsets_of(np.bincount(slots[lines.offsets[filled]], minlength=len(used)))
        expected = begun[1:] - begun[bounds[:-1]].repeat(lengths)
        for name in numbers:
            columns[name][np.bincount(slots, minlength=len(used)) < expected] = np.nan
    ticks = times.take(used - (offsets[:-1] - first).repeat(lengths))
    return lines.rebuilt(keys, bounds, ticks, columns)


def with_attributes(calendar: Calendar, units: Timelines) -> Timelines:
    """The units, with the hierarchy's columns among their keys. A series has one value of each."""
    keys, starts = units.keys, units.offsets[:-1]
    for name in calendar.setting.level_columns:
        if name in keys.column_names:
            continue
        codes = units.codes(name)
        usual = starts[members(calendar.series)][calendar.series]
        for place in np.flatnonzero(codes != codes[usual].repeat(units.lengths))[:1]:
            unit = int(units.owner(place))
            one, other = units.labels(name, np.array([usual[unit], place])).to_pylist()
            raise ValueError(
                f"hierarchy= sums whole series, but {name} is both {one!r} and {other!r} in the"
                f" series{units.describe(unit)}: add that column to series="
            )
        columns = dict(zip(keys.column_names, keys.columns, strict=True))
        keys = pa.table(columns | {name: units.labels(name, starts)})
    return replace(units, keys=keys)
