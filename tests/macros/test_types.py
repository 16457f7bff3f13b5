"""Numbers of any type are read as DOUBLE, and text is refused."""

import datetime
from decimal import Decimal

import duckdb
import numpy as np
import pytest

import duckmetrics
from duckmetrics.language.parameters import NESTED, PAIRED, Kind
from duckmetrics.metrics import METRICS
from support.forms import assert_scores, each_signature, list_form, spelled
from support.samples import awkward_calls, clean_calls, optional, with_answers

INTEGERS = ["TINYINT", "SMALLINT", "INTEGER", "BIGINT", "HUGEINT"]
NUMBERS = [*INTEGERS, *("U" + name for name in INTEGERS), "FLOAT", "DOUBLE", "BIGNUM"]
NUMBERS += ["DECIMAL(4, 1)", "DECIMAL(18, 3)", "DECIMAL(38, 10)"]
TIMES = ["DATE", "TIMESTAMP", "TIMESTAMPTZ", "TIMESTAMP_S", "TIMESTAMP_MS", "TIMESTAMP_NS"]


def row(con, query):
    [found] = con.execute(query).fetchall()
    return found


@pytest.mark.parametrize("kind", NUMBERS)
def test_numeric_types(con, kind):
    # Both the difference and its square overflow the small types.
    query = f"""SELECT ts_mse([0, 1]::{kind}[], [100, 1]::{kind}[2], weights := [3, 1]::{kind}[]),
        ts_mse_agg(0::{kind}, 100::{kind}),
        ts_crps([0]::{kind}[1], [[100, 100]]::{kind}[2][1]),
        ts_mase([4, 1, 8]::{kind}[], [5, 2, 9]::{kind}[], 1::{kind}, order_by := [2, 1, 3]),
        functional_mse([[0, 1, 3]]::{kind}[3][], [0, 0, 0]::{kind}[], [0, 1, 3]::{kind}[3])"""
    assert row(con, query) == pytest.approx((7500, 10000, 100, 2 / 7, 9))


def test_booleans(con):
    query = """SELECT ts_mae([true, false], [0.75, 0.5], weights := [true, false]),
        ts_mse_agg(true, 0.5), ts_crps([true], [[true, false]]),
        ts_mase([4, 1], [5, 2], 1, order_by := [true, false])"""
    assert row(con, query) == pytest.approx((0.25, 0.25, 0.25, 1 / 3))


@pytest.mark.parametrize("kind", TIMES)
def test_order_by_a_time(con, kind):
    query = f"""SELECT ts_mase(list(y), list(y + 1), 1, order_by := list(ds)),
            ts_mase_agg(y, y + 1, 1, ds)
        FROM (SELECT y, (DATE '1969-12-30' + day)::{kind} AS ds FROM (VALUES {{}}) t(y, day))"""
    assert row(con, query.format("(4, 3), (1, 1), (8, 4), (2, 2)")) == pytest.approx((3 / 7, 3 / 7))
    with pytest.raises(duckdb.Error, match="order_by must not repeat a value, got 1970-01-02"):
        row(con, query.format("(4, 3), (1, 1), (8, 3)"))
    with pytest.raises(duckdb.Error, match="order_by must not hold a missing value"):
        row(con, query.format("(4, 3), (1, NULL), (8, 4)"))


@pytest.mark.parametrize("kind", ["BIGINT", "UBIGINT", "HUGEINT", "UHUGEINT", "DECIMAL(38, 2)"])
def test_order_by_numbers_that_a_double_cannot_tell_apart(con, kind):
    times = [2**62 + step for step in (3, 1, 4, 2)]
    call = f"ts_mase([4, 1, 8, 2], [5, 2, 9, 3], 1, order_by := {times}::{kind}[])"
    assert row(con, f"SELECT {call}") == pytest.approx((3 / 7,))


@each_signature()
def test_text_is_refused_in_every_argument(con, metric):
    [call] = clean_calls(metric, 1, points=2, cells=2, options=optional(metric))
    texts = {name: str(value) for name, value in call.items()}
    for p in metric.parameters:
        depth = (p.kind is not Kind.NUMBER) + (p.kind in NESTED)
        digits = {p.name: f"({call[p.name]})::VARCHAR{'[]' * depth}"}
        with pytest.raises(duckdb.Error, match=f"{metric.name}: {p.name} must be .*, got VARCHAR"):
            row(con, "SELECT " + spelled(metric, texts | digits))
        with pytest.raises(ValueError, match=f"{metric.name}: {p.name} must be numeric, got text"):
            getattr(duckmetrics, metric.name)(**call | {p.name: np.array(call[p.name], str)})


@pytest.mark.parametrize("name", ["ts_mae", "ts_r2", "ts_mqloss", "ts_crps", "ts_msis"])
def test_text_is_refused_in_aggregates(con, name):
    metric = METRICS[name]
    in_lists = (Kind.FORECASTS, Kind.QUANTILES, Kind.DRAWS, Kind.HISTORY)
    texts = {p.name: "[1]" if p.kind in in_lists else "1" for p in metric.parameters}
    for argument, text in texts.items():
        call = spelled(metric, texts | {argument: text.replace("1", "'1'")}, name + "_agg")
        with pytest.raises(duckdb.Error, match=f"{name}_agg: {argument} must be .*, got VARCHAR"):
            row(con, f"SELECT {call}")


@pytest.mark.parametrize(
    "call",
    [
        "ts_mae(1, 2)",
        "ts_mae('[1]', [1])",
        "ts_mae([[1]], [[2]])",
        "ts_mae([DATE '2020-01-01'], [1])",
        "ts_mae([{'a': 1}], [1])",
        "ts_mae_agg([1], [2])",
        "ts_crps([1, 2], [1, 2])",
        "ts_quantile_loss([1], [2], [0.5])",
        "ts_mqloss([1], [2], 0.5)",
        "ts_mase([1, 2], [1, 2], INTERVAL 1 DAY)",
    ],
)
def test_other_wrong_types_are_named(con, call):
    with pytest.raises(duckdb.Error, match=call.split("(")[0] + r": \w+ must be .*, got"):
        row(con, f"SELECT {call}")


@each_signature(lambda metric: metric.goal)
def test_untyped_null_and_empty_lists(con, metric):
    [call] = clean_calls(metric, 1, points=2, cells=2)
    texts = {name: str(value) for name, value in call.items()}
    paired = [p.name for p in metric.parameters if p.required and p.kind in (*PAIRED, Kind.GRID)]
    variants = [dict.fromkeys(paired, "[]"), dict.fromkeys(paired, "[NULL, NULL]")]
    variants[1] |= {"argvals": "[1, 2]"}
    variants += [{name: "NULL"} for name in texts]
    for variant in variants:
        assert row(con, "SELECT " + spelled(metric, texts | variant)) == (None,), variant


@pytest.mark.parametrize(
    "settings",
    [
        {"arrow_large_buffer_size": True},
        {"arrow_output_list_view": True, "arrow_output_version": "1.5"},
        {"arrow_output_list_view": True, "arrow_output_version": "1.5"}
        | {"arrow_large_buffer_size": True, "produce_arrow_string_view": True},
        {"arrow_lossless_conversion": True},
    ],
    ids=["large", "views", "large views", "lossless"],
)
def test_arrow_settings(settings):
    with duckmetrics.connect(config=settings) as con:
        for name in ("ts_mape", "ts_scaled_mqloss", "ts_crps", "functional_mae", "model_metrics"):
            metric = METRICS[name]
            calls, answers = with_answers(metric, awkward_calls(metric, options=optional(metric)))
            assert_scores(list_form(con, metric, calls), answers, calls)
        for times in (
            "[2, -1, 256, 1]::HUGEINT[]",
            "[2, 0, 256, 1]::UHUGEINT[]",
            "[.3, .1, .4, .2]",
        ):
            call = f"ts_mase([4, 1, 8, 2], [5, 2, 9, 3], 1, order_by := {times})"
            assert row(con, f"SELECT {call}") == pytest.approx((3 / 7,))


@pytest.mark.parametrize("dtype", [np.uint8, np.int8, np.int32, np.float16, np.float32, object])
def test_array_dtypes(dtype):
    assert duckmetrics.ts_mse(np.array([0, 1], dtype), np.array([100, 1], dtype)) == 5000


@pytest.mark.parametrize(
    "actual",
    [(1, None, 3), [Decimal(1), None, Decimal(3)], np.ma.array([1, 9, 3], mask=[0, 1, 0])],
    ids=["tuple", "decimals", "masked"],
)
def test_array_missing_values(actual):
    assert duckmetrics.ts_mae(actual, [2, 2, 5]) == 1.5


@pytest.mark.parametrize(
    "time",
    [
        lambda day: np.datetime64(f"2020-01-{day:02}"),
        lambda day: datetime.date(2020, 1, day),
        lambda day: datetime.datetime(2020, 1, day, tzinfo=datetime.UTC),
        lambda day: 2**62 + day,
    ],
    ids=["numpy", "date", "aware", "large integer"],
)
def test_array_order_by(time):
    times = [time(day) for day in (3, 1, 4, 2)]
    assert duckmetrics.ts_mase([4, 1, 8, 2], [5, 2, 9, 3], 1, order_by=times) == pytest.approx(
        3 / 7
    )
