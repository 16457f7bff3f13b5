"""Forecast and regression metrics as DuckDB SQL functions."""

from importlib import import_module
from typing import Any

from .version import __version__ as __version__

# Each is imported on first use, so that a caller waits only for the libraries that it needs.
_HOMES = {
    **dict.fromkeys(("compare", "describe", "evaluate"), ".api"),
    **dict.fromkeys(("connect", "install", "uninstall"), ".loader"),
    "make_report": ".report",
}


def __getattr__(name: str) -> Any:
    if name == "__all__":
        return __dir__()
    if name in ("formula", "loader"):  # the manual names what they hold
        return import_module(f".{name}", __name__)
    if name in _HOMES:
        return getattr(import_module(_HOMES[name], __name__), name)
    if name in _metrics():
        from .arrays import array_function

        return array_function(_metrics()[name])
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    """Includes the metrics that a user has defined since the import."""
    return ["__version__", *_HOMES, *_metrics()]


def _metrics() -> Any:
    return import_module(".metrics", __name__).METRICS
