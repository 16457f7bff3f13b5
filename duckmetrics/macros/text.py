"""Small pieces of SQL text, and the macro that they end up in."""

import inspect
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import count

from ..language.operations import INFINITY as INFINITY
from ..quoting import literal
from .marks import CREATE, SIGNATURE, SKIPPED
from .marks import PRIVATE as PRIVATE
from .scope import Scope as Scope

UNTYPED = '"NULL"'  # the type of an argument that was left out
ASCENDING = "'ASC', 'NULLS LAST'"  # or a list is sorted as the session's settings say
CALLER = "caller"  # the parameter of a private macro that holds the name the user called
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
    # If so, it is NULL and its body is never planned when its first argument, `wanted`, is left out
    # or holds an aggregate.
    skippable: bool = False

    @property
    def sql(self) -> str:
        """The statements that make it, as a TEMP macro."""
        head, tail = self.around_body
        return f"{head} {self.body}{tail};{self.comment_statement}"

    @property
    def comment_statement(self) -> str:
        comment = literal(f"{self.comment} {SIGNATURE}")
        statement = f"COMMENT ON MACRO {'TABLE ' * self.table}{self.name} IS {comment};"
        return statement if self.comment else ""

    @property
    def around_body(self) -> tuple[str, str]:
        """What comes before the body in the statement that creates it, and what follows.

        On creating a macro, DuckDB binds it until it meets a type that depends on a parameter, so
        such a type comes first. That is quicker, and lets a backup create macros in its own
        alphabetical order.
        """
        head = f"{CREATE}{self.name}({', '.join(self.parameters)}) AS{' TABLE' * self.table}"
        if self.table or not self.parameters or not (PRIVATE in self.body or self.comment):
            return head, ""
        name, *others = self.parameters
        value = call("first", name.split()[0]) if self.aggregate else name.split()[0]
        mark = literal("" if PRIVATE in self.body else PRIVATE)
        overload = f"{SKIPPED}, {', '.join(others)}) AS NULL::VARCHAR" * self.skippable
        return f"{head} CASE WHEN typeof([{value}]) <> {mark} THEN", f" END{overload}"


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
