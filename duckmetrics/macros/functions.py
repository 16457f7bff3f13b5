"""The macros that users call: each metric's list form and aggregate form."""

from collections.abc import Mapping

from ..language.parameters import HISTORY, ORDER_BY, PAIRED, PERIOD, Kind, Parameter
from ..language.registry import Metric
from ..metrics import METRICS
from ..quoting import literal
from .aggregates import streamed
from .checks import order
from .checks.types import IN_AGGREGATE_FORM, IN_LIST_FORM, as_double, is_passed, type_problem
from .engines import SCORE_LISTS, Engine
from .results import result_type
from .text import Macro, Scope, case, message, unless_problem

AGGREGATE = "_agg"


def signature(metric: Metric, aggregate: bool = False) -> list[str]:
    parameters = list(metric.parameters)
    if aggregate and metric.scale:  # rows always need an order, so it comes first
        at = parameters.index(HISTORY)
        parameters[at : at + 2] = ORDER_BY, HISTORY
    return [
        p.name if p.required else f"{p.name} := {'NULL' if p.omissible else str(p.default).lower()}"
        for p in parameters
    ]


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
    return Macro(metric.name, signature(metric), body, metric.summary)


def _score_lists(
    caller: str, metric: Metric, engine: Engine, passed: Mapping[Parameter, Parameter]
) -> str:
    """`passed` names the macro's parameter that holds each of the metric's."""
    shapes = {passed[p]: IN_LIST_FORM[p.kind] for p in metric.parameters}
    values = {p: as_double(passed[p], shapes[passed[p]]) for p in metric.parameters}
    flags = {p: is_passed(p) for p in metric.parameters if p.omissible}
    ordering = (p.replace("caller", caller) for p in order.in_list_form(metric, passed))
    problems = [type_problem(shapes), *ordering]
    return SCORE_LISTS[engine](caller, metric, values, flags, problems)


def aggregate_form(metric: Metric, engine: Engine) -> Macro:
    name = metric.name + AGGREGATE
    caller = literal(name)
    shapes = {p: IN_AGGREGATE_FORM[p.kind] for p in metric.parameters}
    rows = {p: as_double(p, shape) for p, shape in shapes.items()}
    flags = {p: is_passed(p, aggregate=True) for p in metric.parameters if p.omissible}
    settings = {p: value for p, value in rows.items() if p.kind not in (*PAIRED, Kind.TIMES)}
    groups = {p: f"first({value})" for p, value in settings.items()}
    problems = [
        type_problem(shapes, aggregate=True),
        *(_varying(p, value) for p, value in settings.items()),
        *order.in_aggregate_form(metric),
    ]
    if metric.streams:
        weighted = flags[metric.weights] if metric.weights else "false"
        body = unless_problem(
            caller, problems, streamed(caller, metric, rows, groups, weighted), result_type(metric)
        )
    else:
        if metric.scale:
            unordered = f"NOT ({flags[HISTORY]} OR {flags[ORDER_BY]})"
            advice = f"order_by is needed, such as a date column: {name}(..., 7, ds)"
            problems.append(case((unordered, literal(advice))))
            flags[ORDER_BY] = f"({flags[ORDER_BY]} AND NOT {flags[HISTORY]})"
        values = {p: groups.get(p) or _gathered(p, rows, groups) for p in rows}
        # Left-out arguments fold away, so that DuckDB does not gather a list of their NULLs.
        values |= {p: case((flag, values[p])) for p, flag in flags.items()}
        body = SCORE_LISTS[engine](caller, metric, values, flags, problems)
    return Macro(
        name,
        signature(metric, aggregate=True),
        body,
        f"Over rows: {metric.summary}",
        aggregate=True,
    )


def _varying(setting: Parameter, value: str) -> str:
    """A problem if an argument that holds for the whole group differs between its rows."""
    differs = f"min(hash({value})) <> max(hash({value}))"
    test = f"{is_passed(setting, aggregate=True)} AND {differs}" if setting.omissible else differs
    return case((test, message(f"{setting.name} must be the same in every row of a group")))


def _gathered(
    parameter: Parameter, rows: Mapping[Parameter, str], groups: Mapping[Parameter, str]
) -> str:
    """The rows' values as the list form takes them."""
    gathered = f"list({rows[parameter]})"
    if parameter.kind is not Kind.FORECASTS:
        return gathered
    scope = Scope("_rows")
    [levels] = (value for p, value in groups.items() if p.kind is Kind.QUANTILES)

    def by_level(bound: dict[str, str]) -> str:
        # A row with the wrong count of forecasts sets the count here, for the kernel to refuse.
        points, size = bound["points"], f"len({bound['levels']})"
        wrong = scope.each(points, lambda row: f"len({row}) <> {size}", "list_filter")
        return scope.each(
            f"range(1, coalesce(len({wrong}[1]), {size}) + 1)",
            lambda level: scope.each(points, lambda row: f"{row}[{level}]"),
        )

    return scope.let({"points": gathered, "levels": levels}, by_level)
