"""The metrics that a caller asks for, with their options."""

import ast
import difflib
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Real
from typing import Any

from ...language.metric import Metric
from ...language.parameters import Kind, Parameter, Part
from ...metrics import METRICS

type MetricSpecs = str | Sequence[str] | Mapping[str, Mapping[str, Any]]

# The options that pick among a model's intervals or quantiles, whatever the formula calls them.
LEVEL, QUANTILE = "level", "quantile"


@dataclass(frozen=True)
class Request:
    name: str
    options: Mapping[str, Any] = field(default_factory=dict)

    @property
    def metric(self) -> Metric:
        return METRICS[f"ts_{self.name}"]

    def takes(self, *roles: Part | Kind) -> bool:
        return any(map(self.metric.parameter, roles))

    def given(self, parameter: Parameter) -> Any:
        return self.options.get(_option(parameter))

    @property
    def share(self) -> float | None:
        """The one level or quantile that is asked for."""
        share: float | None = self.options.get(LEVEL, self.options.get(QUANTILE))
        return share

    @property
    def baseline(self) -> str | None:
        parameter = self.metric.parameter(Part.BASELINE)
        name = parameter and self.given(parameter)
        return None if name is None else str(name)

    def against(self, baseline: str) -> Request:
        """With this baseline, if the metric takes one and has none yet."""
        parameter = self.metric.parameter(Part.BASELINE)
        return Request(self.name, {parameter.name: baseline, **self.options}) if parameter else self

    @property
    def columns(self) -> dict[str, str]:
        """For each argument such as a price, the name that its column goes by."""
        arguments = (p for p in self.metric.parameters if p.part is Part.COLUMN)
        return {p.name: self.options.get(p.name, p.name) for p in arguments}


def available() -> list[str]:
    """Looked up at each call, as a user may have defined another."""
    names = (name for name, metric in METRICS.items() if metric.scores_forecasts)
    return [name.removeprefix("ts_") for name in names if name.startswith("ts_")]


def parameter_names() -> list[str]:
    """The names of a distribution's columns, such as `sdlog`, which no point forecast has."""
    metrics = (Request(name).metric for name in available())
    parameters = (p for metric in metrics if metric.builtin for p in metric.parameters)
    return list({p.name: None for p in parameters if p.part is Part.COLUMN})


def parse_metrics(specs: MetricSpecs) -> list[Request]:
    """From `"mae, huber(delta=2)"`, a list of such texts, or `{"huber": {"delta": 2}}`."""
    if isinstance(specs, Mapping):
        found = [_request(name, options or {}) for name, options in specs.items()]
    else:
        texts = [specs] if isinstance(specs, str) else specs
        found = [request for text in texts for request in _parse(text)]
    if not found:
        raise ValueError("name at least one metric")
    return found


def _parse(text: str) -> list[Request]:
    def value(node: ast.expr) -> Any:
        return node.id if isinstance(node, ast.Name) else ast.literal_eval(node)

    # A level with a fraction, as in the column coverage_99.5, is no Python name.
    source = re.sub(r"(?<![^\s,])(\w+_\d+\.\d+)(?=\s*(,|$))", r"'\1'", str(text))
    try:
        parsed = ast.parse(f"[{source}]", mode="eval").body
        calls: list[tuple[str, dict[str, Any]]] = []
        for item in parsed.elts:  # type: ignore[attr-defined]
            if isinstance(item, ast.Call) and not item.args:
                options = {str(option.arg): value(option.value) for option in item.keywords}
                calls.append((str(value(item.func)), options))
            else:
                calls.append((str(value(item)), {}))
    except SyntaxError, ValueError, AttributeError:
        raise ValueError(f"write metrics like 'mae, huber(delta=2)', not {text!r}") from None
    return [_request(*call) for call in calls]


def _request(name: str, options: Mapping[str, Any]) -> Request:
    known = {each.lower(): each for each in available()}
    name = name.lower().removeprefix("ts_")
    # A column of the result, such as coverage_80, names its metric too.
    column = re.fullmatch(r"(\w+?)_(\d+(\.\d+)?)", name)
    if column and name not in known and column[1] in known:
        for option in {LEVEL, QUANTILE}.intersection(_options(Request(known[column[1]]))):
            name, options = column[1], {option: float(column[2]) / 100, **options}
    if name not in known:
        close = difflib.get_close_matches(name, known, n=3) or known
        raise ValueError(f"there is no metric {name!r}: try {', '.join(close)}")
    takes = _options(Request(known[name]))
    for option in options:
        if option not in takes:
            choices = ", ".join(takes) or "no options"
            raise ValueError(f"{name} has no option {option!r}: it takes {choices}")
    checked = {key: _checked(name, key, takes[key], given) for key, given in options.items()}
    return Request(known[name], checked)


def _checked(name: str, option: str, part: Part | None, given: Any) -> Any:
    if part is Part.BASELINE:
        return given
    if part is Part.COLUMN:
        if not isinstance(given, str):
            raise ValueError(f"{name}: {option} must name a column, got {given!r}")
        return given
    given = {"true": True, "false": False}.get(str(given).lower(), given)
    if not (isinstance(given, Real) and given == given):
        raise ValueError(f"{name}: {option} must be a number, got {given!r}")
    if part is Part.LEVEL and not 0 < float(given) < 1:
        raise ValueError(f"{name}: level must be above 0 and below 1, got {given}")
    if part is Part.QUANTILE and not 0 <= float(given) <= 1:
        raise ValueError(f"{name}: quantile must be between 0 and 1, got {given}")
    return given


def _option(parameter: Parameter) -> str:
    names: dict[Part | None, str] = {Part.LEVEL: LEVEL, Part.QUANTILE: QUANTILE}
    return names.get(parameter.part, parameter.name)


def _options(request: Request) -> dict[str, Part | None]:
    parts = Part.SETTING, Part.LEVEL, Part.QUANTILE, Part.BASELINE, Part.COLUMN
    found: dict[str, Part | None]
    found = {_option(p): p.part for p in request.metric.parameters if p.part in parts}
    if request.takes(Part.LOWER, Part.UPPER):
        found[LEVEL] = Part.LEVEL
    if request.takes(Part.QUANTILE_FORECAST):
        found[QUANTILE] = Part.QUANTILE
    return found
