"""Bindings gathered into as few runs of a kernel as there can be."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache

from ..language.expression import Expr, Per, argument, rewrite
from ..language.misuse import MisuseError
from ..language.parameters import Kind, Parameter, Scale
from ..language.program import Program, prepare
from ..language.registry import Metric
from ..language.vocabulary import count
from .bindings import Binding, Inputs, counted_inputs
from .column_parts import Layout

N = "n"


@dataclass(frozen=True)
class Job:
    model: str
    inputs: Inputs
    scale: Scale | None
    labels: tuple[str, ...]
    metrics: tuple[Metric | None, ...]  # None counts the points

    def program(self, pooled: bool) -> Program:
        return _program(self.inputs, self.metrics, self.scale if pooled else None)

    @contextmanager
    def naming_faults(self, describe: Callable[[int], str] | None = None) -> Iterator[None]:
        try:
            yield
        except MisuseError as error:
            where = describe(error.series) if describe and error.series is not None else ""
            culprits = (
                label
                for label, metric in zip(self.labels, self.metrics, strict=True)
                for check in _program(self.inputs, (metric,), None).checks
                if metric and str(error).startswith(check.rule)
            )
            label = next(culprits, self.labels[0])
            raise ValueError(f"{label} of model {self.model!r}{where}: {error}") from None


def jobs_for(bindings: Sequence[Binding], layout: Layout | None = None) -> list[Job]:
    """With a layout, the jobs also count the points of each of its models."""
    found: dict[tuple[str, Inputs, Scale | None], dict[str, Metric | None]] = {}
    for binding in bindings:
        key = binding.model, binding.inputs, binding.metric.scale
        found.setdefault(key, {})[binding.label] = binding.metric
    for model in layout.models if layout else ():
        assert layout
        found.setdefault((model.name, counted_inputs(model, layout), None), {})[N] = None
    return [Job(*key, tuple(scores), tuple(scores.values())) for key, scores in found.items()]


@lru_cache(maxsize=1024)
def _program(inputs: Inputs, metrics: tuple[Metric | None, ...], pooled: Scale | None) -> Program:
    names = [name for name, _ in inputs.columns]
    weights = Parameter(Kind.POINTS, name="weights") if "weights" in names else None
    needed = [argument(name, Per.POINT) for name in names if name != "weights"]
    needed += [argument("predicted", Per.CELL)] * bool(inputs.quantiles)
    needed += [argument("samples", Per.CELL)] * bool(inputs.draws)
    scores = [metric.scores[metric.name] if metric else count() for metric in metrics]
    if pooled:
        # Each point brings the scale of its own series, and is missing if that has none.
        of_series, of_point = (argument(pooled.name, g) for g in (Per.SERIES, Per.POINT))

        def by_point(expr: Expr) -> Expr:
            return of_point if expr is of_series else expr

        scores = [rewrite(score, by_point) for score in scores]
        needed.append(of_point)
    return prepare(scores, needed, weights)
