"""What is wrong with the shape of a call's lists, in pure SQL: text, or NULL if nothing is."""

from collections.abc import Mapping
from functools import cache

from ...language import misuse
from ...language.parameters import AXES, PAIRED, Kind, Parameter
from ...quoting import literal
from ..arithmetic import render
from ..text import ASCENDING, Scope, case, first_of, helper, message, present, shared


def shape_problem(lists: Mapping[Parameter, str], flags: Mapping[Parameter, str]) -> str:
    """For the lists of one series, the first of which gives its points."""
    own = {p: p.name for p in lists}
    flagged = {p: f"has_{p.name}" for p in lists if p in flags}
    # A series with a NULL list has no points, and so no problem.
    body = case((complete(own, flagged), first_of(_problems(list(lists)))))
    check = helper(
        f"check_lengths_{'_'.join(own.values())}", [*own.values(), *flagged.values()], body
    )
    return check(*lists.values(), *(flags[p] for p in flagged))


def complete(lists: Mapping[Parameter, str], flags: Mapping[Parameter, str]) -> str:
    """Whether none of the lists that were passed is NULL."""

    def is_there(parameter: Parameter, value: str) -> str:
        if parameter.kind is Kind.FORECASTS:
            return f"list_count({value}) = len({value})"
        if parameter in flags:
            return f"({value} IS NOT NULL OR NOT {flags[parameter]})"
        return f"{value} IS NOT NULL"

    return " AND ".join(is_there(p, value) for p, value in lists.items())


def _problems(lists: list[Parameter]) -> list[str]:
    lead, axis = lists[0], next((p for p in lists if p.kind in AXES), None)
    first, points = literal(lead.name), f"len({lead.name})"
    found = [too_many_points(first, points)]
    if axis:
        found.append(axis_problem(axis, axis.name))
    for parameter in lists:
        value, name, kind = parameter.name, literal(parameter.name), parameter.kind
        if kind is Kind.FORECASTS and axis:
            found.append(miscounted_levels(f"len({value})", f"len({axis.name})"))
            found.append(unequal_lengths(first, name, points, _other_length(value, points)))
        elif kind in (*PAIRED, Kind.TIMES) and parameter is not lead:
            found.append(unequal_lengths(first, name, points, f"len({value})"))
        if kind is Kind.DRAWS:
            lengths = Scope("_draws").each(value, lambda cells: f"len({cells})")
            found.append(too_many_cells(literal(f"each list in {value}"), f"list_max({lengths})"))
        if kind is Kind.CURVES and axis:
            places = f"len({axis.name})"
            curves = Scope("_curve").each(value, lambda curve: f"len({curve}) > 0", "list_filter")
            other = _other_length(curves, places)
            found.append(unequal_lengths(name, literal(axis.name), other, places))
    return found


@cache
def axis_problem(axis: Parameter, places: str) -> str:
    """A grid's missing and repeated places show later, when it is sorted."""
    name = literal(axis.name)
    if not (valid := axis.valid):
        return too_many_cells(name, f"len({places})")
    scope = Scope("_level")

    def is_invalid(level: str) -> str:
        return f"NOT {render(valid(axis.expr), {axis.expr: level})}"

    def first_problem(bound: dict[str, str]) -> str:
        levels = bound["levels"]
        gap = f"list_count({levels}) < len({levels}) OR NOT {present(f'list_max({levels})')}"
        invalid = scope.each(levels, is_invalid, "list_filter") + "[1]"
        twice = first_repeat(f"list_sort({levels}, {ASCENDING})")
        return first_of(
            [
                too_many_cells(name, f"len({levels})"),
                case((gap, message(misuse.incomplete(axis.name)))),
                message(axis.complaint + ", got {}", invalid),
                message(misuse.REPEATED_LEVEL, twice),
            ]
        )

    body = scope.let({"levels": axis.name}, first_problem)
    return helper(f"check_{axis.name}", [axis.name], body)(places)


@shared
def neighbours(x: str) -> str:
    """Each value of a list with the next one, which for the last is NULL."""
    return f"list_zip({x}[:], {x}[2:])"


@shared
def first_repeat(ordered: str) -> str:
    pairs = Scope("_repeat").each(neighbours(ordered), "{0}[1] = {0}[2]".format, "list_filter")
    return f"{pairs}[1][1]"


@shared
def unequal_lengths(name: str, other_name: str, length: str, other_length: str) -> str:
    complaint = message(misuse.unequal_lengths("{}", "{}"), name, other_name, length, other_length)
    return case((f"{length} <> {other_length}", complaint))


@shared
def miscounted_levels(forecasts: str, levels: str) -> str:
    return case((f"{forecasts} <> {levels}", message(misuse.LEVEL_COUNT, forecasts, levels)))


def _past(limit: int, name: str, size: str) -> str:
    return case((f"{size} > {limit}", message(misuse.too_long("{}", limit), name, size)))


@shared
def too_many_points(name: str, size: str) -> str:
    return _past(misuse.LONGEST_LIST, name, size)


@shared
def too_many_cells(name: str, size: str) -> str:
    return _past(misuse.MOST_CELLS, name, size)


def _other_length(lists: str, expected: str) -> str:
    others = Scope("_other").each(lists, lambda each: f"len({each}) <> {expected}", "list_filter")
    return f"len({others}[1])"
