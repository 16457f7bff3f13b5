"""The two ways to score lists: a NumPy kernel behind a UDF, and pure SQL."""

from collections.abc import Callable, Mapping
from typing import Literal, TypeAlias

from ..language.parameters import Kind, Parameter
from ..language.registry import Metric, bundle_named
from ..quoting import literal
from .results import packed, result_type
from .text import PRIVATE, call, private, unless_problem

Engine: TypeAlias = Literal["numpy", "sql"]
Texts: TypeAlias = Mapping[Parameter, str]

KERNEL_UDF = PRIVATE + "kernel"
TICKET_UDF = PRIVATE + "ticket"
# Its start. Under DuckLake, txid_current() is an internal error.
_TRANSACTION = "epoch_us(get_current_timestamp())::UBIGINT"


def _on_numpy(caller: str, metric: Metric, values: Texts, flags: Texts, problems: list[str]) -> str:
    name = metric.bundle or metric.name
    bundle = bundle_named(name)
    # Once constants are folded, every metric of a bundle makes the very same call.
    passed = [flags.get(p, "false") for p in bundle.parameters if p.omissible]
    ticket = [call(TICKET_UDF, _TRANSACTION, literal(metric.name))] * bundle.is_shared
    request = call("concat_ws", "','", literal(name), *passed, *ticket)
    left_out = {Kind.NUMBER: "NULL::DOUBLE", Kind.POINTS: "NULL::DOUBLE[]"}
    arguments = [values.get(p) or left_out[p.kind] for p in bundle.parameters]
    answer = call(KERNEL_UDF, request, *arguments)
    scores = [f"{answer}['scores'][{bundle.fields.index(field) + 1}]" for field in metric.scores]
    problems = [*problems, f"{answer}['problem']"]
    return unless_problem(caller, problems, packed(metric, scores), result_type(metric))


def _in_sql(caller: str, metric: Metric, values: Texts, flags: Texts, problems: list[str]) -> str:
    arguments = [values[p] for p in metric.parameters]
    passed = [flags[p] for p in metric.parameters if p.omissible]
    score = private(metric.name, caller, *arguments, *passed)
    return unless_problem(caller, problems, score, result_type(metric))


# Each takes the lists as DOUBLE, whether each omissible argument was passed, and earlier checks.
SCORE_LISTS: dict[Engine, Callable[[str, Metric, Texts, Texts, list[str]], str]] = {
    "numpy": _on_numpy,
    "sql": _in_sql,
}
