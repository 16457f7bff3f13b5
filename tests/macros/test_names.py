"""The public names, and the help that DuckDB shows for them."""

import pytest

from duckmetrics.metrics import METRICS
from support.forms import aggregate_form, assert_scores, list_form
from support.samples import clean_calls, optional, with_answers

ANOFOX = [
    *("mae", "mse", "rmse", "mape", "smape", "mase", "me", "bias", "rmae", "r2", "coverage"),
    *("quantile_loss", "mqloss"),
]


@pytest.mark.parametrize("name", ANOFOX)
def test_anofox_alias(con, name):
    metric, alias = METRICS["ts_" + name], "anofox_fcst_ts_" + name
    options = [option for option in optional(metric) if option != "history"]
    calls, answers = with_answers(metric, clean_calls(metric, 5, points=9, options=options))
    assert_scores(list_form(con, metric, calls, name=alias), answers, calls)
    assert_scores(aggregate_form(con, metric, calls, name=alias), answers, calls)


def test_every_public_macro_has_a_comment(con):
    query = """SELECT function_name, comment FROM duckdb_functions()
        WHERE NOT internal AND function_type LIKE '%macro' AND function_name[1] <> '_'"""
    comments = dict(con.execute(query).fetchall())
    assert comments.keys() >= {*METRICS, "ts_mae_agg", "anofox_fcst_ts_mae"}
    assert [name for name, comment in comments.items() if len((comment or "").split()) < 3] == []
