"""ts_compare, against values worked out by hand."""

from math import inf

import duckdb
import pytest

from support.engines import only_on

pytestmark = only_on("sql")
# On the three points that both forecast, m is off by 1, 1 and 4, and base by 2, 2 and 0.
ROWS = """
    ('a', 1, 10, 'm', 11), ('a', 2, 10, 'm', 9), ('a', 3, 10, 'm', 90), ('b', 1, 0, 'm', 4),
    ('a', 1, 10, 'base', 12), ('a', 2, 10, 'base', 12),
    ('b', 1, 0, 'base', 0), ('b', 2, NULL, 'base', 7)"""


def board(con, score, select="model, score", rows=ROWS, predicted="f", baseline="base"):
    return con.execute(f"""
        WITH made AS (FROM (VALUES {rows}) t(id, day, y, name, f))
        SELECT {select} FROM ts_compare(made, {score}, actual := y, predicted := {predicted},
            model := name, series := id, target := day, baseline := '{baseline}')""").fetchall()


def test_a_model_gains_nothing_by_skipping_a_point(con):
    found = board(con, "ts_mae_agg(y, f)", "model, score, skill, n_scored, n_missing")
    assert found == [("base", 1, 0, 2, 1), ("m", 2.5, -1.5, 2, 0)]


@pytest.mark.parametrize(
    ("score", "expected"),
    [
        ("max(abs(y - f)), weight := sum(y) + 5", {"m": 1.5, "base": 50 / 30}),
        ("ts_wape_agg(y, f)", {"base": 20, "m": 30}),
        ("ts_wql_agg(y, [f, f], [0.25, 0.75])", {"base": 0.2, "m": 0.3}),
        ("ts_wape(LIST(y), LIST(f))", {"base": 20, "m": 30}),
        ("ts_bias_agg(y, f)", {"base": 1, "m": 2}),
        ("ts_calibration_agg(y, f), best := 0.7", {"base": 1, "m": 0.75}),
        ("avg(f), best := 'inf'", {"m": 7, "base": 6}),
    ],
)
def test_scores(con, score, expected):
    assert dict(board(con, score)) == pytest.approx(expected)


def test_a_fit_is_ranked_by_its_own_best(con):
    rows = "(1, 1, 0, 'm', 1), (1, 2, 4, 'm', 3), (1, 1, 0, 'base', 2), (1, 2, 4, 'base', 2)"
    assert board(con, "ts_r2_agg(y, f)", rows=rows) == [("m", 0.75), ("base", 0)]


@pytest.mark.parametrize(("metric", "worst"), [("mae", inf), ("smape", 200)])
def test_a_model_cannot_win_by_diverging(con, metric, worst):
    rows = "(1, 1, 3, 'm', 'inf'::DOUBLE), (1, 1, 3, 'base', 1)"
    assert board(con, f"ts_{metric}_agg(y, f)", rows=rows)[1] == ("m", worst)


@pytest.mark.parametrize(
    ("score", "missing"), [("crps_agg(y, f)", 0), ("mqloss_agg(y, f, [0.1, 0.9])", 1)]
)
def test_a_forecast_needs_all_of_its_quantiles_or_any_of_its_draws(con, score, missing):
    rows = "(1, 1, 3, 'base', [1, 2]), (1, 2, 3, 'base', [1, NULL])"
    assert board(con, f"ts_{score}", "n_missing", rows) == [(missing,)]


def test_a_model_with_no_quantiles_comes_last(con):
    rows = ROWS + ", ('a', 1, 10, 'absent', 'nan'::DOUBLE)"
    score, select = "ts_wis_agg(y, [f], [0.5])", "model, score, n_scored, n_undefined, n_missing"
    found = board(con, score, select, rows, predicted="[f]")
    assert found == [("base", 1, 2, 0, 1), ("m", 2.5, 2, 0, 0), ("absent", None, 0, 2, 4)]


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ({"baseline": "Base"}, "the baseline Base has no forecasts; the models are base, m"),
        ({"rows": ROWS + ", ('b', 1, 0, 'm', 5)"}, "a model has two rows for 1 in series b"),
        ({"rows": ROWS + ", ('b', 1, 0, NULL, 5)"}, "a row has no model"),
        ({"rows": ROWS + ", ('b', 1, 0, 'idle', NULL)"}, "the model idle has no forecasts"),
        ({"rows": "(1, 1, 3, 'm', 1), (1, 2, 3, 'base', 1)"}, "no series has a score for every"),
        ({"score": "ts_mase_agg(y, f, 9, day)"}, "no series has a score for every"),
        ({"score": "ts_mae_agg(y, f), weight := -1"}, "weight must be at least 0, got -1"),
        ({"score": "ts_coverage_agg(y, f, f)"}, r"say what ts_coverage_agg\(y, f, f\) should be"),
    ],
)
def test_bad_input(con, arguments, complaint):
    with pytest.raises(duckdb.Error, match=f"ts_compare: {complaint}"):
        board(con, **({"score": "ts_mae_agg(y, f)"} | arguments))
