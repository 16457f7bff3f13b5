"""A call's lists made ready for a formula in pure SQL: checked, put in order, and paired up."""

from collections.abc import Mapping
from functools import cached_property

from ..language import operations as ops
from ..language.expression import Expr, node
from ..language.metric import Metric
from ..language.parameters import AXES, HISTORY, NESTED, ORDER_BY, PERIOD, Kind, Parameter
from ..language.vocabulary import given
from ..quoting import literal
from .arithmetic import Known, defined
from .checks.lengths import complete, shape_problem
from .checks.times import sorting, time_order
from .reductions import POINTS
from .results import problem_with
from .scales import history_in_order, scale_call
from .scope import CHECKED, Scope, Step, as_field, labels, packed, slot
from .text import CALLER, case, first_of, helper, raised
from .weights import program_of, weights_check
from .zipping import by_point, counted_points, fields

type Texts = Mapping[Parameter, str]  # the SQL for each argument

_ORDER = slot("order")
_SETTINGS = slot("settings")
PROBLEM = slot("problem")
REFUSAL = slot(CHECKED)


class Series:
    """Writes the private macro that all metrics with the same lists share.

    It takes the caller's name, a problem found earlier, the lists as DOUBLE, whether each omissible
    one was passed, and a struct of the numbers. It gives a list of one struct.

    The struct has a `PROBLEM` for the formula to raise. So unless it needs order it is without the
    caller's name, and DuckDB works it out once for all the metrics of a query.
    """

    def __init__(self, metric: Metric) -> None:
        self.metric, self.program, self.scope = metric, program_of(metric), Scope("_s")
        self.numbers = [p for p in metric.parameters if p.kind is Kind.NUMBER]
        self.lists = [p for p in metric.parameters if p.kind is not Kind.NUMBER]
        self.flags = {p: f"has_{p.name}" for p in self.lists if p.omissible}
        self.for_scale = [HISTORY, ORDER_BY] if metric.scale else []
        passed = (given(p.expr) for p in self.numbers if p.omissible)
        self.settings = labels([*(p.expr for p in self.numbers), *passed])

    def unpacked(self, struct: str) -> dict[Expr, str]:
        """What a formula finds in the struct."""
        found = {expr: f"{struct}['{name}']" for expr, name in self._fields.items()}
        settings = found.pop(_SETTINGS)
        return found | {e: f"{settings}['{name}']" for e, name in self.settings.items()}

    def call(self, problem: str, values: Texts, flags: Texts) -> str:
        numbers = {p.expr: defined(values[p]) for p in self.numbers}
        numbers |= {given(p.expr): flags[p] for p in self.numbers if p.omissible}
        settings = {name: as_field(numbers[expr]) for expr, name in self.settings.items()}
        lists = [*(values[p] for p in self.lists), *(flags[p] for p in self.flags)]
        names = [p.name for p in self.lists]
        words = [self.metric.scale.field] if self.metric.scale else []
        parameters = [CALLER, "problem", *names, *self.flags.values(), "settings"]
        series = helper("_".join(["series", *names, *words]), parameters, self._body())
        return series(CALLER, problem, *lists, packed(settings) if settings else "0")

    @cached_property
    def _fields(self) -> dict[Expr, str]:
        metric = self.metric
        found = [*metric.inputs] if metric.in_time_order else [POINTS]
        found += [PROBLEM, _SETTINGS, *(p.expr for p in self.lists if p.kind in AXES)]
        found += [metric.scale.expr] if metric.scale else []
        if not (weights := metric.weights):
            return labels(found)
        return labels([*found, given(weights.expr)]) | {node(ops.MEAN, weights.expr): "mean_weight"}

    def _body(self) -> str:
        start = {_SETTINGS: "settings", **{given(p.expr): flag for p, flag in self.flags.items()}}
        lists = {p.expr: p.name for p in self.lists}
        if scale := self.metric.scale:
            names = (p.name for p in (self.lists[0], *self.for_scale))
            history = history_in_order(CALLER, *names, *(self.flags[p] for p in self.for_scale))
            start[scale.expr] = scale_call(scale)(history, f"settings['{PERIOD.name}']")
            # The history raises errors of its own, which come second.
            start = {REFUSAL: raised(CALLER, ["problem"]), **start}
        start[PROBLEM] = "NULL::VARCHAR" if scale else "problem"
        if steps := self._steps():
            # These lists are named inside lambdas, where an aggregate or a subquery cannot stand.
            return self.scope.single(start | lists, [self._checks, *steps], self._struct)
        known = start | lists
        points = self._if_history(known, counted_points(self.program, known))
        return self.scope.single({**start, **self._checks(known), POINTS: points}, [], self._struct)

    def _steps(self) -> list[Step[Expr]]:
        """From the arguments to the points, if those need more than zipping."""
        if self.metric.in_time_order:
            return [self._order_of_times, self._in_time_order]
        if self.metric.parameter(Kind.GRID):
            return [self._order_of_grid, self._along_grid, self._points]
        return [self._points_with_cells] * any(p.kind in NESTED for p in self.lists)

    def _struct(self, known: Known) -> str:
        found, program = dict(known), self.program
        problems = [known[PROBLEM]]
        if (weight := program.weight) is not None:
            weights = self.scope.each(known[POINTS], lambda point: fields(program, point)[weight])
            for op in (ops.MEAN, ops.SMALLEST):
                weighed = known[given(weight)], f"{op.over_list}({weights})"
                found[node(op, weight)] = case(weighed, otherwise="1")
            problems.append(problem_with(weights_check(weight), found))
        found[PROBLEM] = first_of(problems)
        return packed({name: found[expr] for expr, name in self._fields.items()})

    def _order_of_times(self, known: Known) -> Known:
        order = case(
            (known[given(ORDER_BY.expr)], time_order(CALLER, known[ORDER_BY.expr])),
            otherwise=f"range(1, len({known[self.lists[0].expr]}) + 1)",
        )
        return {_ORDER: self._if_sound(known, order)}

    def _in_time_order(self, known: Known) -> Known:
        return {e: f"list_select({known[e]}, {known[_ORDER]})" for e in self.metric.inputs}

    def _order_of_grid(self, known: Known) -> Known:
        [grid] = (p for p in self.lists if p.kind is Kind.GRID)
        order = sorting(CALLER, literal(grid.name), known[grid.expr])
        return {_ORDER: self._if_sound(known, order)}

    def _along_grid(self, known: Known) -> Known:
        def ordered(values: str) -> str:
            return f"list_select({values}, {known[_ORDER]})"

        found = {p.expr: ordered(known[p.expr]) for p in self.lists if p.kind is Kind.GRID}
        curves = (p.expr for p in self.lists if p.kind is Kind.CURVES)
        return found | {expr: self.scope.each(known[expr], ordered) for expr in curves}

    def _points(self, known: Known) -> Known:
        return {POINTS: counted_points(self.program, known)}

    def _points_with_cells(self, known: Known) -> Known:
        turned = {p.expr: by_point(known[p.expr]) for p in self.lists if p.kind is Kind.FORECASTS}
        return {POINTS: self._if_sound(known, counted_points(self.program, {**known, **turned}))}

    def _checks(self, known: Known) -> Known:
        lists = {p: known[p.expr] for p in self.lists if p not in self.for_scale}
        problem = self._if_history(known, shape_problem(lists, self._flags(known)))
        return {PROBLEM: first_of([known[PROBLEM], problem])}

    def _if_sound(self, known: Known, value: str) -> str:
        """The value, worked out only once the lists have passed their checks."""
        lists = {p: known[p.expr] for p in self.lists}
        return case((f"{known[PROBLEM]} IS NULL AND {complete(lists, self._flags(known))}", value))

    def _if_history(self, known: Known, value: str) -> str:
        """A series whose history or order was passed, but is NULL, has no points."""
        lists = {p: known[p.expr] for p in self.for_scale}
        return case((complete(lists, self._flags(known)), value)) if lists else value

    def _flags(self, known: Known) -> Texts:
        return {p: known[given(p.expr)] for p in self.flags}
