"""What a comparison is decided on."""

from dataclasses import dataclass

from ..backtest.asking.requests import MetricSpecs, parse_metrics
from ..backtest.scores.bindings import Binding, on_common_quantiles
from ..backtest.scores.level import Level
from ..language.metric import Goal, Metric


@dataclass(frozen=True)
class Rules:
    bindings: list[Binding]  # one for each model that has the columns that the metric needs
    models: list[str]  # those, and then the others
    baseline: str
    goal: Goal
    best: float  # a score's loss is its distance from this

    @property
    def metric(self) -> Metric:
        return self.bindings[0].metric

    @property
    def label(self) -> str:
        return self.bindings[0].label

    @property
    def ranked(self) -> list[str]:
        return self.models[: len(self.bindings)]


def rules_for(level: Level, metric: MetricSpecs, baseline: str) -> Rules:
    baseline = level.layout.model(baseline).name
    bindings = level.bind([request.against(baseline) for request in parse_metrics(metric)])
    first = bindings[0]
    if (goal := first.metric.goal) is None:
        name = first.metric.formula.__name__
        raise ValueError(f"{name} has no best value, so it cannot rank models: use evaluate")
    if len(labels := list(dict.fromkeys(binding.label for binding in bindings))) > 1:
        raise ValueError(f"compare takes one metric: choose from {', '.join(labels)}")
    if (best := first.nominal if goal.best is None else goal.best) is None:
        raise ValueError(
            f"{first.label} needs a quantile: write {first.label}(quantile=0.9)"
            if "predicted" in dict(first.inputs.columns)
            else f"{first.label} needs the level of the bounds: give it with interval="
        )
    ranked = [binding.model for binding in bindings]
    if baseline not in ranked:
        raise ValueError(f"the baseline {baseline!r} lacks the columns that {first.label} needs")
    others = [model.name for model in level.layout.models if model.name not in ranked]
    return Rules(on_common_quantiles(bindings), ranked + others, baseline, goal, best)
