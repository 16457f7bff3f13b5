"""Which columns and numbers each metric is given for each model."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ...language.metric import Metric
from ...language.parameters import Kind, Parameter, Part
from ..asking.requests import LEVEL, QUANTILE, Request
from ..columns.forecast_names import percent
from ..columns.layout import Layout
from ..columns.models import Model
from .needs import missing_columns

# Whatever a formula calls these arguments, so that metrics on the same columns run together.
_SHARED_NAMES: dict[Part | None, str] = {
    Part.ACTUAL: "actual",
    Part.WEIGHTS: "weights",
    Part.BASELINE: "baseline",
    Part.POINT: "predicted",
}
_OF_A_MODEL = Part.POINT, Part.LOWER, Part.UPPER, Part.QUANTILE_FORECAST, Part.SPREAD, Part.COLUMN


@dataclass(frozen=True)
class Inputs:
    """Metrics with equal inputs are computed together."""

    columns: tuple[tuple[str, str], ...]  # a column for each argument with a value for each point
    numbers: tuple[tuple[str, float], ...] = ()
    quantiles: tuple[tuple[float, str], ...] = ()
    draws: str | None = None

    @property
    def forecasts(self) -> Inputs:
        """Those that are the model's own."""
        given = ("actual", "weights", "baseline")
        return replace(self, columns=tuple(pair for pair in self.columns if pair[0] not in given))

    @property
    def sources(self) -> list[str]:
        """The columns that hold one number for each point."""
        return [column for _, column in (*self.columns, *self.quantiles)]


@dataclass(frozen=True)
class Binding:
    label: str  # the column of the result
    model: str
    metric: Metric
    field: str  # which of the metric's scores
    inputs: Inputs
    nominal: float | None = None  # the share that a calibrated forecast would score


def shared_name(parameter: Parameter) -> str:
    return _SHARED_NAMES.get(parameter.part, parameter.name)


def default_requests(layout: Layout, has_history: bool) -> list[Request]:
    models = layout.models
    has_points = layout.summed or any(model.point for model in models)
    wanted = {
        "mae rmse bias mape smape wape": has_points,
        "mase rmsse": has_points and has_history,
        "coverage": any(model.intervals or model.bounds for model in models),
        "interval_width": any(model.bounds for model in models),
        "mqloss": any(model.quantiles.keys() - {50} for model in models),
        "crps": any(model.draws for model in models),
        "crps_normal": any(model.point and model.sd for model in models),
    }
    names = [name for names, applies in wanted.items() if applies for name in names.split()]
    return [Request(name) for name in names or ["mae"]]


def bind(requests: Sequence[Request], layout: Layout, period: int) -> list[Binding]:
    """A binding for each column of the result and each model that has what it needs."""
    asked = Counter(request.name for request in requests)
    found: dict[tuple[str, str], Binding] = {}
    for request in requests:
        bindings = [b for m in layout.models for b in _bind(request, m, layout, period)]
        if not bindings:
            raise ValueError(missing_columns(request, layout))
        # The same metric with other options gets a column of its own.
        options = (item for item in request.options.items() if item[0] not in (LEVEL, QUANTILE))
        suffix = "".join(f"_{name if value is True else value}" for name, value in options)
        for binding in sorted(bindings, key=lambda each: each.nominal or 0):
            label = binding.label + suffix * (asked[request.name] > 1)
            found[label, binding.model] = replace(binding, label=label)
    return list(found.values())


def on_common_quantiles(bindings: Sequence[Binding]) -> list[Binding]:
    """A loss over quantiles compares models only if it is over the same ones for each."""
    levels = [{share for share, _ in binding.inputs.quantiles} for binding in bindings]
    common = set.intersection(*levels)
    if common <= {0.5} and any(own != common for own in levels):
        raise ValueError(
            f"the models have no interval level in common to compare {bindings[0].label} on:"
            " choose some that do with models="
        )

    def narrowed(inputs: Inputs) -> Inputs:
        return replace(inputs, quantiles=tuple(q for q in inputs.quantiles if q[0] in common))

    return [replace(binding, inputs=narrowed(binding.inputs)) for binding in bindings]


def counted_inputs(model: Model, layout: Layout) -> Inputs:
    """What a point needs to be counted in a model's `n`."""
    columns = [("actual", layout.actual)]
    if layout.weights:
        columns.append(("weights", layout.weights))
    if model.point is None and model.draws:
        return Inputs(tuple(sorted(columns)), draws=model.draws)
    return Inputs(tuple(sorted([*columns, ("predicted", model.columns[0])])))


def _bind(request: Request, model: Model, layout: Layout, period: int) -> Iterator[Binding]:
    metric = request.metric
    quantiles = _quantiles(model, metric) if request.takes(Kind.FORECASTS) else ()
    draws = model.draws if request.takes(Kind.DRAWS) else None
    if (request.takes(Kind.FORECASTS) and not quantiles) or (
        request.takes(Kind.DRAWS) and not draws
    ):
        return
    known: dict[Part | None, Any] = {
        Part.ACTUAL: layout.actual,
        Part.WEIGHTS: layout.weights,
        Part.POINT: model.point,
        Part.SPREAD: model.sd,
        Part.PERIOD: period,
        Part.BASELINE: request.baseline and _baseline(request, layout),
    }
    for share, parts in _variants(request, model):
        values: dict[Kind, dict[str, Any]] = {Kind.POINTS: {}, Kind.NUMBER: {}}
        for p in (p for p in metric.parameters if p.kind in values):
            value = (known | parts).get(p.part, request.given(p))
            if p.part is Part.COLUMN:
                value = model.held.get(request.columns[p.name])
            if (value := p.default if value is None else value) is not None:
                values[p.kind][shared_name(p)] = float(value) if p.kind is Kind.NUMBER else value
            elif p.part in _OF_A_MODEL:
                break
            elif p.required:
                name = request.name
                raise ValueError(f"{name} needs a {p.name}: write {name}({p.name}=...)")
        else:
            columns, numbers = (tuple(sorted(each.items())) for each in values.values())
            inputs = Inputs(columns, numbers, quantiles, draws)
            stem = request.name if share is None else f"{request.name}_{percent(share):.7g}"
            for field in metric.scores:
                label = stem if field == metric.name else f"{stem}_{field}"
                yield Binding(label, model.name, metric, field, inputs, share)


def _baseline(request: Request, layout: Layout) -> str:
    baseline = layout.model(str(request.baseline))
    if baseline.point is None:
        raise ValueError(f"{request.name}: the baseline {baseline.name!r} has no point forecast")
    return baseline.point


def _quantiles(model: Model, metric: Metric) -> tuple[tuple[float, str], ...]:
    quantiles = model.quantiles
    if quantiles and metric.takes_median and model.point:
        quantiles.setdefault(50.0, model.point)
    return tuple((level / 100, column) for level, column in sorted(quantiles.items()))


def _variants(request: Request, model: Model) -> Iterator[tuple[float | None, dict[Any, Any]]]:
    """Each level or quantile that the model can be scored at, with the arguments for it."""
    asked = request.share

    def wanted(level: float) -> bool:
        return asked is None or level == percent(asked)

    if request.takes(Part.LOWER, Part.UPPER):
        for level, (lower, upper) in model.intervals.items():
            if wanted(level):
                yield level / 100, {Part.LOWER: lower, Part.UPPER: upper, Part.LEVEL: level / 100}
        if model.bounds and asked is None and not request.takes(Part.LEVEL):
            yield None, dict(zip((Part.LOWER, Part.UPPER), model.bounds, strict=True))
    elif not request.takes(Part.QUANTILE_FORECAST):
        yield asked, {}
    elif model.quantiles or model.bounds:
        for level, column in model.quantiles.items():
            if wanted(level):
                yield level / 100, {Part.QUANTILE_FORECAST: column, Part.QUANTILE: level / 100}
    elif asked is not None or not request.takes(Part.QUANTILE):
        yield asked, {Part.QUANTILE_FORECAST: model.point}
