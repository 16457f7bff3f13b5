"""Arrays pair by position. pandas' labels must not say otherwise."""

from collections.abc import Mapping
from itertools import combinations, product
from typing import Any

from ..language.misuse import MisuseError


def check_labels(passed: Mapping[str, Any]) -> None:
    """Refuse the same labels in another order. Different labels make no claim about pairs."""
    labelled = {name: axes for name, value in passed.items() if (axes := _axes(value))}
    for (first, ours), (second, theirs) in combinations(labelled.items(), 2):
        are_rows = isinstance(passed[first], list | tuple) and len(ours) == len(theirs)
        pairs = zip(ours, theirs, strict=True) if are_rows else product(ours, theirs)
        if any(_is_reordering(*pair) for pair in pairs):
            raise MisuseError(
                f"{first} and {second} have the same index or column labels in another order:"
                " line them up with .reindex(), or pass .to_numpy() to pair them by position"
            )


def _axes(value: Any) -> list[Any]:
    if isinstance(value, list | tuple):
        return [axis for row in value for axis in _axes(row)] if value and _axes(value[0]) else []
    return list(value.axes) if hasattr(type(value), "axes") else []


def _is_reordering(ours: Any, theirs: Any) -> bool:
    if len(ours) != len(theirs) or ours.nlevels != theirs.nlevels or ours.equals(theirs):
        return False
    if not ours.isin(theirs[[0]]).any():  # far cheaper than the whole comparison
        return False
    are_the_same_set = ours.isin(theirs).all() and theirs.isin(ours).all()
    return bool(are_the_same_set and (ours.to_numpy() != theirs.to_numpy()).any())
