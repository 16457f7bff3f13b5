"""What a function returns: one score, or a struct of them."""

from collections.abc import Iterable

from ..language.program import Program
from ..language.registry import Metric
from .arithmetic import Known, defined, render
from .text import message, unless_problem


def result(caller: str, metric: Metric, program: Program, known: Known) -> str:
    """The program's checks and scores, from its reductions."""
    problems = [message(c.message, f"{render(c.offender, known)}::DOUBLE") for c in program.checks]
    scores = [
        known[score] if score in known else defined(render(score, known))
        for score in program.scores
    ]
    return unless_problem(caller, problems, packed(metric, scores), result_type(metric))


def packed(metric: Metric, scores: Iterable[str]) -> str:
    fields = {
        name: f"{score}::BIGINT" if metric.is_count(name) else score
        for name, score in zip(metric.scores, scores, strict=True)
    }
    if metric.name in fields:
        return fields[metric.name]
    return "{" + ", ".join(f"'{name}': {value}" for name, value in fields.items()) + "}"


def result_type(metric: Metric) -> str:
    types = {name: "BIGINT" if metric.is_count(name) else "DOUBLE" for name in metric.scores}
    return types.get(metric.name) or f"STRUCT({', '.join(map(' '.join, types.items()))})"
