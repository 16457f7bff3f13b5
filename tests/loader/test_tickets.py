"""Metrics over the same lists share one call, which computes only those that the query names."""

import pytest

import duckmetrics
from duckmetrics.loader import tickets, udf

SOURCE = "FROM (VALUES (1, 2), (4, 1)) t(y, f)"


@pytest.fixture
def computed(monkeypatch):
    calls, score_call = [], udf.score_call

    def recording(kernel, arguments):
        calls.append(kernel.fields)
        return score_call(kernel, arguments)

    monkeypatch.setattr(udf, "score_call", recording)
    monkeypatch.setattr(tickets, "_TICKETS", {})  # other databases' transactions may share numbers
    return calls


def test_only_what_the_query_and_its_views_name(computed):
    con = duckmetrics.connect()
    con.execute(
        f"CREATE VIEW v AS SELECT ts_me(LIST(y), LIST(f)), ts_mae(LIST(y), LIST(f)) {SOURCE}"
    )
    assert con.execute("FROM v").fetchall() == [(1, 2)]
    assert con.execute(f"SELECT ts_mse(LIST(y), LIST(f)) {SOURCE}").fetchall() == [(5,)]
    assert computed == [["ts_mae", "ts_me"], ["ts_mse"]]


def test_a_forgotten_ticket_computes_everything(computed, monkeypatch):
    con = duckmetrics.connect()

    def after_many_other_queries(ticket):
        for transaction in range(tickets.REMEMBERED):
            tickets.take_ticket(-1 - transaction, "ts_mae")
        return tickets.holders(ticket)

    monkeypatch.setattr(udf, "holders", after_many_other_queries)
    assert con.execute(f"SELECT ts_mse(LIST(y), LIST(f)) {SOURCE}").fetchall() == [(5,)]
    assert {"ts_mse", "ts_r2"} <= set(computed[0])


def test_weights_beside_a_metric_that_takes_none():
    query = f"SELECT ts_max_error(LIST(y), LIST(f)), ts_me(LIST(y), LIST(f), LIST(y)) {SOURCE}"
    assert duckmetrics.connect().execute(query).fetchall() == [(3, 2.2)]
