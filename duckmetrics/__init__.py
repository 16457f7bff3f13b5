"""Forecast and regression metrics as DuckDB SQL functions."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from .metrics import METRICS
from .version import __version__

if TYPE_CHECKING:
    from .api import compare, evaluate
    from .loader import connect, install, uninstall

__all__ = ["__version__", "compare", "connect", "evaluate", "install", "uninstall"]
__all__ += list(METRICS)


def __getattr__(name: str) -> Callable[..., Any]:
    # Imported on first use, so that a caller waits only for the libraries that it needs.
    if name in METRICS:
        from .arrays import array_function

        return array_function(name)
    if name in ("connect", "install", "uninstall"):
        from . import loader

        return getattr(loader, name)  # type: ignore[no-any-return]
    if name in ("compare", "evaluate"):
        from . import api

        return getattr(api, name)  # type: ignore[no-any-return]
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
