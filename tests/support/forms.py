"""Calls of a metric, run in each of its forms.

A form gives the score of each call by the call's position, with NaN for NULL. It leaves out a call
that it has no way to spell, such as an empty list in an aggregate.
"""

import math
import random
from collections import defaultdict

import numpy as np
import pyarrow as pa
import pytest

import duckmetrics
from duckmetrics.language.parameters import NESTED, PAIRED, Kind
from duckmetrics.metrics import METRICS, scikit_learn


def each_metric(wanted=lambda metric: True):
    metrics = [metric for metric in METRICS.values() if wanted(metric)]
    return pytest.mark.parametrize("metric", metrics, ids=lambda metric: metric.name)


def each_signature(wanted=lambda metric: True):
    """One metric for each set of arguments, for what no formula has a part in."""
    metrics = {tuple((p.kind, p.required) for p in m.parameters): m for m in METRICS.values()}
    return each_metric(lambda metric: metric in metrics.values() and wanted(metric))


def same(got, wanted):
    if isinstance(wanted, dict):
        return list(got) == list(wanted) and all(same(got[key], wanted[key]) for key in wanted)
    if math.isnan(wanted):
        return math.isnan(got)
    return math.isclose(got, wanted, rel_tol=1e-9, abs_tol=1e-13)


def assert_scores(scores, answers, calls):
    assert scores, "the form ran none of the calls"
    wrong = [at for at, got in scores.items() if not same(got, answers[at])]
    if wrong:
        at = min(wrong, key=lambda at: len(str(calls[at])))
        pytest.fail(f"{scores[at]} is not {answers[at]} ({len(wrong)} wrong): {calls[at]!s:.900}")


def from_sql(value):
    if isinstance(value, dict):
        return {key: from_sql(field) for key, field in value.items()}
    assert value == value, "an undefined score is NULL, never NaN"
    return math.nan if value is None else value


def spelled(metric, arguments, name=None):
    """A call in SQL, from the text of each argument."""
    texts = [
        arguments[p.name] if p.required else f"{p.name} := {arguments[p.name]}"
        for p in metric.parameters
        if p.name in arguments
    ]
    return f"{name or metric.name}({', '.join(texts)})"


def _depth(value):
    return 1 + max(map(_depth, value), default=0) if isinstance(value, list) else 0


def table_of(metric, rows, aggregate=False):
    columns = {}
    for p in (p for p in metric.parameters if p.name in rows[0]):
        values = [row[p.name] for row in rows]
        depth = (p.kind is not Kind.NUMBER) + (p.kind is Kind.DRAWS)
        depth -= aggregate and p.kind in (*PAIRED, Kind.TIMES)
        depth = max(depth, *map(_depth, values)) if p.kind in NESTED else depth
        kind = pa.float64()
        for _ in range(depth):
            kind = pa.list_(kind)
        columns[p.name] = pa.array(values, None if isinstance(values[0], bool) else kind)
    return pa.table(columns)


def _query(con, metric, table, positions, literals, name, clause=""):
    arguments = {column: f'"{column}"' for column in table.column_names}
    arguments |= {column: str(table[column][0].as_py()) for column in literals}
    calls = table.append_column("position", pa.array(positions))  # noqa: F841
    query = f'SELECT "position", {spelled(metric, arguments, name)} FROM calls {clause}'
    rows = con.execute(query).fetchall()  # not on a cursor, which would lose the NumPy engine
    return {at: from_sql(score) for at, score in rows}


def list_form(con, metric, calls, literals=(), name=None):
    """Each call is a row. The arguments named in `literals` are written into the query."""
    return _query(con, metric, table_of(metric, calls), range(len(calls)), literals, name)


def aggregate_form(con, metric, calls, literals=(), name=None):
    """Each call is a group, and the rows of all of them are shuffled."""
    rows = [(at, row) for at, call in enumerate(calls) for row in _rows(metric, call)]
    if not rows:
        return {}
    random.Random(0).shuffle(rows)
    positions, rows = zip(*rows, strict=True)
    table, name = table_of(metric, rows, aggregate=True), (name or metric.name) + "_agg"
    return _query(con, metric, table, positions, literals, name, "GROUP BY 1")


def _rows(metric, call):
    kinds = {p.name: p.kind for p in metric.parameters}
    has_history = metric.scale and "history" in call
    if has_history and "order_by" in call:  # here order_by belongs to the rows
        return []
    if "order_by" in kinds and not has_history:
        call = {"order_by": list(range(len(call[metric.parameters[0].name] or [])))} | call
    columns = {name: value for name, value in call.items() if kinds[name] in (*PAIRED, Kind.TIMES)}
    for name, value in columns.items():
        if kinds[name] is Kind.FORECASTS and _depth(value) == 2:
            even = None not in value and len(set(map(len, value))) == 1
            columns[name] = [list(point) for point in zip(*value, strict=True)] if even else None
    if None in columns.values() or len(set(map(len, columns.values()))) > 1:
        return []
    points = zip(*columns.values(), strict=True)
    return [call | dict(zip(columns, point, strict=True)) for point in points]


def _arrays(metric, call):
    """NULL becomes NaN, and short or NULL inner lists are filled out with it."""
    arrays = {}
    for p in (p for p in metric.parameters if p.name in call):
        value = call[p.name]
        if p.kind in (Kind.DRAWS, Kind.CURVES) and _depth(value) == 2:
            width = max(len(inner or []) for inner in value)
            value = [(inner or []) + [None] * (width - len(inner or [])) for inner in value]
        arrays[p.name] = np.array(value, float)
    return arrays


def array_form(metric, calls):
    function = getattr(duckmetrics, metric.name)
    return {at: function(**_arrays(metric, call)) for at, call in enumerate(calls)}


def stacked_form(metric, calls, shared=()):
    """Calls of one shape are the rows of a 2-D array. The `shared` arguments are passed once."""
    function, by_shape, scores = getattr(duckmetrics, metric.name), defaultdict(dict), {}
    for at, call in enumerate(calls):
        if None not in call.values() and call[metric.parameters[0].name]:
            arrays = _arrays(metric, call)
            by_shape[tuple(array.shape for array in arrays.values())][at] = arrays
    for group in by_shape.values():
        first = next(iter(group.values()))
        stacked = {name: np.stack([each[name] for each in group.values()]) for name in first}
        stacked |= {name: first[name] for name in shared}
        if metric.family is scikit_learn.metric:
            stacked |= {name: stacked[name].T for name in ("y_true", "y_pred")}
            stacked["multioutput"] = "raw_values"
        found = function(**stacked)
        if isinstance(found, dict):
            found = [
                dict(zip(found, row, strict=True)) for row in zip(*found.values(), strict=True)
            ]
        scores |= dict(zip(group, found, strict=True))
    return scores
