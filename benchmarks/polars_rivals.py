"""Each job as an expert writes it in Polars: lazy, trusting the stored order, checking nothing."""

import polars as pl

from .files import MODELS, PERIOD

y, ds = pl.col("y"), pl.col("ds")


def five_metrics(frame, models):
    scores = {}
    for model in models:
        forecast = pl.col(model)
        error = forecast - y
        scores |= {
            f"mae {model}": error.abs().mean(),
            f"rmse {model}": (error * error).mean().sqrt(),
            f"mape {model}": 100 * pl.when(y != 0).then((error / y).abs()).mean(),
            f"smape {model}": 200 * (error.abs() / (y.abs() + forecast.abs())).mean(),
            f"bias {model}": error.mean(),
        }
    return frame.lazy().group_by("unique_id").agg(**scores)


def _cutoffs(forecasts):
    return forecasts.select(pl.col("cutoff").unique()).collect()["cutoff"].to_list()


def _scales(history, keys, cutoffs, size):
    """The mean of `size` up to each cutoff, over rows that are in time order within a series."""
    means = {str(cutoff): size.filter(ds <= cutoff).mean() for cutoff in cutoffs}
    wide = history.group_by(keys).agg(**means)
    long = wide.unpivot(index=keys, variable_name="cutoff", value_name="scale")
    return long.with_columns(pl.col("cutoff").str.to_date())


def _unscaled(forecast, suffix=""):
    error = forecast - y
    return {
        f"mae{suffix}": error.abs().mean(),
        f"rmse{suffix}": (error * error).mean().sqrt(),
        f"bias{suffix}": error.mean(),
    }


def wide_backtest(forecasts_path, history_path):
    forecasts, keys = pl.scan_parquet(forecasts_path), ["unique_id", "cutoff"]
    history = pl.scan_parquet(history_path)
    scales = _scales(history, "unique_id", _cutoffs(forecasts), y.diff(PERIOD).abs())
    scores = {k: v for m in MODELS for k, v in _unscaled(pl.col(m), f" {m}").items()}
    scaled = {f"mase {model}": pl.col(f"mae {model}") / pl.col("scale") for model in MODELS}
    return forecasts.group_by(keys).agg(**scores).join(scales, keys).with_columns(**scaled)


def long_backtest(forecasts_path, sales_path):
    forecasts, sales = pl.scan_parquet(forecasts_path), pl.scan_parquet(sales_path)
    point, unit = ["unique_id", "ds"], ["unique_id", "cutoff"]
    firsts = sales.group_by("unique_id").agg(first=ds.min(), last=ds.max())
    days = firsts.select("unique_id", ds=pl.date_ranges("first", pl.col("last").max()))
    filled = days.explode("ds").join(sales, point, "left", maintain_order="left").fill_null(0)
    cutoffs = _cutoffs(forecasts)
    scales = _scales(filled, "unique_id", cutoffs, y.diff(PERIOD).abs())
    joined = forecasts.join(sales.filter(ds > min(cutoffs)), point, "left").fill_null(0)
    scores = joined.group_by(*unit, "model").agg(**_unscaled(pl.col("forecast")))
    return scores.join(scales, unit).with_columns(mase=pl.col("mae") / pl.col("scale"))


def wrmsse(forecasts_path, history_path, levels):
    forecasts, bottom = pl.scan_parquet(forecasts_path), ["item", "store"]
    cutoffs, labels = _cutoffs(forecasts), ["state", "store", "cat", "dept", "item"]
    named = pl.scan_parquet(history_path).join(
        forecasts.select(labels).unique(bottom), bottom, maintain_order="left"
    )
    # Every other level adds up from one of these two, which are far smaller than the history.
    by_item = named.group_by("item", "state", "ds").agg(y.sum())
    by_dept = named.group_by("state", "store", "cat", "dept", "ds").agg(y.sum())
    change = pl.when(y.cum_sum().shift() > 0).then(y.diff() ** 2)
    weight, boards = pl.col("dollars"), []
    for level in levels:
        keys = [*level, "one"]
        past, sums = named, forecasts
        if level != bottom:
            parent = by_item if "item" in level else by_dept
            past = parent.group_by(*level, "ds").agg(y.sum()).sort("ds")
            sums = forecasts.group_by(*level, "cutoff", "ds").agg(pl.sum("y", "dollars", *MODELS))
        scales = _scales(past.with_columns(one=1), keys, cutoffs, change)
        errors = {m: (weight * (pl.col(m) - y) ** 2).sum() / weight.sum() for m in MODELS}
        units = sums.with_columns(one=1).group_by(*keys, "cutoff").agg(weight.mean(), **errors)
        scores = {m: (weight * (pl.col(m) / pl.col("scale")).sqrt()).sum() for m in MODELS}
        board = units.join(scales, [*keys, "cutoff"]).select(weight.sum(), **scores)
        boards.append(board.select(pl.col(MODELS) / weight))
    return pl.concat(boards).mean()
