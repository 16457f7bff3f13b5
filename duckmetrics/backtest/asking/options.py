"""What a caller says about a table: the keywords that every interface shares."""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import timedelta
from numbers import Real
from typing import Any, Literal, NamedTuple, Unpack, get_args

import duckdb
import numpy as np

from .keywords import Absent, Grain, Keywords, Names
from .requests import MetricSpecs, Request, parse_metrics

__all__ = ["Absent", "Grain", "Keywords", "Options", "Span"]


class Span(NamedTuple):
    """A length of time. Days and months follow the calendar, and so differ in length."""

    size: int
    unit: Literal["microsecond", "day", "weekday", "month"]


_SPANS = {
    "millisecond": Span(1000, "microsecond"),
    "second": Span(10**6, "microsecond"),
    "minute": Span(60 * 10**6, "microsecond"),
    "hour": Span(3600 * 10**6, "microsecond"),
    "day": Span(1, "day"),
    "weekday": Span(1, "weekday"),
    "week": Span(7, "day"),
    "month": Span(1, "month"),
    "quarter": Span(3, "month"),
    "year": Span(12, "month"),
}


@dataclass(frozen=True)
class Options:
    """The keywords, checked. A column that is None is found by its usual name."""

    actual: str | None = None
    models: tuple[str, ...] | None = None
    series: tuple[str, ...] | None = None
    time: str | None = None
    cutoff: str | None = None
    weights: str | None = None
    model_column: str | None = None
    quantile_column: str | None = None
    sample_column: str | None = None
    predicted: str | None = None
    interval: float | None = None
    actuals: Any = None
    history: Any = None
    period: int = 1
    absent: Absent | None = None
    step: Span | float | None = None
    trim_zeros: bool = False
    by: tuple[str, ...] | None = None
    hierarchy: tuple[tuple[str, ...], ...] | None = None
    grain: Grain | None = None
    con: duckdb.DuckDBPyConnection | None = None
    # The metrics and the baseline can name columns, so they are known before a table is read.
    requests: tuple[Request, ...] | None = None
    baseline: str | None = None

    @classmethod
    def of(
        cls,
        baseline: str | None = None,
        metrics: MetricSpecs | None = None,
        /,
        **keywords: Unpack[Keywords],
    ) -> Options:
        if unknown := keywords.keys() - Keywords.__annotations__.keys():
            raise TypeError(f"there is no keyword {min(unknown)!r}")
        given: dict[str, Any] = dict(keywords)
        for name, check in _CHECKS.items():
            if name in given and (given[name] is not None or name == "period"):
                given[name] = check(given[name])
        if given.get("history") is given.get("actuals"):  # which serve as one, and are read once
            given["history"] = None
        requests = None if metrics is None else tuple(parse_metrics(metrics))
        options = cls(**given, requests=requests, baseline=baseline)
        models = options.models and _several([*options.models, *options.baselines])
        return replace(options, models=models)

    @property
    def arguments(self) -> list[str]:
        """The columns that the metrics take beside actuals and forecasts, such as a price."""
        return [name for request in self.requests or () for name in request.columns.values()]

    @property
    def baselines(self) -> list[str]:
        names = self.baseline, *(request.baseline for request in self.requests or ())
        return [name for name in names if name is not None]


def _several(names: Names) -> tuple[str, ...]:
    several = isinstance(names, Iterable) and not isinstance(names, str)
    return tuple(dict.fromkeys(map(str, names if several else [names])))


def _column(keyword: str) -> Callable[[Any], str]:
    def check(name: Any) -> str:
        if not isinstance(name, str | Real):  # pandas can name a column by a number
            raise ValueError(
                f"{keyword}= takes the name of one column, got a {type(name).__name__}"
                + ": pass a table as actuals=" * (keyword == "actual")
            )
        return str(name)

    return check


def _models(names: Names) -> tuple[str, ...]:
    if not (found := _several(names)):
        raise ValueError("name at least one model, or leave models= out")
    return found


def _period(period: Any) -> int:
    lag = float(period) if isinstance(period, Real) else 0.0
    if not (1 <= lag < 2**62 and lag.is_integer()):
        raise ValueError(f"period must be a whole number from 1 up, got {period!r}")
    return int(lag)


def _interval(level: Any) -> float:
    if not (isinstance(level, Real) and 0 < float(level) < 1):
        raise ValueError(f"interval= must be above 0 and below 1, such as 0.8, got {level!r}")
    return float(level)


def _step(step: Any) -> Span | float:
    if isinstance(step, timedelta) and step > timedelta(0):
        days, rest = divmod(step, timedelta(days=1))
        return Span(step // timedelta(microseconds=1), "microsecond") if rest else Span(days, "day")
    words = re.fullmatch(r"([1-9]\d*)? *([a-z]+?)s?", str(step).strip().lower())
    if words and (span := _SPANS.get(words[2])):
        return Span(int(words[1] or 1) * span.size, span.unit)
    with suppress(ValueError):
        if 0 < (number := float(str(step))) < math.inf:
            return number
    raise ValueError(
        f"step= must be a number above 0, or a length of time such as '1 week', got {step!r}"
    )


def _hierarchy(levels: Sequence[Names]) -> tuple[tuple[str, ...], ...]:
    # ["state", "store"] could mean one level or two, nested or not.
    if not isinstance(levels, Iterable) or all(isinstance(level, str) for level in levels):
        raise ValueError(
            "hierarchy= must list the columns of each level, such as"
            f" [[], ['state'], ['state', 'store']], got {levels!r}"
        )
    return tuple(dict.fromkeys(map(_several, levels)))


def _trim_zeros(value: Any) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise ValueError(f"trim_zeros= must be True or False, got {value!r}")
    return bool(value)


def _one_of(name: str, choices: Sequence[str]) -> Callable[[Any], str]:
    def check(value: Any) -> str:
        if (choice := str(value).lower()) not in choices:
            raise ValueError(f"{name}= must be one of {', '.join(choices)}, got {value!r}")
        return choice

    return check


_CHECKS: dict[str, Callable[[Any], Any]] = {
    **{name: _column(name) for name in ("actual", "time", "cutoff", "weights", "predicted")},
    **{name: _column(name) for name in ("model_column", "quantile_column", "sample_column")},
    "models": _models,
    "series": _several,
    "by": _several,
    "period": _period,
    "interval": _interval,
    "absent": _one_of("absent", get_args(Absent.__value__)),
    "step": _step,
    "trim_zeros": _trim_zeros,
    "hierarchy": _hierarchy,
    "grain": _one_of("grain", get_args(Grain.__value__)),
}
