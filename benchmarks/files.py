"""Seeded inputs in files. DuckDB writes each one once, and it is kept for later runs."""

import tempfile
from pathlib import Path

from . import data

FOLDER = Path(tempfile.gettempdir(), "duckmetrics-benchmarks")
MODELS = ("m0", "m1", "m2", "m3")
PERIOD = 7

# The shape of the M5 competition: 3,049 items in 10 stores, for up to 1,000 days. Half of the
# series start late, half end early, and about two days in five have no sales.
_SHOP = """
CREATE MACRO chance(a, b, c) AS hash(a * 1000003 + b * 101 + c) % 1000000 / 1e6;
CREATE TABLE series AS
SELECT n, 'item_' || n // 10 AS item, 'store_' || n % 10 AS store, 'state_' || n % 10 // 4 AS state,
    'dept_' || n // 10 % 7 AS dept, 'cat_' || n // 10 % 7 // 3 AS cat,
    item || '_' || store AS unique_id, 1 + 4 * chance(n, 0, 1) AS rate,
    greatest(600 * chance(n, 0, 2) - 300, 0)::INT AS first_day,
    least(980 + 40 * chance(n, 0, 3), 999)::INT AS last_day
FROM range(30490) AS t(n);
CREATE VIEW sales AS
SELECT *, DATE '2021-01-01' + day::INT AS ds, floor(-rate * 0.7 * ln(1 - chance(n, day, 4))) AS y
FROM (SELECT *, unnest(range(first_day, last_day + 1)) AS day FROM series);
CREATE VIEW forecasts AS
SELECT *, DATE '2021-01-01' + (915 + (day - 916) // 28 * 28)::INT AS cutoff,
    rate * (1 + n // 10 % 9) AS dollars, {models}
FROM sales WHERE day > 915
""".format(
    models=", ".join(
        f"rate * (0.3 + {0.3 + at / 10} * chance(n, day, {5 + at})) AS {model}"
        for at, model in enumerate(MODELS)
    )
)
_WIDE = f"SELECT unique_id, cutoff, ds, y, {', '.join(MODELS)} FROM forecasts"
_QUERIES = {
    "history by series.parquet": "SELECT unique_id, ds, y FROM sales ORDER BY n, day",
    "history by date.parquet": "SELECT unique_id, ds, y FROM sales ORDER BY day, n",
    "forecasts by series.parquet": f"{_WIDE} ORDER BY n, day",
    "forecasts by date.parquet": f"{_WIDE} ORDER BY day, n",
    "forecasts.csv": f"{_WIDE} ORDER BY n, day",
    "sparse sales.parquet": "SELECT unique_id, ds, y FROM sales WHERE y > 0 ORDER BY n, day",
    "long forecasts.parquet": f"""SELECT unique_id, cutoff, ds, model, forecast
        FROM forecasts UNPIVOT (forecast FOR model IN {MODELS}) ORDER BY model, cutoff, n, day""",
    "store history.parquet": "SELECT item, store, ds, y FROM sales ORDER BY n, day",
    "store forecasts.parquet": f"""SELECT state, store, cat, dept, item, cutoff, ds, y, dollars,
        {", ".join(MODELS)} FROM forecasts ORDER BY n, day""",
}


def shop(name):
    return _written(name, _QUERIES[name], _SHOP)


def big(rows):
    """Forecasts and as many rows of history, in ragged series of 100 on average."""
    # Each 200 rows are two series, which are cut apart at a place of their own.
    cut = "50 + hash(i // 200) % 101"
    panel = f"""SELECT i, i // 200 * 2 + (i % 200 >= {cut})::INT AS n, ({cut})::INT AS cut,
        DATE '2020-01-01' + (hash(n, 1) % 50 + i % 200 - n % 2 * cut)::INT AS day
        FROM range({rows}) AS t(i)"""
    select = "SELECT 'item_' || n AS unique_id, {} AS ds, hash(i, {}) % 20 * 7.5::DOUBLE AS y"
    forecasts = select.format("day", 0) + ", 1 + hash(i, 1) % 997 / 7 AS m0"
    history = select.format("day - if(n % 2 = 0, cut, 200 - cut)", 2)
    return (
        _written(f"{rows} forecasts.parquet", f"{forecasts} FROM ({panel})"),
        _written(f"{rows} history.parquet", f"{history} FROM ({panel})"),
    )


def _written(name, query, setup="SELECT 1"):
    if not (path := FOLDER / name).exists():
        FOLDER.mkdir(exist_ok=True)
        draft = path.with_stem("draft")
        with data.quiet_connection() as con:
            con.execute(f"{setup}; COPY ({query}) TO '{draft}'")
        draft.replace(path)
    return str(path)
