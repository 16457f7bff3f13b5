"""Fill in the page."""

import math
from collections.abc import Callable
from functools import partial

import jinja2
import matplotlib.style

from ..comparison.review import Review, Trend
from ..version import __version__
from . import charts, formats, words


def render(review: Review) -> str:
    rows, rules = review.rows, review.rules
    rivals = [model for model in review.drawn if model != rules.baseline]
    pens = dict(zip(rivals, charts.PENS, strict=False)) | {rules.baseline: charts.BASELINE}
    pens = {model: pens[model] for model in review.drawn}
    trends = {"steps ahead": review.horizons, "cutoff": review.cutoffs}
    with matplotlib.style.context("default"):  # not the user's own matplotlibrc
        drawn = {
            label: charts.trend_chart(trend, pens, label)
            for label, trend in trends.items()
            if isinstance(trend, Trend)
        }
        if review.quantiles:
            drawn["quantiles"] = charts.quantile_chart(review.quantiles, pens)
        cases = [(case, charts.case_chart(case, pens)) for case in review.worst]
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    score = partial(formats.number, unit="%" * (rules.metric.dimension == "percent"))
    environment.filters.update(score=score, percent=formats.percent, counted=formats.counted)
    keys = (key for case in review.worst for key in (*case.series, case.cutoff or ""))
    names = formats.short_names([*rules.models, *keys])
    # The bars show the contest at the top; a model that is far behind falls off their end.
    gains = [1.5 * (row["skill_high"] or row["skill"] or 0) for row in rows]
    leans = [abs(bias) for bias in review.bias.values() if math.isfinite(bias)]
    return environment.get_template("page.html").render(
        **vars(review),
        words=words.Words(review, names),
        names=names,
        winner=rows[0]["model"],
        metric=rules.label.upper().replace("_", " "),
        is_signed=rules.goal.low < rules.best == 0,
        is_gain=rules.best == math.inf,
        ideal=rules.best if math.isfinite(rules.best) else None,
        pens=pens,
        charts=drawn,
        cases=cases,
        actual_pens={"history": charts.HISTORY, "actual": charts.ACTUAL},
        skill_at=_scale(max([0.2, *gains])),
        bias_at=_scale(max([0.05, *leans])),
        share_at=lambda share: round(100 * min(max(share, 0), 1), 1),
        absent=words.absent_sections(review),
        calibration=words.calibration,
        standing=words.standing,
        version=__version__,
    )


def _scale(reach: float) -> Callable[[float], float]:
    """Where a share lies along a bar with zero in its middle, in percent of the bar."""
    return lambda share: round(50 + 44 * min(max(share / min(reach, 1), -1), 1), 1)
