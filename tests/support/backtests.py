"""A small backtest with its history, and ways to compare tables of scores."""

import numpy as np
import pyarrow as pa

from duckmetrics import evaluate

SERIES = ["b", "a", "a name that is longer than twelve bytes", "d"]
CUTOFFS, HORIZON, PERIOD = (19, 23), 5, 3


def make_backtest():
    """Forecasts of two models with gaps, and a history that runs on past every cutoff."""
    rng = np.random.default_rng(0)
    history = [
        {"unique_id": name, "ds": day, "y": rng.uniform(5, 9) * (at + 1)}
        for at, name in enumerate(SERIES)
        for day in range(at, 30)
    ]
    rows = []
    for cutoff in CUTOFFS:
        for past in (row for row in history if cutoff < row["ds"] <= cutoff + HORIZON):
            row = past | {"cutoff": cutoff, "store": "xy"[len(past["unique_id"]) > 1]}
            row["weight"] = rng.uniform(0.5, 2)
            for model in ("m", "naive"):
                row[model] = point = row["y"] + rng.normal()
                for level in (80, 95):
                    row[f"{model}-lo-{level}"] = point - rng.uniform(0, level / 50)
                    row[f"{model}-hi-{level}"] = point + rng.uniform(0, level / 50)
                row[f"{model}-samples"] = list(point + rng.normal(size=rng.integers(2, 6)))
            rows.append(row)
    rows[1]["y"] = rows[7]["m"] = rows[8]["m-hi-80"] = rows[12]["m-samples"] = None
    history[4]["y"] = None
    rows.sort(key=lambda row: SERIES.index(row["unique_id"]))
    return pa.Table.from_pylist(rows), pa.Table.from_pylist(history)


DATA, HISTORY = make_backtest()
FLAT = DATA.drop_columns(["m-samples", "naive-samples"])


def scores(data, metric, **options):
    """One metric of a table with one unit, by model."""
    table = evaluate(data, metric, **options)
    return dict(zip(table["model"].to_pylist(), table.columns[-1].to_pylist(), strict=True))


def shuffled(table, seed=0):
    return table.take(np.random.default_rng(seed).permutation(len(table)))


def replaced(table, **columns):
    return pa.table({name: table[name] for name in table.column_names} | columns)


def assert_same(found, expected):
    assert found.column_names == expected.column_names
    for name in expected.column_names:
        if pa.types.is_floating(expected[name].type):
            np.testing.assert_allclose(found[name], expected[name], 1e-9, 1e-12, err_msg=name)
        else:
            assert found[name].to_pylist() == expected[name].to_pylist(), name
