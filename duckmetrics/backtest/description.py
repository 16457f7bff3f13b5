"""A few lines on how a table was read."""

import textwrap
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import pairwise
from typing import Self

import numpy as np

from ..inputs.arrow_types import whole
from .forecast_names import Holds
from .key_codes import codes_of
from .layout import HistoryLayout, Layout
from .model_columns import Model
from .panel import Panel
from .reading import Backtest

WIDTH = 100
MOST_NAMES = 12


class Description(str):
    """Text that shows as it prints. `lines` has the same by heading."""

    lines: Mapping[str, str]

    @classmethod
    def of(cls, lines: Mapping[str, str]) -> Self:
        indent = max(map(len, lines)) + 2
        wrapped = (
            textwrap.fill(
                text,
                WIDTH,
                initial_indent=("" if at else heading).ljust(indent),
                subsequent_indent=" " * (indent + 2),
                break_on_hyphens=False,
            )
            for heading, texts in lines.items()
            for at, text in enumerate(texts.split("\n"))
        )
        description = cls("\n".join(wrapped))
        description.lines = lines
        return description

    def __repr__(self) -> str:
        return str(self)


def describe(backtest: Backtest) -> Description:
    """From the rows that the backtest holds already, so its source is not read again."""
    raise NotImplementedError
