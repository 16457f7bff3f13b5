"""A macro as the script shows it: under its notes, and broken into indented lines."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

from ..quoting import literal
from .text import Macro

WIDTH = 120
_INDENT = "  "
_TEXT = re.compile("(?:'[^']*')+")
_TOKEN = re.compile(rf"""{_TEXT.pattern}|"[^"]*"|\w+|\s+|.""")
_CLOSERS = {"(": ")", "[": "]", "{": "}", "CASE": "END"}


@dataclass
class _Group:
    """What stands between two brackets, or CASE and END, in the parts that could be its lines."""

    opener: str
    parts: list[list["str | _Group"]] = field(default_factory=lambda: [[]])

    @cached_property
    def flat(self) -> str:
        return self.opener + "".join(map(_flat, self.parts)) + _CLOSERS.get(self.opener, "")


def laid_out(macro: Macro) -> str:
    notes = [
        f"-- {line}".rstrip()
        for paragraph in macro.notes.splitlines()
        for line in textwrap.wrap(paragraph, WIDTH - 3) or [""]
    ]
    create, *comment = replace(macro, body="").statements(temporary=True)
    # A body that has lines of its own was laid out by hand.
    body = macro.body
    if "\n" not in body:
        body = _INDENT + _indented(_TEXT.sub(_in_pieces, body), 1)
    ends = (f"{_indented(statement, 0)};" for statement in comment)
    return "\n".join([*notes, _indented(create.rstrip(), 0), f"{body};", *ends, ""])


def _in_pieces(text: re.Match[str]) -> str:
    """A literal, joined from shorter ones if it would overrun a line."""
    if len(text[0]) <= WIDTH:
        return text[0]
    pieces = textwrap.wrap(text[0][1:-1].replace("''", "'"), WIDTH * 3 // 4, drop_whitespace=False)
    return f"({' || '.join(map(literal, pieces))})"


def _indented(sql: str, depth: int) -> str:
    lines = [_INDENT * depth]
    _write(_grouped("", iter(_TOKEN.findall(sql))).parts[0], depth, lines)
    return "\n".join(line.rstrip() for line in lines).lstrip()


def _grouped(opener: str, tokens: Iterator[str]) -> _Group:
    group = _Group(opener)
    for token in tokens:
        if token == _CLOSERS.get(opener):
            break
        if opener == "CASE" and token in ("WHEN", "ELSE") and _flat(group.parts[-1]).strip():
            group.parts.append([])
        group.parts[-1].append(_grouped(token, tokens) if token in _CLOSERS else token)
        # The comma between a lambda's two variables is no place to break.
        if token == "," and opener and not re.fullmatch(r" lambda \w+,", _flat(group.parts[-1])):
            group.parts.append([])
    if opener in ("(", "{"):
        group.parts = list(map(_unbracketed, group.parts))
    return group


def _unbracketed(part: list["str | _Group"]) -> list["str | _Group"]:
    """An argument without the brackets around all of it, which arithmetic is written with."""
    *before, last = [*part[:-1]] if part[-1:] == [","] else part or [""]
    if not isinstance(last, _Group) or last.opener != "(" or len(last.parts) > 1:
        return part
    if not re.fullmatch(r"\s*((lambda [\w, ]+|'\w+'): )?", _flat(before)) or "SELECT" in last.flat:
        return part
    return [*before, *last.parts[0], *part[len(before) + 1 :]]


def _flat(items: list["str | _Group"]) -> str:
    return "".join(item if isinstance(item, str) else item.flat for item in items)


def _write(items: list["str | _Group"], depth: int, lines: list[str]) -> None:
    """Add the items to the last line. A word that does not fit starts a line, or is opened up."""
    for at, word in enumerate(_words(items)):
        size = len(_flat(word))
        if at and len(lines[-1]) + size >= WIDTH and size + len(_INDENT) * (depth + 1) < WIDTH:
            lines.append(_INDENT * (depth + 1))
        elif at:
            lines[-1] += " "
        for item in word:
            if isinstance(item, str) or _stays_flat(item, lines[-1]):
                lines[-1] += _flat([item])
            else:
                _open(item, depth, lines)


def _open(group: _Group, depth: int, lines: list[str]) -> None:
    """A line for each part, but short arguments share one."""
    is_case, shares = group.opener == "CASE", False
    if len(lines[-1]) > WIDTH:
        lines.append(_INDENT * depth)
    lines[-1] += group.opener
    for part in group.parts:
        size = len(_flat(part))
        if shares and len(lines[-1]) + size < WIDTH:
            lines[-1] += " "
        elif not (group.opener == "[" and len(group.parts) == 1):
            lines.append(_INDENT * (depth + 1))
        start = len(lines)
        _write(part, depth + (group.opener != "[" or len(group.parts) > 1), lines)
        shares = group.opener == "(" and len(lines) == start
    lines[-1] += " " * is_case + _CLOSERS[group.opener]


def _stays_flat(group: _Group, line: str) -> bool:
    return len(line) + len(group.flat) < WIDTH or len(group.flat) < WIDTH // 4


def _words(items: list["str | _Group"]) -> list[list["str | _Group"]]:
    words: list[list[str | _Group]] = [[]]
    for item in items:
        if isinstance(item, str) and item.isspace():
            words.append([])
        else:
            words[-1].append(item)
    return [word for word in words if word]
