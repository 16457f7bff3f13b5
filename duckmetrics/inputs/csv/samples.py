"""For each column of text, distinct values that are enough to tell its type."""

from dataclasses import dataclass

import duckdb
import pyarrow as pa
import pyarrow.compute as pc

from ...quoting import identifier, literal
from ..spellings import INTEGER, MISSING, all_match, matches

SAMPLE_ROWS = 20_000
_EITHER_MARK = r"-?(\d+|[1-9]\d{0,2}[.,]\d{3})"


@dataclass(frozen=True)
class Sample:
    values: dict[str, pa.Array]
    unsettled: tuple[str, ...] = ()  # whole numbers, or nothing, may give way to anything

    @classmethod
    def of(cls, text: duckdb.DuckDBPyRelation) -> Sample:
        head = pa.table(text.limit(SAMPLE_ROWS))
        values = {name: _present(head.column(name)) for name in head.column_names}
        if len(head) < SAMPLE_ROWS:
            return cls(values)
        return cls(values, tuple(name for name in values if all_match(values[name], _EITHER_MARK)))

    @property
    def may_hold(self) -> bool:
        """Whether all that is unsettled is whole numbers, which reading them can confirm."""
        found = [self.values[name] for name in self.unsettled]
        return bool(found) and all(len(each) and all_match(each, INTEGER) for each in found)

    def settled(self, text: duckdb.DuckDBPyRelation) -> Sample:
        """With the odd values that the unsettled columns have further down."""
        if not self.unsettled:
            return self
        (found,) = text.aggregate(", ".join(map(self._odd_values, self.unsettled))).fetchall()
        values = dict(self.values)
        for name, later in zip(self.unsettled, found, strict=True):
            both = [values[name], pa.array(later or [], pa.string())]
            values[name] = _present(pa.chunked_array(both))
        return Sample(values)

    def _odd_values(self, name: str) -> str:
        column = identifier(name)
        news = f"NOT regexp_full_match(trim({column}), {literal(MISSING)})"
        if len(self.values[name]):
            is_new = f"TRY_CAST({column} AS BIGINT)::VARCHAR IS DISTINCT FROM {column}"
            news = f"CASE WHEN {is_new} THEN {news} END"
        # Leading zeros sort first and words last.
        ends = (f"{end}({column}, 200) FILTER ({news})" for end in ("min", "max"))
        return f"list_concat({', '.join(ends)})"


def _present(column: pa.ChunkedArray) -> pa.Array:
    values = pc.utf8_trim_whitespace(column.cast(pa.string())).unique().drop_null()
    return values.filter(pc.invert(matches(values, MISSING)))
