"""The names that columns usually have, and finding a column by its name."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence

import pyarrow as pa

USUAL_NAMES = {
    "actual": ("y", "actual", "actuals", "y_true", "target", "observed", "truth"),
    "series": ("unique_id", "item_id", "series_id", "series", "id", "sku"),
    "time": ("ds", "date", "timestamp", "time", "datetime", "target_date"),
    "cutoff": ("cutoff", "cutoff_date", "origin", "forecast_origin"),
}
FOLDS = ("fold", "window", "split")  # these tell folds apart, but are no point in time
HORIZON = "horizon"
# Numbers that describe a row, and so are models only where `models` says that they are.
_LABELS = {
    *(name for names in USUAL_NAMES.values() for name in names),
    *FOLDS,
    *(HORIZON, "h", "step", "lead", "index", "weight", "weights"),
    *("year", "quarter", "month", "week", "day", "hour"),
}
_UNNAMED = re.compile(r"column0+|c0|unnamed:_\d+|__index_level_\d+__|")  # a saved row index


def plain(name: str) -> str:
    return re.sub(r"[\s-]+", "_", name.strip().lower())


def is_label(column: str) -> bool:
    name = plain(column)
    return name in _LABELS or name.endswith("_id") or bool(_UNNAMED.fullmatch(name))


def usual_column(role: str, usual: Sequence[str], columns: Sequence[str]) -> str | None:
    found = [column for column in columns if plain(column) in usual]
    if len(found) > 1:
        raise ValueError(f"the {role} column could be any of {listed(found)}: choose with {role}=")
    return found[0] if found else None


def distinct_names(schema: pa.Schema) -> list[str]:
    if repeated := [name for name, times in Counter(schema.names).items() if times > 1]:
        raise ValueError(f"two columns are named {repeated[0]!r}")
    return list(schema.names)


def matching(name: str, known: Sequence[str]) -> list[str]:
    """The name as it is spelled, or else in any letter case."""
    return [name] if name in known else [each for each in known if plain(each) == plain(name)]


def named(name: str, known: Sequence[str], what: str = "column") -> str:
    found = matching(name, known)
    if len(found) != 1:
        raise ValueError(f"there is no {what} {name!r} among {listed(known)}")
    return found[0]


def listed(names: Sequence[str]) -> str:
    return ", ".join(map(repr, names))
