"""The aggregate form of a metric: it streams if it can, and otherwise gathers lists."""

from functools import cache

from ..language.metric import Metric
from ..language.parameters import AXES, HISTORY, ORDER_BY, PAIRED, PERIOD, Kind, Part
from ..quoting import literal
from .checks import order
from .checks.lengths import axis_problem, miscounted_levels, too_many_cells
from .checks.types import IN_AGGREGATE_FORM, SCALES, is_passed, type_of, type_problem
from .engines import score_lists
from .functions import cast_values, in_rows, signature
from .marks import AGGREGATE, Engine
from .results import result_type
from .series import Texts
from .streaming import Stream
from .text import CALLER, Macro, Scope, case, first_of, helper, message, shared, unless_problem

_NO_ORDER = "order_by is needed, such as a date column: {}(..., order_by := ds)"
_STRAY = "history and order_by do not go with a scale, which is already made from them"


def aggregate_form(metric: Metric, engine: Engine) -> Macro:
    name = metric.name + AGGREGATE
    variant = metric.over_rows
    # The kernels have no part in a metric that streams, or that takes a scale for each row.
    body = _score_rows(literal(name), variant, "sql" if variant.streams else engine)
    if metric.scale:
        is_scale = f"{type_of(PERIOD, aggregate=True)} LIKE 'STRUCT%'"
        body = case(
            (is_scale, _score_rows(literal(name), variant.with_scale, "sql")), otherwise=body
        )
    summary = f"Over rows: {metric.summary}"
    return Macro(name, signature(metric, aggregate=True), body, summary, aggregate=True)


@cache
def _score_rows(caller: str, metric: Metric, engine: Engine) -> str:
    rows = _Rows(metric)
    if not metric.streams:
        problem = first_of([*rows.problems(), *order.in_aggregate_form(metric)])
        return score_lists(engine, metric, caller, "rows", rows.names, problem, *rows.gathered())
    stream = Stream(metric, rows.values, rows.settings, rows.flags)
    problem = first_of([*rows.problems(), *rows.shape_problems(), *stream.problems()])
    label = "_".join(p.name for p in rows.values)
    check = helper(f"check_rows_{label}", rows.names, problem, aggregate=True)
    return unless_problem(caller, [check(*rows.names)], stream.score(caller), result_type(metric))


class _Rows:
    """An aggregate's arguments: each one's value in a row, and each setting's in the group."""

    def __init__(self, metric: Metric) -> None:
        self.passed = {p: held for p, held in in_rows(metric).items() if p.part is not Part.SCALE}
        self.names = [held.name for held in self.passed.values()]
        self.values = cast_values(self.passed, IN_AGGREGATE_FORM)
        self.flags = {p: is_passed(p, aggregate=True) for p in self.passed if p.omissible}
        settings = (p for p in self.passed if p.kind not in (*PAIRED, Kind.TIMES))
        self.settings = {p: f"first({self.values[p]})" for p in settings}
        self.scale = metric.parameter(Part.SCALE)
        if self.scale:
            field = literal(self.scale.name.removesuffix("_scale"))
            self.values[self.scale] = scale_in(PERIOD.name, field)
            self.names += [PERIOD.name, HISTORY.name, ORDER_BY.name]

    def problems(self) -> list[str]:
        flags = self.flags
        found = [
            type_problem(held, IN_AGGREGATE_FORM[p.kind], True) for p, held in self.passed.items()
        ]
        for p in self.settings:
            problem = varying(literal(p.name), self.values[p])
            found.append(case((flags[p], problem)) if p in flags else problem)
        if ORDER_BY in flags:
            ordered = " OR ".join(flags[p] for p in (HISTORY, ORDER_BY) if p in flags)
            found.append(case((f"NOT ({ordered})", message(_NO_ORDER, CALLER))))
        if self.scale:
            stray = " OR ".join(is_passed(p, aggregate=True) for p in (HISTORY, ORDER_BY))
            found += [type_problem(PERIOD, SCALES, True), case((stray, literal(_STRAY)))]
        return found

    def shape_problems(self) -> list[str]:
        """Those that the list form finds in what is gathered."""
        found, values = [], self.values
        for axis in (p for p in values if p.kind in AXES):
            [forecasts] = (value for p, value in values.items() if p.kind is Kind.FORECASTS)
            miscount = miscounted_levels(f"len({forecasts})", f"len({values[axis]})")
            found += [axis_problem(axis, self.settings[axis]), f"any_value({miscount})"]
        for draws in (p for p in values if p.kind is Kind.DRAWS):
            longest = f"max(len({values[draws]}))"
            found.append(too_many_cells(literal(f"each list in {draws.name}"), longest))
        return found

    def gathered(self) -> tuple[Texts, Texts]:
        """The arguments as the list form takes them, and whether each omissible one counts."""
        flags = dict(self.flags)
        if HISTORY in flags:  # order_by then has no part: it belongs to the rows
            flags[ORDER_BY] = f"({flags[ORDER_BY]} AND NOT {flags[HISTORY]})"
        lists = {p: self.settings.get(p) or f"list({value})" for p, value in self.values.items()}
        for forecasts in (p for p in lists if p.kind is Kind.FORECASTS):
            [levels] = (value for p, value in lists.items() if p.kind is Kind.QUANTILES)
            lists[forecasts] = by_level(lists[forecasts], levels)
        # Left-out arguments fold away, so that DuckDB does not gather a list of their NULLs.
        return lists | {p: case((flag, lists[p])) for p, flag in flags.items()}, flags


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
