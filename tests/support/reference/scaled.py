"""Scaled errors."""

from math import nan

from .common import ROUNDING, counted, largest, on_points, setting, whole_number
from .point import mae, rmse
from .probabilistic import interval_score, mqloss
from .time_order import in_time_order


def scale(values, period, order_by, size):
    if not setting("seasonal_period", period, whole_number(1)):
        return nan
    values = [x for [x] in in_time_order(values, order_by=order_by)]
    later = values[int(period) :]
    pairs = counted(later, values[: len(later)])
    magnitude = largest(max(abs(a), abs(b)) for a, b, _ in pairs)
    return size(pairs) if size(pairs) > ROUNDING * magnitude else nan


def scaled(unscaled, size=mae, power=1):
    def metric(actual, seasonal_period, history=(), order_by=(), **rest):
        unit = scale(actual if history == () else history, seasonal_period, order_by, size)
        return (unscaled(actual, **rest) / unit) ** power

    return metric


def both_scales(history, seasonal_period, order_by=()):
    absolute, root = (scale(history, seasonal_period, order_by, size) for size in (mae, rmse))
    return {"absolute": absolute, "squared": root**2}


REFERENCE = {
    "ts_scale": both_scales,
    "ts_mase": scaled(on_points(mae)),
    "ts_msse": scaled(on_points(rmse), rmse, power=2),
    "ts_rmsse": scaled(on_points(rmse), rmse),
    "ts_msis": scaled(interval_score),
    "ts_scaled_mqloss": scaled(mqloss),
}
