"""Parity with utilsforecast's losses, once its conventions are turned into ours."""

import numpy as np
import pandas as pd
import pytest
from utilsforecast import losses

import duckmetrics

SERIES, POINTS, PERIOD = 6, 14, 3
QUANTILES = np.array([0.1, 0.5, 0.9])


def frame(points, start, **columns):
    keys = {"unique_id": np.arange(SERIES).repeat(points), "ds": np.tile(range(points), SERIES)}
    return pd.DataFrame(keys | {"ds": keys["ds"] + start} | columns)


rng = np.random.default_rng(0)
y, f, naive, below, above = rng.uniform(1, 9, (5, SERIES * POINTS))
bounds = {"f-lo-80": f - below / 2, "f-hi-80": f + above / 2}
TEST = frame(POINTS, 40, y=y, f=f, naive=naive, **bounds)
TRAIN = frame(40, 0, y=rng.uniform(1, 9, SERIES * 40))

ONE, BY_LEVEL = {"models": ["f"]}, {"models": {"f": ["f-lo-80", "f", "f-hi-80"]}}
MANY = BY_LEVEL | {"quantiles": QUANTILES}
SEASONAL = {"seasonality": PERIOD, "train_df": TRAIN}
INTERVAL, LEVELS = '"f-lo-80", "f-hi-80"', '["f-lo-80", f, "f-hi-80"], [0.1, 0.5, 0.9]'
SCALE = f"{PERIOD}, history := history"

# Our call, then the loss, its options, and the factor that makes it ours.
PAIRS = {
    "ts_mae_agg(y, f)": (losses.mae, ONE, 1),
    "ts_mse_agg(y, f)": (losses.mse, ONE, 1),
    "ts_rmse_agg(y, f)": (losses.rmse, ONE, 1),
    "ts_bias_agg(y, f)": (losses.bias, ONE, 1),
    "ts_cfe_agg(y, f)": (losses.cfe, ONE, -1),
    "ts_mape_agg(y, f)": (losses.mape, ONE, 100),
    "ts_smape_agg(y, f)": (losses.smape, ONE, 200),
    "ts_wape_agg(y, f)": (losses.wape, ONE, 100),
    "ts_rmae_agg(y, f, naive)": (losses.rmae, ONE | {"baseline": "naive"}, 1),
    "ts_linex_agg(y, f, a := 0.3)": (losses.linex, ONE | {"a": 0.3}, 1),
    "ts_tweedie_deviance_agg(y, f, 1.5)": (losses.tweedie_deviance, ONE | {"power": 1.5}, 1),
    f"ts_mase_agg(y, f, {SCALE})": (losses.mase, ONE | SEASONAL, 1),
    f"ts_msse_agg(y, f, {SCALE})": (losses.msse, ONE | SEASONAL, 1),
    f"ts_rmsse_agg(y, f, {SCALE})": (losses.rmsse, ONE | SEASONAL, 1),
    "ts_quantile_loss_agg(y, f, 0.9)": (losses.quantile_loss, {"models": {"f": "f"}, "q": 0.9}, 1),
    "ts_calibration_agg(y, f)": (losses.calibration, {"models": {"f": "f"}}, 1),
    f"ts_mqloss_agg(y, {LEVELS})": (losses.mqloss, MANY, 1),
    f"ts_wql_agg(y, {LEVELS})": (losses.scaled_crps, MANY, 1),
    f"ts_scaled_mqloss_agg(y, {LEVELS}, {SCALE})": (losses.scaled_mqloss, MANY | SEASONAL, 1),
    f"ts_coverage_agg(y, {INTERVAL})": (losses.coverage, ONE | {"level": 80}, 1),
    f"ts_interval_score_agg(y, {INTERVAL}, 0.8)": (losses.winkler_score, ONE | {"level": 80}, 1),
}


def by_series(con, call, test):
    query = f"""SELECT {call} FROM test
        JOIN (SELECT unique_id, LIST(y ORDER BY ds) AS history FROM TRAIN GROUP BY ALL)
        USING (unique_id) GROUP BY unique_id ORDER BY unique_id"""
    return [score for (score,) in con.execute(query).fetchall()]


@pytest.mark.parametrize("call", PAIRS)
def test_random_series(con, call):
    loss, options, factor = PAIRS[call]
    wanted = factor * loss(TEST, **options)["f"].to_numpy()
    assert by_series(con, call, TEST) == pytest.approx(wanted, rel=1e-9)


@pytest.mark.parametrize("call", PAIRS)
def test_weights_against_its_repeated_rows(con, call):
    loss, options, factor = PAIRS[call]
    times = np.arange(len(TEST)) % 3
    wanted = factor * loss(TEST.loc[TEST.index.repeat(times)], **options)["f"].to_numpy()
    got = by_series(con, call[:-1] + ", weights := w)", TEST.assign(w=times))
    assert got == pytest.approx(wanted, rel=1e-9)


def test_its_mse_overflows_on_32_bit_integers():
    rows = pd.DataFrame({"unique_id": 0, "y": [0], "f": [50_000]}, dtype="int32")
    assert duckmetrics.ts_mse(rows["y"], rows["f"]) == 50_000**2
    assert losses.mse(rows, ["f"])["f"].item() < 0
