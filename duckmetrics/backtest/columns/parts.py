"""Which column plays which part."""

from collections.abc import Sequence
from dataclasses import replace

import pyarrow as pa

from ...inputs.arrow_types import is_text
from ...inputs.usual_names import (
    FOLDS,
    FORECAST_DATE,
    HORIZON,
    LEADS,
    RUN_DATES,
    USUAL_NAMES,
    distinct_names,
    is_label,
    listed,
    matching,
    named,
    plain,
    usual_column,
    with_names,
)
from ..asking.options import Options
from ..rows.clock import Clock
from .layout import LEVEL, HistoryLayout, Layout
from .long_tables import find_long_layout
from .models import holds_forecasts, require_numbers
from .wide_tables import candidates, wide_models


def find_layout(
    schema: pa.Schema,
    options: Options,
    history: pa.Schema | None = None,
    actuals: pa.Schema | None = None,
) -> Layout:
    """All that the names and types of the columns tell."""
    columns = distinct_names(schema)
    layout = _point_parts(schema, options, actuals)
    others = spare = [column for column in columns if column not in layout.point_columns]
    if actuals is not None:  # the forecasts' own copy of the actuals gives way to that table
        copies = matching(layout.actual_name, others)
        kept = {options.predicted, *(options.models or ())}
        others = [c for c in others if c not in copies or c in kept or _is_predicted(c)]
    # A history with every column of the forecasts is that same table, and rules nothing out.
    pasts = [past.names for past in (history, actuals) if past is not None]
    pasts = [names for names in pasts if not set(columns) <= set(names)]
    shared = [name for names in pasts for name in names]
    numbers, text = candidates(schema, others, layout.actual_name, shared)
    pooled_by = [column for column in layout.groups if column not in layout.keys]
    # A long table's only number is its forecast, even under the actual's name.
    any_number = [c for c in spare if holds_forecasts(schema.field(c).type) and not is_label(c)]
    among = [*(others if numbers else spare), *pooled_by]
    if long := find_long_layout(schema, among, numbers or any_number, options):
        # The result has a row for each model in any case.
        groups = tuple(name for name in layout.groups if name != long.model)
        layout = replace(layout, long=long, groups=groups)
    else:
        layout = layout.having(wide_models(schema, others, numbers, options))
        if not (options.models or options.predicted):
            layout = replace(layout, unused_text=tuple(text))
    used = set(layout.columns) - set(layout.unused_text)
    return replace(layout, left_out=tuple(column for column in columns if column not in used))


def _is_predicted(column: str) -> bool:
    return plain(column) in USUAL_NAMES["predicted"]


def _point_parts(schema: pa.Schema, options: Options, actuals: pa.Schema | None) -> Layout:
    """The parts that every layout has."""
    columns = schema.names
    given = [options.actual, options.time, options.cutoff, *(options.series or ())]
    given += [options.model_column, options.quantile_column, options.sample_column]
    given += [options.predicted, *(options.models or ())]
    claimed = {column for name in given if name for column in matching(name, columns)}
    free = [column for column in columns if column not in claimed]

    def find(part: str, name: str | None, *tiers: Sequence[str]) -> str | None:
        usual = (usual_column(part, names, free) for names in (USUAL_NAMES[part], *tiers))
        return next(filter(None, usual), None) if name is None else named(name, columns)

    def all_named(names: Sequence[str]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(named(name, columns) for name in names))

    if actuals is None:
        actual = _actual(schema, options, free, "")
    else:
        actual = _actual(actuals, options, actuals.names, " in the actuals")
    hierarchy = options.hierarchy and tuple(map(all_named, options.hierarchy))
    levels = [name for level in hierarchy or () for name in level]
    if options.series is None:
        series = tuple(filter(None, [find("series", None)])) or all_named(levels)
    else:
        series = all_named(options.series)
    time = find("time", options.time, [FORECAST_DATE])
    free = [column for column in free if column != time]
    cutoff = find("cutoff", options.cutoff, RUN_DATES, [FORECAST_DATE], FOLDS)
    dates = [c for c in free if c != cutoff and Clock(schema.field(c).type).day]
    meets_past = options.actuals is not None or options.history is not None
    if dates and meets_past and not options.time and plain(time or "") == FORECAST_DATE:
        raise ValueError(
            f"{time!r} is the cutoff if {dates[0]!r} is the time that is forecast: say which of"
            " them is with time="
        )
    for name in {time, cutoff}.intersection(levels):
        raise ValueError(
            f"hierarchy= sums over series, at each time and cutoff: leave {name!r} out of it, and"
            " sum over time with grain="
        )
    horizon = usual_column(HORIZON, [HORIZON], columns)
    weights = options.weights and named(options.weights, columns)
    if weights:
        require_numbers(schema, weights)
    asked = [n for n in options.by or () if not (hierarchy and plain(n) == LEVEL)]
    groups = all_named([name for name in asked if plain(name) != HORIZON])
    for name in filter(None, (*series, time, cutoff, *groups, *levels)):
        if pa.types.is_nested(kind := schema.field(name).type):
            raise ValueError(f"column {name!r} must hold text, numbers or dates, got {kind}")
    return Layout(
        actual_name=actual,
        actual_is_joined=actuals is not None,
        series=series,
        time=time,
        cutoff=cutoff,
        cutoff_is_label=cutoff is not None and plain(cutoff) in (*FOLDS, *LEADS),
        horizon=horizon,
        weights=weights,
        groups=groups,
        by_horizon=HORIZON in map(plain, asked),
        hierarchy=hierarchy,
        summed=bool(hierarchy or options.grain),
    )


def _actual(schema: pa.Schema, options: Options, free: Sequence[str], where: str) -> str:
    if options.actual is not None:
        found: str | None = named(options.actual, distinct_names(schema), f"column{where}")
    else:
        found = usual_column("actual", USUAL_NAMES["actual"], _usual_actuals(schema, free))
    if found is None:
        raise ValueError(
            f"name the column of actual values{where} with actual=: one of {listed(schema.names)}"
            + ("" if where else "; or pass a table that has them as actuals=")
        )
    require_numbers(schema, found)
    return found


def _usual_actuals(schema: pa.Schema, columns: Sequence[str]) -> list[str]:
    """A text `target` names what is forecast. A text `y`, if it is all there is, is a fault."""
    found = with_names(USUAL_NAMES["actual"], columns)
    numeric = [column for column in found if not is_text(schema.field(column).type)]
    return numeric or [column for column in found if plain(column) != "target"]


def find_history_layout(schema: pa.Schema, layout: Layout, what: str = "history") -> HistoryLayout:
    """The columns of the history or the actuals go by the forecasts' names, or the usual ones."""
    columns, table = distinct_names(schema), what.replace("actuals", "table of actuals")

    def find(part: str, name: str | None, usual: Sequence[str]) -> str:
        found = (matching(name, columns) if name else []) or usual
        if len(found) != 1:
            wanted = f"column {name!r}" if name else f"one {part} column"
            raise ValueError(
                f"the {table} needs {wanted}, and has {listed(columns)}: give it one name in"
                f" both tables, and pass that as {part}="
            )
        return found[0]

    if layout.time is None and what != "history":
        raise ValueError(f"the {what} are joined on the time: name that column with time=")
    if layout.time is None and (layout.cutoff is None or layout.cutoff_is_label):
        raise ValueError("to tell where the history must stop, name a column with time= or cutoff=")
    ids = with_names(USUAL_NAMES["series"], columns)
    if ids and not layout.series:
        raise ValueError(
            f"the {table} has series in {ids[0]!r} and the data has none: name the data's"
            f" with series=, or pass the {what} of one series without that column"
        )
    # Store 7 is not item 7: only one usual name for a series may stand in for another.
    is_usual = len(layout.series) == 1 and plain(layout.series[0]) in USUAL_NAMES["series"]
    series = tuple(find("series", name, ids if is_usual else []) for name in layout.series)
    rest = [column for column in columns if column not in series]
    time = find("time", layout.time, with_names(USUAL_NAMES["time"], rest))
    actual = find("actual", layout.actual_name, _usual_actuals(schema, rest))
    require_numbers(schema, actual)
    return HistoryLayout(series, time, actual)
