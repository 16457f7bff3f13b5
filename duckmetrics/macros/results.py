"""What a function returns: one score or a struct of them, unless a check finds a fault."""

import re
from collections.abc import Iterable

from ..language import operations as ops
from ..language.expression import Expr
from ..language.metric import Metric
from ..language.program import Check, Program
from ..language.undefined import can_be_nan
from .arithmetic import Known, defined, render
from .scope import packed
from .text import helper, message, unless_problem


def result(caller: str, metric: Metric, program: Program, known: Known) -> str:
    """The program's checks and scores, from its reductions."""
    problems = [problem_with(check, known) for check in program.checks]
    scores = [
        known[score] if score.op is ops.COUNT else defined(render(score, known))
        for score in program.scores
    ]
    return unless_problem(caller, problems, as_result(metric, scores), result_type(metric))


def as_result(metric: Metric, scores: Iterable[str]) -> str:
    fields = {
        name: f"{score}::BIGINT" if metric.is_count(name) else score
        for name, score in zip(metric.scores, scores, strict=True)
    }
    return fields.get(metric.name) or packed(fields)


def result_type(metric: Metric) -> str:
    types = {name: "BIGINT" if metric.is_count(name) else "DOUBLE" for name in metric.scores}
    return types.get(metric.name) or f"STRUCT({', '.join(map(' '.join, types.items()))})"


def problem_with(check: Check, known: Known) -> str:
    """A call of the private macro that is named after the rule."""
    read = {expr: f"x{at}" for at, expr in enumerate(_read_by(check.offender, known), 1)}
    got = f"{render(check.offender, read)}::DOUBLE"
    body = message(check.message, defined(got) if can_be_nan(check.offender) else got)
    words = re.findall(r"[a-z0-9]+", check.rule.lower().split(":")[0].replace(" -", " minus "))
    return helper("_".join(words[:12]), read.values(), body)(*(known[expr] for expr in read))


def _read_by(expr: Expr, known: Known) -> dict[Expr, None]:
    if expr in known:
        return {expr: None}
    return {part: None for arg in expr.args for part in _read_by(arg, known)}
