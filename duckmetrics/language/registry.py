"""Every metric by name, and the bundles in which they are computed."""

import math
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any

from .expression import Per, walk
from .metric import Dimension as Dimension
from .metric import Goal as Goal
from .metric import Metric as Metric
from .operations import QUANTILE
from .parameters import Kind, Parameter, Scale
from .program import Program, prepare

LOSS = Goal(0, math.inf, best=0)
SIGNED = Goal(-math.inf, math.inf, best=0)
FIT = Goal(-math.inf, 1, best=1)
SHARE = Goal(0, 1, best=None)


@dataclass(frozen=True)
class Family:
    """Metrics that share a naming convention."""

    title: str
    prefix: str
    weights: str | None
    aggregates: bool
    builtin: bool = True

    def __call__[Formula: Callable[..., Any]](
        self, goal: Goal | None, dimension: Dimension, **traits: Any
    ) -> Callable[[Formula], Formula]:
        """Register a formula. It stays a plain function, for other formulas to call."""

        def decorate(formula: Formula) -> Formula:
            register(Metric(self, formula, goal, dimension, **traits))
            return formula

        return decorate


@dataclass(frozen=True)
class Bundle:
    """Metrics that are computed together from the same arguments."""

    metrics: tuple[Metric, ...]

    @cached_property
    def parameters(self) -> tuple[Parameter, ...]:
        return tuple({p.name: p for metric in self.metrics for p in metric.parameters}.values())

    @cached_property
    def scales(self) -> tuple[Scale, ...]:
        return tuple(dict.fromkeys(metric.scale for metric in self.metrics if metric.scale))

    @cached_property
    def fields(self) -> list[str]:
        return [name for metric in self.metrics for name in metric.scores]

    @property
    def is_shared(self) -> bool:
        return len(self.metrics) > 1

    def only(self, names: frozenset[str] | None) -> Bundle:
        """The part that computes the metrics of these names; None stands for all."""
        return _bundle(tuple(m for m in self.metrics if names is None or m.name in names))

    def program(self, given: Collection[str]) -> Program:
        """The program for a call that passes these arguments."""
        passed = (m.weights for m in self.metrics if m.weights and m.weights.name in given)
        return _program(self.metrics, next(passed, None))


_bundle = lru_cache(maxsize=1024)(Bundle)


@lru_cache(maxsize=1024)
def _program(metrics: tuple[Metric, ...], weights: Parameter | None) -> Program:
    scores = [score for metric in metrics for score in metric.scores.values()]
    return prepare(scores, metrics[0].inputs, weights, metrics[0].finite_only)


def register(metric: Metric) -> Metric:
    """Add a metric. One of a user's replaces an earlier one of its name."""
    if (earlier := METRICS.get(metric.name)) and earlier.builtin:
        raise ValueError(f"{metric.name} is a built-in metric: choose another name")
    if not metric.builtin:
        # Installed macros ask for their bundle by name, so they keep the formula they were made of.
        metric = replace(metric, bundle=f"{metric.name} {len(_BUNDLES)}")
        _check(metric)
    METRICS[metric.name] = metric
    others = _BUNDLES.get(metric.bundle_name, Bundle(()))
    _BUNDLES[metric.bundle_name] = Bundle((*others.metrics, metric))
    return metric


def _check(metric: Metric) -> None:
    """Traces every variant too, before a name that the formula uses can change its value."""
    names = [p.name for p in metric.parameters]
    kinds = {p.kind for p in metric.parameters}
    if metric.in_time_order and not kinds <= {Kind.POINTS, Kind.NUMBER, Kind.TIMES}:
        raise TypeError(f"{metric.name}: a formula in time order takes only series and numbers")
    for name in names:
        if names.count(name) > 1:
            raise TypeError(f"{metric.name} gets {name} without asking: rename that argument")
    for variant in (metric.over_rows, metric.with_scale):
        scores = list(variant.scores.values())
        shares = [expr.args[1] for expr in walk(scores) if expr.op is QUANTILE]
        if variant.by_point and any(expr.per != Per.SERIES for expr in scores + shares):
            raise TypeError(
                f"{metric.name}: {min(variant.by_point)} may differ from point to point, so use it"
                " inside mean() or total()"
            )


def bundle_named(name: str) -> Bundle:
    """The bundle with this `bundle_name`."""
    return _BUNDLES[name]


METRICS: dict[str, Metric] = {}
_BUNDLES: dict[str, Bundle] = {}
