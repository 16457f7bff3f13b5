"""No score depends on a setting of the session that creates the macros, or that calls them."""

import duckdb
import pytest

import duckmetrics
from duckmetrics.metrics import METRICS
from support.forms import aggregate_form, assert_scores, each_metric, list_form
from support.samples import awkward_calls, optional, with_answers

# Each changes what some SQL means, or how it is run. None hides another's effect.
UNUSUAL = {
    "default_order": "DESC",
    "default_null_order": "NULLS_FIRST",
    "integer_division": True,
    "ieee_floating_point_ops": False,
    "old_implicit_casting": True,
    "default_collation": "nocase.noaccent",
    "TimeZone": "Pacific/Kiritimati",
    "Calendar": "japanese",
    "disable_timestamptz_casts": True,
    "lambda_syntax": "DISABLE_SINGLE_ARROW",
    "preserve_insertion_order": False,
    "preserve_identifier_case": False,
    "scalar_subquery_error_on_multiple_rows": False,
    "arrow_large_buffer_size": True,
    "arrow_lossless_conversion": True,
    "arrow_output_version": "1.5",
    "arrow_output_list_view": True,
    "produce_arrow_string_view": True,
}


def connection(engine, settings):
    con = duckdb.connect()
    known = con.execute("SELECT list(name) FROM duckdb_settings()").fetchone()[0]
    for name in (name for name in settings if name in known):
        con.execute(f"SET {name} = '{settings[name]}'")
    return duckmetrics.install(con, engine=engine)


@pytest.fixture(scope="module")
def unusual(engine):
    return connection(engine, UNUSUAL)


@pytest.fixture(scope="module")
def unoptimized(engine):
    return connection(engine, {}).execute("PRAGMA disable_optimizer")


def assert_both_forms(con, metric):
    options = [name for name in optional(metric) if name != "history"]
    calls, answers = with_answers(metric, awkward_calls(metric, lengths=(4,), options=options))
    assert_scores(list_form(con, metric, calls), answers, calls)
    if metric.family.aggregates:
        assert_scores(aggregate_form(con, metric, calls), answers, calls)


@each_metric()
def test_under_unusual_settings(unusual, metric):
    assert_both_forms(unusual, metric)


@pytest.mark.parametrize("name", ["ts_mae", "ts_mase", "ts_wis", "ts_acf1", "functional_mae"])
def test_without_the_optimizer(unoptimized, name):
    assert_both_forms(unoptimized, METRICS[name])


@pytest.mark.filterwarnings("ignore::duckmetrics.loader.OrderWarning")
def test_a_small_table_is_in_order_without_the_optimizer(unoptimized):
    unoptimized.execute("CREATE TABLE t AS FROM range(9) t(y)")
    query = "SELECT ts_mase(LIST(y), LIST(y + 2), 1) FROM t"
    assert unoptimized.execute(query).fetchall() == [(2,)]


@pytest.mark.parametrize("kind", ["DATE", "TIMESTAMP", "TIMESTAMP_NS", "TIMESTAMPTZ"])
def test_weekdays_are_even_in_any_time_zone(unusual, kind):
    days = "2024-03-07", "2024-03-08", "2024-03-11", "2024-03-12"
    times = ", ".join(f"'{day}{' 00:00:00+00' * kind.endswith('Z')}'::{kind}" for day in days)
    query = f"SELECT ts_mase([1, 2, 3, 4], [2, 3, 4, 5], 1, order_by := [{times}])"
    assert unusual.execute(query).fetchall() == [(1,)]
