"""SQL that any supported DuckDB can run, whichever of them stored it."""

import re

_TOKEN = re.compile(r"""'[^']*'|"[^"]*"|--.*|\bif\(|[()\[\]{},]""")


def without_if(sql: str) -> str:
    """With each if(a, b, c) as a CASE. DuckDB 2.0 stores it as a function, which 1.4 lacks."""
    open_brackets: list[list[str]] = []  # for each, what its commas and its end turn into

    def rewritten(found: re.Match[str]) -> str:
        token = found[0]
        if token == "if(":
            open_brackets.append([" THEN", " ELSE", " END"])
            return "CASE WHEN "
        if token in "([{":
            open_brackets.append([])
        elif token in ",)]}" and open_brackets:
            words = open_brackets[-1] if token == "," else open_brackets.pop()
            return words.pop(0) if words else token
        return token

    return _TOKEN.sub(rewritten, sql) if re.search(r"\bif\(", sql) else sql
