"""A bare LIST never gives a scrambled score, and the safe spellings are left alone."""

import re
import warnings

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import duckmetrics
from duckmetrics.loader import OrderWarning
from support.engines import only_on

# y rises by 1 a row and every forecast is 1 too high, so MASE is 1/7 in order and less out of it.
RIGHT = pytest.approx(1 / 7)
ROWS = "SELECT i AS ds, i // 20 AS id, i::DOUBLE AS y, i + 1.0::DOUBLE AS f FROM range({}) t(i)"
BARE = "ts_mase(LIST(y), LIST(f), 7)"
NAMED = "ts_mase(ys, fs, 7)"
ORDERED = "LIST(y ORDER BY ds) AS ys, LIST(f ORDER BY ds) AS fs"
LISTS = "LIST(y) AS ys, LIST(f) AS fs"
PAST = "SELECT LIST(y ORDER BY ds)::DOUBLE[] AS history FROM 'rows.parquet' WHERE ds < 99"
RECIPE = f"""WITH history AS ({PAST}), future AS (SELECT {LISTS} FROM frame WHERE ds < 9)
    SELECT round(ts_mase(ys, fs, 7, history := history), 13) AS m FROM future, history"""
STATEMENTS = [
    "{}",
    '/* {{"from": 1}} */ CREATE OR REPLACE TABLE "a select" AS (\n-- with\n{}\n); FROM "a select"',
    "CREATE OR REPLACE TABLE kept (m DOUBLE); INSERT INTO kept (m) {}; FROM kept",
    "SET VARIABLE m = ({}); SELECT getvariable('m')",
    "PREPARE prepared AS {}; EXECUTE prepared",
]
IBIS = 'ARRAY_AGG("{0}" {1}) FILTER(WHERE "{0}" IS NOT NULL)'
ADVICE = "ts_mase.*may reorder.*ORDER BY ds"


@pytest.fixture(scope="module")
def db(engine, tmp_path_factory):
    parquet = tmp_path_factory.mktemp("guard") / "rows.parquet"
    with duckmetrics.connect(engine=engine, config={"threads": 4}) as con:
        con.execute(f"""
            CREATE TABLE small AS {ROWS.format(60)};
            CREATE TABLE full_group AS {ROWS.format(122_880)};
            CREATE TABLE big AS {ROWS.format(130_000)};
            CREATE TABLE "Small (é)'s table" AS FROM small;
            CREATE TABLE "small big" AS FROM big;
            CREATE SCHEMA other; CREATE TABLE other.twin AS FROM big;
            CREATE TABLE twin AS FROM small;
            CREATE TABLE stored AS SELECT id, {ORDERED} FROM small GROUP BY id;
            CREATE VIEW small_view AS FROM small; CREATE VIEW small_view_2 AS FROM small_view;
            CREATE VIEW big_view AS FROM big; CREATE VIEW big_view_2 AS FROM big_view;
            CREATE VIEW small_score AS SELECT {BARE} FROM small GROUP BY id;
            CREATE VIEW big_score AS SELECT {BARE} FROM big;
            CREATE VIEW big_lists AS SELECT {LISTS} FROM big;
            CREATE VIEW "big lists"(a, b) AS SELECT LIST(y), LIST(f) FROM big;
            CREATE VIEW grouped AS SELECT ds, sum(y) AS y, sum(f) AS f FROM small GROUP BY ds;
            CREATE MACRO big_rows() AS TABLE FROM big;
            CREATE MACRO wrapped(y, f) AS {BARE};
            CREATE MACRO gather(x) AS LIST(x); CREATE MACRO doubled(x) AS 2 * x;
            CREATE MACRO big_lists() AS TABLE FROM big_lists;
            COPY stored TO '{parquet.parent}/lists.parquet';
            COPY big TO '{parquet}'; SET file_search_path = '{parquet.parent}'""")
        steps = np.arange(130_000.0)
        con.register("frame", pd.DataFrame({"ds": steps, "y": steps, "f": steps + 1}))
        con.register("list_frame", con.table("stored").df())
        con.execute(f"CREATE TEMP VIEW recipe AS {RECIPE}")
        yield con


# The engines share the guard's SQL, and pure SQL takes longer to plan.
on_one_engine = only_on("numpy")


def on_2(call):
    old = duckdb.__version__ < "2"
    return pytest.param(call, marks=pytest.mark.skipif(old, reason="1.x hides how this is spelled"))


def run(action):
    """The distinct scores, and how many warnings came with them."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        rows = action().fetchall()
    assert all(w.category is OrderWarning and "ts_mase_agg" in str(w.message) for w in caught)
    return list({round(row[0], 12) for row in rows}), len(caught)


@pytest.fixture
def accepted(engine):
    """Right, with one warning. Pure SQL prints nothing."""
    return [RIGHT], int(engine == "numpy")


@pytest.mark.parametrize(
    "query",
    [
        f"SELECT {BARE} FROM small",
        f"SELECT {BARE} FROM full_group",
        f"SELECT {BARE} FROM full_group GROUP BY id",
        f"SELECT {BARE} FROM (FROM full_group ORDER BY ds)",
        f"SELECT {BARE}, ts_rmsse(LIST(y), LIST(f), 7) FROM small GROUP BY id ORDER BY id, 1",
        f"FROM memory.main.small AS s SELECT round({BARE}, 13), count(DISTINCT id)",
        f"SELECT {BARE} FROM small WHERE id IN (2, 1, 0, 7, 8, 9) AND y IS DISTINCT FROM -1",
        f"SELECT {BARE}, max(extract(year FROM DATE '2020-01-01')) FROM small",
        "SELECT ts_mase(array_agg(s.y)::DOUBLE[], s.f.list(), 7) FROM small s",
        "SELECT ts_mase([1], [2], 7, history := LIST(y)) FROM small",
        f"SELECT ts_mase_agg(1, 2, 7, history := ys) FROM (SELECT {LISTS} FROM small)",
        f"""SELECT {BARE} FROM "Small (é)'s table" s""",
        f"SELECT {BARE}, 'it''s FROM big', $$ JOIN $$ /* JOIN ( */ FROM -- big's\n small",
        f"SELECT {BARE} FROM small_view_2",
        "FROM small_score",
        f"SELECT {BARE} FROM (FROM full_group ORDER BY ds) GROUP BY id",
        f"WITH a AS (FROM small), b AS (SELECT y, f FROM a) SELECT {BARE}, 1 FROM b",
        f"SELECT avg(m) FROM (SELECT id, {BARE} AS m FROM small GROUP BY id) GROUP BY id",
        f"SELECT {NAMED} FROM (SELECT {LISTS} FROM small GROUP BY id)",
        f"SELECT {BARE} FROM ({ROWS.format(60)})",
        "SELECT ts_mase(LIST(y), LIST(f), 1) FROM (VALUES (0, 1), (7, 8)) t(y, f)",
        f"SELECT count(*) FROM big; SELECT {BARE} FROM small;",
        f"PREPARE on_small AS SELECT {BARE} FROM small WHERE id = $1; EXECUTE on_small(1)",
        f"CREATE OR REPLACE TABLE result AS SELECT {BARE} FROM small; FROM result",
    ],
)
def test_small_table_is_scored_with_one_warning(db, accepted, query):
    assert run(lambda: db.execute(query)) == accepted


@on_one_engine
@pytest.mark.parametrize(
    "source",
    [
        "big",
        "big WHERE ds BETWEEN 122870 AND 122890",
        "(FROM big ORDER BY ds)",
        "big AS small",
        "/* FROM small */ big -- FROM small",
        "big WHERE '--' <> e'\\' FROM small'",
        '"small big"',
        "other.twin",
        "'rows.parquet'",
        "read_parquet('rows.parquet')",
        "frame",
        "big_view_2",
        "big_rows()",
        "query_table('big')",
        f"({ROWS.format(130_000)})",
        "small JOIN (SELECT ds FROM small) USING (ds)",
        "small, range(1)",
        "(FROM small) s, (SELECT 1)",
        "small WHERE ds IN (SELECT ds FROM small)",
        "small s WHERE y <= (SELECT max(y) FROM small WHERE id = s.id)",
        "(FROM small UNION FROM small)",
        "(SELECT DISTINCT * FROM small)",
        "(SELECT ds, sum(y) AS y, sum(f) AS f FROM small GROUP BY ds)",
        "(SELECT sum(y) AS y, sum(f) AS f FROM (FROM small) GROUP BY ds)",
        "(SELECT list_sum(LIST(y)) AS y, sum(f) AS f FROM small GROUP BY ds)",
        "grouped",
        "(SELECT unnest(range(9)) AS y, f FROM small ORDER BY ds, y)",
        "small GROUP BY ROLLUP (id, id + 1)",
        "(SELECT y, round(max(f) OVER (PARTITION BY ds)) AS f FROM small)",
        "small USING SAMPLE 30",
        "(WITH small AS (FROM big) FROM small)",
        "(WITH frame AS (FROM frame) FROM frame)",
    ],
)
def test_rows_that_may_be_reordered_are_refused(db, source):
    with pytest.raises(duckdb.Error, match=ADVICE):
        db.execute(f"SELECT {BARE} FROM {source}").fetchall()


@pytest.mark.parametrize(
    "query",
    [
        "FROM big_score",
        "SELECT wrapped(y, f) FROM big",
        "SELECT anofox_fcst_ts_mase(LIST(y), LIST(f), 7) FROM big",
        "SELECT ts_mase(array_agg(y) FILTER (y > 0)[2:], LIST(f) FILTER (y > 0)[2:], 7) FROM big",
        "SELECT ts_mase([1], [2], 7, history := LIST(y)) FROM big",
        "SELECT ts_mase(LIST(ds)::DOUBLE[], LIST(f), 7) FROM big",
        f"SELECT CASE WHEN count(*) > 7 THEN {BARE} END FROM big",
        f"SELECT 1 FROM big HAVING {BARE} < 1",
        "SELECT ts_mase([1], [2], 7, history := (SELECT LIST(y) FROM big))",
        "SELECT ts_mase([1], [2], 7, history := ARRAY(SELECT y FROM big))",
        "SELECT ts_mase([1], [2], 7, history := h) FROM (SELECT (SELECT LIST(y)"
        " FROM big) h FROM small)",
        f"SELECT {NAMED} FROM big_lists",
        'SELECT ts_mase(a, b, 7) FROM "big lists"',
        f"SELECT {LISTS}, {NAMED} FROM big",
        f"WITH l AS (SELECT {LISTS} FROM big) SELECT ts_mase(l.ys, l.fs, 7) FROM l",
        f"SELECT {NAMED} FROM (SELECT LIST(y) ys, LIST(f) fs FROM big)",
        f"SELECT {NAMED} FROM (SELECT ys: LIST(y), fs: LIST(f) FROM big)",
        f"SELECT {NAMED} FROM (FROM big SELECT LIST(f)::DOUBLE[] fs, LIST(y)::DOUBLE[] ys)",
        f"SELECT {NAMED} FROM (SELECT coalesce(LIST(abs(y)), []) AS ys, LIST(f) AS fs FROM big)",
        f"SELECT {NAMED} FROM (SELECT LIST(y), LIST(f) FROM big) t(ys, fs)",
        f"WITH l(ys, fs) AS (SELECT LIST(y), LIST(f) FROM big) SELECT {NAMED} FROM l",
        "SELECT ts_mase(b, b, 7) FROM (SELECT a[2:] AS b FROM (SELECT ys a FROM big_lists))",
        'SELECT ts_mase("My y", "My y", 7) FROM (SELECT LIST(y) AS "My y" FROM big)',
        "SELECT ts_mase(s.y, s.f, 7) FROM (SELECT {y: LIST(y), f: LIST(f)} AS s FROM big)",
        "SELECT ts_mase(LIST(y) OVER (PARTITION BY id), LIST(f) OVER (PARTITION BY id), 7)"
        " FROM small",
        "SELECT ts_mase(LIST(y) OVER w, LIST(f) OVER w, 7)"
        " FROM small WINDOW w AS (PARTITION BY id)",
        f"SELECT {NAMED} FROM (SELECT LIST(y) OVER () AS ys, LIST(f) OVER () AS fs FROM small)",
        f"SELECT {NAMED} FROM (SELECT LIST(y) OVER w AS ys, ys AS fs FROM small WINDOW w AS ())",
        f"SELECT count(*) FROM small; SELECT {BARE} FROM big",
        f"PREPARE on_big AS SELECT {NAMED} FROM big_lists; EXECUTE on_big",
        f"SELECT {NAMED} FROM big_lists()",
        f"SELECT {NAMED} FROM query('FROM big_' || 'lists')",
        f"SELECT {NAMED} FROM (SELECT gather(y) AS ys, gather(f) AS fs FROM big)",
        f"SELECT {NAMED} FROM (SELECT gather(y) AS ys, gather(f) AS fs FROM frame)",
        f"SELECT {NAMED} FROM (SELECT LIST(y ORDER BY ds) AS ys, LIST(f) AS fs FROM big)",
        f"SELECT {NAMED} FROM (SELECT {ORDERED} FROM big UNION SELECT LIST(y), LIST(f) FROM big)",
        "SELECT ts_mase(y, f, 7) FROM (SELECT LIST(COLUMNS(['y', 'f'])) FROM big)",
        "SELECT ts_mase(a, a, 7) FROM (PIVOT (SELECT 'a' AS k, y FROM big) ON k USING LIST(y))",
        "SELECT ts_mase_agg(y, f, 7, history := ys) FROM small, big_lists",
        f"UPDATE twin SET y = (SELECT {NAMED} FROM big_lists)",
        f"CREATE TABLE never AS SELECT {BARE} FROM big",
    ],
)
@on_one_engine
def test_bare_list_is_found_however_it_arrives(db, query):
    with pytest.raises(duckdb.Error, match=ADVICE):
        db.execute(query).fetchall()


WINDOW = "(PARTITION BY abs(id) ORDER BY ds ROWS BETWEEN 9 PRECEDING AND 9 FOLLOWING)"


@pytest.mark.parametrize(
    "query",
    [
        "SELECT ts_mase(LIST(y ORDER BY ds), LIST(f ORDER BY ds), 7) FROM frame",
        "SELECT ts_mase(LIST(ds ORDER BY y)::DOUBLE[], LIST(f ORDER BY y), 7) FROM small",
        "SELECT ts_mase(LIST(y ORDER BY y), LIST(f ORDER BY y), 7) FROM big",
        "SELECT ts_mase(LIST(y), LIST(f), 7, order_by := LIST(ds)) FROM 'rows.parquet'",
        "SELECT ts_mase_agg(y, f, 7, ds) FROM big JOIN small USING (ds, y, f)",
        "SELECT ts_mase(LIST(y ORDER BY ds), LIST(f ORDER BY ds), 7), LIST(f) AS y FROM small",
        "SELECT ts_mase([1], [2], 7, history := LIST(y), order_by := LIST(ds)) FROM big",
        "SELECT ts_mase(LIST(y), LIST(f), 7, history := (SELECT LIST(y ORDER BY ds)"
        " FROM small)) FROM big",
        "SELECT ts_mase([1], [2], 7, history := ARRAY(SELECT y FROM small ORDER BY ds))",
        "SELECT ts_mase_agg(y, f, 7, history := ys) FROM big JOIN stored USING (id) GROUP BY id",
        "SELECT ts_mase(LIST(y), LIST(f), LIST(y + 7)) FROM big",
        "SELECT ts_mase([0, 7], [1, 8], 1), ts_mae(LIST(y), LIST(f)) FROM big",
        f"SELECT {NAMED} FROM stored",
        f"SELECT {NAMED} FROM (SELECT {ORDERED}, LIST(y) AS unused FROM small)",
        f"SELECT {NAMED} FROM (SELECT LIST(y) AS y, {ORDERED} FROM small)",
        f"SELECT ts_mase(ys, fs, 7, order_by := t) FROM (SELECT {LISTS}, LIST(ds) AS t FROM big)",
        *(each.format(RECIPE) for each in STATEMENTS),
        f"({RECIPE}) UNION ALL ({RECIPE})",
        "FROM recipe",
        "SELECT ts_mase_agg(y, f, 7, history := (SELECT ys FROM stored WHERE id = s.id))"
        " FROM small s GROUP BY id",
        "SELECT (SELECT ts_mase(ys, fs, 7)) FROM stored",
        f"SELECT {NAMED} FROM 'lists.parquet'",
        f"SELECT {NAMED}, lag(id) OVER (ORDER BY id), if(id > 0, 1, 2) FROM list_frame",
        f"SELECT {NAMED} FROM read_parquet('lists.parquet')",
        f"SELECT {NAMED} FROM query_table('stored')",
        f"SELECT {NAMED}, doubled(id) FROM stored",
        'SELECT ts_mase("My y", "My y".list_transform(lambda x: x + 1), 7)'
        ' FROM (SELECT LIST(y ORDER BY ds) AS "My y" FROM small)',
        f"SELECT ts_mase(LIST(y), LIST(f), 7, history := any_value(history)) FROM small, ({PAST})",
        f"SELECT ts_mase(LIST(y) OVER {WINDOW}, LIST(f) OVER {WINDOW}, 7),"
        " count(*) OVER () FROM small",
        f"SELECT ts_mase(LIST(y) OVER w, LIST(f) OVER w, 7) FROM small WINDOW w AS {WINDOW}",
        f"SELECT {NAMED} FROM (SELECT LIST(y) OVER w ys, LIST(f) OVER w fs"
        f" FROM small WINDOW w AS {WINDOW})",
        f"SELECT {NAMED}, 'LIST(y) AS ys' FROM stored -- LIST(y) AS ys",
    ],
)
@on_one_engine
def test_safe_spelling_is_neither_refused_nor_warned_about(db, query):
    assert run(lambda: db.execute(query)) == ([RIGHT], 0)


@pytest.mark.parametrize(
    "call",
    [
        "ts_mae(LIST(y ORDER BY ds), LIST(f))",
        "ts_mae(LIST(y), LIST(f), weights := LIST(id ORDER BY ds))",
        "ts_mase(LIST(y), LIST(f ORDER BY ds), 7)",
        "ts_mase(LIST(y ORDER BY ds), LIST(f ORDER BY ds), 7, order_by := LIST(ds))",
        on_2("ts_mase(LIST(y), LIST(f), 7, order_by := LIST(ds ORDER BY ds))"),
        "ts_mqloss(LIST(y ORDER BY ds), [LIST(f ORDER BY ds), LIST(f)], [0.1, 0.9])",
        "ts_wis{0}, ts_wql{0}".format("(LIST(y), [LIST(f), LIST(f ORDER BY ds)], [0.1, 0.9])"),
        "functional_mae([LIST(y ORDER BY ds)], [LIST(f)], LIST(ds ORDER BY ds))",
    ],
)
def test_lists_of_which_only_some_are_ordered_are_refused(db, call):
    with pytest.raises(duckdb.Error, match="pair up"):
        db.execute(f"SELECT {call} FROM small").fetchall()


@pytest.mark.parametrize(
    "call",
    [
        "ts_msse(LIST(y), LIST(f), 7)",
        "ts_rmsse(LIST(y), LIST(f), 7)",
        "ts_msis(LIST(y), LIST(y), LIST(f), 0.9, 7)",
        "ts_scaled_mqloss(LIST(y), LIST(f), [0.5], 7)",
        "ts_scale(LIST(y), 7)",
        "ts_acf1(LIST(y), LIST(f))",
        "ts_dm(LIST(y), LIST(f), LIST(ds))",
    ],
)
def test_every_metric_with_a_lag_is_guarded(db, call):
    with pytest.raises(duckdb.Error, match="may reorder"):
        db.execute(f"SELECT {call} FROM big").fetchall()


@pytest.mark.parametrize(
    ("call", "problem"),
    [
        ("ts_mae(LIST(DISTINCT y), LIST(DISTINCT f))", "leave out DISTINCT"),
        ("ts_mae(LIST(y ORDER BY ds), LIST(f ORDER BY ds DESC))", "not gathered alike"),
        ("ts_mae(LIST(y ORDER BY id, ds), LIST(f ORDER BY id))", "not gathered alike"),
        ("ts_mae(LIST(y) FILTER (id = 0), LIST(f) FILTER (id = 1))", "not gathered alike"),
        ("ts_mae(LIST(y), LIST(f) FILTER (y >= 0))", "not gathered alike"),
        (f"ts_mae({IBIS.format('y', '')}, {IBIS.format('f', '')})", "include_null=True"),
        (f"ts_mae({', '.join(IBIS.format(x, 'ORDER BY ds') for x in 'yf')})", "include_null=True"),
        ("functional_mae(LIST(y), LIST(f), range(60))", "made elsewhere"),
        ("ts_mae(LIST(y), (SELECT LIST(f) FROM small))", "made elsewhere"),
        ("ts_mqloss(LIST(y), LIST(f), LIST(0.5))", r"ts_quantile_loss_agg\(y, f, q\)"),
        ("ts_wis(LIST(y), LIST([f, f]), [0.1, 0.9])", "a list for each level"),
    ],
)
@on_one_engine
def test_lists_that_may_not_pair_up_are_refused(db, call, problem):
    with pytest.raises(duckdb.Error, match=problem):
        db.execute(f"SELECT {call} FROM small").fetchall()


@pytest.mark.parametrize(
    "call",
    [
        "ts_mae(LIST(y) FILTER (abs(id) > 0), array_agg(f) FILTER (abs(id) > 0)::FLOAT[])",
        "ts_mae(LIST(y ORDER BY ds) FILTER (ds < 58), LIST(y ORDER BY ds) FILTER (ds % 59 > 0))",
        "ts_mae(LIST(y ORDER BY ds), range(1, 61))",
        "ts_mae(LIST(y ORDER BY y), LIST(f ORDER BY y))",
        "ts_wis(LIST(y), [LIST(f), LIST(f)], [0.1, 0.9])",
        "ts_wis([0], LIST([1]), LIST(ds / 60 + 1 / 120))",
        "functional_mae(LIST([y, y]), LIST([f, f]), [0, 1])",
    ],
)
@on_one_engine
def test_lists_that_pair_up_are_scored(db, call):
    assert db.execute(f"SELECT {call} FROM small").fetchall() == [(pytest.approx(1),)]


def test_the_advice_is_in_the_callers_names_and_runs(db):
    query = 'SELECT {} FROM (SELECT ds, y AS "units sold", f AS plan FROM big)'
    with pytest.raises(duckdb.Error) as refusal:
        db.execute(query.format('ts_rmsse(LIST("units sold"), LIST(abs(plan)), 7)')).fetchall()
    advice = re.search("write (.*) or (.*), or give", str(refusal.value)).groups()
    assert advice[0] == 'ts_rmsse_agg("units sold", abs(plan), 7, order_by := ds)'
    assert db.execute(query.format(", ".join(advice))).fetchall() == [(RIGHT, RIGHT)]
    with pytest.raises(duckdb.Error, match=r"history := LIST\(plan ORDER BY ds\)"):
        db.execute(query.format("ts_mase([1], [2], 7, history := LIST(plan))")).fetchall()


def test_a_copy_to_a_file_is_judged_as_its_query_is(db, tmp_path):
    db.execute(f"COPY ({RECIPE}) TO '{tmp_path}/m.csv' (HEADER true)")
    assert db.execute(f"FROM '{tmp_path}/m.csv'").fetchall() == [(RIGHT,)]
    with pytest.raises(duckdb.Error, match=ADVICE):
        db.execute(f"COPY (FROM big_score) TO '{tmp_path}/m.csv'")


def test_python_objects_that_a_query_names(db):
    gathered = db.sql(f"SELECT {LISTS} FROM big")
    db.register("registered", gathered)
    with pytest.raises(duckdb.Error, match=ADVICE):
        db.execute(f"SELECT {NAMED} FROM registered").fetchall()
    stream = pa.Table.from_pandas(db.table("stored").df()).to_reader(max_chunksize=1)  # noqa: F841
    assert db.execute(f"SELECT {NAMED} FROM stream").fetchall() == [(RIGHT,)] * 3


def test_relations(db, accepted):
    assert run(lambda: db.table("small").filter("id < 2").aggregate(BARE)) == accepted
    assert run(lambda: db.table("big").aggregate(ORDERED).project(NAMED)) == ([RIGHT], 0)
    lists = db.table("stored").df()
    for frame in (db.from_df(lists), db.from_arrow(pa.table(lists))):
        assert run(lambda frame=frame: frame.project(NAMED)) == ([RIGHT], 0)
    for action in (
        lambda: db.from_df(db.table("big").df()).aggregate(LISTS).project(NAMED).fetchall(),
        lambda: db.table("big").aggregate(BARE).fetchall(),
        lambda: db.table("big").aggregate(BARE).create("never"),
        lambda: db.table("big").aggregate(LISTS).project(NAMED).fetchall(),
        lambda: db.read_parquet("rows.parquet").aggregate(BARE).fetchall(),
    ):
        with pytest.raises(duckdb.Error, match=ADVICE):
            action()


def test_each_run_of_a_prepared_statement_is_judged_afresh(db, accepted):
    db.execute("CREATE TABLE growing AS FROM small")
    db.execute(f"PREPARE score AS SELECT {BARE} FROM growing")
    assert [run(lambda: db.execute("EXECUTE score")) for _ in range(2)] == [accepted] * 2
    db.execute("INSERT INTO growing FROM big WHERE ds >= 60")
    with pytest.raises(duckdb.Error, match=ADVICE):
        db.execute("EXECUTE score").fetchall()


@on_one_engine
@pytest.mark.parametrize("before", [0, 60, 122_880])
@pytest.mark.parametrize("groups", ["", "GROUP BY ds // 9000"])
def test_rows_added_in_an_open_transaction_are_never_scrambled(db, before, groups):
    if duckdb.__version__ < "2" and before == 122_880 and groups:
        pytest.skip("the limit that the manual states")
    db.execute(f"CREATE OR REPLACE TABLE open AS {ROWS.format(before)}")
    db.execute(f"BEGIN; INSERT INTO open {ROWS.format(900_000)} WHERE i >= {before}")
    try:
        assert run(lambda: db.execute(f"SELECT {BARE} FROM open {groups}"))[0] == [RIGHT]
        assert duckdb.__version__ < "2", "2.0 reads the new rows on several threads"
    except duckdb.Error as error:
        assert "may reorder" in str(error)
    finally:
        db.rollback()


@pytest.mark.skipif(duckdb.__version__ < "2", reason="1.x counts no uncommitted rows")
def test_a_small_table_that_is_not_yet_committed_is_scored(db, accepted):
    db.execute("BEGIN; CREATE TABLE fresh AS FROM small")
    try:
        assert run(lambda: db.execute(f"SELECT {BARE} FROM fresh")) == accepted
    finally:
        db.rollback()


@pytest.mark.skipif(duckdb.__version__ < "1.5", reason="1.4 does not report the option")
def test_small_row_groups_are_refused(db, tmp_path):
    db.execute(f"ATTACH '{tmp_path}/fine.db' (ROW_GROUP_SIZE 2048)")
    db.execute(f"CREATE TABLE fine.split AS {ROWS.format(9000)}")
    with pytest.raises(duckdb.Error, match=ADVICE):
        db.execute(f"SELECT {BARE} FROM fine.split").fetchall()


def test_one_thread_changes_no_verdict(db):
    db.execute("SET threads = 1")
    try:
        with pytest.raises(duckdb.Error, match=ADVICE):
            db.execute(f"SELECT {BARE} FROM big").fetchall()
    finally:
        db.execute("SET threads = 4")
