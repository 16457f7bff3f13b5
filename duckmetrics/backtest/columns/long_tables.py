"""The columns of a table with a row for each model, quantile or draw."""

from collections.abc import Mapping, Sequence

import pyarrow as pa

from ...inputs.arrow_types import is_numeric
from ...inputs.usual_names import (
    OUTPUT_TYPE,
    OUTPUT_TYPE_ID,
    USUAL_NAMES,
    listed,
    matching,
    named,
    plain,
    usual_column,
)
from ..asking.options import Options
from .forecast_names import BARE, Holds
from .layout import LongLayout
from .models import UNNAMED, Model, assemble, gather
from .wide_tables import with_named

_KEYWORDS = ("model_column", "quantile_column", "sample_column")


def find_long_layout(
    schema: pa.Schema, others: Sequence[str], numbers: Sequence[str], options: Options
) -> LongLayout | None:
    """None if the table is wide. Of the `others`, the `numbers` are those that may be forecasts."""
    stated = {
        k: named(name, others) for k in (*_KEYWORDS, "predicted") if (name := getattr(options, k))
    }
    free = [column for column in others if column not in stated.values()]
    lists_columns = any(matching(name, free) for name in options.models or ())
    model, quantile, sample, output_type = _labels(schema, free, stated, options)
    if not (model or quantile or sample):
        return None
    numbers = [column for column in numbers if column not in (model, quantile, sample)]
    usual = (usual_column("predicted", USUAL_NAMES["predicted"], each) for each in (numbers, free))
    predicted = stated.get("predicted") or next(filter(None, usual), None)
    if model and not (predicted or stated or quantile or sample):
        # Beside `y` and `naive`, a column of numbers named `model` is one more forecast.
        is_forecast = plain(model) == "model" and is_numeric(schema.field(model).type)
        if is_forecast or lists_columns:
            return None
    forecasts = _forecasts(schema, free, numbers, predicted, options)
    if forecasts and (quantile or sample):
        has_point = Holds.POINT in forecasts.held
        forecasts = forecasts.only(Holds.POINT, *options.arguments) if has_point else None
    if forecasts is None:
        if stated or (quantile and not lists_columns):
            raise ValueError(
                f"the table has a row for each {quantile or sample or model!r}: name the column"
                f" of forecasts with predicted=, one of {listed(numbers or free)}"
            )
        return None
    if quantile and sample and not output_type:
        raise ValueError(
            f"a row cannot be both a quantile, by {quantile!r}, and a draw, by {sample!r}: drop one"
            " of these columns, or name its part with series= or time="
        )
    is_old_hub = not output_type and bool(matching("type", schema.names))
    return LongLayout(forecasts, model, quantile, sample, output_type, options.models, is_old_hub)


def _labels(
    schema: pa.Schema, free: Sequence[str], stated: Mapping[str, str], options: Options
) -> tuple[str | None, str | None, str | None, str | None]:
    """The columns for the model, the quantile, the draw and the output type."""

    def without(columns: Sequence[str], names: Sequence[str] | None) -> list[str]:
        taken = [column for name in names or () for column in matching(name, free)]
        return [column for column in columns if column not in taken]

    def find(keyword: str, among: Sequence[str]) -> str | None:
        return stated.get(keyword) or usual_column(keyword, USUAL_NAMES[keyword], among)

    labels = [c for c in without(free, options.models) if _can_label(schema.field(c))]
    model = find("model_column", labels)
    labels = without(labels, options.by)  # to pool by `sample` says that it numbers no draws
    output_type, type_id = (usual_column(n, [n], labels) for n in (OUTPUT_TYPE, OUTPUT_TYPE_ID))
    if output_type and type_id:
        return model, type_id, type_id, output_type
    return model, find("quantile_column", labels), find("sample_column", labels), None


def _can_label(column: pa.Field) -> bool:
    is_forecast = plain(column.name) == "model" and pa.types.is_floating(column.type)
    is_flag = pa.types.is_boolean(column.type)
    return not (is_forecast or is_flag or pa.types.is_nested(column.type))


def _forecasts(
    schema: pa.Schema,
    others: Sequence[str],
    numbers: Sequence[str],
    predicted: str | None,
    options: Options,
) -> Model | None:
    """The columns that go with `predicted`, or with the only forecast that there is."""
    stated = [predicted] if predicted else []
    columns = with_named(list(dict.fromkeys([*stated, *others])), numbers, stated, options)
    found = gather(schema, columns, options.arguments)
    bare = found.pop(BARE, [])
    if predicted is None and len(found) <= 1 and (found or bare):
        name = next(iter(found), UNNAMED)
        return assemble(schema, name, found.get(name, []) + bare, options.interval)
    if predicted is None:
        return None
    held = found.get(predicted) or [(Holds.POINT, predicted)]
    held += [pair for pair in bare if pair[1] != predicted]
    return assemble(schema, predicted, held, options.interval)
