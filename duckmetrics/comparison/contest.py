"""The scores of every unit and model, at one level of a backtest."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa

from ..backtest.asking.requests import MetricSpecs
from ..backtest.reading import Backtest
from ..backtest.rows.grouping import sorted_order
from ..backtest.rows.key_codes import codes_of, number_rows
from ..inputs.chunks import whole
from ..kernels.lists import Array
from .rules import Rules, rules_for
from .standings import Units
from .unit_scores import CLOSES, CUTOFF, GROUP, MISSING, OPENS, SERIES, TOTAL, WEIGHT, score_units


@dataclass(frozen=True)
class Contest:
    """Each array has a row for each unit. Any columns are the models, in the order of the rules."""

    rules: Rules
    level: str | None  # its name, in a hierarchy
    table: pa.Table  # from `score_units`

    @property
    def keys(self) -> pa.Table:
        """The series and the cutoff."""
        return pa.table(self._columns(SERIES) | self._columns(CUTOFF))

    @property
    def groups(self) -> pa.Table:
        """The columns of `by`."""
        return pa.table(self._columns(GROUP))

    @cached_property
    def series(self) -> Array:
        """A number for each series."""
        if not (self._columns(CUTOFF) or self._columns(GROUP)):
            return np.arange(len(self.table))
        keys = list(map(whole, self._columns(SERIES).values()))
        return codes_of(keys) if keys else np.zeros(len(self.table), np.int64)

    @cached_property
    def units(self) -> Units:
        _, cutoffs = in_order(pa.table(self._columns(CUTOFF)), len(self.table))
        weights, opens, closes = (self._numbers(name) for name in (WEIGHT, OPENS, CLOSES))
        return Units(self._by_model(TOTAL), self.series, cutoffs, weights, opens, closes)

    @property
    def scores(self) -> Array:
        """NaN where there is none."""
        weights = self._numbers(WEIGHT)
        found: Array = self.units.totals / np.where(weights > 0, weights, np.nan)[:, None]
        return found

    @property
    def losses(self) -> Array:
        """How far each score is from the best."""
        best = self.rules.best
        found: Array = -np.sign(best) * self.scores if np.isinf(best) else abs(self.scores - best)
        return found

    @cached_property
    def missing(self) -> Array:
        """The points with an actual that were not forecast, for models that are not ranked too."""
        return self._by_model(MISSING)

    def _columns(self, prefix: str) -> dict[str, pa.ChunkedArray]:
        names = (name for name in self.table.column_names if name.startswith(prefix))
        return {name.removeprefix(prefix): self.table.column(name) for name in names}

    def _numbers(self, name: str) -> Array:
        return np.asarray(self.table.column(name).to_numpy())

    def _by_model(self, prefix: str) -> Array:
        return np.stack([self._numbers(prefix + at) for at in self._columns(prefix)]).T


def hold_contests(
    backtest: Backtest, metric: MetricSpecs, baseline: str, by: Sequence[str] = ()
) -> list[Contest]:
    """One for each level of the hierarchy, or else just one."""
    rules = rules_for(backtest.levels[0], metric, baseline)
    return [Contest(rules, level.level, score_units(level, rules, by)) for level in backtest.levels]


def in_order(keys: pa.Table, size: int) -> tuple[pa.Table, Array]:
    """The distinct keys, sorted, and the place of each row among them."""
    if not (keys.num_columns and size):
        return keys, np.zeros(size, np.int64)
    codes, rows = number_rows(list(map(whole, keys.columns)), size, 1)
    order = sorted_order(distinct := keys.take(rows), len(rows))
    return distinct.take(order), np.argsort(order)[codes]
