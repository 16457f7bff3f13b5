"""Fill in the page."""

import math
from collections.abc import Callable

import jinja2
import matplotlib.style

from ..language.registry import SIGNED
from ..version import __version__
from . import charts, words
from .findings import Findings

LONGEST_NAME = 80


def render(findings: Findings) -> str:
    rows = findings.board.to_pylist()
    winner, horizons = rows[0]["model"], findings.horizons
    rivals = [row["model"] for row in rows if row["model"] != findings.baseline]
    palette = dict(zip(rivals, charts.PALETTE, strict=False)) | {findings.baseline: charts.GREY}
    colours = {winner: palette[winner]} | palette
    with matplotlib.style.context("default"):  # not the user's own matplotlibrc
        by_horizon = horizons and [charts.horizon_chart(horizons, colours, w) for w in (9, 3.7)]
        cases = [(case, charts.case_chart(case, colours)) for case in findings.worst]
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"number": words.number, "percent": words.percent}
    headline, notes = words.verdict(findings, rows)
    # The bars show the contest at the top; a model that is far behind falls off their end.
    gains = [1.5 * (row["skill_high"] or row["skill"] or 0) for row in rows]
    leans = [abs(bias) for bias in findings.bias.values() if math.isfinite(bias)]
    return environment.get_template("page.html").render(
        **vars(findings),
        rows=rows,
        winner=winner,
        metric=findings.binding.label.upper().replace("_", " "),
        is_signed=findings.binding.metric.goal is SIGNED,
        headline=headline,
        notes=notes,
        colours=colours,
        by_horizon=by_horizon,
        cases=cases,
        skill_at=_scale(max([0.2, *gains])),
        bias_at=_scale(max([0.05, *leans])),
        calibration=words.calibration,
        longest_name=LONGEST_NAME,
        version=__version__,
    )


def _scale(reach: float) -> Callable[[float], float]:
    """Where a share lies along a bar with zero in its middle, in percent of the bar."""
    return lambda share: round(50 + 44 * min(max(share / min(reach, 1), -1), 1), 1)
