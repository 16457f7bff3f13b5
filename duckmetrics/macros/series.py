"""A call's lists made ready for a formula in pure SQL: checked, put in order, and paired up."""

from collections.abc import Mapping

from ..language import operations as ops
from ..language.expression import Expr, Per, argument, node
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
from .scope import CHECKED, Scope, Step, labels, packed
from .text import CALLER, case, helper, raised
from .weights import program_of, spared, weights_check
from .zipping import by_point, counted_points, fields

_ORDER = argument("order", Per.POINT)
_CHECKED = argument(CHECKED, Per.SERIES)


class Series:
    """Writes the private macro that all metrics with the same arguments share.

    It takes the caller's name, a problem found earlier, the arguments as DOUBLE, and whether each
    omissible one was passed. It gives a list of one struct, with these `fields`.
    """

    def __init__(self, metric: Metric) -> None:
        self.metric, self.program, self.scope = metric, program_of(metric), Scope("_series")
        self.flags = {p: f"has_{p.name}" for p in metric.parameters if p.omissible}
        self.numbers = [p for p in metric.parameters if p.kind is Kind.NUMBER]
        self.lists = [p for p in metric.parameters if p.kind is not Kind.NUMBER]
        self.for_scale = [HISTORY, ORDER_BY] if metric.scale else []

    @property
    def fields(self) -> dict[Expr, str]:
        metric = self.metric
        found = [*metric.inputs] if metric.in_time_order else [POINTS]
        found += (p.expr for p in metric.parameters if p.kind in (Kind.NUMBER, *AXES))
        found += (given(p.expr) for p in self.flags if p.kind in (Kind.NUMBER, Kind.POINTS))
        found += [metric.scale.expr] if metric.scale else []
        mean_weight = {node(ops.MEAN, metric.weights.expr): "mean_weight"} if metric.weights else {}
        return labels(found) | mean_weight

    def call(
        self, problem: str, values: Mapping[Parameter, str], flags: Mapping[Parameter, str]
    ) -> str:
        names = [p.name for p in self.metric.parameters]
        parameters = [CALLER, "problem", *names, *self.flags.values()]
        write = helper(f"series_{self.label}", parameters, self._body())
        arguments = [*(values[p] for p in self.metric.parameters), *(flags[p] for p in self.flags)]
        return write(CALLER, problem, *arguments)

    @property
    def label(self) -> str:
        """Tells it from the macros for other arguments."""
        scale = self.metric.scale
        names = (p.name for p in self.metric.parameters if p not in self.for_scale)
        return "_".join(
            [*names, *([scale.field] if scale else ["in_order"] * self.metric.in_time_order)]
        )

    def _body(self) -> str:
        start = {p.expr: defined(p.name) for p in self.numbers}
        start |= {given(p.expr): flag for p, flag in self.flags.items()}
        lists = {p.expr: p.name for p in self.lists}
        if scale := self.metric.scale:
            names = (p.name for p in (self.lists[0], *self.for_scale))
            history = history_in_order(CALLER, *names, *(self.flags[p] for p in self.for_scale))
            start[scale.expr] = scale_call(scale)(history, PERIOD.name)
        if steps := self._steps():
            # These lists are named inside lambdas, where an aggregate or a subquery cannot stand.
            start = {_CHECKED: raised(CALLER, ["problem"]), **start, **lists}
        else:
            known = start | lists
            points = self._if_history(known, counted_points(self.program, known))
            checked = raised(CALLER, ["problem", self._problem(known)])
            start = {_CHECKED: checked, POINTS: points, **start}
        return self.scope.single(start, steps, self._struct)

    def _steps(self) -> list[Step[Expr]]:
        """From the arguments to the points, if those need more than zipping."""
        if self.metric.in_time_order:
            return [self._order_of_times, self._in_time_order]
        if self.metric.parameter(Kind.GRID):
            return [self._order_of_grid, self._along_grid, self._points]
        return [self._points_with_cells] * any(p.kind in NESTED for p in self.lists)

    def _struct(self, known: Known) -> str:
        found, program = dict(known), self.program
        checked = {}
        if (weight := program.weight) is not None:
            weights = self.scope.each(known[POINTS], lambda point: fields(program, point)[weight])
            for op in (ops.MEAN, ops.SMALLEST):
                expr = node(op, weight)
                found[expr] = spared(expr, f"{op.over_list}({weights})", program, known)
            checked[CHECKED] = raised(CALLER, [problem_with(weights_check(program), found)])
        return packed(checked | {name: found[expr] for expr, name in self.fields.items()})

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

    def _problem(self, known: Known) -> str:
        lists = {p: known[p.expr] for p in self.lists if p not in self.for_scale}
        return self._if_history(known, shape_problem(lists, self._flags(known)))

    def _if_sound(self, known: Known, value: str) -> str:
        """The value, worked out only once the lists have passed their checks."""
        lists = {p: known[p.expr] for p in self.lists}
        sound = f"{raised(CALLER, [self._problem(known)])} IS NULL"
        return case((f"{sound} AND {complete(lists, self._flags(known))}", value))

    def _if_history(self, known: Known, value: str) -> str:
        """A series whose history or order was passed, but is NULL, has no points."""
        lists = {p: known[p.expr] for p in self.for_scale}
        return case((complete(lists, self._flags(known)), value)) if lists else value

    def _flags(self, known: Known) -> Mapping[Parameter, str]:
        return {p: known[given(p.expr)] for p in self.flags}
