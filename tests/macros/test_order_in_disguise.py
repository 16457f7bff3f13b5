"""However a list is wrapped on its way to a metric, the score is right or the call is refused."""

import random
from collections import Counter

import duckdb

import duckmetrics

# The rows are stored out of order, so a bare list that slips through is wrong on every run.
TABLE = """CREATE TABLE big AS
    SELECT i AS ds, i::DOUBLE AS y FROM range(130000) t(i) ORDER BY hash(i)"""
BARE = ["LIST(y)", "array_agg(y)::DOUBLE[]", "y.list()", "LIST(y) FILTER (y >= 0)[1:]", "gather(y)"]
ORDERED = ["LIST(y ORDER BY ds)", "array_agg(y ORDER BY ds)::DOUBLE[]"]
# Few names, so that a bare list often gets the name that an ordered one has elsewhere.
NAMES = ["a", "b", "y", '"A b"']

# Each takes a query with the one column {old} to a query with the one column {new}.
WRAPPERS = [
    "SELECT {old} AS {new} FROM ({query})",
    "FROM ({query}) SELECT {new}: {old}",
    "SELECT * RENAME ({old} AS {new}) FROM ({query})",
    "SELECT * REPLACE (({query}) AS {new}) FROM (SELECT 1 AS {new})",
    "FROM ({query}) t({new})",
    "WITH c{n} AS ({query}) SELECT {old} {new} FROM c{n}",
    "WITH c{n}({new}) AS MATERIALIZED ({query}) FROM c{n}",
    "SELECT s.field AS {new} FROM (SELECT {{'field': {old}}} AS s FROM ({query}))",
    "SELECT unnest(struct_pack({new} := {old})) FROM ({query})",
    "SELECT COLUMNS(*) AS {new} FROM ({query})",
    "SELECT ({query}) AS {new}",
    "SELECT any_value({old}) AS {new} FROM ({query})",
    "(SELECT LIST(y ORDER BY ds) AS {new} FROM big WHERE false HAVING false) UNION ALL ({query})",
    "SELECT {old} AS {new} FROM (({query}) UNION ALL BY NAME ({query})) LIMIT 1",
    "SELECT {old} /* LIST(y ORDER BY ds) */ AS {new} -- ORDER BY ds) AS a\nFROM ({query})",
    "SELECT {new} FROM (UNPIVOT ({query}) ON {old} INTO NAME k VALUE {new})",
    "CREATE OR REPLACE VIEW v{n} AS SELECT {old} AS {new} FROM ({query}); FROM v{n}",
    "CREATE OR REPLACE VIEW v{n}({new}) AS {query}; FROM v{n}",
    "CREATE OR REPLACE MACRO m{n}() AS TABLE SELECT {old} AS {new} FROM ({query}); FROM m{n}()",
]
DECOYS = ["", " WHERE EXISTS (SELECT LIST(y ORDER BY ds) AS {new} FROM big WHERE ds < 9)"]
CALLS = [
    "SELECT ts_mase([1], [2], 1, history := {new})",
    "SELECT ts_mase_agg(1, 2, 1, history := {new})",
    "SELECT ts_mase({new}, [x + 1 FOR x IN {new}], 1)",
    "SELECT (ts_scale({new}[2:], 1)).absolute",
]


def disguised(con, choose, gathering):
    new = choose(NAMES)
    query = f"SELECT {gathering} AS {new} FROM big WHERE ds < 50"
    for n in range(choose([1, 1, 2, 3])):
        old, new = new, choose(NAMES)
        *created, query = choose(WRAPPERS).format(query=query, old=old, new=new, n=n).split("; ")
        for statement in created:
            con.execute(statement)
    return f"{choose(CALLS)} FROM ({{}}){choose(DECOYS)}".format(query, new=new)


def test_right_or_refused():
    choose, outcomes = random.Random(0).choice, Counter()
    with duckmetrics.connect() as con:
        con.execute(f"{TABLE}; CREATE MACRO gather(x) AS LIST(x)")
        for gathering in (choose(BARE + ORDERED) for _ in range(70)):
            query = disguised(con, choose, gathering)
            try:
                assert set(con.execute(query).fetchall()) == {(1,)}, query
                outcomes["right"] += 1
            except duckdb.ConversionException as error:
                assert "may reorder" in str(error), query
                # The plan, which shows what a macro does, shows an aggregate's own lists as well.
                assert gathering in BARE or "ts_mase_agg" in query, query
                outcomes["refused"] += 1
    assert min(outcomes["right"], outcomes["refused"]) > 8
