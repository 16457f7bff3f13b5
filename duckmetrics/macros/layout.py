"""A macro as the script shows it: under its notes, and broken into indented lines."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from ..quoting import literal
from .text import Macro

WIDTH = 120  # what a line is filled to
_INDENT = "  "
_TEXT = re.compile("(?:'[^']*')+")
_TOKEN = re.compile(rf"""{_TEXT.pattern}|"[^"]*"|\w+|\s+|.""")
_CLOSERS = {"(": ")", "[": "]", "{": "}", "CASE": "END"}
_BEFORE_VALUE = re.compile(r"\s*((lambda [\w, ]+|'\w+'): )?")

type Items = list[str | _Group]


@dataclass
class _Group:
    """What stands between two brackets, or CASE and END, in the parts that could be its lines."""

    opener: str
    parts: list[Items] = field(default_factory=lambda: [[]])

    @cached_property
    def flat(self) -> str:
        return self.opener + "".join(map(_flat, self.parts)) + _CLOSERS.get(self.opener, "")


def laid_out(macro: Macro) -> str:
    notes = [
        f"-- {line}".rstrip()
        for paragraph in macro.notes.splitlines()
        for line in textwrap.wrap(paragraph, WIDTH - 3) or [""]
    ]
    (head, tail), body = macro.around_body, macro.body
    if "\n" not in body:  # not laid out by hand
        body = _INDENT + _indented(_TEXT.sub(_in_pieces, body), 1)
    if len(head) > WIDTH:
        head = head.replace("(", "(\n    ", 1).replace(" AS CASE", " AS\nCASE")
    comments = [_indented(macro.comment_statement, 0)] * bool(macro.comment)
    return "\n".join([*notes, head, f"{body}{tail};", *comments, ""])


def _in_pieces(text: re.Match[str]) -> str:
    """A literal, joined from shorter ones if it would overrun a line."""
    if len(text[0]) <= WIDTH:
        return text[0]
    pieces = re.findall(r"(?s).{1,90}(?:\s|\Z)|.{90}", text[0][1:-1].replace("''", "'"))
    return f"({' || '.join(map(literal, pieces))})"


def _indented(sql: str, depth: int) -> str:
    lines = [_INDENT * depth]
    tokens = (" " if token.isspace() else token for token in _TOKEN.findall(sql))
    _write(_grouped("", tokens).parts[0], depth, lines)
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
        if token == "," and opener and not re.fullmatch(r" ?lambda \w+,", _flat(group.parts[-1])):
            group.parts.append([])
    if opener in ("(", "{"):
        group.parts = list(map(_unbracketed, group.parts))
    return group


def _unbracketed(part: Items) -> Items:
    """An argument without the brackets around all of it, which arithmetic is written with."""
    *before, last = part[:-1] if part[-1:] == [","] else part or [""]
    if not isinstance(last, _Group) or last.opener != "(" or len(last.parts) > 1:
        return part
    if re.search("SELECT|FROM", last.flat) or not _BEFORE_VALUE.fullmatch(_flat(before)):
        return part
    return [*before, *last.parts[0], *part[len(before) + 1 :]]


def _flat(items: Items) -> str:
    return "".join(item if isinstance(item, str) else item.flat for item in items)


def _write(items: Items, depth: int, lines: list[str]) -> None:
    """Add the items to the last line. A word that does not fit starts a line, or is opened up."""
    for at, word in enumerate(_words(items)):
        size = len(_flat(word))
        overflows = at > 0 and len(lines[-1]) + size >= WIDTH
        if at and word[0] == ".":  # the next call of a chain
            lines += [_INDENT * depth] * (overflows or len(_flat(items)) > WIDTH)
        elif overflows and (size + len(_INDENT) * (depth + 1) < WIDTH or len(lines[-1]) > WIDTH):
            lines.append(_INDENT * (depth + 1))
        elif at:
            lines[-1] += " "
        for item in word:
            if isinstance(item, str) or _stays_flat(item, lines[-1]):
                lines[-1] += _flat([item])
            else:
                _open(item, depth, lines)


def _open(group: _Group, depth: int, lines: list[str]) -> None:
    """A line for each part. Short arguments share one, and a lone one stays by its bracket."""
    is_lone, shares = len(group.parts) == 1 and len(lines[-1]) < WIDTH // 2, False
    lines[-1] += group.opener
    for part in group.parts:
        if shares and len(lines[-1]) + len(_flat(part)) < WIDTH:
            lines[-1] += " "
        elif is_lone:
            lines[-1] += " " * (group.opener == "CASE")
        else:
            lines.append(_INDENT * (depth + 1))
        start = len(lines)
        _write(part, depth + (not is_lone), lines)
        shares = group.opener != "CASE" and len(lines) == start
    lines[-1] += " " * (group.opener == "CASE") + _CLOSERS[group.opener]


def _stays_flat(group: _Group, line: str) -> bool:
    return len(line) + len(group.flat) < WIDTH or len(group.flat) < WIDTH // 6


def _words(items: Items) -> list[Items]:
    words: list[Items] = [[]]
    for item in items:
        if item == " " or (item == "." and words[-1] and isinstance(words[-1][-1], _Group)):
            words.append([])
        if item != " ":
            words[-1].append(item)
    return [word for word in words if word]
