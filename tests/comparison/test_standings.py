"""The leaderboard's statistics: against SciPy, at the extremes, and in simulations."""

from math import inf, nan

import numpy as np
import pytest
from scipy import stats

from duckmetrics.comparison.standings import Units, standings

MODELS = ["base", "a", "b", "c"]


def ranked(totals, best=0, **fields):
    totals = np.array(totals, float)
    units = Units(totals, **({"series": np.arange(len(totals))} | fields))
    return {
        row["model"]: row
        for row in standings(units, MODELS[: totals.shape[1]], "base", best).to_pylist()
    }


def picked(row, *names):
    return [row[name] for name in names]


def test_over_series_it_is_a_paired_t_test_with_holm_s_correction():
    losses = np.random.default_rng(0).gamma(4, [1, 0.7, 0.9, 0.8], (30, 4))
    found, base = ranked(losses), losses[:, 0]
    assert list(found) == [MODELS[at] for at in losses.mean(axis=0).argsort()]
    for at in 1, 2, 3:
        test, row = stats.ttest_rel(base, losses[:, at]), found[MODELS[at]]
        bounds = np.array(test.confidence_interval()) / base.mean()
        assert picked(row, "skill_low", "skill_high", "p_value") == pytest.approx(
            [*bounds, test.pvalue]
        )
        wins = (losses > losses[:, [at]]).sum(axis=1) / 3
        bounds = stats.ttest_1samp(wins, 0).confidence_interval()
        assert picked(row, "win_rate_low", "win_rate_high") == pytest.approx(bounds)
    first, *others = (MODELS.index(model) for model in found)
    raw = {stats.ttest_rel(losses[:, first], losses[:, at]).pvalue: MODELS[at] for at in others}
    holm = np.maximum.accumulate(np.sort(list(raw)) * [3, 2, 1]).clip(max=1)
    assert [found[raw[p]]["p_best"] for p in sorted(raw)] == pytest.approx(holm)
    assert found[MODELS[first]]["p_best"] is None


@pytest.mark.parametrize(("reach", "blocks"), [(1, 12), (3, 4), (4, 3), (12, 2)])
def test_a_block_holds_the_cutoffs_that_overlap(reach, blocks):
    losses, cutoffs = np.random.default_rng(1).gamma(4, 1, (12, 2)), np.arange(12)
    row = ranked(losses, series=0, cutoffs=cutoffs, opens=cutoffs, closes=cutoffs + reach)["a"]
    expected = stats.ttest_rel(*losses.reshape(blocks, -1, 2).sum(axis=1).T).pvalue
    assert row["p_value"] == pytest.approx(expected)


def test_a_few_wins_are_no_certainty():
    row = ranked([[2, 1], [3, 1], [5, 1]])["a"]
    assert picked(row, "win_rate", "win_rate_low", "win_rate_high") == [1, 0, 1]


COLUMNS = "score", "skill", "skill_low", "skill_high", "p_value", "win_rate"


@pytest.mark.parametrize(
    ("totals", "expected"),
    [
        ([[1, 1], [3, 3]], [2, 0, 0, 0, 1, 0.5]),
        ([[0.1 + 0.2, 0.3], [0.1 + 0.2, 0.3]], [0.3, 0, 0, 0, 1, 0.5]),
        ([[0, 0], [0, 0]], [0, 0, 0, 0, 1, 0.5]),
        ([[0, 1], [0, 3]], [2, None, None, None, None, 0]),
        ([[1, inf], [3, 1]], [inf, -inf, -inf, -inf, 0, 0.5]),
        ([[inf, 1], [1, 3]], [2, 1, 1, 1, 0, 0.5]),
        ([[inf, inf], [1, 3]], [inf, 0, None, None, None, 0.25]),
        ([[4, 1]], [1, 0.75, None, None, None, 1]),
        ([[4, 1], [nan, 9]], [1, 0.75, None, None, None, 1]),
        ([[nan, 1]], [None] * 6),
    ],
)
def test_zero_infinite_tied_and_undefined_losses(totals, expected):
    assert picked(ranked(totals)["a"], *COLUMNS) == pytest.approx(expected, abs=1e-15)


def test_a_tie_goes_to_the_baseline_and_then_by_name():
    found = standings(Units(np.ones((2, 3)), np.arange(2)), ["z", "m", "a"], "m", 0)
    assert found["model"].to_pylist() == ["m", "a", "z"]


@pytest.mark.parametrize(("best", "first", "skill"), [(-inf, "a", 1), (inf, "base", -1)])
def test_skill_follows_the_ranking_when_losses_are_negative(best, first, skill):
    found = ranked([[-1, -2], [-3, -6]], best)
    assert (next(iter(found)), found["a"]["score"], found["a"]["skill"]) == (first, -4, skill)


def simulated(series, cutoffs, shared, overlap=1, gain=1.0, spread=0.0, runs=400):
    """Model a's row in each of many backtests. A cutoff forecasts the next `overlap` times."""
    rng = np.random.default_rng(0)
    shape = runs, series, cutoffs + overlap - 1, 2
    common = rng.normal(size=(runs, 1, *shape[2:]))
    errors = abs(shared**0.5 * common + (1 - shared) ** 0.5 * rng.normal(size=shape))
    losses = sum(errors[:, :, at : at + cutoffs] for at in range(overlap)) * [1, gain]
    run, ids, cutoff = (axis.ravel() for axis in np.indices(losses.shape[:3]))
    weights = rng.lognormal(0, spread, (runs, series))[run, ids]
    totals = losses.reshape(-1, 2) * weights[:, None]
    units = Units(totals, ids, cutoff, weights, cutoff, cutoff + overlap, boards=run)
    return [
        row for row in standings(units, ["base", "a"], "base", 0).to_pylist() if row["model"] == "a"
    ]


@pytest.mark.parametrize(
    "design",
    [
        {"series": 2, "cutoffs": 1, "shared": 0},
        {"series": 40, "cutoffs": 1, "shared": 0},
        {"series": 40, "cutoffs": 1, "shared": 0, "spread": 2},
        {"series": 30, "cutoffs": 4, "shared": 0.5},
        {"series": 10, "cutoffs": 24, "shared": 0.5, "overlap": 4},
        {"series": 1, "cutoffs": 36, "shared": 0, "overlap": 6},
    ],
    ids=str,
)
def test_equal_models_are_told_apart_about_one_time_in_twenty(design):
    rows = simulated(**design)
    claims = [not row["skill_low"] <= 0 <= row["skill_high"] for row in rows]
    assert claims == [row["p_value"] < 0.05 for row in rows]
    assert 0.005 <= np.mean(claims) <= 0.1
    assert np.mean([not r["win_rate_low"] <= 0.5 <= r["win_rate_high"] for r in rows]) <= 0.12


def test_a_model_that_is_15_percent_better_is_found():
    rows = simulated(series=40, cutoffs=40, shared=0.2, gain=0.85, runs=50)
    assert np.mean([row["skill_low"] > 0 for row in rows]) >= 0.9
    assert np.mean([row["skill_low"] < 0.15 < row["skill_high"] for row in rows]) >= 0.9


def test_levels_that_move_together_do_not_add_to_the_evidence():
    losses = np.random.default_rng(2).gamma(4, [1, 0.8], (20, 2))
    units = Units(np.tile(losses, (3, 1)), np.arange(60), levels=np.arange(60) // 20)
    found = standings(units, ["base", "a"], "base", 0).to_pylist()
    one, *_, overall = (row for row in found if row["model"] == "a")
    assert overall["level"] is None
    assert picked(overall, *COLUMNS) == pytest.approx(picked(one, *COLUMNS))
