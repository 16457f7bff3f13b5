"""A score can be named, ranked and backed up as that of a built-in function can."""

import duckdb
import pytest

from duckmetrics.macros.pack import pack
from duckmetrics.macros.shipped import as_stored

# In each group every forecast is 1 too high, and y rises by 1 a step.
ROWS = """(SELECT i % 2 AS id, i // 2 AS ds, i // 2 + 1 AS y, i // 2 + 2 AS f, [0, 1] AS past,
    {'absolute': 1, 'squared': 1} AS scale FROM range(6) t(i))"""


@pytest.mark.parametrize(
    "score",
    [
        "ts_mae(list(y), list(f))",
        "ts_wis(list(y), [list(f), list(f)], [0.25, 0.75])",
        "functional_mae(list(y), list(f), list(ds)) / 2",
        "model_metrics(list(y), list(f)).mae",
        "anofox_fcst_ts_mae_agg(y, f)",
        "ts_medae_agg(y, f)",
        "ts_crps_agg(y, [f])",
        "ts_mase_agg(y, f, 1, ds)",
        "ts_mase_agg(y, f, 1, history := past)",
        "ts_mase_agg(y, f, scale)",
        "ts_scale_agg(y, 1, ds).squared",
        "ts_pis_agg(y, f, ds) / 6",
    ],
)
def test_a_score_can_be_reused_and_ranked(con, score):
    query = f"""SELECT {score} AS m, round(m, 2), rank() OVER (ORDER BY m) FROM {ROWS}
        GROUP BY id HAVING m > 0 QUALIFY rank() OVER (ORDER BY -m) = 1 ORDER BY abs(m)"""
    assert con.execute(query).fetchall() == [pytest.approx((1, 1, 1))] * 2


@pytest.mark.parametrize("use", ["{} IS NULL", "{}.n", "{}.mae > 0", "count({})"])
def test_an_error_is_raised_however_little_of_a_result_is_used(con, use):
    score = use.format("model_metrics(range(i), [1])")
    with pytest.raises(duckdb.Error, match="must have the same length"):
        con.execute(f"SELECT {score} FROM range(3) t(i)").fetchall()


def test_stored_macros_can_be_created_in_the_order_of_a_backup():
    def place(macro):
        return macro.table, macro.name.upper()

    with duckdb.connect() as con:
        for macro in sorted(pack("sql"), key=place):
            con.execute(as_stored(macro.sql))
        assert con.execute("SELECT anofox_fcst_ts_bias([1], [3])").fetchall() == [(2,)]
