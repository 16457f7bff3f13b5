"""Bindings gathered into as few runs of a kernel as there can be."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache

from ...language.expression import Expr, Per, argument, rewrite
from ...language.metric import Metric
from ...language.misuse import MisuseError
from ...language.parameters import Kind, Parameter, Scale
from ...language.program import Program, prepare
from ...language.vocabulary import count
from ..columns.layout import Layout
from .bindings import Binding, Inputs, counted_inputs, shared_name

N = "n"

Formula = tuple[Metric, str] | None  # a metric and one of its fields; None counts the points


@dataclass(frozen=True)
class Job:
    model: str
    inputs: Inputs
    scale: Scale | None
    labels: tuple[str, ...]
    formulas: tuple[Formula, ...]

    @property
    def in_time_order(self) -> bool:
        return any(formula and formula[0].in_time_order for formula in self.formulas)

    def program(self, pooled: bool) -> Program:
        for label, formula in zip(self.labels, self.formulas, strict=True):
            if pooled and formula and not formula[0].pools:
                raise ValueError(
                    f"{label} describes one series in time order, and cannot be pooled: leave out"
                    " by="
                )
        return _program(self.inputs, self.formulas, self.scale if pooled else None)

    @contextmanager
    def naming_faults(self, describe: Callable[[int], str] | None = None) -> Iterator[None]:
        try:
            yield
        except MisuseError as error:
            where = describe(error.series) if describe and error.series is not None else ""
            culprits = (
                label
                for label, formula in zip(self.labels, self.formulas, strict=True)
                for check in _program(self.inputs, (formula,), None).checks
                if formula and str(error).startswith(check.rule)
            )
            label = next(culprits, self.labels[0])
            raise ValueError(f"{label} of model {self.model!r}{where}: {error}") from None


def jobs_for(bindings: Sequence[Binding], layout: Layout | None = None) -> list[Job]:
    """With a layout, the jobs also count the points of each of its models."""
    # A lag decides which points count, so metrics run together only if theirs are the same.
    found: dict[tuple[str, Inputs, Scale | None, frozenset[Expr]], dict[str, Formula]] = {}
    for binding in bindings:
        key = binding.model, binding.inputs, binding.metric.scale, binding.metric.lags
        found.setdefault(key, {})[binding.label] = binding.metric, binding.field
    for model in layout.models if layout else ():
        assert layout
        key = model.name, counted_inputs(model, layout), None, frozenset()
        found.setdefault(key, {})[N] = None
    return [Job(*key[:3], tuple(scores), tuple(scores.values())) for key, scores in found.items()]


@lru_cache(maxsize=1024)
def _program(inputs: Inputs, formulas: tuple[Formula, ...], pooled: Scale | None) -> Program:
    """Pooled, each point brings the scale of its own series, and is missing if that has none."""
    names = [name for name, _ in inputs.columns] + ([pooled.name] if pooled else [])
    weights = Parameter(Kind.POINTS, name="weights") if "weights" in names else None
    needed = [argument(name, Per.POINT) for name in names if name != "weights"]
    needed += [argument("predicted", Per.CELL)] * bool(inputs.quantiles)
    needed += [argument("samples", Per.CELL)] * bool(inputs.draws)
    scores = [_score(*formula, bool(pooled)) if formula else count() for formula in formulas]
    return prepare(scores, needed, weights)


def _score(metric: Metric, field: str, pooled: bool) -> Expr:
    metric = metric.with_scale if pooled else metric
    shared = {p.expr: argument(shared_name(p), p.expr.per) for p in metric.parameters}
    return rewrite(metric.scores[field], lambda expr: shared.get(expr, expr))
