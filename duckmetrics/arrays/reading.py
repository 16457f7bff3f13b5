"""Whatever a caller passes, as a NumPy array in which every kind of gap is NaN."""

from collections import deque
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, date, datetime
from typing import Any

import numpy as np

from ..kernels.lists import Array
from ..language.misuse import LONGEST_LIST, MOST_CELLS, MisuseError, incomplete, too_long
from ..language.parameters import AXES, Kind, Parameter

_ROWS = (list, tuple, deque)
_STAMPS = "datetime64[us]"


def check_sizes(
    parameters: Iterable[Parameter], passed: Mapping[str, Any], has_outputs: bool
) -> None:
    """Refuse what is too large from its shape alone, before anything is copied."""
    for p in parameters:
        shape = _shape(passed[p.name])
        limits = [(p.name, MOST_CELLS if p.kind in AXES else LONGEST_LIST)]
        if p.kind in (Kind.DRAWS, Kind.CURVES):
            limits.insert(0, (f"each list in {p.name}", MOST_CELLS))
        innermost_first = shape if has_outputs else shape[::-1]
        for size, (name, limit) in zip(innermost_first, limits, strict=False):
            if size > limit:
                raise MisuseError(too_long(name, limit).format(size))


def as_array(parameter: Parameter, value: Any) -> Array:
    """The value as float64, or as it is where it only gives an order."""
    try:
        return _read(parameter, value)
    except MisuseError:
        raise
    except TypeError, ValueError:
        message = f"{parameter.name} must be numbers, in rows of the same length"
        raise MisuseError(message) from None


def is_zoned(times: Any) -> bool:
    """Whether these are instants, which `as_array` gives in UTC."""
    if isinstance(times, list | tuple | np.ndarray):
        return len(times) > 0 and is_zoned(times[0])
    kind = getattr(times, "dtype", None) or getattr(times, "type", times)
    return any(getattr(kind, name, None) for name in ("tz", "time_zone", "tzinfo"))


def _shape(value: Any) -> tuple[int, ...]:
    if hasattr(value, "shape"):
        return tuple(value.shape)
    if isinstance(value, str | bytes | Mapping) or not hasattr(value, "__getitem__"):
        return ()
    size = len(value) if hasattr(value, "__len__") else 0
    return (size, *_shape(value[0])) if size else ()


def _read(parameter: Parameter, value: Any) -> Array:
    is_order = parameter.kind is Kind.TIMES
    if isinstance(value, np.ma.MaskedArray):
        if not np.ma.is_masked(value):
            return _read(parameter, value.data)
        if is_order:
            raise MisuseError(incomplete(parameter.name))
        return np.where(value.mask, np.nan, _read(parameter, value.data))
    if isinstance(value, _ROWS) and _holds_containers(value):
        return np.stack([_read(parameter, row) for row in value])
    array = np.asarray(_decoded(value), _STAMPS if is_order and _is_pandas_zoned(value) else None)
    if array.dtype == object:
        array = _from_objects(parameter, array)
    if is_order and array.dtype.kind in "iumM":
        return array
    if array.dtype.kind not in "biuf":
        kind = "text" if array.dtype.kind in "SUT" else array.dtype
        raise MisuseError(f"{parameter.name} must be numeric, got {kind}")
    return array.astype(np.float64, copy=False)


def _holds_containers(values: Sequence[Any]) -> bool:
    """Whether any of these may have gaps of its own, which NumPy would read through."""
    kinds = {kind for kind in set(map(type, values)) if not issubclass(kind, np.generic)}
    if any(hasattr(kind, "__array__") or hasattr(kind, "as_py") for kind in kinds - {np.ndarray}):
        return True
    rows = (row for row in values if isinstance(row, _ROWS))
    return not kinds.isdisjoint(_ROWS) and any(map(_holds_containers, rows))


def _decoded(value: Any) -> Any:
    """Arrow's data with no dictionary, whose NULL would reach NumPy as some other value."""
    if not type(value).__module__.startswith("pyarrow"):
        return value
    if hasattr(value, "as_py"):
        return value.as_py()
    if hasattr(value, "columns"):
        return np.column_stack([_decoded(column) for column in value.columns])
    return value.cast(value.type.value_type) if hasattr(value.type, "index_type") else value


def _is_pandas_zoned(value: Any) -> bool:
    return getattr(getattr(value, "dtype", None), "tz", None) is not None


def _from_objects(parameter: Parameter, array: Array) -> Array:
    types = set(map(type, array.flat))
    if any(issubclass(each, str | bytes) for each in types):
        raise MisuseError(f"{parameter.name} must be numeric, got text")
    if array.ndim and any(issubclass(each, list | np.ndarray) for each in types):
        return _read(parameter, array.tolist())  # a column of lists
    if parameter.kind is Kind.TIMES and any(map(_is_time, types)):
        return np.array([_naive(time) for time in array.flat], _STAMPS).reshape(array.shape)
    if gaps := {each for each in types if each.__name__ == "NAType"}:  # pandas' NA has no float
        array = np.where(np.vectorize(lambda x: type(x) in gaps)(array), np.nan, array)
    return array.astype(np.float64)


def _is_time(kind: type) -> bool:
    return issubclass(kind, date) or hasattr(kind, "start_time")  # as a period of pandas has


def _naive(time: Any) -> Any:
    if not _is_time(type(time)) or time != time:
        return None
    time = getattr(time, "start_time", time)
    if isinstance(time, datetime) and time.tzinfo:
        return time.astimezone(UTC).replace(tzinfo=None)
    return time
