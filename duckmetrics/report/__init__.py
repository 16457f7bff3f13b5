"""A comparison of models as one self-contained web page."""

import html
import os
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Unpack

import pyarrow as pa

from ..api import showing_keywords
from ..comparison.review import Keywords, MetricSpecs, Options, review
from ..progress import progress

if not all(map(find_spec, ("jinja2", "matplotlib"))):
    raise ImportError("the report needs matplotlib and jinja2: install the `report` extra")


@dataclass(frozen=True)
class Report:
    leaderboard: pa.Table  # as `compare` gives it
    description: str  # as `describe` gives it
    html: str = field(repr=False)

    def save(self, path: str | os.PathLike[str]) -> None:
        Path(path).write_text(self.html, encoding="utf-8")

    def _repr_html_(self) -> str:
        # In a frame, so that the page's styles and the notebook's leave each other alone.
        style = "width:100%;height:900px;border:0"
        return f'<iframe sandbox style="{style}" srcdoc="{html.escape(self.html)}"></iframe>'


@showing_keywords
def make_report(
    data: Any, metric: MetricSpecs = "mae", *, baseline: str, **keywords: Unpack[Keywords]
) -> Report:
    """The leaderboard of `compare`, with a page that explains it. It displays in a notebook."""
    from .page import render

    found = review(data, metric, baseline, Options.of(baseline, metric, **keywords))
    progress.info("drawing the report")
    return Report(found.leaderboard, found.description, render(found))
