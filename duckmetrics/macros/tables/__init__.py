"""The macros that are written by hand, in this folder. {name.sql} stands for that file's query."""

import re
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from textwrap import indent

from ...language.metric import Metric
from ...language.parameters import PAIRED, Kind, Part
from ...metrics import METRICS
from ...quoting import literal
from ..text import PRIVATE, Macro, case

_FILES = "time", "backtest", "leaderboard", "compare"  # the others are parts of backtest.sql
_STATEMENT = re.compile(
    r"(?P<comment>(?:^--.*\n)*)^CREATE MACRO (?P<name>\w+)\((?P<parameters>[^)]*)\)"
    r" AS(?P<table> TABLE)?\n(?P<body>(?s:.*?));$",
    re.MULTILINE,
)
_OF_POINTS = (Part.ACTUAL, Part.POINT, Part.BASELINE, Part.WEIGHTS)
_CALL = r'^([\w"]+\.)*"?(anofox_fcst_)?({})(_agg)?"?\('


def macros(metrics: Iterable[Metric]) -> list[Macro]:
    """All of them, in an order in which they can be created."""
    return [_traits(metrics), *(macro for name in _FILES for macro in macros_in(name))]


@cache
def macros_in(name: str) -> tuple[Macro, ...]:
    """The macros of one file. A public one is described by the first paragraph of its comment."""
    text = re.sub(r"\{(\w+)\.sql}", lambda part: "\n" + indent(_read(part[1]), "    "), _read(name))
    return tuple(map(_macro, _STATEMENT.finditer(text)))


def _read(name: str) -> str:
    return files(__name__).joinpath(f"{name}.sql").read_text(encoding="utf-8")


def _macro(found: re.Match[str]) -> Macro:
    summary = " ".join(found["comment"].split("--\n")[0].replace("--", "").split())
    return Macro(
        found["name"],
        [parameter.strip() for parameter in found["parameters"].split(",") if parameter],
        found["body"],
        None if found["name"].startswith(PRIVATE) else summary,
        table=bool(found["table"]),
        notes=re.sub("(?m)^-- ?", "", found["comment"]),
    )


def _traits(metrics: Iterable[Metric]) -> Macro:
    """What ts_compare must know of a metric, from the text of a call. Any other is like MAE."""

    def struct(metric: Metric) -> str:
        assert metric.goal
        best, worst = metric.goal.best, metric.goal.worst
        of_points = all(p.part in _OF_POINTS for p in metric.parameters if p.kind in PAIRED)
        return (
            f"{{usual_best: {'NULL' if best is None else literal(str(best))}::DOUBLE,"
            f" worst: '{worst}'::DOUBLE, is_pooled: {metric.ranks_pooled},"
            f" takes_draws: {bool(metric.parameter(Kind.DRAWS))},"
            f" of_points: {of_points}, in_time_order: {metric.in_time_order}}}"
        )

    plain = struct(METRICS["ts_mae"])
    names: dict[str, list[str]] = {}
    for metric in metrics:
        if metric.goal:
            names.setdefault(struct(metric), []).append(metric.name)
    names.pop(plain, None)
    calls = {traits: _CALL.format("|".join(each)) for traits, each in names.items()}
    branches = [(f"regexp_matches(spelling, {literal(call)})", t) for t, call in calls.items()]
    return Macro(PRIVATE + "traits", ["spelling"], case(*branches, otherwise=plain))
