"""The metrics that a caller asks for, with their options."""

import ast
import difflib
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Real
from typing import Any, TypeAlias

from ..language.parameters import PERIOD, Kind
from ..language.registry import Metric
from ..metrics import METRICS

MetricSpecs: TypeAlias = str | Sequence[str] | Mapping[str, Mapping[str, Any]]

AVAILABLE = {
    name.removeprefix("ts_"): metric for name, metric in METRICS.items() if name.startswith("ts_")
}
POINT_DEFAULTS = ("mae", "rmse", "bias", "mape", "smape", "wape")
HISTORY_DEFAULTS = ("mase", "rmsse")
INTERVAL_DEFAULTS = ("coverage", "mqloss")
DRAW_DEFAULTS = ("crps",)


@dataclass(frozen=True)
class Request:
    name: str
    options: Mapping[str, Any] = field(default_factory=dict)

    @property
    def metric(self) -> Metric:
        return AVAILABLE[self.name]

    def takes(self, parameter: str) -> bool:
        return any(p.name == parameter for p in self.metric.parameters)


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

    try:
        parsed = ast.parse(f"[{text}]", mode="eval").body
        calls: list[tuple[str, dict[str, Any]]] = []
        for item in parsed.elts:  # type: ignore[attr-defined]
            if isinstance(item, ast.Call) and not item.args:
                options = {str(option.arg): value(option.value) for option in item.keywords}
                calls.append((ast.unparse(item.func), options))
            else:
                calls.append((ast.unparse(item), {}))
    except (SyntaxError, ValueError, AttributeError):
        raise ValueError(f"write metrics like 'mae, huber(delta=2)', not {text!r}") from None
    return [_request(*call) for call in calls]


def _request(name: str, options: Mapping[str, Any]) -> Request:
    name = name.lower().removeprefix("ts_")
    # A column of the result, such as coverage_80, names its metric too.
    column = re.fullmatch(r"(\w+?)_(\d+(\.\d+)?)", name)
    if column and column[1] in AVAILABLE:
        for option in {"level", "quantile"}.intersection(_options(Request(column[1]))):
            name, options = column[1], {option: float(column[2]) / 100, **options}
    if name not in AVAILABLE:
        close = difflib.get_close_matches(name, AVAILABLE, n=3) or AVAILABLE
        raise ValueError(f"there is no metric {name!r}: try {', '.join(close)}")
    request = Request(name, dict(options))
    for option, given in options.items():
        if option not in _options(request):
            takes = ", ".join(_options(request)) or "no options"
            raise ValueError(f"{name} has no option {option!r}: it takes {takes}")
        if option != "baseline" and not (isinstance(given, Real) and given == given):
            raise ValueError(f"{name}: {option} must be a number, got {given!r}")
        if option == "level" and not 0 < given < 1:
            raise ValueError(f"{name}: level must be above 0 and below 1, got {given}")
        if option == "quantile" and not 0 <= given <= 1:
            raise ValueError(f"{name}: quantile must be between 0 and 1, got {given}")
    return request


def _options(request: Request) -> list[str]:
    found = [p.name for p in request.metric.parameters if p.kind is Kind.NUMBER and p is not PERIOD]
    found += ["baseline"] * request.takes("baseline") + ["level"] * request.takes("lower")
    return list(dict.fromkeys(found + ["quantile"] * (request.name == "calibration")))
