"""Aggregates whose scale, or whose quantile, differs from row to row."""

import json

import duckdb
import pytest

from support.engines import only_on

pytestmark = only_on("sql")
# The errors are 1, 6 and 3. The last row's series was flat, and so has no scale.
SCORED = """(VALUES (10, 11, 3, {'absolute': 2, 'squared': 4}),
    (50, 44, 1, {'absolute': 4, 'squared': 18}),
    (7, 4, 1, {'absolute': NULL, 'squared': 0})) t(y, f, w, scale)"""


def score(con, query):
    [(found,)] = con.execute(f"SELECT {query}").fetchall()
    return found


@pytest.mark.parametrize(
    ("call", "wanted"),
    [
        ("ts_mase_agg(y, f, scale)", (1 / 2 + 6 / 4) / 2),
        ("ts_mase_agg(y, f, scale, weights := w)", (3 / 2 + 6 / 4) / 4),
        ("ts_msse_agg(y, f, scale)", (1 / 4 + 36 / 18) / 2),
        ("ts_rmsse_agg(y, f, scale)", 1.125**0.5),
        ("ts_msis_agg(y, f - 1, f + 1, 0.5, scale)", (2 / 2 + (2 + 4 * 5) / 4) / 2),
        ("ts_scaled_mqloss_agg(y, [f, y], [0.25, 0.5], scale)", (0.75 / 2 + 1.5 / 4) / 4),
        ("anofox_fcst_ts_mase_agg(y, f, scale)", 1),
        ("ts_mase_agg(y, f, ts_scale([1, 3, 7], 1))", 10 / 9),
    ],
)
def test_each_row_brings_its_scale(con, call, wanted):
    assert score(con, f"{call} FROM {SCORED}") == pytest.approx(wanted)


def test_a_scale_made_apart_gives_the_score_that_its_history_does(con):
    rows = "(SELECT i AS ds, sin(i) AS y, cos(i) AS f FROM range(40) t(i))"
    apart = f"ts_rmsse_agg(y, f, (SELECT ts_scale_agg(y, 7, ds) FROM {rows})) FROM {rows}"
    assert score(con, apart) == pytest.approx(score(con, f"ts_rmsse_agg(y, f, 7, ds) FROM {rows}"))


def test_with_a_scale_no_list_is_gathered(con):
    def aggregates(step):
        yield str(step["extra_info"].get("Aggregates"))
        for child in step["children"]:
            yield from aggregates(child)

    query = f"EXPLAIN (FORMAT json) SELECT ts_mase_agg(y, f, scale) FROM {SCORED}"
    [(_, plan)] = con.execute(query).fetchall()
    [ours] = (found for found in aggregates(*json.loads(plan)) if "min(" in found)
    assert "list(" not in ours


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("{'absolute': -y, 'squared': 1}", "absolute_scale must be above 0, got -50"),
        ("scale, y", "history and order_by do not go with a scale"),
        ("{'absolute': 1}", "the struct that ts_scale gives, got STRUCT"),
        ("{'absolute': '1', 'squared': 1}", "the struct that ts_scale gives, got STRUCT"),
        ("{'mean': 1}", "the struct that ts_scale gives, got STRUCT|matching member"),
    ],
)
def test_a_wrong_scale_is_refused(con, arguments, message):
    with pytest.raises(duckdb.Error, match=message):
        score(con, f"ts_mase_agg(y, f, {arguments}) FROM {SCORED}")


LEVELS = "(VALUES (10, 6, 0.25), (10, 18, 0.75), (10, 0, NULL)) t(y, f, q)"


def test_each_row_brings_its_quantile(con):
    assert score(con, f"ts_quantile_loss_agg(y, f, q) FROM {LEVELS}") == (1 + 2) / 2
    with pytest.raises(duckdb.Error, match=r"quantile must be between 0 and 1, got 1\.5"):
        score(con, f"ts_quantile_loss_agg(y, f, 2 * q) FROM {LEVELS}")


def test_a_row_for_each_quantile_is_refused_before_it_is_copied_for_each(con):
    lists = "(SELECT list(i) AS ys, list(i % 2) AS qs FROM range(200000) t(i))"
    with pytest.raises(duckdb.Error, match=r"must not repeat .* ts_quantile_loss_agg"):
        score(con, f"ts_mqloss(ys, ys, qs) FROM {lists}")
