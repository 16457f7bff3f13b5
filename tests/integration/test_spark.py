"""Spark gives the scores of a single machine."""

import datetime as dt
import re
import sys

import pyarrow as pa
import pytest

from duckmetrics import compare, evaluate
from duckmetrics.formula import NULL, Series, count, maximum, mean, metric, where
from support.backtests import DATA, HISTORY, assert_same, replaced, shuffled
from support.commands import CHECKOUT

pytestmark = [
    pytest.mark.integration,
    # PySpark leaves sockets to the garbage collector, and warns about the pandas that it finds.
    pytest.mark.filterwarnings("ignore::ResourceWarning", "ignore::FutureWarning:pyspark"),
]


@pytest.fixture(scope="module")
def spark():
    from pyspark.sql import SparkSession

    settings = {
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.ui.enabled": "false",
        "spark.sql.shuffle.partitions": "2",
        "spark.sql.session.timeZone": "Asia/Tokyo",
        "spark.sql.execution.arrow.maxRecordsPerBatch": "7",  # every series spans batches
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        with SparkSession.builder.master("local[2]").config(map=settings).getOrCreate() as session:
            yield session


def in_spark(spark, table):
    from pyspark.sql.pandas.types import from_arrow_schema

    schema = from_arrow_schema(table.schema, prefer_timestamp_ntz=True)
    return spark.createDataFrame(shuffled(table), schema)


def assert_as_local(spark, data, history=None, call=evaluate, **options):
    options |= {"data": data, "history": history}
    expected = call(**options)
    frames = {k: in_spark(spark, v) for k, v in options.items() if isinstance(v, pa.Table)}
    found = call(**options | frames).toArrow()
    order = [(key, "ascending") for key in found.column_names]
    assert_same(found.sort_by(order), expected.sort_by(order))
    return expected


def test_without_history(spark):
    assert_as_local(spark, DATA, weights="weight")


def test_a_series_with_no_history_and_history_with_no_forecasts(spark):
    others = [replaced(HISTORY[:5], unique_id=[f"other {n}"] * 5) for n in range(20)]
    found = assert_as_local(spark, DATA, pa.concat_tables([HISTORY[30:], *others]), period=3)
    assert found["mase"].null_count == 4
    assert_as_local(spark, DATA, HISTORY[:30])


@pytest.mark.parametrize("kind", [pa.date32(), pa.timestamp("us"), pa.timestamp("us", "UTC")])
def test_dates_and_timestamps(spark, kind):
    def days(column):
        dates = [dt.date(2024, 1, 1 + day) for day in column.to_pylist()]
        return pa.array(dates).cast(kind)

    data = replaced(DATA, ds=days(DATA["ds"]), cutoff=days(DATA["cutoff"]))
    assert_as_local(spark, data, replaced(HISTORY, ds=days(HISTORY["ds"])), metrics="mase")


def test_odd_names_and_keys_of_different_types(spark):
    ids = [10**9 * n for n in range(1, 9)]
    data = {"a.b `c`": ids, "ds": [2] * 8, "y": [1.0] * 8, "ets (0.5)": [3.0] * 8}
    data |= {"ets (0.5)-lo-99.5": [0.0] * 8, "ets (0.5)-hi-99.5": [2.0] * 8, "bucket": [1] * 8}
    history = {"a.b `c`": [float(n) for n in ids] * 2, "ds": [0] * 8 + [1] * 8, "y": range(16)}
    frames = [spark.createDataFrame(pa.table(each)) for each in (data, history)]
    found = evaluate(frames[0], "mase, coverage", series="a.b `c`", history=frames[1])
    assert found.columns == ["a.b `c`", "model", "n", "mase", "coverage_99.5"]
    scored = [tuple(row) for row in found.collect() if row.model == "ets (0.5)"]
    assert sorted(scored) == [(n, "ets (0.5)", 1, 0.25, 1) for n in ids]


def test_one_frame_as_data_and_history_and_no_job_until_an_action(spark):
    rows = spark.range(30_000).selectExpr("id AS ds", "id AS y", "id + 2 AS m")
    spark.sparkContext.setJobGroup("lazy", "")
    scores = evaluate(rows.where("ds >= 20000"), "mase", history=rows)
    jobs = spark.sparkContext.statusTracker().getJobIdsForGroup
    assert not jobs("lazy")
    assert [tuple(row) for row in scores.collect()] == [("m", 10_000, 2)]
    assert jobs("lazy")


@pytest.mark.parametrize("by", [[], ["store", "horizon"]])
def test_pooled(spark, by):
    metrics = "mape, medae, mase, crps, wis, theil_u"
    assert_as_local(spark, DATA, HISTORY, metrics=metrics, by=by)


POINTS = DATA.select(["store", "unique_id", "cutoff", "ds", "y", "weight", "m", "naive"])
LEVELS = {"hierarchy": [[], ["store"], ["unique_id"]], "series": "unique_id"}


@pytest.mark.parametrize("by", [None, "horizon"])
def test_a_hierarchy(spark, by):
    assert_as_local(spark, POINTS, HISTORY, metrics="mae, rmsse", by=by, **LEVELS)


@pytest.mark.parametrize("options", [{"by": "store"}, LEVELS | {"weights": "weight"}])
def test_the_leaderboard(spark, options):
    assert_as_local(spark, POINTS, HISTORY, compare, metric="rmsse", baseline="naive", **options)


def test_a_long_table_with_sparse_actuals(spark):
    # Only series b sells on the last day, which the other series' workers must learn.
    sales = {"id": list("aaaab"), "ds": [0, 1, 3, 5, 6], "y": [2, 4, 6, 3, 1]}
    forecasts = {"id": ["a"] * 6, "ds": [4, 5, 6] * 2, "model": list("mmmnnn")}
    data = pa.table(forecasts | {"forecast": [1, 1, 1, 0, 0, 0]})
    found = assert_as_local(spark, data, actuals=pa.table(sales), absent="zero", metrics="mase")
    assert found["mase"].to_pylist() == pytest.approx([1 / 3, 1 / 4])


def test_a_metric_of_the_users_own(spark):
    @metric
    def shortfall(actual: Series, predicted: Series):
        return where(count() > 0, mean(maximum(actual - predicted, 0)), NULL)

    assert_as_local(spark, POINTS, metrics="shortfall")


def test_unused_columns_of_any_type(spark):
    odd = "INTERVAL 1 MONTH", "make_interval(1, 2, 3, 4)", "array(current_timestamp())"
    rows = spark.range(3).selectExpr(
        "id AS y", "id + 2 AS m", *(f"{x} AS x{n}" for n, x in enumerate(odd))
    )
    assert [tuple(row) for row in evaluate(rows, "mae").collect()] == [("m", 3, 2)]


def test_messages(spark):
    frame = spark.createDataFrame(DATA)
    for data, history in ((frame, HISTORY), (DATA, frame)):
        with pytest.raises(ValueError, match="pass every table as one"):
            evaluate(data, history=history)
    with pytest.raises(ValueError, match="mase needs history="):
        evaluate(frame, "mase")
    others = spark.createDataFrame(replaced(HISTORY[:5], unique_id=["other"] * 5))
    with pytest.raises(Exception, match="no series that was forecast is in the history"):
        evaluate(frame, "mase", history=others).collect()


def test_the_manual(spark, capsys):
    page = (CHECKOUT / "docs/spark.md").read_text(encoding="utf-8")
    code, output = re.findall(r"```(?:python|text)\n(.*?)```", page, re.DOTALL)
    exec(code, {"spark": spark})
    assert capsys.readouterr().out == output
