"""Which model wins, by how much, and how sure that is."""

import numpy as np
import pyarrow as pa

from ..backtest.results import MODEL, as_column
from ..kernels.lists import Array
from ..language.registry import SIGNED
from .contest import Contest

RATIO_LIMITS = 0.01, 100
RESAMPLES = 1000
# More series than this are dealt at random into as many hands, which are resampled in their
# place. That has the same variance, and makes a million series as quick as a thousand.
HANDS = 2000
SEED = 0
TIE = 1e-12  # losses this close differ only by the order in which their errors were added up


def losses(contest: Contest) -> Array:
    """Each score's distance from the best that it could be."""
    first = contest.bindings[0]
    assert first.metric.goal
    best = first.nominal if first.metric.goal.best is None else first.metric.goal.best
    if best is None:
        raise ValueError(f"{first.label} needs a quantile: write {first.label}(quantile=0.9)")
    found: Array = np.abs(contest.scores - best)
    return found


def leaderboard(contest: Contest) -> pa.Table:
    models = [binding.model for binding in contest.bindings]
    undefined = np.isnan(contest.scores)
    # Every model is judged on the same units, so none gains from one that it leaves undefined.
    scored = ~undefined.any(axis=1)
    if not scored.any():
        raise ValueError(_nothing_to_compare(contest))
    loss = losses(contest)[scored]
    signed = contest.bindings[0].metric.goal is SIGNED
    with np.errstate(all="ignore"):
        base = loss[:, [models.index(contest.baseline)]]
        log_ratios = np.log(np.where(loss == base, 1, loss / base).clip(*RATIO_LIMITS))
        resampled = _bootstrap(np.hstack([log_ratios, wins := _wins(loss)]), contest.series[scored])
        skills, win_rates = np.hsplit(resampled, 2)
        skill_low, skill_high = np.quantile(0 - np.expm1(skills), [0.025, 0.975], axis=0)
        win_rate_low, win_rate_high = np.quantile(win_rates, [0.025, 0.975], axis=0)
        columns = {
            # Errors of opposite sign in different series must not cancel.
            "score": (loss if signed else contest.scores[scored]).mean(axis=0),
            "skill": 0 - np.expm1(log_ratios.mean(axis=0)),
            "win_rate": wins.mean(axis=0),
            "skill_low": skill_low,
            "skill_high": skill_high,
            "win_rate_low": win_rate_low,
            "win_rate_high": win_rate_high,
            "n_scored": np.full(len(models), float(len(loss))),
            "n_undefined": undefined.sum(axis=0).astype(np.float64),
        }
        order = np.lexsort((-columns["skill"], loss.mean(axis=0)))
    # A model without the columns that the metric needs is listed last, with no score.
    unranked = [model for model in contest.missing if model not in models]
    names = [models[at] for at in order] + unranked
    blank = {"n_scored": 0, "n_undefined": len(undefined)}
    table = {
        label: as_column(
            label, np.append(values[order], [blank.get(label, np.nan)] * len(unranked))
        )
        for label, values in columns.items()
    }
    return pa.table({MODEL: names, **table, "n_missing": [contest.missing[name] for name in names]})


def _wins(loss: Array) -> Array:
    """For each unit and model, the share of the other models that it beats; a tie is a half."""
    by_model = np.ascontiguousarray(loss.T)
    low, high = by_model * (1 - TIE), by_model * (1 + TIE)
    halves = [(own < low).sum(axis=0) + (own <= high).sum(axis=0) - 1 for own in by_model]
    shares: Array = np.stack(halves, axis=1) / (2 * (len(by_model) - 1))
    return shares


def _bootstrap(values: Array, series: Array) -> Array:
    """The mean of each column over the units, for each resample of the series."""
    random = np.random.default_rng(SEED)
    present, series = np.unique(series, return_inverse=True)
    hands = min(len(present), HANDS)
    if hands < 2:
        return np.full((1, values.shape[1]), np.nan)
    hand = (random.permutation(len(present)) % hands)[series]
    sums = np.stack([np.bincount(hand, column) for column in values.T], axis=1)
    draws = random.integers(hands, size=(RESAMPLES, hands)) + hands * np.arange(RESAMPLES)[:, None]
    times = np.bincount(draws.ravel(), minlength=RESAMPLES * hands).reshape(-1, hands).astype(float)
    means: Array = times @ sums / (times @ np.bincount(hand))[:, None]
    return means


def _nothing_to_compare(contest: Contest) -> str:
    first = contest.bindings[0]
    worst = max((binding.model for binding in contest.bindings), key=contest.missing.__getitem__)
    causes = [] if len(contest.scores) else ["the data has no rows"]
    if count := contest.missing[worst]:
        causes.append(f"model {worst!r} has no forecast for {count:,} points")
    if first.metric.scale:
        causes.append("the history must hold the same series, with more than a period of values")
    reason = "; ".join(causes) or "see evaluate for its values"
    return f"no series has a {first.label} for every model: {reason}"
