"""ts_backtest, against values worked out by hand."""

import duckdb
import pytest

from support.engines import only_on

pytestmark = only_on("sql")
DAYS = "DATE '2024-01-01' + "  # a Monday


def backtest(
    con, sales, forecasts, options="", time=DAYS, select="actual, horizon, scale.absolute"
):
    """`sales` are (day, units) and `forecasts` are (cutoff, day), all of one series."""
    return con.execute(f"""
        WITH sales(sku, day, units) AS (SELECT 'tea', {time} d, u FROM (VALUES {sales}) t(d, u)),
        made(sku, run, day) AS (SELECT 'tea', {time} c, {time} d FROM (VALUES {forecasts}) t(c, d))
        SELECT {select} FROM ts_backtest(made, sales, sku, day, units, cutoff := run{options})
        ORDER BY run, day""").fetchall()


RISING = "(0, 2), (1, 4), (2, 8), (3, 14), (4, 22)"
SPARSE = "(0, 6), (1, 2), (3, 4), (5, 9)"


def test_each_cutoff_sees_only_its_own_past(con):
    found = backtest(con, RISING, "(1, 2), (1, 3), (3, 4), (3, 5)")
    assert found == [(8, 1, 2), (14, 2, 2), (22, 1, 4), (None, 2, 4)]


def test_a_forecast_is_never_in_its_own_history(con):
    assert backtest(con, RISING, "(3, 3), (3, 4)") == [(14, 0, 3), (22, 1, 3)]


@pytest.mark.parametrize(
    ("absent", "expected"),
    [
        ("zero", [(0, 1, 10 / 3), (9, 2, 10 / 3)]),
        ("missing", [(None, 1, 4), (9, 2, 4)]),
        ("closed", [(None, 1, 3), (9, 1, 3)]),
    ],
)
def test_absent_rows(con, absent, expected):
    assert backtest(con, SPARSE, "(3, 4), (3, 5)", f", absent := '{absent}'") == expected


def test_a_long_gap_of_zeros_costs_nothing(con):
    found = backtest(con, "(0, 5), (1, 5), (1e12, 1)", "(1e12 - 1, 1e12)", ", absent := 'zero'", "")
    assert found == [(1, 1, 5 / (1e12 - 1))]


def test_a_gap_after_the_last_cutoff_is_not_looked_at(con):
    assert backtest(con, "(0, 1), (1, 3), (2, 4), (9, 0)", "(1, 2)") == [(4, 1, 2)]


@pytest.mark.parametrize(
    "sales", ["(0, 0.1 + 0.2::DOUBLE), (1, 0.3)", "(0, 'inf'::DOUBLE), (1, 1)", "(1, 1)"]
)
def test_a_flat_infinite_or_short_history_has_no_scale(con, sales):
    assert backtest(con, sales + ", (2, 7)", "(1, 2)") == [(7, 1, None)]


def test_business_month_ends_are_a_step_each(con):
    ends = ["2024-01-31", "2024-02-29", "2024-03-29", "2024-04-30", "2024-05-31", "2024-06-28"]
    sales = ", ".join(f"(DATE '{end}', {at})" for at, end in enumerate(ends))
    made = ", ".join(f"(DATE '{ends[2]}', DATE '{end}')" for end in ends[3:])
    assert backtest(con, sales, made, time="", select="horizon") == [(1,), (2,), (3,)]


@pytest.mark.parametrize(("name", "label"), [("run", "'first'"), ("fold", "0"), ("run", "NULL")])
def test_a_cutoff_that_is_a_label_sets_no_limit(con, name, label):
    found = con.execute(f"""
        WITH sales AS (FROM (VALUES {RISING}) t(day, units)),
        made AS (SELECT {label} AS {name}, unnest([3, 4]) AS day)
        SELECT horizon, scale.absolute FROM ts_backtest(made, sales, NULL, day, units, {name})
        ORDER BY day""")
    assert found.fetchall() == [(1, 3), (2, 3)]


def test_a_cutoff_that_is_absent_or_unread_lets_no_future_in(con):
    assert backtest(con, RISING, "(1, 3), (NULL, 4)", select="scale.absolute") == [(2,), (None,)]
    with pytest.raises(duckdb.Error, match="write the cutoff 02/01/2024 as 2024-01-31"):
        con.execute("""
            WITH t(run, day) AS (SELECT '02/01/2024', DATE '2024-01-05')
            FROM ts_backtest(t, t, NULL, day, 1, run)""").fetchall()


def test_every_row_comes_back_once_and_our_columns_replace_theirs(con):
    found = con.sql("""
        WITH sales AS (SELECT NULL::TEXT AS id, 1 AS day, 5 AS actual),
        made AS (SELECT 'old' AS "Scale", NULL::TEXT AS id, 1 AS day, 0 AS actual FROM range(2))
        FROM ts_backtest(made, sales, id, day, actual)""")
    assert found.columns == ["id", "day", "actual", "horizon", "scale"]
    assert found.fetchall() == [(None, 1, 5, 1, None)] * 2


def test_no_forecasts_give_no_rows(con):
    query = "WITH t AS (SELECT 1 AS day, 1 AS y LIMIT 0) FROM ts_backtest(t, t, NULL, day, y)"
    assert con.execute(query).fetchall() == []


@pytest.mark.parametrize(
    ("sales", "forecasts", "options", "complaint"),
    [
        (SPARSE, "(3, 5)", "", "from 2024-01-02 to 2024-01-04 in series tea.*absent := 'zero'"),
        ("(0, 1), (1, 2), (3, 4)", "(1, 2)", "", "no row for 2024-01-03 in series tea.*absent :="),
        ("(3, 1), (4, 1), (7, 1), (9, 1), (10, 1)", "(9, 10)", "", "from 2024-01-08 to 2024-01-10"),
        (RISING + ", (0, 3)", "(2, 3)", "", "repeat 2024-01-01 in series tea"),
        (RISING + ", (3, 3)", "(2, 3)", ", absent := 'zero'", "repeat 2024-01-04 in series tea"),
        (RISING + ", (NULL, 3)", "(2, 3)", "", "an actual in series tea has no date or number"),
        (RISING, "(2, 3), (2, NULL)", "", "a forecast in series tea has no date or number"),
        (RISING, "(2, 7), (2, 14)", "", "different steps in series tea"),
        (
            SPARSE,
            "(3, 4)",
            ", absent := 'zero', step := '2 days'",
            "2024-01-02 in series tea is not",
        ),
        (RISING, "(2, 3)", ", absent := 'skip'", "absent must be .* got skip"),
        (RISING, "(2, 3)", ", step := 7", "step must be a length of time .* got 7"),
        (RISING, "(2, 3)", ", period := 1.5", "period must be a whole number from 1 up, got 1.5"),
        (RISING, "(2, 3)", ", period := 0, absent := 'zero'", "period must be .* got 0"),
        ("(0, '1'), (1, 'n/a')", "(0, 1)", "", "actual must be numeric, got VARCHAR"),
    ],
)
def test_bad_input_is_refused_whatever_is_selected(con, sales, forecasts, options, complaint):
    with pytest.raises(duckdb.Error, match=f"ts_backtest: .*{complaint}"):
        backtest(con, sales, forecasts, options, select="1")


@pytest.mark.parametrize(
    ("sale", "complaint"),
    [
        ("'TEA', DATE '2024-01-01'", "no series of the forecasts is in the actuals"),
        ("'tea', 20240101", "holds dates or local times, but the actuals' holds numbers"),
    ],
)
def test_tables_that_do_not_belong_together(con, sale, complaint):
    with pytest.raises(duckdb.Error, match=complaint):
        con.execute(f"""
            WITH sales(sku, day) AS (SELECT {sale}),
            made(sku, day) AS (SELECT 'tea', DATE '2024-01-02')
            FROM ts_backtest(made, sales, sku, day, 1)""").fetchall()
