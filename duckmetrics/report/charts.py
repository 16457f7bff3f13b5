"""Line charts as inline SVG, coloured by the page, so that they follow its light or dark scheme."""

import io
import re
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator, PercentFormatter
from numpy.typing import NDArray

from ..comparison.review import Case, Trend
from .formats import short_name, short_number

Values = NDArray[np.float64]

# Each is drawn in a stand-in colour, which then gives way to the page's variable of that name.
_VARIABLES = ("ink", "soft", "rule", "grey", "c0", "c1", "c2", "c3")
_STAND_INS = {name: f"#abcde{at}" for at, name in enumerate(_VARIABLES)}
INK, SOFT, RULE = (_STAND_INS[name] for name in _VARIABLES[:3])
REACH = 5  # a value further than this many times the usual range from it is off the chart
LARGEST = 1e150  # beyond it, an axis overflows


@dataclass(frozen=True)
class Pen:
    """The dashes tell the lines apart where there is no colour."""

    colour: str
    dashes: tuple[float, ...] = ()
    width: float = 1.8


PENS = Pen("c0", width=2.4), Pen("c1", (5, 1.5)), Pen("c2", (5, 1.5, 1, 1.5)), Pen("c3", (1, 1))
BASELINE, ACTUAL, HISTORY = Pen("grey", (3, 3), 1.3), Pen("ink", width=1.2), Pen("grey", width=1)


def trend_chart(trend: Trend, pens: Mapping[str, Pen], label: str) -> str:
    axes = _axes(4.6, 2.6)
    names = trend.steps if isinstance(trend.steps, list) else None
    steps = np.arange(len(names), dtype=float) if names else np.asarray(trend.steps)
    lines = list(trend.scores.values())
    least = _finite([np.fmin.reduce(np.abs(lines))])
    limits = _limits(np.array([0, np.median(least) if len(least) else 0]), lines)
    for model, scores in reversed(trend.scores.items()):
        _line(axes, steps, scores, pens[model], limits)
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    if names:
        ticks = range(0, len(names), -(-len(names) // 4))
        axes.set_xticks(ticks, [short_name(names[at], 16) for at in ticks], parse_math=False)
    axes.set_xlabel(label, color=SOFT)
    return _svg(axes, limits)


def quantile_chart(shares: Mapping[str, Mapping[float, float]], pens: Mapping[str, Pen]) -> str:
    axes, limits = _axes(4.6, 3), (0.0, 1.0)
    axes.plot(limits, limits, color=INK, linewidth=0.7)
    for model, below in reversed(list(shares.items())):
        levels, held = np.array(sorted(below.items())).T
        _line(axes, levels, held, pens[model], limits)
    for axis, label in ((axes.xaxis, "quantile"), (axes.yaxis, "actuals at or below it")):
        axis.set_major_formatter(PercentFormatter(1, decimals=0))
        axis.set_label_text(label, color=SOFT)
    return _svg(axes, limits)


def case_chart(case: Case, pens: Mapping[str, Pen]) -> str:
    axes, times = _axes(3.7, 2.1), case.actual[0]
    known = _finite([case.actual[1], *(case.history or ())[1:]])
    forecasts = [values for _, values in case.forecasts.values()]
    limits = _limits(known, [*forecasts, *(case.band or ())[2:]])
    if case.band:
        _, when, *bounds = case.band
        colour = _STAND_INS[next(iter(pens.values())).colour]
        axes.fill_between(when, *np.clip(bounds, *limits), color=colour, alpha=0.18, lw=0)
    if case.history:
        # Carried on to the first actual value, so that the line has no gap.
        when, values = (np.append(a, b[:1]) for a, b in zip(case.history, case.actual, strict=True))
        _line(axes, when, values, HISTORY, limits)
    for model, line in reversed(case.forecasts.items()):
        _line(axes, *line, pens[model], limits)
    _line(axes, *case.actual, ACTUAL, limits)
    if times.dtype.kind == "M":
        locator = AutoDateLocator(minticks=2, maxticks=6)  # type: ignore[no-untyped-call]
        axes.xaxis.set_major_locator(locator)
        axes.xaxis.set_major_formatter(ConciseDateFormatter(locator))  # type: ignore[no-untyped-call]
    else:
        axes.xaxis.set_major_locator(MaxNLocator(4, integer=True))
        axes.xaxis.set_major_formatter("{x:.10g}")
    return _svg(axes, limits)


def _limits(usual: Values, others: Iterable[Values]) -> tuple[float, float]:
    """The range of the usual values, widened to the others that are not wild."""
    values = _finite([usual, *others])
    if not len(values):
        return 0, 1
    low, high = (usual.min(), usual.max()) if len(usual) else (np.median(values),) * 2
    typical = np.median(abs(values[values != 0])) if values.any() else 1
    reach = REACH * (max(high - low, abs(high) / 4) or typical)
    kept = np.append(values[(values >= low - reach) & (values <= high + reach)], low)
    return (kept.min(), kept.max()) if np.ptp(kept) else (low - reach / REACH, high + reach / REACH)


def _axes(width: float, height: float) -> Axes:
    axes = Figure((width, height), layout="constrained").subplots()
    axes.spines[["top", "right", "left"]].set_visible(False)
    axes.spines["bottom"].set_color(SOFT)
    axes.grid(axis="y", color=RULE)
    axes.set_axisbelow(True)
    axes.tick_params(length=0, labelcolor=SOFT, labelsize=9.5, pad=5)
    axes.yaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 2.5, 5, 10]))
    axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: short_number(value)))
    return axes


def _line(axes: Axes, x: Values, y: Values, pen: Pen, limits: tuple[float, float]) -> None:
    colour, inside = _STAND_INS[pen.colour], (y >= limits[0]) & (y <= limits[1])
    axes.plot(x, np.where(inside, y, np.nan), color=colour, lw=pen.width, ls=(0, pen.dashes))
    # A point between two gaps has no line to lie on.
    beside = np.pad(inside, 1)
    dots = inside & ((len(x) <= 12) | ~(beside[:-2] | beside[2:]))
    marks = {"o": dots, "v": y < limits[0], "^": y > limits[1]}
    for marker, chosen in (mark for mark in marks.items() if mark[1].any()):
        kind, size = ("dots", 3.5) if marker == "o" else ("beyond", 6)
        axes.plot(x[chosen], y[chosen].clip(*limits), marker, color=colour, ms=size, gid=kind)


def _finite(lines: Iterable[Values]) -> Values:
    values = np.concatenate(list(lines))
    return values.compress(abs(values) < LARGEST)


def _svg(axes: Axes, limits: tuple[float, float]) -> str:
    """The same text for the same chart."""
    margin = (limits[1] - limits[0]) / 20
    axes.set_ylim(limits[0] - margin, limits[1] + margin)
    figure, file = axes.figure, io.StringIO()
    assert isinstance(figure, Figure)
    plain = matplotlib.rc_context({"svg.hashsalt": "duckmetrics", "svg.fonttype": "none"})
    with plain, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # the browser draws the text, in its own fonts
        nothing = dict.fromkeys(["Date", "Creator", "Type", "Format"])
        figure.savefig(file, format="svg", metadata=nothing, transparent=True)
    svg = file.getvalue().replace("<g id=", "<g class=")  # as ids, they would repeat on the page
    svg = re.sub(r"(?<=: )#abcde(\d)", lambda found: f"var(--{_VARIABLES[int(found[1])]})", svg)
    return re.sub(r"\s*\n\s*", " ", svg[svg.index("<svg") :])
