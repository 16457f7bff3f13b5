"""The findings in plain words. Every claim of a difference rests on a paired test."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ..comparison.review import Coverage, Review
from .formats import counted, percent

SIGNIFICANT = 0.05
CLOSE = 0.05  # a difference in error that is called small
NOTABLE_BIAS = 0.02
NOTABLE_MISSES = 0.05  # an interval that misses this much more or less often than promised
NEAR = 0.02  # between an interval's promise and its coverage
MOST_NAMES = 4

Row = Mapping[str, Any]


class Words:
    def __init__(self, review: Review, names: Mapping[str, str]) -> None:
        self.review, self.names = review, names
        self.best, *self.others = [row for row in review.rows if row["n_scored"]] or review.rows[:1]
        self.name, self.baseline = names[self.best["model"]], names[review.rules.baseline]
        self.tied = [row for row in self.others if _is_tie(row, self.best)]

    def headline(self) -> str:
        baseline = self.baseline
        if not self.others:
            return f"{self.name} is the only model scored"
        if self.tied == self.others:
            return "The models are tied"
        if self.name == baseline:
            return f"No model beats the baseline, {baseline}"
        first = self._listed([self.best, *self.tied])
        lead = f"{first} are tied first" if self.tied else f"{first} ranks first"
        beat, be = ("beat", "are") if self.tied else ("beats", "is")
        if _is_clear(self.best["p_value"]):
            return f"{lead} and {beat} {baseline}"
        return f"{lead}, but {be} not clearly better than {baseline}"

    def findings(self) -> Iterator[str]:
        """What a reader needs before acting on the headline."""
        if rivals := [row for row in self.others if row not in self.tied]:
            yield self._gain(rivals[0] if self.name == self.baseline else self.best)
            yield from self._rivals([r for r in rivals if r["model"] != self.review.rules.baseline])
            yield from self._reach()
        yield from self._lean(self.best["model"])
        yield from self._interval(self.best["model"])

    def cautions(self) -> Iterator[str]:
        """What was left out, and what is wrong with the forecasts."""
        review, table = self.review, self.review.description
        if table.without_actual:
            share = f"{table.without_actual:,} of {table.points:,}"
            yield f"Points with no actual value are left out: {share}."
        if review.missing:
            counts = self._counts(review.missing)
            yield f"What one model did not forecast is left out for all: {counts}."
        if review.n_unscored:
            has_folds, scaled = review.n_units > review.n_series, review.rules.metric.scale
            units = "forecasts (a series at a cutoff)" if has_folds else "series"
            cause = "a history too short or flat for a scale" if scaled else "an undefined score"
            if review.missing or table.without_actual:
                cause = f"no point that every model forecast or {cause}"
            share = f"{review.n_unscored:,} of {review.n_units:,} {units}"
            yield f"The ranking leaves out {share}, for {cause}."
        if table.infinite:
            yield f"Some forecasts are infinite: {self._counts(table.infinite)}."
        if table.crossed:
            yield f"Some lower bounds lie above the upper ones: {self._counts(table.crossed)}."

    def _gain(self, row: Row) -> str:
        name, baseline = self.names[row["model"]], self.baseline
        best = self.review.rules.best
        noun, better, worse = "error", "lower", "higher"
        if best == math.inf:
            noun, better, worse = "score", "higher", "lower"

        def change(skill: float) -> str:
            return f"{percent(abs(skill))} {better if skill >= 0 else worse}"

        if row["skill"] is None and math.isinf(best):
            return f"{baseline} scores 0, so no difference can be given as a share of that."
        if row["skill"] is None:
            return f"{baseline} makes no error, and {name} does."
        if math.isinf(row["skill"]):
            return f"The {noun} of {name} is infinite."
        text = f"The average {noun} of {name} is {change(row['skill'])} than that of {baseline}"
        if row["skill_low"] is None:
            return f"{text}."
        near, far = sorted((row["skill_low"], row["skill_high"]), key=abs)
        start = percent(abs(near)) if near * far > 0 else change(near)
        return f"{text} (likely {start} to {change(far)})."

    def _rivals(self, rivals: Sequence[Row]) -> Iterator[str]:
        if not rivals or self.name == self.baseline or self.best["p_value"] is None:
            return
        if not (unclear := [row for row in rivals if not _is_clear(row["p_best"])]):
            yield f"{self.name} beats {self._listed(rivals)}."
            return
        own = 1 - self.best["skill"]
        close = [row for row in unclear if 1 - row["skill"] <= own * (1 + CLOSE)]
        if close:
            verb = "is" if len(close) == 1 else "are"
            yield f"{self._listed(close)} {verb} close behind: the difference may be chance."
        if far := [row for row in unclear if row not in close]:
            lead = f"{self.name} leads {self._listed(far)} by more than {CLOSE:.0%}"
            yield f"{lead}, but these data cannot rule out chance."

    def _reach(self) -> Iterator[str]:
        review = self.review
        if review.n_units - review.n_unscored == 1:
            yield "One series at one cutoff cannot show whether that is more than chance."
        elif review.n_units == review.n_series:
            yield "There is one cutoff for each series, so the finding is for these dates."
        elif review.n_series == 1:
            yield "There is one series, so the finding is for that series."

    def _lean(self, model: str) -> Iterator[str]:
        if not math.isfinite(bias := self.review.bias.get(model, math.nan)):
            return
        if abs(bias) < NOTABLE_BIAS:
            yield f"In total, {self.name} is within {NOTABLE_BIAS:.0%} of the actual volume."
        else:
            side = "high" if bias > 0 else "low"
            yield f"In total, {self.name} forecasts {percent(abs(bias))} too {side}."

    def _interval(self, model: str) -> Iterator[str]:
        own = {level: each[model] for level, each in self.review.coverage.items() if model in each}
        if own:
            level = max(own, key=lambda each: abs(own[each].held - each) / own[each].margin)
            held = f"held {percent(own[level].held)} of the actual values"
            yield f"Its {100 * level:g}% interval {held} ({calibration(own[level], level)})."

    def _listed(self, rows: Sequence[Row]) -> str:
        return _joined([self.names[row["model"]] for row in rows])

    def _counts(self, points: Mapping[str, int]) -> str:
        return _joined([f"{self.names[m]} at {counted(n, 'point')}" for m, n in points.items()])


def calibration(coverage: Coverage, promised: float) -> str:
    gap, notable = abs(coverage.held - promised), NOTABLE_MISSES * (1 - promised)
    if gap > max(coverage.margin, notable):
        return "too narrow" if coverage.held < promised else "too wide"
    return "may be chance" if gap > max(NEAR, notable) else "about right"


def absent_sections(review: Review) -> dict[str, str]:
    """The reason for each section that the page lacks."""
    summed = review.is_summed and "Intervals and quantiles do not add up."
    no_bounds = summed or "No model has bounds of a known level."
    no_quantiles = summed or "No leading model has two quantiles."
    reasons = {
        "Score by level": not review.levels and "No hierarchy was given.",
        "Score by horizon": review.horizons,
        "Score by cutoff": review.cutoffs,
        "Bias": not review.bias and "It needs point forecasts, and actuals that are not all zero.",
        "Interval calibration": not review.coverage and no_bounds,
        "Calibration curve": not review.quantiles and no_quantiles,
    }
    return {title: reason for title, reason in reasons.items() if isinstance(reason, str)}


def standing(row: Row, best: Row) -> str:
    """Against the first model, in a word or two."""
    if row is best or row["p_best"] is None:
        return ""
    return "tied" if _is_tie(row, best) else "worse" if _is_clear(row["p_best"]) else "unclear"


def _is_clear(p_value: float | None) -> bool:
    return p_value is not None and p_value < SIGNIFICANT


def _is_tie(row: Row, best: Row) -> bool:
    return math.isclose(row["score"], best["score"], rel_tol=1e-12)


def _joined(names: Sequence[str]) -> str:
    if len(names) > MOST_NAMES:
        names = [*names[: MOST_NAMES - 1], f"{len(names) - MOST_NAMES + 1} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
