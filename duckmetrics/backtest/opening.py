"""A table opened under what the caller's keywords say about its columns."""

from typing import Any

from ..inputs.sources import Source, connector, open_source
from .options import Options


def open_table(data: Any, options: Options) -> Source:
    """The forecasts, the history or the actuals."""
    return open_source(data, connector(options.con))
