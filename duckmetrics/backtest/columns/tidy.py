"""Every layout as one shape: a row for each point, and columns for each model."""

from typing import NoReturn

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...inputs.arrow_types import is_text, numbers, pick
from ...inputs.chunks import whole
from ...inputs.usual_names import listed
from ...kernels.lists import Array, blocks, run_all
from ..rows.arranging import without_empty_rows
from ..rows.grouping import by_code
from ..rows.key_codes import number_rows
from ..rows.timelines import described
from .forecast_names import Holds, Role, in_words
from .layout import Layout
from .row_labels import distinct_labels, role_of

# A wide table with more cells than this, and that many times the rows read, is refused.
MOST_CELLS, MOST_CELLS_PER_ROW = 2**26, 50
ROUNDING = 2.0**-23  # one model's copy of the actual may have passed through 32 bits


def tidy(table: pa.Table, layout: Layout, threads: int) -> pa.Table:
    """The table, which holds whole series, with the columns that the layout's models name."""
    return table if layout.long is None else _Pivot(table, layout, threads).wide()


class _Pivot:
    """A row's point is its row in the wide table, and its role picks the columns there."""

    def __init__(self, table: pa.Table, layout: Layout, threads: int) -> None:
        assert layout.long
        self.layout, self.long, self.threads = layout, layout.long, threads
        table = without_empty_rows(table)
        self.columns = {name: whole(table.column(name)) for name in layout.columns}
        self.roles = [role for model in layout.models for role in self.long.roles(model)]
        self.role = self._roles_of_rows(table)
        self.keys = [*layout.keys, layout.time] if layout.time else layout.describing_columns
        self.columns |= {name: _coded(self.columns[name], threads) for name in self.keys}
        keys = [self.columns[name] for name in self.keys]
        self.point, self.point_rows = number_rows(keys, len(self.role), threads)
        self.size = len(self.point_rows)

    def _roles_of_rows(self, table: pa.Table) -> Array:
        """Each row's place among the roles. Rows that have none are dropped."""
        codes, labels = distinct_labels(table, self.long, self.threads)
        places: dict[Role | None, int] = {role: at for at, role in enumerate(self.roles)}
        found = np.array([places.get(role_of(row, self.long), -1) for row in labels], np.int32)
        if self.long.model and (models := self.columns[self.long.model]).null_count:
            forecasts = self.columns[self.long.forecasts.columns[0]]
            if pc.and_not(models.is_null(), forecasts.is_null(nan_is_null=True)).true_count:
                raise ValueError(f"a forecast has no {self.long.model}: fill it in or drop the row")
        role: Array = found.take(codes)
        if found.min(initial=0) < 0:
            rows = np.flatnonzero(role >= 0)
            self.columns = {name: _take(column, rows) for name, column in self.columns.items()}
            return role[rows]
        return role

    def wide(self) -> pa.Table:
        if len(self.roles) * self.size > max(MOST_CELLS, MOST_CELLS_PER_ROW * len(self.role)):
            raise ValueError(
                f"few of the {self.size:,} points are shared by the {len(self.layout.models):,}"
                f" models and their levels in {listed(self.long.labels)}: pick some with models=,"
                " or drop a column that does not tell rival forecasts apart"
            )
        forecasts = self._single_values() | self._draws()
        shared = [*self.layout.point_columns, *self.long.arguments.values()]
        return pa.table({name: self._of_points(name) for name in shared} | forecasts)

    def _single_values(self) -> dict[str, pa.Array]:
        """The columns of the roles that have one row for a point."""
        sources = np.full((len(self.roles), self.size), -1, np.int32)

        def place(part: slice) -> None:
            cells = self.role[part] * np.intp(self.size) + self.point[part]
            sources.ravel()[cells] = np.arange(part.start, part.stop, dtype=np.int32)

        run_all(place, blocks(len(self.role)), self.threads)
        single = np.array([role.holds is not Holds.DRAWS for role in self.roles], bool)
        rows = len(self.role) if single.all() else np.count_nonzero(single[self.role])
        if sum(np.count_nonzero(sources[at] >= 0) for at in np.flatnonzero(single)) < rows:
            overwritten = sources[self.role, self.point] != np.arange(len(self.role))
            self._refuse_repeat(np.flatnonzero(overwritten & single[self.role])[0])

        def columns(at: int) -> dict[str, pa.Array]:
            absent = sources[at] < 0
            rows = pa.array(sources[at], mask=absent if absent.any() else None)
            names = self.long.columns_of(self.roles[at])
            return {name: self.columns[source].take(rows) for name, source in names.items()}

        found = run_all(columns, np.flatnonzero(single).tolist(), self.threads, least=1)
        return {name: column for each in found for name, column in each.items()}

    def _draws(self) -> dict[str, pa.Array]:
        found = {}
        for at in (at for at, role in enumerate(self.roles) if role.holds is Holds.DRAWS):
            rows = np.flatnonzero(self.role == at)
            points = self.point[rows]
            draws = [pa.array(points), _take(self.columns[str(self.long.sample)], rows)]
            codes, kept = number_rows(draws, len(rows), self.threads)
            if len(kept) < len(rows):
                self._refuse_repeat(rows[kept[codes] != np.arange(len(rows))][0])
            groups = by_code(points, self.threads)
            offsets = np.pad(groups.offsets, (0, self.size + 1 - len(groups.offsets)), "edge")
            for name, source in self.long.columns_of(self.roles[at]).items():
                values = self.columns[source].take(groups.arranged(rows, self.threads))
                found[name] = pa.LargeListArray.from_arrays(offsets, values)
        return found

    def _of_points(self, name: str) -> pa.Array:
        """A column's value for each point, on which all of the point's rows that have one agree."""
        column, rows = self.columns[name], self.point_rows
        if name in self.keys:
            return _take(column, rows)
        is_measure = name not in self.layout.describing_columns
        if is_measure:
            values = numbers(column)
        else:
            values = number_rows([column], len(column), self.threads)[0]
        bits = values.view(np.int64) if is_measure else values  # in which NaN equals NaN
        own = bits[rows]

        def agrees(part: slice) -> bool:
            return bool((own.take(self.point[part]) == bits[part]).all())

        if all(run_all(agrees, blocks(len(values)), self.threads)):
            return _take(column, rows)
        known = np.flatnonzero(pc.invert(column.is_null(nan_is_null=True)))
        rows = rows.copy()
        rows[self.point[known]] = known
        others = rows[self.point[known]]
        same = np.isclose(values[known], values[others], ROUNDING * is_measure, 0)
        for at in np.flatnonzero(~same)[:1]:
            first, second = pick(column, np.array([known[at], others[at]])).to_pylist()
            raise ValueError(
                f"the rows{self._describe(known[at])} disagree on {name}, with {first!r} and"
                f" {second!r}: correct it, or {self._advice()}"
            )
        return _take(column, rows)

    def _refuse_repeat(self, row: int) -> NoReturn:
        model, holds = self.roles[self.role[row]]
        what = "a draw" if holds is Holds.DRAWS else f"the {in_words(holds)}"
        raise ValueError(
            f"the data repeats {what} of model {model!r}{self._describe(row)}: remove the"
            f" duplicate, or {self._advice()}"
        )

    def _describe(self, row: int) -> str:
        keys = {key: pick(self.columns[key], np.array([row])) for key in self.keys}
        return described(pa.table(keys), 0)

    def _advice(self) -> str:
        advice = "name the columns that tell the points apart with series=, time= or cutoff="
        return advice + self.layout.hint


def _coded(key: pa.Array, threads: int) -> pa.Array:
    """Text as a dictionary, so that it is hashed here and never again."""
    if pa.types.is_dictionary(key.type) or not is_text(key.type) or key.null_count:
        return key
    codes, rows = number_rows([key], len(key), threads)
    return pa.DictionaryArray.from_arrays(codes, pick(key, rows), safe=False)


def _take(column: pa.Array, rows: Array) -> pa.Array:
    """A dictionary stays one."""
    return column.take(rows) if pa.types.is_dictionary(column.type) else pick(column, rows)
