"""Small pieces of SQL text, and the macro that they end up in."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from typing import TypeVar

from ..quoting import literal

PRIVATE = "_duckmetrics_"
SIGNATURE = "(duckmetrics)"  # ends the comment of each public macro, and so marks it as ours
IS_OURS = f"(starts_with(function_name, '{PRIVATE}') OR ends_with(comment, '{SIGNATURE}') IS TRUE)"
INFINITY = "'inf'::DOUBLE"
UNTYPED = '"NULL"'  # the type of an argument that was left out

_CALLS_OURS = re.compile(rf"\b({PRIVATE}|ts_)\w+\(")

Key = TypeVar("Key")


@dataclass(frozen=True)
class Macro:
    name: str
    parameters: Sequence[str]
    body: str
    comment: str | None = None
    table: bool = False
    aggregate: bool = False

    def statements(self, temporary: bool = False) -> list[str]:
        head = f"CREATE OR REPLACE {'TEMP ' * temporary}MACRO {self.name}"
        body = self.body if temporary else self._restorable_body()
        found = [f"{head}({', '.join(self.parameters)}) AS {'TABLE ' * self.table}{body}"]
        if self.comment:
            comment = literal(f"{self.comment} {SIGNATURE}")
            found.append(f"COMMENT ON MACRO {'TABLE ' * self.table}{self.name} IS {comment}")
        return found

    def _restorable_body(self) -> str:
        """A body that can be created before the macros that it calls.

        A backup holds macros in alphabetical order. On creating one, DuckDB looks up its functions
        only until it meets a type that depends on a parameter, so such a type comes first.
        """
        if self.table or not self.parameters or not _CALLS_OURS.search(self.body):
            return self.body
        name = self.parameters[0].split()[0]
        value = call("first", name) if self.aggregate else name
        return case((f"typeof([{value}]) <> ''", self.body))


def call(function: str, *arguments: str) -> str:
    return f"{function}({', '.join(arguments)})"


def private(helper: str, *arguments: str) -> str:
    return call(PRIVATE + helper, *arguments)


def message(template: str, *values: str) -> str:
    """Text with each `{}` filled in; NULL if a value is."""
    return call("format", literal(template), *values) if values else literal(template)


def case(*branches: tuple[str, str], otherwise: str | None = None) -> str:
    if not branches:
        return otherwise or "NULL"
    whens = " ".join(f"WHEN {test} THEN {value}" for test, value in branches)
    return f"CASE {whens}{f' ELSE {otherwise}' if otherwise else ''} END"


def first_of(values: Iterable[str]) -> str:
    first, *others = values
    return call("coalesce", first, *others) if others else first


def raised(function: str, problems: Sequence[str], type_: str = "DOUBLE") -> str:
    """An error with the first of the problems that is not NULL; or else a NULL of this type.

    It is a cast that fails. error() is volatile, and DuckDB lets no query reuse the alias of a
    volatile expression, or order a window by it.
    """
    return f"CAST({function} || ': ' || {first_of(problems)} AS {type_})"


def unless_problem(
    function: str, problems: Sequence[str], value: str, type_: str = "DOUBLE"
) -> str:
    """The value, which has this type, or an error with the first problem."""
    # coalesce, unlike CASE, lets DuckDB share a kernel's call between metrics.
    return call("coalesce", raised(function, problems, type_), value) if problems else value


def present(number: str) -> str:
    """Neither NULL nor NaN, which DuckDB sorts above infinity."""
    return f"{number} <= {INFINITY}"


class Scope:
    """Makes lambdas. A macro's lambda variable would capture a caller's of the same name."""

    def __init__(self, label: str = "") -> None:
        self._names = (f"_dm{label}{number}" for number in count(1))

    def each(self, values: str, body: Callable[[str], str], verb: str = "list_transform") -> str:
        name = next(self._names)
        return f"{verb}({values}, lambda {name}: {body(name)})"

    def each_at(
        self, values: str, body: Callable[[str, str], str], verb: str = "list_transform"
    ) -> str:
        first, second = next(self._names), next(self._names)
        return f"{verb}({values}, lambda {first}, {second}: {body(first, second)})"

    def let(
        self,
        values: Mapping[Key, str],
        body: Callable[[dict[Key, str]], str],
        steps: Sequence[Callable[[dict[Key, str]], Mapping[Key, str]]] = (),
    ) -> str:
        """Work out each value once, however often the body names it.

        Each of the `steps` adds values made from those before. They are chained, not nested,
        because DuckDB 2.0 takes twice as long to plan a query for each lambda inside another.
        """
        holder = f"[{_packed(values)}]"
        for step in steps:
            name = next(self._names)
            bound = _unpacked(values, name)
            values = {**bound, **step(bound)}
            holder = f"list_transform({holder}, lambda {name}: {_packed(values)})"
        return self.each(holder, lambda name: body(_unpacked(values, name))) + "[1]"


def _packed(values: Mapping[Key, str]) -> str:
    if len(values) == 1:
        return next(iter(values.values()))
    return "{" + ", ".join(f"'v{at}': {value}" for at, value in enumerate(values.values())) + "}"


def _unpacked(values: Mapping[Key, str], name: str) -> dict[Key, str]:
    return {key: f"{name}['v{at}']" if len(values) > 1 else name for at, key in enumerate(values)}
