"""Small pieces of SQL text, and the macro that they end up in."""

import inspect
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import count

from ..language.operations import INFINITY as INFINITY
from ..quoting import literal
from .marks import PRIVATE as PRIVATE
from .marks import SIGNATURE
from .scope import Scope as Scope

OWN = PRIVATE + "own_"  # begins the private macros of a user's metric
UNTYPED = '"NULL"'  # the type of an argument that was left out
ASCENDING = "'ASC', 'NULLS LAST'"  # or a list is sorted as the session's settings say
CALLER = "caller"  # the parameter of a private macro that holds the name the user called
_SHORT = 500  # characters
PRIVATE_CALL = re.compile(rf"{PRIVATE}[\w$]+(?=\()")


@dataclass(frozen=True)
class Macro:
    name: str
    parameters: Sequence[str]
    body: str
    comment: str | None = None  # what DuckDB shows as help
    table: bool = False
    aggregate: bool = False  # whether the first parameter has a value for each row of a group
    notes: str = ""  # what stands above it in the script
    owner: str | None = None  # the user's metric that it belongs to
    # If so, a temporary one is NULL, and its body is never planned, when its first argument is
    # left out or holds an aggregate. That takes an overload by type, which old files cannot hold.
    skippable: bool = False

    def statements(self, temporary: bool = False) -> list[str]:
        head, body, tail = self.definition(temporary)
        found = [f"{head} {body}{tail}"]
        if self.comment:
            comment = literal(f"{self.comment} {SIGNATURE}")
            found.append(f"COMMENT ON MACRO {'TABLE ' * self.table}{self.name} IS {comment}")
        return found

    def definition(self, temporary: bool) -> tuple[str, str, str]:
        """The statement that creates it: what comes before the body, the body, and what follows.

        On creating a macro, DuckDB binds it until it meets a type that depends on a parameter, so
        such a type comes first. That is quicker, and lets a backup create macros in its own
        alphabetical order. A short temporary one needs neither.
        """
        head = f"CREATE OR REPLACE {'TEMP ' * temporary}MACRO {self.name}"
        plain = ", ".join(self.parameters)
        if temporary and self.skippable:
            typed = ", ".join([f"{self.parameters[0]} {UNTYPED}", *self.parameters[1:]])
            return f"{head}({plain}) AS", self.body, f", ({typed}) AS NULL::VARCHAR"
        head += f"({plain}) AS{' TABLE' * self.table}"
        is_simple = PRIVATE not in self.body or (temporary and len(self.body) < _SHORT)
        if self.table or not self.parameters or (is_simple and not self.comment):
            return head, self.body, ""
        name = self.parameters[0].split()[0]
        value = call("first", name) if self.aggregate else name
        mark = literal("" if PRIVATE in self.body else PRIVATE)
        return f"{head} CASE WHEN typeof([{value}]) <> {mark} THEN", self.body, " END"


# Each has a number after a $, which keeps apart two of one name until a pack gives the final names.
HELPERS: dict[str, Macro] = {}
_NUMBERS = count()


def helper(
    name: str, parameters: Iterable[str], body: str, notes: str = "", aggregate: bool = False
) -> Callable[..., str]:
    """Define a private macro, and return what writes a call. A pack holds those that it calls."""
    return _helper(name, tuple(parameters), body, notes, aggregate)


@cache
def _helper(
    name: str, parameters: tuple[str, ...], body: str, notes: str, aggregate: bool
) -> Callable[..., str]:
    name = f"{PRIVATE}{name}${next(_NUMBERS)}"
    HELPERS[name] = Macro(name, parameters, body, notes=notes, aggregate=aggregate)
    return partial(call, name)


def shared(write: Callable[..., str]) -> Callable[..., str]:
    """Make a private macro of a function that writes SQL, under its name and with its docstring."""
    parameters = inspect.signature(write).parameters
    return helper(write.__name__, parameters, write(*parameters), inspect.getdoc(write) or "")


def owner_of(function_name: str) -> str | None:
    """The user's metric that a private macro belongs to."""
    owner = function_name.removeprefix(OWN).rpartition("__")[0]
    return owner if function_name.startswith(OWN) else None


def call(function: str, *arguments: str) -> str:
    return f"{function}({', '.join(arguments)})"


def private(name: str, *arguments: str) -> str:
    return call(PRIVATE + name, *arguments)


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
    prefix = f"{function[:-1]}: '" if function.endswith("'") else f"{function} || ': '"
    return f"CAST({prefix} || {first_of(problems)} AS {type_})"


def unless_problem(
    function: str, problems: Sequence[str], value: str, type_: str = "DOUBLE"
) -> str:
    """The value, which has this type, or an error with the first problem."""
    # coalesce, unlike CASE, lets DuckDB share work between metrics.
    return call("coalesce", raised(function, problems, type_), value) if problems else value


def present(number: str) -> str:
    """Neither NULL nor NaN, which DuckDB sorts above infinity."""
    return f"{number} <= {INFINITY}"
