"""The worked example of a regression tutorial, whose figures come from scikit-learn."""

import pytest

TARGETS = [12, 14, 15, 15, 17, 18, 20, 22, 25, 31, 38, 55]
MODELS = {
    "steady": [15, 12, 19, 12, 19, 14, 23, 20, 29, 28, 40, 52],
    "spiky": [12.5, 13.5, 15, 15.5, 16.5, 18, 20.5, 21.5, 25, 31.5, 37.5, 35],
    "biased": [y + 5 for y in TARGETS],
    "mean": [23.5] * 12,
    "median": [19] * 12,
}
TABLE = {
    "steady": (2.917, 3.014, 3.0, 4.0, 15.0, 0.936, 0.936, 1.425),
    "spiky": (2.000, 5.788, 0.5, 20.0, 4.8, 0.766, 0.785, 1.667),
    "biased": (5.000, 5.000, 5.0, 5.0, 25.6, 0.825, 1.000, 0.500),
    "mean": (9.167, 11.955, 8.0, 31.5, 41.3, 0.000, 0.000, 4.583),
    "median": (8.333, 12.774, 4.5, 36.0, 30.1, -0.142, 0.000, 5.967),
}
DIGITS = (3, 3, 2, 1, 1, 3, 3, 3)
COLUMNS = {
    "ours": """ts_mae(y, f), ts_rmse(y, f), ts_medae(y, f), ts_max_error(y, f), ts_mape(y, f),
        ts_r2(y, f), ts_explained_variance(y, f), ts_quantile_loss(y, f, 0.9)""",
    "scikit-learn's": """mean_absolute_error(y, f), root_mean_squared_error(y, f),
        median_absolute_error(y, f), max_error(y, f), 100 * mean_absolute_percentage_error(y, f),
        r2_score(y, f), explained_variance_score(y, f), mean_pinball_loss(y, f, alpha := 0.9)""",
}


@pytest.mark.parametrize("names", COLUMNS)
@pytest.mark.parametrize("model", MODELS)
def test_five_models(con, model, names):
    query = f"SELECT {COLUMNS[names]} FROM (SELECT {TARGETS} AS y, {MODELS[model]} AS f)"
    [row] = con.execute(query).fetchall()
    assert tuple(map(round, row, DIGITS, strict=True)) == TABLE[model]


def test_the_same_errors_explain_less_of_a_narrower_target(con):
    narrow = [23.5 + (y - 23.5) / 2 for y in TARGETS]
    forecast = [n + f - y for n, f, y in zip(narrow, MODELS["steady"], TARGETS, strict=True)]
    [(r2,)] = con.execute(f"SELECT ts_r2({narrow}, {forecast})").fetchall()
    assert round(r2, 3) == 0.746


@pytest.mark.parametrize(
    ("loss", "lowest", "highest", "loss_there"),
    [
        ("ts_mse_agg(y, c)", 23.5, 23.5, 142.917),
        ("ts_mae_agg(y, c)", 18, 20, 8.333),
        ("ts_quantile_loss_agg(y, c, 0.9)", 38, 38, 2.867),
        ("ts_mape_agg(y, c) / 100", 17, 17, 0.279),
    ],
)
def test_best_constants(con, loss, lowest, highest, loss_there):
    query = f"""
        WITH losses AS (
            SELECT c, round({loss}, 9) AS loss
            FROM unnest({TARGETS}) t(y), (SELECT range / 100 AS c FROM range(1200, 5501))
            GROUP BY c)
        SELECT min(c), max(c), round(loss, 3) FROM losses GROUP BY loss ORDER BY loss LIMIT 1"""
    assert con.execute(query).fetchall() == [(lowest, highest, loss_there)]
