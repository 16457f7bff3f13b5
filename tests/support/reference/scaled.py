"""Scaled errors."""

from math import nan

from .common import (
    ROUNDING,
    counted,
    insist,
    largest,
    missing,
    on_points,
    setting,
    whole_number,
)
from .point import mae, rmse
from .probabilistic import interval_score, mqloss


def scale(values, period, order_by, size):
    if not setting("seasonal_period", period, whole_number(1)) or None in (values, order_by):
        return nan
    if order_by != ():
        insist(len(order_by) == len(values) and not any(map(missing, order_by)), "order_by")
        insist(len(set(order_by)) == len(order_by), "order_by")
        values = [x for _, x in sorted(zip(order_by, values, strict=True))]
    later = values[int(period) :]
    pairs = counted(later, values[: len(later)])
    magnitude = largest(max(abs(a), abs(b)) for a, b, _ in pairs)
    return size(pairs) if size(pairs) > ROUNDING * magnitude else nan


def scaled(unscaled, size=mae, power=1):
    def metric(actual, seasonal_period, history=(), order_by=(), **rest):
        unit = scale(actual if history == () else history, seasonal_period, order_by, size)
        return (unscaled(actual, **rest) / unit) ** power

    return metric


REFERENCE = {
    "ts_mase": scaled(on_points(mae)),
    "ts_msse": scaled(on_points(rmse), rmse, power=2),
    "ts_rmsse": scaled(on_points(rmse), rmse),
    "ts_msis": scaled(interval_score),
    "ts_scaled_mqloss": scaled(mqloss),
}
