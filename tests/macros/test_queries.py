"""The functions work wherever a query can put an expression."""

import pytest

from duckmetrics.language.parameters import ORDER_BY
from duckmetrics.loader import udf
from support.engines import only_on
from support.forms import each_metric, each_signature, from_sql, same, spelled
from support.reference import expected
from support.samples import clean_calls, optional

ROWS = """(VALUES ('a', 1, 1, 2), ('a', 2, 2, 4), ('a', 3, 4, 7), ('b', 1, 5, 5), ('b', 2, 7, 8))
    t(id, ds, y, f)"""


def column(con, query):
    return [value for (value,) in con.execute(query).fetchall()]


def one_call(metric):
    [call] = clean_calls(metric, 1, points=9, cells=3, options=optional(metric))
    return call, expected(metric.name, call)


@each_signature()
def test_prepared_parameters(con, metric):
    call, answer = one_call(metric)
    query = "SELECT " + spelled(metric, {name: f"${name}" for name in call})
    [(got,)] = con.execute(query, call).fetchall()
    assert same(from_sql(got), answer)


def test_a_prepared_statement_runs_again_with_other_values(con):
    con.execute("PREPARE score AS SELECT ts_huber($1, $2, delta := $3, weights := $4)")
    assert column(con, "EXECUTE score([0, 0], [0.5, 3], 1, NULL)") == [1.3125]
    assert column(con, "EXECUTE score([0, 0], [2, 4], 10, [3, 1])") == [3.5]


# The order guard is a subquery, which DuckDB allows in no lambda.
@each_signature(lambda metric: ORDER_BY not in metric.parameters)
def test_inside_a_lambda(con, metric):
    call, answer = one_call(metric)
    fields = ", ".join(f"'{name}': {value}" for name, value in call.items())
    inside = spelled(metric, {name: f"x['{name}']" for name in call})
    [[got]] = column(con, f"SELECT list_transform([{{{fields}}}], lambda x: {inside})")
    assert same(from_sql(got), answer)


@each_signature()
def test_on_subqueries(con, metric):
    call, answer = one_call(metric)
    arguments = {name: f"(SELECT {value})" for name, value in call.items()}
    [got] = column(con, "SELECT " + spelled(metric, arguments))
    assert same(from_sql(got), answer)


@each_signature()
def test_on_columns_of_an_outer_query(con, metric):
    call, answer = one_call(metric)
    columns = ", ".join(f'{value} AS "{name}"' for name, value in call.items())
    inside = spelled(metric, {name: f'"{name}"' for name in call})
    [got] = column(con, f"SELECT (SELECT {inside}) FROM (SELECT {columns})")
    assert same(from_sql(got), answer)


@each_signature()
def test_on_lists_gathered_in_the_call(con, metric):
    call, answer = one_call(metric)
    arguments = {name: f"first({value})" for name, value in call.items()}
    [got] = column(con, "SELECT " + spelled(metric, arguments))
    assert same(from_sql(got), answer)


@pytest.mark.parametrize(
    "score",
    [
        "ts_mae(list(y), list(f))",
        "ts_mae_agg(y, f)",
        "ts_medae_agg(y, f)",
        "ts_mase_agg(y, f, 1, ds)",
        "ts_mase(list(y), list(f), 1, order_by := list(ds))",
        "ts_wis(list(y), [list(f), list(f)], [0.4, 0.6])",
    ],
)
def test_having_and_order_by(con, score):
    assert column(con, f"SELECT id FROM {ROWS} GROUP BY id HAVING {score} > 1") == ["a"]
    assert column(con, f"SELECT id FROM {ROWS} GROUP BY id ORDER BY {score}") == ["b", "a"]


@pytest.mark.parametrize(
    ("score", "wanted"),
    [
        ("ts_mae(list(y) OVER w, list(f) OVER w)", [1, 1.5, 2.5, 0, 0.5]),
        ("ts_mase(list(y) OVER w, list(f) OVER w, 1)", [None, 1.5, 1.25, None, 0.25]),
        ("ts_wis(list(y) OVER w, list(f) OVER w, [0.5])", [1, 1.5, 2.5, 0, 0.5]),
    ],
)
def test_rolling_window(con, score, wanted):
    window = "WINDOW w AS (PARTITION BY id ORDER BY ds ROWS 1 PRECEDING)"
    assert column(con, f"SELECT {score} FROM {ROWS} {window} ORDER BY id, ds") == wanted


@pytest.mark.parametrize(
    "score",
    [
        "ts_crps_normal_agg(y, f, s * y)",
        "ts_crps_agg(y, [f, s * y])",
        "ts_mase_agg(s * y, f, 1, ds)",
    ],
)
def test_an_aggregate_with_a_column_of_an_outer_query(con, score):
    inside = f"SELECT {score} FROM {ROWS} WHERE id = key"
    [outer] = column(con, f"SELECT ({inside}) FROM (SELECT 'a' AS key, 1 AS s)")
    assert outer == pytest.approx(*column(con, inside.replace("s * y", "y").replace("key", "'a'")))


def test_a_branch_that_is_not_taken_raises_nothing(con):
    score = "CASE WHEN y > 0 THEN ts_msle([y], [y]) END"
    assert column(con, f"SELECT {score} FROM (VALUES (1), (-5)) t(y)") == [0, None]


@each_metric(lambda metric: metric.family.aggregates)
def test_an_aggregate_of_no_rows(con, metric):
    [call] = clean_calls(metric, 1, points=1, cells=1, options=["order_by"])
    arguments = {
        name: str(value[0] if isinstance(value, list) and name != "quantiles" else value)
        for name, value in call.items()
    }
    [got] = column(con, f"SELECT {spelled(metric, arguments, metric.name + '_agg')} FROM range(0)")
    assert same(from_sql(got), expected(metric.name, call | {metric.parameters[0].name: None}))


@pytest.mark.parametrize(
    "scores",
    [
        [f"ts_{name}(list(y), list(f))" for name in ("mae", "rmse", "mape", "smape", "me", "r2")],
        [f"ts_{name}(list(y), list(f), weights := list(ds))" for name in ("mae", "wape")],
        ["anofox_fcst_ts_mae(list(y), list(f))", "round(ts_rmse(list(y), list(f)), 2)"],
        [f"ts_{name}(list(y), list(f), 1, order_by := list(ds))" for name in ("mase", "rmsse")],
        [f"ts_{name}(list(y), [list(f), list(y)], [0.1, 0.9])" for name in ("mqloss", "wql")],
        [f"ts_{name}_agg(y, f)" for name in ("mape", "smape", "r2")],
        ["model_metrics(list(y), list(f))"],
    ],
    ids=lambda scores: scores[0],
)
@only_on("numpy")
def test_metrics_of_the_same_lists_share_one_hand_off(con, monkeypatch, scores):
    hand_offs, score_call = [], udf.score_call

    def counting(*arguments):
        hand_offs.append(arguments)
        return score_call(*arguments)

    monkeypatch.setattr(udf, "score_call", counting)
    con.execute(f"SELECT {', '.join(scores)} FROM {ROWS} WHERE id = 'a'").fetchall()
    assert len(hand_offs) == 1
