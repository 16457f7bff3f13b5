"""The leaderboard, against values worked out by hand and against plain loops."""

from concurrent.futures import ThreadPoolExecutor
from math import inf
from statistics import fmean

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pytest

from duckmetrics import compare, evaluate
from support.backtests import DATA, FLAT, HISTORY, assert_same, replaced, shuffled


def board(data, metric="mae", baseline="base", **options):
    return compare(data, metric, baseline=baseline, **options).to_pydict()


def test_worked_leaderboard():
    found = board({"id": [1, 2], "y": [0, 0], "base": [2, 4], "good": [1, 1], "bad": [2, 16]})
    assert " ".join(found) == (
        "model score skill win_rate skill_low skill_high win_rate_low win_rate_high"
        " p_value p_best n_scored n_undefined n_missing"
    )
    assert found["model"] == ["good", "base", "bad"]
    assert found["score"] == [1, 3, 9]
    assert found["skill"] == pytest.approx([2 / 3, 0, -2])
    assert found["win_rate"] == [1, 0.375, 0.125]
    # The gains of "good" are 1 and 3, so t is 2 on one degree of freedom, whose 97.5% is 12.7062.
    assert found["skill_low"][0] == pytest.approx((2 - 12.706205) / 3)
    assert found["p_value"][0] == pytest.approx(1 - 2 * np.arctan(2) / np.pi)


def test_plain_loops():
    rng = np.random.default_rng(0)
    models = ["base", "a", "b"]
    rows = [
        {"id": unit // 2, "cutoff": unit % 2, "y": 0}
        | {model: None if rng.random() < 0.2 else int(rng.integers(3)) for model in models}
        for unit in range(60)
        for _ in range(2)
    ]
    units = [[r for r in rows[at : at + 2] if None not in r.values()] for at in range(0, 120, 2)]
    losses = [{m: fmean(row[m] for row in unit) for m in models} for unit in units if unit]

    found = compare(pa.Table.from_pylist(rows), "mae", baseline="base").to_pylist()
    assert [row["score"] for row in found] == sorted(row["score"] for row in found)
    for row in found:
        model = row["model"]
        duels = [(loss[model], loss[m]) for loss in losses for m in models if m != model]
        expected = {
            "score": fmean(loss[model] for loss in losses),
            "skill": 1 - sum(loss[model] for loss in losses) / sum(loss["base"] for loss in losses),
            "win_rate": fmean((own < other) + (own == other) / 2 for own, other in duels),
            "n_scored": len(losses),
            "n_undefined": 60 - len(losses),
            "n_missing": sum(each[model] is None for each in rows),
        }
        assert {name: row[name] for name in expected} == pytest.approx(expected)


def test_rounding_breaks_no_tie():
    found = board({"y": [0, 0, 0], "base": [0.1, 0.2, 0.3], "m": [0.3, 0.2, 0.1]})
    assert found["win_rate"] == [0.5, 0.5]


def test_signed_errors_do_not_cancel_between_series():
    found = board({"id": [1, 2], "y": [0, 0], "base": [4, -4], "m": [-1, -1]}, "bias")
    assert (found["model"], found["score"], found["skill"]) == (["m", "base"], [1, 4], [0.75, 0])


def test_a_higher_fit_is_better():
    found = board({"y": [0, 4], "base": [2, 2], "m": [1, 3]}, "r2")
    assert (found["model"], found["score"], found["skill"]) == (["m", "base"], [0.75, 0], [0.75, 0])


def test_coverage_is_best_at_its_level():
    data = {"y": [1, 2, 3, 4], "point": [0] * 4, "base-lo-50": [0] * 4, "base-hi-50": [9] * 4}
    found = board(data | {"m-lo-50": [0] * 4, "m-hi-50": [1] * 4}, "coverage")
    assert (found["model"], found["score"]) == (["m", "base", "point"], [0.25, 1, None])
    assert (found["skill"], found["n_missing"]) == ([0.5, 0, None], [0, 0, 4])


def test_quantile_losses_are_compared_on_the_same_quantiles():
    data = {"y": [5], "base-lo-80": [0], "base-hi-80": [10], "m-lo-98": [-1], "m-hi-98": [11]}
    found = board(data | {"m-lo-80": [0], "m-hi-80": [10]}, "mqloss")
    assert found["score"] == pytest.approx([0.5, 0.5])
    with pytest.raises(ValueError, match="no interval level in common"):
        board(data, "mqloss")


def test_infinite_and_perfect_scores():
    found = board({"id": [1, 2], "y": [0, 0], "wild": [inf, 1], "base": [1, 1], "exact": [0, 0]})
    assert (found["model"], found["score"]) == (["exact", "base", "wild"], [0, 1, inf])
    assert found["skill"] == [1, 0, -inf]
    both = board({"y": [0], "base": [inf], "m": [-inf]})
    assert (both["skill"], both["win_rate"]) == ([0, 0], [0.5, 0.5])


def test_one_model_has_no_win_rate_and_one_unit_no_bounds():
    found = board({"y": [0, 0], "base": [1, 2]})
    assert (found["score"], found["win_rate"], found["skill_low"]) == ([1.5], [None], [None])


def test_the_baseline_joins_the_chosen_models():
    assert board({"y": [0], "base": [2], "a": [1], "b": [0]}, models="a")["model"] == ["a", "base"]


def test_bounds_are_the_same_in_any_row_order():
    found = compare(shuffled(DATA), "mase", baseline="naive", history=shuffled(HISTORY))
    assert_same(found, compare(DATA, "mase", baseline="naive", history=HISTORY))


def test_a_unit_counts_by_the_mean_of_its_weights():
    data = {"id": [1, 1, 2, 3], "y": [0] * 4, "base": [1] * 4, "m": [1, 5, 10, 99]}
    found = board(data | {"w": [1, 3, 6, 0]}, weights="w")
    assert (found["score"][1], found["n_undefined"]) == ((2 * 4 + 6 * 10) / 8, [1, 1])


@pytest.mark.parametrize("weights", [None, "weight"])
@pytest.mark.parametrize("metric", ["wape", "wql"])
def test_a_pooled_score_counts_the_units_that_sold_nothing(metric, weights):
    whole = FLAT.drop_null()
    data = replaced(whole, y=np.where(whole["cutoff"].to_numpy() == 19, 0, whole["y"]))
    pooled = evaluate(data, metric, by=[], weights=weights).sort_by(metric)
    found = board(data, metric, "naive", weights=weights)
    assert (found["score"], found["n_scored"]) == (
        pytest.approx(pooled[metric].to_pylist()),
        [8, 8],
    )


def test_each_group_has_its_own_leaderboard():
    options = {"baseline": "naive", "history": HISTORY}
    found = compare(DATA, "mase", by="store", **options)
    assert found["store"].to_pylist() == ["x", "x", "y", "y"]
    for store in "xy":
        chosen = pc.field("store") == store
        assert_same(
            found.filter(chosen).drop_columns("store"),
            compare(DATA.filter(chosen), "mase", **options),
        )


def test_a_group_with_no_common_point_has_no_scores():
    data = {"id": [1, 2], "area": ["n", None], "y": [0, 0], "base": [2, 2], "m": [1, None]}
    found = board(data, by="area")
    assert (found["area"], found["score"]) == (["n", "n", None, None], [1, 2, None, None])
    assert (found["n_scored"], found["n_missing"]) == ([1, 1, 0, 0], [0, 0, 0, 1])


def test_the_level_all_is_the_mean_of_the_levels():
    data = {"id": [1, 2], "ds": [1, 1], "y": [5, 5], "base": [6, 6], "m": [8, 2]}
    found = board(data, hierarchy=[[], ["id"]])
    assert list(zip(found["level"], found["model"], found["score"], strict=True)) == [
        *[("total", "m", 0), ("total", "base", 2), ("id", "base", 1), ("id", "m", 3)],
        *[("all", "base", 1.5), ("all", "m", 1.5)],
    ]
    assert (found["n_scored"][-1], found["p_value"][-1]) == (3, None)


def test_threads_share_no_table():
    def score(size):
        return board({"y": [0], "base": [size]})["score"][0]

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(score, range(12))) == list(range(12))


@pytest.mark.parametrize(
    ("data", "metric", "baseline", "message"),
    [
        (DATA, "mae", "ets", "no model 'ets'"),
        (DATA, "mae, rmse", "m", "one metric: choose from mae, rmse"),
        (DATA, "coverage", "m", "choose from coverage_80, coverage_95"),
        (DATA[:0], "mae", "m", "the data has no rows"),
        (DATA.drop_columns("naive"), "mae", "naive", "baseline 'naive' lacks the columns"),
        ({"y": [1], "m": [1], "n": [None]}, "mae", "m", "'n' has no forecast for 1 point"),
        ({"y": [1], "m": [1]}, "calibration", "m", "needs a quantile"),
        ({"y": [1], "m": [1], "m_lower": [0], "m_upper": [2]}, "coverage", "m", "with interval="),
        ({"y": [0], "m": [1]}, "wape", "m", "some actual must be other than zero"),
        ({"y": [1], "m": [1]}, "n", "m", "n has no best value"),
    ],
)
def test_bad_input(data, metric, baseline, message):
    with pytest.raises(ValueError, match=message):
        compare(data, metric, baseline=baseline)


@pytest.mark.parametrize(("metric", "worst"), [("smape", 200), ("explained_variance", -inf)])
def test_a_model_cannot_win_by_diverging_on_a_hard_series(metric, worst):
    data = {
        "id": [1, 1, 2, 2],
        "y": [1, 3, 1, 3],
        "base": [1, 2, 1, 2],
        "wild": [1, 3, 1, inf],  # perfect on the first series
    }
    found = board(data, metric)
    best = 1 if worst < 0 else 0
    assert (found["model"], found["score"][1]) == (["base", "wild"], (best + worst) / 2)
    assert (found["n_scored"], found["win_rate"]) == ([2, 2], [0.5, 0.5])


@pytest.mark.parametrize(
    ("y", "cause"), [([1, 2], "model 'flat' has none"), ([np.nan] * 2, "no point has an actual")]
)
def test_why_there_is_nothing_to_compare(y, cause):
    with pytest.raises(ValueError, match=f"no series has a corr for every model: {cause}"):
        board({"y": y, "base": [1, 3], "flat": [2, 2]}, "corr")
