"""All that scoring needs to know besides the rows. It is small, and can be sent to a worker."""

import math
from dataclasses import dataclass, replace

import pyarrow as pa

from ..inputs.usual_names import HORIZON, listed
from .asking.keywords import Absent, Grain
from .asking.options import Options, Span
from .columns.layout import HistoryLayout, Layout
from .columns.parts import find_history_layout, find_layout
from .rows.arranging import Order

TIME = "time"  # of a summed history, if the forecasts have no name for it
PART = "part of the sum"  # the column that tells apart the sums of different parts of the input


@dataclass(frozen=True)
class Setting:
    layout: Layout
    history: HistoryLayout | None
    actuals: HistoryLayout | None
    period: int
    absent: Absent | None
    step: Span | float | None
    trim_zeros: bool
    grain: Grain | None
    scaled: bool  # whether a scale may be asked for
    order: Order
    threads: int
    summed_over: tuple[str, ...] = ()  # the keys that a level of the hierarchy does not have

    @property
    def has_history(self) -> bool:
        return bool(self.history or self.actuals)

    @property
    def fills(self) -> bool:
        return self.absent in ("missing", "zero")

    @property
    def filler(self) -> float:
        """The value of an absent row, where those are filled."""
        return 0.0 if self.absent == "zero" else math.nan

    @property
    def needs_facts(self) -> bool:
        """Whether a score can depend on the rows of other series."""
        counts_horizon = self.layout.by_horizon and self.layout.horizon is None
        return bool(self.actuals or self.fills or self.layout.summed or counts_horizon)

    @property
    def level_columns(self) -> list[str]:
        return list(dict.fromkeys(name for level in self.layout.hierarchy or () for name in level))

    def is_counted(self, column: str) -> bool:
        """Whether this is a horizon that the table does not give, or gives in other steps."""
        given = self.layout.horizon
        is_in_other_steps = self.grain and given != self.layout.cutoff
        return column == (given or HORIZON) and bool(given is None or is_in_other_steps)

    def summed_to(self, columns: tuple[str, ...]) -> Setting:
        """For one level of the hierarchy, whose series are its own."""
        keys = dict.fromkeys([*self.summed_over, *self.layout.series, *self.level_columns])
        return replace(
            self,
            layout=replace(self.layout, series=columns, hierarchy=None),
            summed_over=tuple(name for name in keys if name not in columns),
        )

    def at(self, columns: tuple[str, ...]) -> Setting:
        """For the tables that `partial_sums` gives for this level of the hierarchy."""
        layout, series = self.layout, (*columns, PART)
        history = HistoryLayout(series, layout.time or TIME, layout.actual)
        return replace(
            self.summed_to(columns),
            layout=replace(layout, series=series, hierarchy=(columns,), long=None, unused_text=()),
            history=history if self.scaled else None,
            actuals=None,
        )


def find_setting(
    options: Options,
    threads: int,
    data: pa.Schema,
    history: pa.Schema | None = None,
    actuals: pa.Schema | None = None,
) -> Setting:
    layout = find_layout(data, options, history, actuals)
    has_history = history is not None or actuals is not None
    metrics = [request.metric for request in options.requests or ()]
    ordered = [metric.name.removeprefix("ts_") for metric in metrics if metric.in_time_order]
    counts_horizon = layout.by_horizon and layout.horizon is None
    ordered += ["a horizon"] * counts_horizon + ["grain="] * bool(options.grain)
    if ordered and layout.time is None:
        among = f", perhaps among {listed(layout.left_out)}" * bool(layout.left_out)
        raise ValueError(f"{ordered[0]} needs time order: name the time column with time={among}")
    needs_order = has_history or ordered or layout.hierarchy
    return Setting(
        layout,
        None if history is None else find_history_layout(history, layout, "history"),
        None if actuals is None else find_history_layout(actuals, layout, "actuals"),
        options.period,
        options.absent,
        options.step,
        options.trim_zeros,
        options.grain,
        has_history and (not metrics or any(metric.scale for metric in metrics)),
        "needed" if needs_order else "useful" if options.baseline or not metrics else "unused",
        threads,
    )
