"""The two ways to score lists: a NumPy kernel behind a UDF, and pure SQL.

Each takes two parts. The first goes into a private macro, which all metrics with the same arguments
share. The second gets one metric's result from what that macro gives.
"""

from collections.abc import Sequence

from ..language.expression import Expr
from ..language.metric import Metric
from ..language.parameters import Kind
from ..language.registry import bundle_named
from ..quoting import literal
from .arithmetic import Known
from .marks import KERNEL_UDF, TICKET_UDF, Engine
from .reductions import PLACES, POINTS, series_steps
from .results import as_result, result
from .scope import Scope, as_field, packed
from .series import PROBLEM, REFUSAL, Series, Texts
from .text import CALLER, call, helper, raised, shared, unless_problem
from .weights import program_of
from .zipping import counted_points, derived_column, zipped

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
    run = helper(name, parameters, _kernel_call(metric, problem, values, flags))
    answer = run(caller, literal(metric.name if bundle.is_shared else metric.bundle_name), *names)

    def result_in(found: str) -> str:
        places = (str(bundle.fields.index(field) + 1) for field in metric.scores)
        return as_result(metric, (kernel_score(caller, found, place) for place in places))

    return Scope().each(answer, result_in) + "[1]"


@shared
def kernel_score(caller: str, answer: str, place: str) -> str:
    problems = [f"{answer}['problem']", f"{answer}['kernel']['problem']"]
    return unless_problem(caller, problems, f"{answer}['kernel']['scores'][{place}]")


def _kernel_call(metric: Metric, problem: str, values: Texts, flags: Texts) -> str:
    """A list of one struct: a problem found earlier, and what the kernel says of the bundle."""
    bundle = bundle_named(metric.bundle_name)
    passed = [flags.get(p, "false") for p in bundle.parameters if p.omissible]
    request = ["_metric", *passed]
    if bundle.is_shared:  # once constants are folded, all of its metrics make the very same call
        request = [literal(metric.bundle_name), *passed, call(TICKET_UDF, _TRANSACTION, "_metric")]
    arguments = [values.get(p) or _LEFT_OUT[p.kind] for p in bundle.parameters]
    answer = call(KERNEL_UDF, call("concat_ws", "','", *request), *arguments)
    return f"[{packed({'problem': as_field(problem), 'kernel': answer})}]"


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
