"""The aggregate form of a metric: it streams if it can, and otherwise gathers lists."""

from collections.abc import Mapping

from ..language.metric import Metric
from ..language.parameters import AXES, HISTORY, ORDER_BY, PAIRED, PERIOD, Kind, Parameter, Part
from ..quoting import literal
from .checks import order
from .checks.lengths import axis_problem, miscounted_levels, too_many_cells
from .checks.types import IN_AGGREGATE_FORM, SCALES, is_passed, type_of, type_problem
from .engines import Engine, score_lists
from .functions import AGGREGATE, cast_values, in_rows, signature
from .results import result_type
from .series import Texts
from .streaming import Stream
from .text import CALLER, Macro, Scope, case, first_of, helper, message, shared, unless_problem

_NO_ORDER = "order_by is needed, such as a date column: {}(..., order_by := ds)"
_STRAY = "history and order_by do not go with a scale, which is already made from them"


def aggregate_form(metric: Metric, engine: Engine) -> Macro:
    name = metric.name + AGGREGATE
    body = _score_rows(literal(name), metric.over_rows, engine)
    if metric.scale:
        is_scale = f"{type_of(PERIOD, aggregate=True)} LIKE 'STRUCT%'"
        pooled = _score_rows(literal(name), metric.over_rows.with_scale, engine)
        body = case((is_scale, pooled), otherwise=body)
    summary = f"Over rows: {metric.summary}"
    return Macro(name, signature(metric, aggregate=True), body, summary, aggregate=True)


def _score_rows(caller: str, metric: Metric, engine: Engine) -> str:
    passed = {p: held for p, held in in_rows(metric).items() if p.part is not Part.SCALE}
    rows = cast_values(passed, IN_AGGREGATE_FORM)
    flags = {p: is_passed(p, aggregate=True) for p in passed if p.omissible}
    settings = {p: value for p, value in rows.items() if p.kind not in (*PAIRED, Kind.TIMES)}
    groups = {p: f"first({value})" for p, value in settings.items()}
    problems = [type_problem(held, IN_AGGREGATE_FORM[p.kind], True) for p, held in passed.items()]
    for p, value in settings.items():
        problem = varying(literal(p.name), value)
        problems.append(case((flags[p], problem)) if p in flags else problem)
    if ORDER_BY in flags:
        ordered = " OR ".join(flags[p] for p in (HISTORY, ORDER_BY) if p in flags)
        problems.append(case((f"NOT ({ordered})", message(_NO_ORDER, CALLER))))
    if not metric.streams:
        problems += order.in_aggregate_form(metric)
        values, counts = _gathered(rows, groups, flags)
        return score_lists(
            engine, metric, caller, "rows", passed, first_of(problems), values, counts
        )
    names = [p.name for p in passed.values()]
    if scale := metric.parameter(Part.SCALE):
        field = literal(scale.name.removesuffix("_scale"))
        rows[scale] = scale_in(PERIOD.name, field)
        stray = " OR ".join(is_passed(p, aggregate=True) for p in (HISTORY, ORDER_BY))
        problems += [type_problem(PERIOD, SCALES, True), case((stray, literal(_STRAY)))]
        names += [PERIOD.name, HISTORY.name, ORDER_BY.name]
    stream = Stream(metric, rows, groups, flags)
    problems += [*_shape_problems(rows, groups), *stream.problems()]
    label = "_".join(p.name for p in rows)
    check = helper(f"check_rows_{label}", names, first_of(problems), aggregate=True)
    return unless_problem(caller, [check(*names)], stream.score(caller), result_type(metric))


def _gathered(rows: Texts, groups: Texts, flags: dict[Parameter, str]) -> tuple[Texts, Texts]:
    """The arguments as the list form takes them, and whether each omissible one counts."""
    if HISTORY in flags:  # order_by then has no part: it belongs to the rows
        flags = flags | {ORDER_BY: f"({flags[ORDER_BY]} AND NOT {flags[HISTORY]})"}
    values = {p: groups.get(p) or f"list({value})" for p, value in rows.items()}
    for forecasts in (p for p in rows if p.kind is Kind.FORECASTS):
        [levels] = (value for p, value in groups.items() if p.kind is Kind.QUANTILES)
        values[forecasts] = by_level(values[forecasts], levels)
    # Left-out arguments fold away, so that DuckDB does not gather a list of their NULLs.
    values |= {p: case((flag, values[p])) for p, flag in flags.items()}
    return values, flags


def _shape_problems(rows: Mapping[Parameter, str], groups: Mapping[Parameter, str]) -> list[str]:
    found = []
    for axis in (p for p in rows if p.kind in AXES):
        [forecasts] = (value for p, value in rows.items() if p.kind is Kind.FORECASTS)
        miscount = miscounted_levels(f"len({forecasts})", f"len({rows[axis]})")
        found += [axis_problem(axis, groups[axis]), f"any_value({miscount})"]
    for draws in (p for p in rows if p.kind is Kind.DRAWS):
        longest = f"max(len({rows[draws]}))"
        found.append(too_many_cells(literal(f"each list in {draws.name}"), longest))
    return found


@shared
def varying(name: str, x: str) -> str:
    """A problem if an argument that holds for the whole group differs between its rows."""
    complaint = f"{name} || ' must be the same in every row of a group'"
    return case((f"min(hash({x})) <> max(hash({x}))", complaint))


@shared
def scale_in(scales: str, field: str) -> str:
    """One scale of the struct that ts_scale gives. A scale of 0 is a missing one."""
    struct = f'TRY_CAST({scales} AS STRUCT("absolute" DOUBLE, squared DOUBLE))'
    return f"nullif({struct}[{field}], 0)"


@shared
def by_level(points: str, levels: str) -> str:
    """A list for each point, turned into a list for each level."""
    scope = Scope("_by_level")

    def transposed(known: dict[str, str]) -> str:
        # A row with the wrong count of forecasts sets the count here, for a later check to refuse.
        points, size = known["points"], known["size"]
        wrong = scope.each(points, lambda row: f"len({row}) <> {size}", "list_filter")
        return scope.each(
            f"range(1, coalesce(len({wrong}[1]), {size}) + 1)",
            lambda level: scope.each(points, lambda row: f"{row}[{level}]"),
        )

    return scope.let({"points": points, "size": f"len({levels})"}, transposed)
