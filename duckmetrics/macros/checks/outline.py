"""Reads SQL text from within SQL, just well enough for the order guard.

The text is first cut into lower-case tokens with one space between them. Its outline then keeps
each query, and shrinks every other pair of brackets to a mark:

    SELECT id, round(ts_mase(LIST(t.y), LIST(t.f), 7)) AS m FROM (FROM t WHERE y IN (1, 2))
    ; select id , round ! as m ; from ( @ ; from t ; where y in ~ )

    !  held a bare LIST           ^  held an ORDER BY     ;  starts a clause
    #  held one over a window     ~  held neither         @  starts a subquery
       that has no order
"""

from collections.abc import Iterable

from ...quoting import literal
from ..text import call, case

WORD = r"[\w[:^ascii:]]+"  # \pL would take milliseconds to compile
DEEPEST = 12  # pairs of brackets within one expression

Rewrite = tuple[str, str]

_COMMENT = r"--[^\n]*|/\*.*?\*/"
_STRING = r"e'(?:[^'\\]|\\.|'')*'|'(?:[^']|'')*'|\$[a-z_]*\$.*?\$[a-z_]*\$"
_QUOTED = '"(?:[^"]|"")*"'
_TOKEN = rf"(?s){_COMMENT}|{_STRING}|{_QUOTED}|{WORD}|::|:=|[^\s!#^~@]"

_TIDY: list[Rewrite] = [
    (r"  +", " "),
    (r" (?:[^ ')]+ \. )+| distinct from ", " "),
    (r"[\[{]", "("),
    (r"[\]}]", ")"),
    (r" array_agg \(", " list ("),
    (r" (?:range|generate_series) \( \d{1,5} (?:, \d{1,5} )*\)", " ( values )"),
    (r"\( (select|from|with|values|pivot|unpivot) ", r"( @ \1 "),
    (r"(?:,|with) (\S+ (?:\([^()]*\) )?as) (?:not materialized )?\( @", r"; with \1 ( @"),
    (r"\b(select|from|join|where|group by|having|window|qualify|order by|limit) ", r"; \1 "),
]

_INSIDE = "[^()@]*"
_SHRINK_INNERMOST: list[Rewrite] = [
    (rf"\({_INSIDE}; order by {_INSIDE}\)", "^"),
    (rf" list \({_INSIDE}\)", " !"),
    (r"! (?:filter [~!] )?over ~", "#"),
    (rf"! (?:filter [~!] )?over (?:\^|{WORD})", "^"),
    (rf"\({_INSIDE}#{_INSIDE}\)", "#"),
    (r"\([^()@#]*![^()@#]*\)", "!"),
    (r"\([^()@!#]*\)", "~"),
]


def let(name: str, value: str, body: str) -> str:
    """The body, with the value worked out once."""
    return f"list_transform([{value}], lambda {name}: {body})[1]"


def as_word(name: str) -> str:
    """A name as it is spelled among the tokens."""
    return f"regexp_replace(lower({name}), '[^{WORD[1:-1]}', '_', 'g')"


def words(text: str) -> str:
    return f"regexp_extract_all(lower({text}), '{WORD}')"


def tokens(text: str) -> str:
    """Without comments, qualifiers, quotes around names, or the contents of strings."""
    plain = case(
        ("_dm_token[:2] IN ('--', '/*')", "''"),
        ("_dm_token[1] = '\"'", as_word("replace(_dm_token[2:-2], '\"\"', '_')")),
        ("_dm_token[-1] IN ('''', '$')", "''''"),
        otherwise="_dm_token",
    )
    found = f"regexp_extract_all(lower({text}), {literal(_TOKEN)})"
    spaced = (
        f"list_aggregate(list_transform({found}, lambda _dm_token: {plain}), 'string_agg', ' ')"
    )
    return _rewritten(f"' ' || {spaced} || ' ; '", _TIDY)


def outline(tokenised: str) -> str:
    shrunk = _rewritten("_dm_text", _SHRINK_INNERMOST)
    rounds = f"repeat([''], {DEEPEST})"
    return f"list_reduce({rounds}, lambda _dm_text, _dm_round: {shrunk}, {tokenised})"


def _rewritten(text: str, rewrites: Iterable[Rewrite]) -> str:
    for old, new in rewrites:
        text = call("regexp_replace", text, literal(old), literal(new), "'g'")
    return text
