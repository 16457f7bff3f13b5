"""What is wrong with the shape of a call's lists, in pure SQL: text, or NULL if nothing is."""

from collections.abc import Mapping

from ...language.misuse import (
    LEVEL_COUNT,
    LONGEST_LIST,
    MOST_CELLS,
    incomplete,
    repeated,
    too_long,
    unequal_lengths,
)
from ...language.parameters import AXES, HISTORY, ORDER_BY, PAIRED, Kind, Parameter
from ..arithmetic import render
from ..text import Scope, case, first_of, message


def list_problems(lists: Mapping[Parameter, str], scope: Scope) -> list[str]:
    """For the lists of one series, the first of which gives its points."""
    lead = next(iter(lists))
    axis = next((p for p in lists if p.kind in AXES), None)
    points = f"len({lists[lead]})"
    found = [size_problem(lead.name, points, LONGEST_LIST)]
    if axis:
        found += axis_problems(axis, lists[axis], scope)
    for parameter, value in lists.items():
        name, kind = parameter.name, parameter.kind
        if kind is Kind.FORECASTS and axis:
            found.append(level_problem(value, lists[axis]))
            other = _other_length(value, points, scope)
            found.append(message(unequal_lengths(lead.name, name), points, other))
        elif kind in PAIRED and parameter is not lead:
            found.append(_length_problem(lead.name, points, name, f"len({value})"))
        if kind is Kind.DRAWS:
            longest = f"list_max({scope.each(value, lambda cells: f'len({cells})')})"
            found.append(size_problem(f"each list in {name}", longest, MOST_CELLS))
        if kind is Kind.CURVES and axis:
            places = f"len({lists[axis]})"
            curves = scope.each(value, lambda curve: f"len({curve}) > 0", "list_filter")
            other = _other_length(curves, places, scope)
            found.append(message(unequal_lengths(name, axis.name), other, places))
    return found


def order_problems(
    values: str, times: str, has_history: str, actual: str, scope: Scope
) -> list[str]:
    """For `order_by`, and the values that it puts in order."""
    by_source = [
        _length_problem(name, f"len({values})", ORDER_BY.name, f"len({times})")
        for name in (HISTORY.name, actual)
    ]
    return [
        case((has_history, by_source[0]), otherwise=by_source[1]),
        _gap_problem(ORDER_BY.name, times),
        _repeat_problem(ORDER_BY.name, times, scope),
    ]


def axis_problems(axis: Parameter, places: str, scope: Scope) -> list[str]:
    found = [size_problem(axis.name, f"len({places})", MOST_CELLS), _gap_problem(axis.name, places)]
    if valid := axis.valid:

        def invalid(place: str) -> str:
            return f"NOT {render(valid(axis.expr), {axis.expr: place})}"

        offender = scope.each(places, invalid, "list_filter") + "[1]"
        found.append(message(axis.complaint + ", got {}", offender))
    if axis.kind is Kind.GRID:
        found.append(_repeat_problem(axis.name, places, scope))
    return found


def level_problem(forecasts: str, quantiles: str) -> str:
    counts = f"len({forecasts})", f"len({quantiles})"
    return case((" <> ".join(counts), message(LEVEL_COUNT, *counts)))


def size_problem(name: str, size: str, limit: int) -> str:
    return case((f"{size} > {limit}", message(too_long(name, limit), size)))


def any_problem(lists: Mapping[Parameter, str], problems: list[str]) -> str:
    """The first problem. A series with a NULL list has none, as it has no points."""
    return case((complete(lists), first_of(problems)))


def complete(lists: Mapping[Parameter, str]) -> str:
    return " AND ".join(
        f"list_count({value}) = len({value})"
        if p.kind is Kind.FORECASTS
        else f"{value} IS NOT NULL"
        for p, value in lists.items()
    )


def _length_problem(first: str, expected: str, second: str, length: str) -> str:
    return case(
        (f"{expected} <> {length}", message(unequal_lengths(first, second), expected, length))
    )


def _other_length(lists: str, expected: str, scope: Scope) -> str:
    others = scope.each(lists, lambda each: f"len({each}) <> {expected}", "list_filter")
    return f"len({others}[1])"


def _gap_problem(name: str, values: str) -> str:
    gap = f"list_count({values}) < len({values}) OR list_max({values})::VARCHAR IN ('nan', '-nan')"
    return case((gap, message(incomplete(name))))


def _repeat_problem(name: str, values: str, scope: Scope) -> str:
    def first_repeat(bound: dict[str, str]) -> str:
        pairs = f"list_zip({bound['']}, {bound['']}[2:])"
        return scope.each(pairs, lambda pair: f"{pair}[1] = {pair}[2]", "list_filter") + "[1][1]"

    twice = scope.let({"": f"list_sort({values})"}, first_repeat)
    return message(repeated(name), f"{twice}::VARCHAR")
