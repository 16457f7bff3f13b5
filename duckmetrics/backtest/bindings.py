"""Which columns and numbers each metric is given for each model."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ..language.parameters import PERIOD, Kind
from ..language.registry import Metric
from .column_parts import Layout
from .model_columns import Model
from .requests import DRAW_DEFAULTS, HISTORY_DEFAULTS, INTERVAL_DEFAULTS, POINT_DEFAULTS, Request


@dataclass(frozen=True)
class Inputs:
    """Metrics with equal inputs are computed together."""

    columns: tuple[tuple[str, str], ...]  # a column for each argument with a value for each point
    numbers: tuple[tuple[str, float], ...] = ()
    quantiles: tuple[tuple[float, str], ...] = ()
    draws: str | None = None

    @property
    def forecasts(self) -> "Inputs":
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
    inputs: Inputs
    nominal: float | None = None  # the share that a calibrated forecast would score


def default_requests(layout: Layout, has_history: bool) -> list[Request]:
    names: list[str] = []
    if any(model.point for model in layout.models):
        names += POINT_DEFAULTS + HISTORY_DEFAULTS * has_history
    names += INTERVAL_DEFAULTS * any(model.intervals for model in layout.models)
    names += DRAW_DEFAULTS * any(model.draws for model in layout.models)
    return [Request(name) for name in names]


def bind(requests: Sequence[Request], layout: Layout, period: int) -> list[Binding]:
    """A binding for each column of the result and each model that has what it needs."""
    asked = Counter(request.name for request in requests)
    found: dict[tuple[str, str], Binding] = {}
    for request in requests:
        bindings = [b for m in layout.models for b in _bind(request, m, layout, period)]
        if not bindings:
            raise ValueError(f"{request.name} needs {_needs(request)}, and no model has that")
        # The same metric with other options gets a column of its own.
        values = [v for k, v in request.options.items() if k not in ("level", "quantile")]
        suffix = "".join(f"_{value}" for value in values) * (asked[request.name] > 1)
        for binding in sorted(bindings, key=lambda each: each.nominal or 0):
            label = binding.label + suffix
            found[label, binding.model] = replace(binding, label=label)
    return list(found.values())


def on_common_quantiles(bindings: Sequence[Binding]) -> list[Binding]:
    """A loss over quantiles compares models only if it is over the same ones for each."""
    common = set.intersection(*({share for share, _ in b.inputs.quantiles} for b in bindings))
    if bindings[0].inputs.quantiles and not common:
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
    for share, found in _variants(request, model):
        known: dict[str, Any] = {"actual": layout.actual, "weights": layout.weights}
        known |= {PERIOD.name: period, **metric.defaults, **request.options, **found}
        if request.takes("baseline") and "baseline" in known:
            known["baseline"] = layout.model(str(known["baseline"])).point
        values: dict[Kind, list[tuple[str, Any]]] = {Kind.POINTS: [], Kind.NUMBER: []}
        for parameter in (p for p in metric.parameters if p.kind in values):
            if (value := known.get(parameter.name)) is not None:
                number = parameter.kind is Kind.NUMBER
                values[parameter.kind].append((parameter.name, float(value) if number else value))
            elif parameter.required:
                name = parameter.name
                raise ValueError(f"{request.name} needs a {name}: write {request.name}({name}=...)")
        columns, numbers = (tuple(sorted(pairs)) for pairs in values.values())
        inputs = Inputs(columns, numbers, found.get("quantiles", ()), found.get("samples"))
        label = request.name if share is None else f"{request.name}_{100 * share:g}"
        yield Binding(label, model.name, metric, inputs, share)


def _variants(request: Request, model: Model) -> Iterator[tuple[float | None, dict[str, Any]]]:
    """Each level or quantile that the model can be scored at, with the arguments for it."""
    asked = request.options.get("level", request.options.get("quantile"))

    def wanted(percent: float) -> bool:
        return asked is None or abs(percent / 100 - asked) < 1e-12

    if request.takes("lower"):
        for level, (lower, upper) in model.intervals.items():
            if wanted(level):
                yield level / 100, {"lower": lower, "upper": upper, "level": level / 100}
    elif request.takes("samples"):
        if model.draws:
            yield asked, {"samples": model.draws}
    elif request.takes("quantiles"):
        if implied := tuple((share / 100, column) for share, column in model.quantiles.items()):
            yield None, {"quantiles": implied}
    elif request.name in ("quantile_loss", "calibration") and any(map(wanted, model.quantiles)):
        for share, column in model.quantiles.items():
            if wanted(share):
                yield share / 100, {"predicted": column, "quantile": share / 100}
    elif model.point and (asked is not None or not request.takes("quantile")):
        yield asked, {"predicted": model.point}


def _needs(request: Request) -> str:
    if request.takes("samples"):
        return "a column with a list of draws in each row"
    intervals = "columns named like MODEL-lo-80 and MODEL-hi-80"
    if request.takes("lower") or request.takes("quantiles"):
        return intervals + (f" at level {level}" if (level := request.options.get("level")) else "")
    if request.takes("quantile"):
        return f"an option such as {request.name}(quantile=0.9), or {intervals}"
    return "a column of point forecasts"
