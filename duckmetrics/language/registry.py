"""Every metric, with all that the back ends, the manual and the tests need to know about it."""

from __future__ import annotations

import inspect
import math
from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, lru_cache
from typing import Any, Literal, TypeVar, get_args

from .expression import REDUCTIONS, Expr, Per, argument, stages
from .parameters import HISTORY, ORDER_BY, PAIRED, PERIOD, Kind, Parameter, Scale
from .program import Program, prepare
from .vocabulary import NULL, require, where

Formula = TypeVar("Formula", bound=Callable[..., Any])
# "percent" and "ratio" do not depend on the data's units; "other" does, but by no simple factor.
Dimension = Literal["data", "squared", "percent", "ratio", "other"]


@dataclass(frozen=True)
class Goal:
    low: float
    high: float
    best: float | None  # None: the level that the forecast claims

    @property
    def worst(self) -> float:
        return self.low if self.best == self.high else self.high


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

    def __call__(
        self, goal: Goal | None, dimension: Dimension, **traits: Any
    ) -> Callable[[Formula], Formula]:
        """Register a formula. It stays a plain function, for other formulas to call."""

        def register(formula: Formula) -> Formula:
            added = Metric(self, formula, goal, dimension, **traits)
            METRICS[added.name] = added
            return formula

        return register


@dataclass(frozen=True, eq=False)
class Metric:
    family: Family
    formula: Callable[..., Expr | dict[str, Expr]]
    goal: Goal | None  # None for a struct of scores
    dimension: Dimension
    # Metrics that name the same bundle are computed together, in one hand-off from DuckDB.
    bundle: str | None = None
    defaults: dict[str, float | None] = field(default_factory=dict)
    weighable: bool = True
    finite_only: bool = False
    with_baseline: str | None = None  # the metric meant when a list is passed as the period
    output_weight: Callable[..., Expr] | None = None  # for multioutput="variance_weighted"

    @property
    def name(self) -> str:
        return self.family.prefix + self.formula.__name__

    @property
    def summary(self) -> str:
        return self.paragraphs[0]

    @cached_property
    def paragraphs(self) -> list[str]:
        """The docstring: a summary, the formula, then any remarks."""
        return [" ".join(part.split()) for part in (self.formula.__doc__ or "").split("\n\n")]

    @cached_property
    def _declared(self) -> dict[str, Parameter | Scale]:
        declared = inspect.signature(self.formula).parameters
        return {name: get_args(slot.annotation)[1] for name, slot in declared.items()}

    @cached_property
    def scale(self) -> Scale | None:
        return next((kind for kind in self._declared.values() if isinstance(kind, Scale)), None)

    @cached_property
    def weights(self) -> Parameter | None:
        if self.family.weights and self.weighable:
            return Parameter(Kind.POINTS, name=self.family.weights, required=False)
        return None

    @cached_property
    def parameters(self) -> tuple[Parameter, ...]:
        """The signature that users call."""
        found: list[Parameter] = []
        for name, kind in self._declared.items():
            if isinstance(kind, Scale):
                found += [PERIOD, HISTORY, ORDER_BY]
            else:
                required, default = name not in self.defaults, self.defaults.get(name)
                found.append(replace(kind, name=name, required=required, default=default))
        return (*found, self.weights) if self.weights else tuple(found)

    @cached_property
    def scores(self) -> dict[str, Expr]:
        """The formula by field name; a single score goes by the metric's name."""
        return {name: self._with_valid_numbers(score) for name, score in self._traced.items()}

    def is_count(self, field_name: str) -> bool:
        return self._traced[field_name].op == "count"

    @cached_property
    def _traced(self) -> dict[str, Expr]:
        traced = self.formula(
            *(
                argument(kind.name, Per.SERIES)
                if isinstance(kind, Scale)
                else replace(kind, name=name).expr
                for name, kind in self._declared.items()
            )
        )
        return traced if isinstance(traced, dict) else {self.name: traced}

    @property
    def inputs(self) -> list[Expr]:
        """The arguments that every counted point has a value in, weights aside."""
        return [p.expr for p in self.parameters if p.kind in PAIRED and p is not self.weights]

    @cached_property
    def streams(self) -> bool:
        """Whether one pass over the points, in constant memory, is enough."""
        first, *later = stages(self.scores.values(), REDUCTIONS)
        return not (self.scale or later or any(expr.op == "quantile" for expr in first))

    def _with_valid_numbers(self, score: Expr) -> Expr:
        for number in (p for p in self.parameters if p.kind is Kind.NUMBER):
            if number.valid:
                score = require(score, number.valid(number.expr), number.complaint, number.expr)
            if not number.omissible:
                score = where(number.expr <= math.inf, score, NULL)
        return score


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


@cache
def bundle_named(name: str) -> Bundle:
    """The bundle of this name, or that of the one metric of this name."""
    return Bundle(tuple(m for m in METRICS.values() if (m.bundle or m.name) == name))


METRICS: dict[str, Metric] = {}
