"""What a caller says about a table: the keywords that every interface shares."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any, TypedDict, Unpack

import duckdb


class Keywords(TypedDict, total=False):
    actual: str | None
    models: str | Sequence[str] | None
    series: str | Sequence[str] | None
    time: str | None
    cutoff: str | None
    weights: str | None
    by: str | Sequence[str] | None
    history: Any
    period: int
    con: duckdb.DuckDBPyConnection | None


@dataclass(frozen=True)
class Options:
    """The keywords, checked. A column that is None is found by its usual name."""

    actual: str | None = None
    models: tuple[str, ...] | None = None
    series: tuple[str, ...] | None = None
    time: str | None = None
    cutoff: str | None = None
    weights: str | None = None
    by: tuple[str, ...] | None = None
    history: Any = None
    period: int = 1
    con: duckdb.DuckDBPyConnection | None = None

    @classmethod
    def of(cls, baseline: str | None = None, /, **keywords: Unpack[Keywords]) -> Options:
        given: dict[str, Any] = dict(keywords)
        if unknown := given.keys() - {field.name for field in fields(cls)}:
            raise TypeError(f"there is no keyword {min(unknown)!r}")
        for name in ("models", "series", "by"):
            given[name] = _several(given.get(name))
        if given["models"] == ():
            raise ValueError("name at least one model, or leave models= out")
        if given["models"] is not None and baseline is not None:
            given["models"] += (baseline,)
        return cls(**given)


def _several(names: str | Sequence[str] | None) -> tuple[str, ...] | None:
    if names is None:
        return None
    return (names,) if isinstance(names, str) else tuple(dict.fromkeys(map(str, names)))
