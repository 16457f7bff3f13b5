"""What a column's name says that it holds: `ets-lo-80`, `yhat_upper`, `p90`."""

import re
from collections.abc import Collection, Sequence
from enum import Enum
from itertools import product
from typing import NamedTuple

from ...inputs.usual_names import plain

BARE = ""  # the model of a column whose name gives none


class Holds(Enum):
    """What a column or a row can hold, other than a quantile at a stated level."""

    POINT = "point forecast"
    MEDIAN = "median"
    LOWER = "lower bound"
    UPPER = "upper bound"
    SD = "sd"
    DRAWS = "draws"


# A number is the level of a quantile, in percent. Text is another argument of a metric.
type Holding = Holds | float | str


class Role(NamedTuple):
    model: str
    holds: Holding


def _pattern(ending: str) -> re.Pattern[str]:
    """The ending, alone or after a model's name. In it, `_` stands for a hyphen or a space too."""
    pattern = f"(?:(?P<model>.+?)_)??{ending}".replace("_", "[-_ ]")
    return re.compile(pattern, re.IGNORECASE | re.DOTALL)


_LEVEL = r"(?P<level>\d+(?:\.\d+)?|\.\d+)"
_SIDE = "(?:(?:ci|pi|prediction_interval)_)?(?P<side>lo|lower|lwr|hi|upper|upr)(?:_bound|_ci)?"
_BOUNDS = _pattern(f"{_LEVEL}%_{_SIDE}"), _pattern(f"{_SIDE}(?:_?{_LEVEL}%?)?")
_QUANTILE = _pattern(f"(?:q|ql|quantile|p)_?{_LEVEL}")
_BARE_QUANTILE = re.compile(rf"(?P<share>(?:0?\.|0,)\d+)|{_LEVEL} ?%")
_PERCENT = _pattern(f"{_LEVEL} ?%")
_HORIZON = re.compile(r"(h|horizon|lead|step|t_?\+)_?\d+")
_WORD = _pattern("(?P<word>sd|std|median|mean)")


def percent(share: float) -> float:
    """Rounded, so that 1 - 0.9 and a 32-bit 0.1 are both the level 10."""
    return round(100 * float(share), 5)


def in_words(holds: Holding) -> str:
    if isinstance(holds, float):
        return f"quantile {holds / 100:.7g}"
    return holds.value if isinstance(holds, Holds) else holds


def bound_levels(level: float) -> tuple[float, float]:
    """The quantiles that bound a central interval, all in percent."""
    return percent(0.5 - level / 200), percent(0.5 + level / 200)


def roles_of(columns: Sequence[str], arguments: Sequence[str]) -> dict[str, Role]:
    """The columns that are part of a model under another name. The rest are point forecasts."""
    patterns = product((_QUANTILE, _PERCENT), map(str.strip, columns))
    quantiles = filter(None, (pattern.fullmatch(name) for pattern, name in patterns))
    written = {(plain(found["model"] or BARE), float(found["level"])) for found in quantiles}
    roles = {column: role for column in columns if (role := _stated(column.strip(), written))}
    for argument in arguments:
        pattern = _pattern(re.escape(plain(argument)))
        matches = filter(None, map(pattern.fullmatch, columns))
        roles |= {found[0]: Role(found["model"] or BARE, argument) for found in matches}
    # `rolling_mean` and `rolling_median` are two models, unless `rolling` has other columns.
    with_parts = {plain(role.model) for role in roles.values()}
    points = set(map(plain, columns))
    for column in columns:
        if found := _WORD.fullmatch(column.strip()):
            model, word = found["model"] or BARE, found["word"].lower()
            has_parts, has_point = plain(model) in with_parts, plain(model) in points
            if word == "median" and (has_parts or has_point or column.lower().endswith("-median")):
                roles[column] = Role(model, Holds.MEDIAN)
            elif word == "mean" and model and has_parts and not has_point:
                roles[column] = Role(model, Holds.POINT)
    return roles


def unclear(points: Sequence[str], columns: Sequence[str]) -> list[str]:
    """Of the point forecasts, those like `q975` or `y_s0`, which may be a part of another."""
    models = {BARE, *map(plain, columns)}
    levels = [found for found in map(_QUANTILE.fullmatch, points) if found]
    odd = [q[0] for q in levels if len(q["level"]) > 2 and plain(q["model"] or BARE) in models]
    return odd + [name for name in points if name.endswith("_s0") and f"{name[:-1]}2" in points]


def by_horizon(points: Sequence[str]) -> list[str]:
    """Of the point forecasts, those like `h1` or `t+2`."""
    return [name for name in points if _HORIZON.fullmatch(plain(name))]


def _stated(name: str, written: Collection[tuple[str, float]]) -> Role | None:
    if found := next(filter(None, (pattern.fullmatch(name) for pattern in _BOUNDS)), None):
        is_upper = found["side"][0] in "hHuU"
        if found["level"] is None:
            return Role(found["model"] or BARE, Holds.UPPER if is_upper else Holds.LOWER)
        level = float(found["level"])
        ends = bound_levels(percent(level) if level < 1 else level)
        return Role(found["model"] or BARE, ends[is_upper]) if level <= 100 else None
    if found := _QUANTILE.fullmatch(name):
        model, digits, level = found["model"] or BARE, found["level"], float(found["level"])
        if (plain(model), round(100 - level, 9)) in written:  # p5 beside p95
            return Role(model, level)
        if "." in digits and level <= 1:
            return Role(model, percent(level))
        return Role(model, level) if len(digits) == 2 or ("." in digits and level < 100) else None
    if found := _BARE_QUANTILE.fullmatch(name):
        share = found["share"]  # a spreadsheet may have saved it with a decimal comma
        level = percent(float(share.replace(",", "."))) if share else float(found["level"])
        return Role(BARE, level) if level <= 100 else None
    if found := _PERCENT.fullmatch(name):  # `yhat1 5.0%` beside `yhat1 95.0%`, but not `plan 5%`
        levels = {level for model, level in written if model == plain(found["model"])}
        paired = {level for level in levels if round(100 - level, 9) in levels}
        level = float(found["level"])
        return Role(found["model"], level) if level in paired and len(paired) > 1 else None
    if (found := _WORD.fullmatch(name)) and found["word"].lower() in ("sd", "std"):
        return Role(found["model"] or BARE, Holds.SD)
    return None
