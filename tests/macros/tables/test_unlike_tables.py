"""ts_backtest refuses tables that count time in different ways, as `evaluate` does."""

import duckdb
import pandas as pd
import pytest

from support.engines import only_on

pytestmark = only_on("sql")
DAYS = pd.date_range("2024-01-01", "2024-06-30")
MONTHS = pd.date_range("2024-01-01", "2024-06-30", freq="MS")
UNLIKE = {
    "months against days": (MONTHS[3:], DAYS, None, "different steps"),
    "a month in each fold": (MONTHS[3:], DAYS, MONTHS[2:5], "different steps"),
    "weeks against days": (DAYS[91:120:7], DAYS, None, "different steps"),
    "days against months": (DAYS[121:], MONTHS, None, "different steps"),
    "month starts against ends": (MONTHS[3:], MONTHS + pd.offsets.MonthEnd(), None, "other end"),
}


def backtest(con, targets, times, cutoffs=None, options=""):
    with con.cursor() as cursor:
        cursor.register("made", pd.DataFrame({"t": targets, "run": cutoffs}))
        cursor.register("sales", pd.DataFrame({"t": times, "y": range(len(times))}))
        call = f"ts_backtest(made, sales, NULL, t, y, cutoff := run{options})"
        return cursor.execute(f"SELECT actual, horizon FROM {call} ORDER BY t").fetchall()


@pytest.mark.parametrize("absent", ["NULL", "'zero'", "'closed'"])
@pytest.mark.parametrize("case", UNLIKE)
def test_refused_whatever_an_absent_row_is(con, case, absent):
    *tables, cause = UNLIKE[case]
    with pytest.raises(duckdb.Error, match=f"ts_backtest: .*{cause}"):
        backtest(con, *tables, f", absent := {absent}")


def test_step_says_that_forecasts_a_month_apart_are_for_single_days(con):
    found = backtest(con, MONTHS[3:5], DAYS, options=", absent := 'zero', step := '1 day'")
    assert found == [(91, 1), (121, 31)]


@pytest.mark.parametrize("times", [[202411, 202412, 202501], [20240130, 20240131, 20240201]])
def test_dates_written_as_numbers(con, times):
    for absent in ("NULL", "'zero'"):
        with pytest.raises(duckdb.Error, match=f"{times[2]} seems to be a date written as a"):
            backtest(con, times[2:], times, times[1:2], f", absent := {absent}")
    assert backtest(con, times[2:], times, times[1:2], ", absent := 'closed'") == [(2, 1)]
    assert backtest(con, times[1:2], times, times[:1]) == [(1, 1)]
