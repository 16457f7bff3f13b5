"""The list form of a metric, and what it has in common with the aggregate form."""

from collections.abc import Mapping
from dataclasses import replace

from ..language.metric import Metric
from ..language.parameters import HISTORY, ORDER_BY, PERIOD, Kind, Parameter
from ..metrics import METRICS
from ..quoting import literal
from .checks import order, pairing
from .checks.types import IN_LIST_FORM, Shape, as_double, is_passed, type_problem
from .engines import score_lists
from .marks import Engine
from .plain import plain_score
from .text import Macro, case, first_of, message, unless_problem


def signature(metric: Metric, aggregate: bool = False) -> list[str]:
    parameters = list(in_rows(metric).values() if aggregate else metric.parameters)
    if aggregate:  # rows need an order, so it comes before the other options
        parameters.sort(key=lambda p: (not p.required, p is not ORDER_BY and not p.required))
    return [
        p.name if p.required else f"{p.name} := {'NULL' if p.omissible else str(p.default).lower()}"
        for p in parameters
    ]


def in_rows(metric: Metric) -> dict[Parameter, Parameter]:
    """The aggregate's parameter for each of the metric's: one row of a history is a y."""
    return {
        p: replace(p, name="y") if p.kind is Kind.POINTS and p.name == HISTORY.name else p
        for p in metric.parameters
    }


def cast_values(
    passed: Mapping[Parameter, Parameter], shapes: Mapping[Kind, Shape]
) -> dict[Parameter, str]:
    """`passed` has the macro's parameter that holds each of the metric's."""
    levels = next((passed[p] for p in passed if p.kind is Kind.QUANTILES), None)
    return {
        p: as_double(held, shapes[p.kind], levels if p.kind is Kind.FORECASTS else None)
        for p, held in passed.items()
    }


def list_form(metric: Metric, engine: Engine) -> Macro:
    caller = literal(metric.name)
    body = _score_lists(caller, metric, engine, {p: p for p in metric.parameters})
    if metric.with_baseline:
        other = METRICS[metric.with_baseline]
        passed = {p: PERIOD if p.name == "baseline" else p for p in other.parameters}
        stray = f"{is_passed(HISTORY)} OR {is_passed(ORDER_BY)}"
        problem = case((stray, message("history and order_by do not go with a baseline")))
        relative = unless_problem(caller, [problem], _score_lists(caller, other, engine, passed))
        body = case((f"typeof({PERIOD.name}) LIKE '%]'", relative), otherwise=body)
    notes = "\n".join(metric.paragraphs)
    return Macro(metric.name, signature(metric), body, metric.summary, notes=notes)


def _score_lists(
    caller: str, metric: Metric, engine: Engine, passed: Mapping[Parameter, Parameter]
) -> str:
    values = cast_values(passed, IN_LIST_FORM)
    flags = {p: is_passed(p) for p in metric.parameters if p.omissible}
    problems = [type_problem(held, IN_LIST_FORM[p.kind]) for p, held in passed.items()]
    problems += [pairing.legible(pairing.problem(passed), passed), *order.in_list_form(passed)]
    values |= {p: pairing.legible(values[p], passed) for p in passed if p.kind in pairing.STACKED}
    names, problem = [held.name for held in passed.values()], first_of(problems)
    score = score_lists(engine, metric, caller, "lists", names, problem, values, flags)
    is_plain = engine == "sql" and all(p is held for p, held in passed.items())
    if not (is_plain and (quick := plain_score(metric, caller, names, problem, values))):
        return score
    return case((flags[metric.weights], score), otherwise=quick) if metric.weights else quick
