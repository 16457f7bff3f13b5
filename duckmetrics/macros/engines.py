"""The two ways to score lists: a NumPy kernel behind a UDF, and pure SQL.

Each takes two parts. The first goes into a private macro, which all metrics with the same arguments
share. The second gets one metric's result from what that macro gives.
"""

from collections.abc import Sequence
from typing import Literal, TypeAlias

from ..language.expression import Expr
from ..language.metric import Metric
from ..language.parameters import Kind
from ..language.registry import bundle_named
from ..quoting import literal
from .arithmetic import Known
from .reductions import PLACES, POINTS, series_steps
from .results import as_result, result
from .scope import CHECKED, Scope
from .series import PROBLEM, REFUSAL, Series, Texts
from .text import CALLER, PRIVATE, call, case, helper, raised
from .weights import program_of
from .zipping import counted_points, derived_column, zipped

Engine: TypeAlias = Literal["numpy", "sql"]

KERNEL_UDF = PRIVATE + "kernel"
TICKET_UDF = PRIVATE + "ticket"
# Its start. Under DuckLake, txid_current() is an internal error.
_TRANSACTION = "epoch_us(get_current_timestamp())::UBIGINT"
_LEFT_OUT = {Kind.NUMBER: "NULL::DOUBLE", Kind.POINTS: "NULL::DOUBLE[]"}


def score_lists(
    engine: Engine,
    metric: Metric,
    caller: str,
    form: str,
    names: Sequence[str],
    problem: str,
    values: Texts,
    flags: Texts,
) -> str:
    """The result of a public macro, whose parameters have these `names`.

    `values` has the metric's arguments as DOUBLE, and `flags` whether an omissible one was passed.
    """
    if engine == "sql":
        series = Series(metric)
        name = f"{form}_{'_'.join(names)}{f'_{metric.scale.field}' if metric.scale else ''}"
        prepare = helper(name, [CALLER, *names], series.call(problem, values, flags))
        return _formula(series, caller, prepare(caller, *names))
    bundle = bundle_named(metric.bundle_name)
    name = "_".join(
        ["kernel", form, *names, *(["in", *metric.bundle_name.split()] * bundle.is_shared)]
    )
    parameters = [CALLER, "_metric", *names]
    scores = helper(name, parameters, _kernel_call(metric, problem, values, flags))
    found = scores(caller, literal(metric.name if bundle.is_shared else metric.bundle_name), *names)

    def picked(scores: str) -> str:
        return as_result(metric, (f"{scores}[{bundle.fields.index(f) + 1}]" for f in metric.scores))

    return (
        picked(found)
        if metric.name in metric.scores
        else Scope().each(f"[{found}]", picked) + "[1]"
    )


def _kernel_call(metric: Metric, problem: str, values: Texts, flags: Texts) -> str:
    """The list of the scores of the metric's bundle."""
    bundle = bundle_named(metric.bundle_name)
    passed = [flags.get(p, "false") for p in bundle.parameters if p.omissible]
    request = ["_metric", *passed]
    if bundle.is_shared:  # once constants are folded, all of its metrics make the very same call
        request = [literal(metric.bundle_name), *passed, call(TICKET_UDF, _TRANSACTION, "_metric")]
    arguments = [values.get(p) or _LEFT_OUT[p.kind] for p in bundle.parameters]
    answer = call(KERNEL_UDF, call("concat_ws", "','", *request), *arguments)

    def scores(known: dict[str, str]) -> str:
        refusal = raised(CALLER, [f"{known['answer']}['problem']"])
        return case((f"{refusal} IS NULL", f"{known['answer']}['scores']"))

    return Scope("_kernel").let({CHECKED: raised(CALLER, [problem]), "answer": answer}, scores)


def _formula(series: Series, caller: str, prepared: str) -> str:
    """Written out in the list form, unless the aggregate needs it too."""
    metric = series.metric
    if metric.streams or not metric.family.aggregates:
        return _over_series(series, caller, prepared)
    body = _over_series(series, CALLER, "series")
    write = helper(metric.name, [CALLER, "series"], body, "".join(metric.paragraphs[1:2]))
    return write(caller, prepared)


def _over_series(series: Series, caller: str, prepared: str) -> str:
    metric, scope = series.metric, Scope()
    steps, program = series_steps(program_of(metric), scope, ready=series.unpacked(""))

    def derived(known: Known) -> Known:
        lead = known[metric.inputs[0]]
        return {e: derived_column(how, known, lead) for e, how in program.derived.items()}

    def points(known: Known) -> Known:
        columns = {expr: known[expr] for expr in program.inputs}
        return {PLACES: zipped(columns), POINTS: counted_points(program, known)}

    first, *later = [derived] * bool(program.derived) + [points] * metric.in_time_order + steps

    def checked(known: dict[Expr, str]) -> Known:
        return {REFUSAL: raised(caller, [known[PROBLEM]]), **first(known)}

    scores = scope.chain(
        prepared,
        series.unpacked,
        [checked, *later],
        lambda known: result(caller, metric, program, known),
    )
    return f"{scores}[1]"
