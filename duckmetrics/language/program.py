"""Formulas made ready for a back end: weights applied, and the checks on their input set apart."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

from . import operations as ops
from .expression import Expr, Per, argument, rewrite, walk
from .parameters import Parameter, Scale
from .time_order import derived_in
from .vocabulary import bounded_below, weighted


@dataclass(frozen=True)
class Check:
    rule: str
    offender: Expr  # for each series, the value that breaks the rule, or NULL

    @property
    def message(self) -> str:
        return self.rule + ", got {}"


@dataclass(frozen=True)
class Program:
    scores: tuple[Expr, ...]
    checks: tuple[Check, ...]
    inputs: tuple[Expr, ...]  # a point counts when all of these are present
    weight: Expr | None  # ... and this is not zero
    finite_only: bool  # ... and, if set, none of them is infinite
    lags: tuple[Expr, ...] = ()  # how the last of the inputs are made from the ordered series

    @cached_property
    def derived(self) -> dict[Expr, Expr]:
        """Each input that no caller supplies, and its definition."""
        return dict(zip(self.inputs[len(self.inputs) - len(self.lags) :], self.lags, strict=True))

    @property
    def roots(self) -> list[Expr]:
        return [*self.scores, *(check.offender for check in self.checks)]

    @cached_property
    def integrates(self) -> bool:
        """Whether the cells are places on a curve, which needs two of them at least."""
        return any(expr.op is ops.INTEGRAL for expr in walk(self.scores))

    @cached_property
    def draws(self) -> Expr | None:
        """The input whose cells go with no grid or levels: they are sorted, and gaps skipped."""
        cells = [e for e in walk(self.scores) if e.op is ops.ARGUMENT and e.per == Per.CELL]
        return cells[0] if len(cells) == 1 else None


def prepare(
    scores: Sequence[Expr],
    inputs: Iterable[Expr],
    weights: Parameter | None = None,
    finite_only: bool = False,
) -> Program:
    derived = {e: argument(f"derived {at}", Per.POINT) for at, e in enumerate(derived_in(scores))}
    if derived:
        scores = [rewrite(score, lambda expr: derived.get(expr, expr)) for score in scores]
    inputs, required = tuple(inputs), list(scores)
    if weights:
        scores = [weighted(score, weights.expr) for score in scores]
        inputs += (weights.expr,)
        required = [bounded_below(weights.expr, lambda lowest: lowest >= 0, "at least 0"), *scores]
    checks = [Check(e.detail, _unchecked(e.args[1])) for e in walk(required) if e.op is ops.REQUIRE]
    return Program(
        tuple(map(_unchecked, scores)),
        tuple(dict.fromkeys(checks)),
        (*inputs, *derived.values()),
        weights.expr if weights else None,
        finite_only,
        tuple(derived),
    )


@cache
def scale_program(scales: tuple[Scale, ...]) -> Program:
    """Scores pairs of history values that lie one period apart."""
    pair = argument("later", Per.POINT), argument("earlier", Per.POINT)
    return prepare([scale.formula(*pair) for scale in scales], pair)


def _unchecked(formula: Expr) -> Expr:
    return rewrite(formula, lambda expr: expr.args[0] if expr.op is ops.REQUIRE else expr)
