"""A metric: its formula, with all that the back ends, the manual and the tests need to know."""

import inspect
import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Literal

from . import operations as ops
from .expression import Expr, stages, trace
from .parameters import HISTORY, ORDER_BY, PAIRED, PERIOD, Kind, Parameter, Part, Scale, declared_by
from .time_order import derived_in, needs_whole_series
from .vocabulary import NULL, largest, require, smallest, where

if TYPE_CHECKING:
    from .registry import Family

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


@dataclass(frozen=True, eq=False)
class Metric:
    family: Family
    formula: Callable[..., Expr | dict[str, Expr]]
    goal: Goal | None  # None for a struct of scores, or a score with no direction
    dimension: Dimension
    # Metrics that name the same bundle are computed together, in one hand-off from DuckDB.
    bundle: str | None = None
    defaults: dict[str, float | None] = field(default_factory=dict)
    weighable: bool = True
    finite_only: bool = False
    scores_forecasts: bool = True  # if not, a backtest has no use for it
    ranks_pooled: bool = False  # a leaderboard pools the points, and does not average the units
    takes_median: bool = False  # a model's median joins its quantiles
    with_baseline: str | None = None  # the metric meant when a list is passed as the period
    output_weight: Callable[..., Expr] | None = None  # for multioutput="variance_weighted"
    by_point: frozenset[str] = frozenset()  # the numbers that this variant takes as columns

    @property
    def name(self) -> str:
        return self.family.prefix + self.formula.__name__

    @property
    def builtin(self) -> bool:
        return self.family.builtin

    @property
    def bundle_name(self) -> str:
        return self.bundle or self.name

    @property
    def summary(self) -> str:
        return self.paragraphs[0]

    @cached_property
    def paragraphs(self) -> list[str]:
        """The docstring: a summary, the formula, then any remarks."""
        return [" ".join(part.split()) for part in (self.formula.__doc__ or "").split("\n\n")]

    @cached_property
    def parameters(self) -> tuple[Parameter, ...]:
        """The signature that users call."""
        found: list[Parameter] = []
        for each in self._declared:
            found += [PERIOD, HISTORY, ORDER_BY] if isinstance(each, Scale) else [each]
        found += [ORDER_BY] * self.in_time_order
        found += [self.weights] if self.weights else []
        # Keyword-only options come last, so that adding one moves no argument of a stored view.
        slots = self._signature.parameters.values()
        last = {slot.name for slot in slots if slot.kind is slot.KEYWORD_ONLY}
        return tuple(sorted(found, key=lambda p: p.name in last and not p.required))

    def parameter(self, role: Part | Kind) -> Parameter | None:
        """The first argument that plays this part, or is of this kind."""
        return next((p for p in self.parameters if role in (p.part, p.kind)), None)

    @cached_property
    def scale(self) -> Scale | None:
        return next((each for each in self._declared if isinstance(each, Scale)), None)

    @cached_property
    def weights(self) -> Parameter | None:
        if self.family.weights and self.weighable and not self.in_time_order:
            return Parameter(
                Kind.POINTS, name=self.family.weights, required=False, part=Part.WEIGHTS
            )
        return None

    @property
    def inputs(self) -> list[Expr]:
        """The arguments that every counted point has a value in, weights aside."""
        return [p.expr for p in self.parameters if p.kind in PAIRED and p is not self.weights]

    @cached_property
    def scores(self) -> dict[str, Expr]:
        """The formula by field name; a single score goes by the metric's name."""
        return {name: self._with_valid_values(score) for name, score in self._traced.items()}

    def is_count(self, field_name: str) -> bool:
        return self._traced[field_name].op is ops.COUNT

    @cached_property
    def lags(self) -> frozenset[Expr]:
        """Its derived columns. They decide which points count, as the arguments do."""
        return frozenset(derived_in(self._traced.values()))

    @cached_property
    def pools(self) -> bool:
        """Whether the points of several series have a score together."""
        return not needs_whole_series(self._traced.values())

    @property
    def in_time_order(self) -> bool:
        return bool(self.lags) or not self.pools

    @cached_property
    def streams(self) -> bool:
        """Whether one pass over the points, in constant memory, is enough."""
        first, *later = stages(self.scores.values(), ops.REDUCTIONS)
        ranks = any(expr.op is ops.QUANTILE for expr in first)
        return not (self.scale or self.in_time_order or later or ranks)

    @cached_property
    def over_rows(self) -> Metric:
        """The variant in which the numbers that may differ from row to row do."""
        return self._taking_by_point({p.name for p in self.parameters if p.by_row})

    @cached_property
    def with_scale(self) -> Metric:
        """The variant in which each point brings the scale of its own series, so series pool."""
        return self._taking_by_point({self.scale.name} if self.scale else set())

    def _taking_by_point(self, names: set[str]) -> Metric:
        if names <= self.by_point:
            return self
        return replace(self, by_point=self.by_point | names, bundle=None, with_baseline=None)

    @cached_property
    def _signature(self) -> inspect.Signature:
        return inspect.signature(self.formula, eval_str=True)

    @cached_property
    def _declared(self) -> list[Parameter | Scale]:
        declared = declared_by(self._signature, self.defaults)
        return [each.as_column() if each.name in self.by_point else each for each in declared]

    @cached_property
    def _traced(self) -> dict[str, Expr]:
        values = (each.expr for each in self._declared)
        arguments = dict(zip(self._signature.parameters, values, strict=True))
        traced = trace(lambda: self.formula(**arguments))
        return traced if isinstance(traced, dict) else {self.name: traced}

    def _with_valid_values(self, score: Expr) -> Expr:
        for p in self.parameters:
            if p.valid and p.kind is Kind.POINTS:  # the rule of a column is a range
                for end in [smallest(p.expr)] + [largest(p.expr)] * (p.part is not Part.SCALE):
                    score = require(score, p.valid(end), p.complaint, end)
            if p.valid and p.kind is Kind.NUMBER:
                score = require(score, p.valid(p.expr), p.complaint, p.expr)
            if p.kind is Kind.NUMBER and not p.omissible:
                score = where(p.expr <= math.inf, score, NULL)
        return score
