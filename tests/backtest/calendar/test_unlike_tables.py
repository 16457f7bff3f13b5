"""Forecasts and actuals that do not count time, or write their ids, in the same way."""

import duckdb
import numpy as np
import pandas as pd
import pytest

from duckmetrics import evaluate, install

ABSENT = [None, "missing", "zero", "closed"]


def rows(start, end, freq, **columns):
    return pd.DataFrame({"date": pd.date_range(start, end, freq=freq), **columns})


def scores(data, metric="mae", **keywords):
    return evaluate(data, metric, **keywords).column(metric).to_pylist()


DAYS = rows("2024-01-01", "2024-06-30", "D", y=2)
MONTHS = rows("2024-01-01", "2024-06-30", "MS", y=[62, 58, 62, 60, 62, 60])
BY_MONTH = rows("2024-04-01", "2024-06-30", "MS", ets=[61, 60, 63])  # off by 1, 2 and 3


@pytest.mark.parametrize("absent", ABSENT)
@pytest.mark.parametrize(
    ("forecasts", "actuals", "grain", "mae"),
    [
        (BY_MONTH, DAYS, "month", 2),
        (BY_MONTH.assign(cutoff=BY_MONTH["date"] - pd.Timedelta(1, "D")), DAYS, "month", 2),
        (rows("2024-04-01", "2024-04-22", "W-MON", ets=10), DAYS, "week", 4),
        (rows("2024-05-01", "2024-06-30", "D", ets=3), MONTHS, "month", 30.5),
        (rows("2023", "2023-12", "QS", ets=4), rows("2023", "2024", "MS", y=1), "quarter", 1),
    ],
)
def test_rows_of_two_lengths_meet_only_in_their_sums(forecasts, actuals, grain, mae, absent):
    with pytest.raises(ValueError, match=r"have a step of 1 .* with grain="):
        scores(forecasts, actuals=actuals, absent=absent)
    assert scores(forecasts, actuals=actuals, absent=absent, grain=grain, by=[]) == [mae]


def test_step_says_that_forecasts_a_month_apart_are_for_single_days():
    assert scores(BY_MONTH.assign(ets=3), actuals=DAYS, step="1 day") == [1]
    with pytest.raises(ValueError, match="step of 1 month"):
        scores(BY_MONTH[:1], actuals=DAYS, step="1 month", absent="zero")


def test_step_says_that_sales_a_week_apart_are_for_single_days():
    mondays = rows("2024-04-01", "2024-04-29", "W-MON", y=7)
    week = rows("2024-04-22", "2024-04-28", "D", ets=0)
    assert scores(week, actuals=mondays, absent="zero", step="1 day") == [1]


@pytest.mark.parametrize("absent", ABSENT)
def test_months_that_are_dated_by_their_other_end_are_not_absent(absent):
    ends = MONTHS.assign(date=MONTHS["date"] + pd.offsets.MonthEnd(0))
    with pytest.raises(ValueError, match=r"2024-04-01 has no actual, but .* at 2024-03-31"):
        scores(BY_MONTH, actuals=ends, absent=absent)
    assert scores(BY_MONTH, actuals=ends, absent=absent, grain="month") == [2]


def test_days_that_start_an_hour_apart_are_not_absent():
    later = DAYS.assign(date=DAYS["date"] + pd.Timedelta(1, "h"))
    with pytest.raises(ValueError, match="there is one at 2024-05-01 01:00"):
        scores(rows("2024-05-01", "2024-05-03", "D", ets=2), actuals=later, absent="zero")


def test_weeks_that_end_on_saturday_do_not_meet_the_sum_of_monday_to_sunday():
    with pytest.raises(
        ValueError, match="1 week at 2024-04-06 in the data neither starts nor ends"
    ):
        scores(rows("2024-04-01", "2024-04-30", "W-SAT", ets=14), actuals=DAYS, grain="week")


@pytest.mark.parametrize("zone", ["Europe/London", "Asia/Kolkata", "America/Lima"])
def test_hours_written_with_an_offset_are_not_summed_by_the_months_of_utc(tmp_path, zone):
    hours = pd.date_range("2024-02-01", "2024-04-30 23:00", freq="h", tz=zone)
    pd.DataFrame({"ds": hours, "y": 0, "ets": 1}).to_csv(file := tmp_path / "a.csv", index=False)
    for data in (file, pd.read_csv(file)):
        with pytest.raises(ValueError, match="has an offset but no zone to sum its dates in"):
            evaluate(data, grain="month")
        assert scores(data) == [1]
    with duckdb.connect() as con:
        con.execute("SET TimeZone = ?", [zone])
        march = 743 if zone == "Europe/London" else 744
        assert scores(file, grain="month", by="ds", con=con) == [696, march, 720]


def test_midnights_in_utc_may_belong_to_the_next_day_only_if_they_are_late(tmp_path):
    days = pd.date_range("2024-02-01", "2024-02-29", tz="America/Lima")
    pd.DataFrame({"ds": days, "y": 0, "ets": 1}).to_csv(file := tmp_path / "a.csv", index=False)
    assert scores(file, grain="month") == [29]
    late = rows("2024-01-31 23:00Z", "2024-02-28 23:00Z", "D", y=0, ets=1)
    with pytest.raises(ValueError, match="midnight in another zone"):
        evaluate(late, grain="month")


@pytest.mark.parametrize("zone", ["Asia/Tokyo", "Europe/London"])
def test_the_weekends_of_weekdays_that_lost_their_zone_are_not_filled(zone):
    days = pd.bdate_range("2024-10-01", "2024-11-15", tz=zone)
    sales = pd.DataFrame({"ds": days, "y": range(len(days))})
    made = sales[-3:].assign(ets=sales["y"] + 2)
    assert scores(made, "mase", history=sales, absent="zero") == [2]
    made, sales = (each.assign(ds=each["ds"].dt.tz_convert("UTC")) for each in (made, sales))
    with pytest.raises(ValueError, match=r"absent= needs each row's date.* in another zone"):
        scores(made, "mase", history=sales, absent="zero")


def test_a_local_midnight_is_not_summed_into_the_day_before(tmp_path):
    days = pd.date_range("2024-03-01", "2024-04-30", tz="Europe/Berlin")
    pd.DataFrame({"date": days, "y": 0, "ets": days.month}).to_csv(tmp_path / "f.csv", index=False)
    with pytest.raises(ValueError, match="offset but no zone"):
        scores(tmp_path / "f.csv", grain="month")
    con = duckdb.connect()
    con.execute("SET TimeZone = 'Europe/Berlin'")
    assert scores(tmp_path / "f.csv", grain="month", by="date", con=con) == [31 * 3, 30 * 4]


def test_no_horizon_is_counted_from_a_zoned_cutoff_to_a_local_time():
    data = rows("2024-04-08", "2024-04-09", "D", y=1, ets=2)
    data["run_date"] = pd.Timestamp("2024-04-01 06:30", tz="UTC")
    assert scores(data) == [1]
    with pytest.raises(ValueError, match="'run_date' holds times with a time zone: convert"):
        scores(data, by="horizon")


@pytest.mark.parametrize(
    "times",
    [
        [202411, 202412, 202501, 202502],
        [202451, 202452, 202501, 202502],
        [20240130, 20240131, 20240201, 20240202],
    ],
)
def test_dates_written_as_numbers_are_not_counted_as_numbers(times):
    data = pd.DataFrame({"ds": times, "y": [1, 3, 5, 7], "ets": 6})
    for table, metric, keywords in [
        (data, "mae", {"by": "horizon"}),
        (data, "theil_u", {"absent": "zero"}),
        (data[3:], "mase", {"history": data, "absent": "zero"}),
    ]:
        with pytest.raises(ValueError, match="'ds' seems to hold dates written as numbers"):
            scores(table, metric, **keywords)
    assert scores(data[2:], by="horizon") == [1, 1]
    assert scores(data[3:], "mase", history=data, absent="closed") == [0.5]
    horizons = evaluate(data, "mae", by="horizon", step=1).column("horizon").to_pylist()
    assert horizons == [time - times[0] + 1 for time in times]


def test_an_id_that_lost_its_leading_zero_meets_no_zeros():
    data = {"sku": ["01", "12"], "ds": [1, 1], "ets": [4, 4]}
    actuals = {"sku": [1, 12], "ds": [1, 1], "y": [5, 6]}
    with pytest.raises(ValueError, match="sku is the text '01' in one table and the number 1"):
        scores(data, actuals=actuals, absent="zero")
    assert scores(data | {"sku": ["03", "12"]}, actuals=actuals, absent="zero") == [4, 2]


def test_forecast_date_beside_another_date_is_not_joined_as_the_time():
    data = rows("2024-05-01", "2024-05-01", "D", ets=3).rename(columns={"date": "due"})
    data["forecast_date"] = pd.Timestamp("2024-04-01")
    with pytest.raises(ValueError, match=r"'forecast_date' is the cutoff if 'due' .* time="):
        scores(data, actuals=DAYS)
    assert scores(data, actuals=DAYS, time="due") == [1]


@pytest.mark.parametrize("freq", ["D", "W-MON", "MS", "ME"])
def test_local_midnights_in_utc_keep_their_horizons_when_the_clocks_change(freq):
    times = pd.date_range("2023-01-01", "2024-12-31", freq=freq, tz="Europe/Berlin")
    times = times.tz_convert("UTC")
    folds = (pd.DataFrame({"cutoff": times[:-h], "date": times[h:], "ets": h}) for h in (1, 2))
    assert scores(pd.concat(folds).assign(y=0), by="horizon") == [1, 2]


@pytest.mark.parametrize("ahead", [1, 2, 3])
def test_a_long_period_of_a_4_4_5_calendar_is_one_step_from_the_cutoff(ahead):
    times = pd.Timestamp("2024-01-06") + pd.to_timedelta(np.cumsum([28, 28, 35] * 4), "D")
    actuals = pd.DataFrame({"sku": "tea", "date": times, "y": 0})
    folds = [("tea", times[c], times[c + h], h) for c in range(4, 9) for h in range(1, ahead + 1)]
    forecasts = pd.DataFrame(folds, columns=["sku", "cutoff", "date", "ets"])
    assert scores(forecasts, actuals=actuals, by="horizon") == list(range(1, ahead + 1))
    install(con := duckdb.connect())
    con.execute("CREATE TABLE f AS FROM forecasts; CREATE TABLE a AS FROM actuals")
    in_sql = "ts_backtest(f, a, series := sku, target := date, actual := y, cutoff := cutoff)"
    assert con.sql(f"SELECT bool_and(horizon = ets) FROM {in_sql}").fetchall() == [(True,)]


def test_no_horizon_is_counted_from_a_cutoff_that_cannot_be_read():
    data = rows("2024-04-01", "2024-04-02", "D", y=1, ets=2)
    with pytest.raises(ValueError, match="day cannot be told from the month"):
        scores(data.assign(cutoff="01/02/2024"), by="horizon")
    assert scores(data.assign(cutoff="2024 plan"), by="horizon") == [1, 1]


def test_a_part_period_does_not_meet_the_actual_of_the_whole():
    days = [rows(start, "2024-06-30", "D", sku=start, ets=3) for start in ("2024-05", "2024-05-20")]
    months = pd.concat(MONTHS.assign(sku=sku) for sku in ("2024-05", "2024-05-20"))
    assert scores(pd.concat(days), actuals=months, grain="month", hierarchy=[[]]) == [2 * 30]


def test_months_of_a_part_quarter_are_left_out_and_not_absent():
    months = MONTHS[1:]
    forecasts = months[["date"]].assign(ets=60)
    assert scores(forecasts, actuals=months, grain="quarter") == [2]


def test_a_fiscal_year_does_not_meet_the_sum_of_a_calendar_year():
    years, days = rows("2021", "2023", "YS-APR", ets=1), rows("2021", "2024", "D", y=1)
    with pytest.raises(ValueError, match="1 year at 2021-04-01 in the data neither starts nor"):
        scores(years, actuals=days, grain="year")


@pytest.mark.parametrize("absent", ABSENT)
def test_a_day_does_not_meet_its_first_hour(absent):
    hours = rows("2024-05-01", "2024-05-05", "h", y=1)
    with pytest.raises(ValueError, match=r"step of 1 day, .* one of 1 hour"):
        scores(rows("2024-05-01", "2024-05-04", "D", ets=24), actuals=hours, absent=absent)
    with pytest.raises(ValueError, match=r"step of 1 hour, .* one of 1 day"):
        scores(hours.rename(columns={"y": "ets"}), actuals=DAYS, absent=absent)


@pytest.mark.parametrize("absent", ABSENT)
def test_a_few_chosen_horizons_are_no_other_step(absent):
    assert scores(MONTHS.iloc[[0, 2, 5], :1].assign(ets=59), actuals=MONTHS, absent=absent) == [
        7 / 3
    ]
    assert scores(DAYS.iloc[[7, 14, 28], :1].assign(ets=3), actuals=DAYS, absent=absent) == [1]
