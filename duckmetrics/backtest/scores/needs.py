"""Why no model of a table can be scored with a metric, and what to do about it."""

from ...language.parameters import Kind, Part
from ..asking.requests import Request
from ..columns.layout import NO_SUMS, Layout


def missing_columns(request: Request, layout: Layout) -> str:
    name, models = request.name, layout.models
    if layout.summed:
        return f"{name} cannot be scored on sums: {NO_SUMS}"
    needs = "a column of point forecasts"
    if layout.long and layout.long.sample and not layout.long.output_type:
        needs += f" (if {layout.long.sample!r} does not number draws, name it in series= or by=)"
    share = request.share
    if request.takes(Part.LOWER, Part.UPPER, Kind.FORECASTS, Part.QUANTILE_FORECAST):
        if bounds := next(filter(None, (model.bounds for model in models)), None):
            return (
                f"{name} needs the level of {bounds[0]!r} and {bounds[1]!r}: give it with"
                " interval=, such as 0.8"
            )
        needs = "columns named like MODEL-lo-80 and MODEL-hi-80, or MODEL-q-90"
        needs += "" if share is None else f", at level {share}"
        if request.takes(Part.QUANTILE) and share is None:
            needs = f"an option such as {name}(quantile=0.9), or {needs}"
    elif request.takes(Kind.DRAWS):
        needs = "a column with a list of draws in each row, or a row for each by sample_column="
    elif request.takes(Part.SPREAD):
        needs = "a point forecast with its standard deviation, in a column named like MODEL-sd"
    for argument, column in request.columns.items():
        if not any(column in model.held for model in models):
            return (
                f"{name} needs a column named {column!r} or MODEL-{column}: name another with"
                f" {name}({argument}=...)"
            )
    return f"{name} needs {needs}, and no model has that"
