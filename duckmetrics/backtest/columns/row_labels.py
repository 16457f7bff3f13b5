"""What each row of a long table holds, and so which models and levels the table has."""

from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from ...inputs.arrow_types import pick
from ...inputs.chunks import whole
from ...inputs.usual_names import named
from ...kernels.lists import Array, cores
from ..rows.arranging import without_empty_rows
from ..rows.key_codes import number_rows
from .forecast_names import BARE, Holding, Holds, Role, percent, roles_of
from .layout import Layout, LongLayout, tidy_name
from .models import Model

_OUTPUT_TYPES = {"mean": Holds.POINT, "median": Holds.MEDIAN, "sample": Holds.DRAWS}
_LEVEL_WORDS = {"mean": Holds.POINT, "point": Holds.POINT, "median": Holds.MEDIAN}


def with_models(layout: Layout, tables: Iterable[pa.Table]) -> Layout:
    """The layout with its models. The `tables` have a row for each value of its `labels`."""
    if (long := layout.long) is None:
        return layout
    found: dict[Any, set[Holding]] = {}
    left_out: Counter[str] = Counter()
    for table in map(without_empty_rows, tables):
        numbers, labels = distinct_labels(table, long, cores())
        roles = [role_of(row, long) for row in labels]
        counts = np.bincount(numbers) if None in roles else ()
        for at, (row, role) in enumerate(zip(labels, roles, strict=True)):
            if role:
                found.setdefault(row.get(long.model or ""), set()).add(role.holds)
            elif long.output_type:
                left_out[str(row[long.output_type])] += int(counts[at])
    holdings = {_model_name(label, long): found[label] for label in sorted(found)}
    if not holdings:
        holdings = _presumed(long, left_out)
    _refuse_misspelt(holdings, long)
    names = [named(name, list(holdings), "model") for name in long.chosen or ()] or holdings
    models = (_model(name, holdings[name], long) for name in dict.fromkeys(names))
    return replace(layout.having(models), long=replace(long, rows_left_out=left_out))


def distinct_labels(
    table: pa.Table, long: LongLayout, threads: int
) -> tuple[Array, list[dict[str, Any]]]:
    """A number for each row, and the values of the labels that each number stands for."""
    columns = {name: whole(table.column(name)) for name in long.labels}
    numbers, rows = number_rows(list(columns.values()), len(table), threads)
    values = {name: pick(column, rows).to_pylist() for name, column in columns.items()}
    return numbers, [{name: values[name][at] for name in values} for at in range(len(rows))]


def role_of(labels: Mapping[str, Any], long: LongLayout) -> Role | None:
    """None for a row with no model, or of an output type that is not scored."""
    if long.model and labels[long.model] is None:
        return None
    model = _model_name(labels.get(long.model or ""), long)
    if long.output_type and (kind := str(labels[long.output_type]).lower()) != "quantile":
        return Role(model, _OUTPUT_TYPES[kind]) if kind in _OUTPUT_TYPES else None
    if long.quantile:
        return Role(model, _level(labels[long.quantile], long))
    return Role(model, Holds.DRAWS if long.sample else Holds.POINT)


def _model_name(label: Any, long: LongLayout) -> str:
    is_whole = isinstance(label, float) and label.is_integer()  # as pandas holds ids beside a NULL
    return str(int(label) if is_whole else label) if long.model else long.forecasts.name


def _refuse_misspelt(models: Iterable[str], long: LongLayout) -> None:
    """A few rows of `ETS` among `ets` would be a second model, and a gap in the first."""
    seen: dict[str, str] = {}
    for name in models:
        other = seen.setdefault(name.strip().lower(), name)
        if other != name and not {name, other} <= set(long.chosen or ()):
            raise ValueError(
                f"column {long.model!r} has both {other!r} and {name!r}: spell them alike, or"
                " if they are two models, list both with models="
            )


def _level(value: Any, long: LongLayout) -> Holding:
    text = str(value).strip().lower()
    if long.blank_is_point and text in ("none", "nan", "na", ""):
        return Holds.POINT
    with suppress(ValueError):
        if 0 <= float(text) <= 1:
            return percent(float(text))
    if text in _LEVEL_WORDS:
        return _LEVEL_WORDS[text]
    role = roles_of([text], ()).get(text)
    if role is None or role.model != BARE or not isinstance(role.holds, float):
        raise ValueError(
            f"column {long.quantile!r} has {value!r}, which is no quantile level: write a number"
            " from 0 to 1, or 'mean' for a point forecast, or name another with quantile_column="
        )
    return role.holds


def _presumed(long: LongLayout, left_out: Mapping[str, int]) -> dict[str, set[Holding]]:
    """A table with no rows names no model, and scores as an empty wide table does."""
    if left_out:
        raise ValueError(
            f"no row has an {long.output_type} of mean, median, quantile or sample: there are only"
            f" {', '.join(left_out)}"
        )
    holds: Holding = 50.0 if long.quantile else Holds.DRAWS if long.sample else Holds.POINT
    return {name: {holds} for name in long.chosen or [long.forecasts.name]}


def _model(name: str, holdings: set[Holding], long: LongLayout) -> Model:
    """The columns that the model has once the table is tidy."""
    held = [each for holds in sorted(holdings, key=str) for each in long.held(Role(name, holds))]
    return Model(name, {holds: tidy_name(name, holds) for holds in held} | long.arguments)
