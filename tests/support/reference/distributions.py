"""Named distributions."""

import math
from decimal import Decimal, localcontext
from functools import cache
from math import inf, isinf, isnan, nan

from scipy.special import log_ndtr, ndtr

from .common import counted, insist, mean


def exp(x):
    return inf if x > 709.78 else math.exp(x)


def crps_normal(y, mu, sd):
    if sd == 0 or isinf(y - mu):
        return abs(y - mu) - sd
    z = (y - mu) / sd
    density = exp(-z * z / 2) / math.sqrt(math.tau)
    return sd * (z * math.erf(z / math.sqrt(2)) + 2 * density - 1 / math.sqrt(math.pi))


def crps_lognormal(y, mu, sd):
    if sd == 0 or isinf(mu):
        return abs(y - exp(mu))
    half_of_a_pair = exp(mu + sd * sd / 2 + float(log_ndtr(-sd / math.sqrt(2))))
    if isinf(y) or isinf(sd) or isinf(half_of_a_pair):
        return inf
    z = (math.log(y) - mu) / sd if y > 0 else -inf
    mean_below = exp(mu + sd * sd / 2 + float(log_ndtr(z - sd)))
    return y * (2 * float(ndtr(z)) - 1) + 2 * (half_of_a_pair - mean_below)


def log_score_normal(y, mu, sd):
    if isnan(y - mu):
        return nan
    if sd == 0:
        return -inf if y == mu else inf
    return math.log(sd * math.sqrt(math.tau)) + ((y - mu) / sd) ** 2 / 2


def log_score_lognormal(y, mu, sd):
    return math.log(y) + log_score_normal(math.log(y), mu, sd) if 0 < y < inf else inf


@cache
def log_gamma(x):
    """In decimals, since the textbook forms of the scores of counts cancel."""
    if x < 1000:
        return Decimal(math.lgamma(x))
    constant = Decimal(math.log(math.tau) / 2)
    return (x - Decimal("0.5")) * x.ln() - x + constant + 1 / (12 * x) - 1 / (360 * x**3)


def log_score_of_a_count(y, mu, size=inf):
    if y < 0 or isinf(y) or y != int(y) or isinf(mu):
        return inf
    if mu == 0:
        return inf if y else 0
    with localcontext(prec=50):
        y, mu, size = map(Decimal, (y, mu, size))
        if size.is_infinite():
            return float(mu - y * mu.ln() + log_gamma(y + 1))
        ways = log_gamma(y + size) - log_gamma(size) - log_gamma(y + 1)
        return -float(ways + size * (size / (size + mu)).ln() + y * (mu / (size + mu)).ln())


def averaged(loss, **domains):
    def metric(weights=(), **columns):
        points = counted(*columns.values(), weights=weights)
        for at, name in enumerate(columns):
            insist(name not in domains or all(domains[name](p[at]) for p in points), name)
        return mean(points, loss)

    return metric


def not_negative(x):
    return x >= 0


REFERENCE = {
    "ts_crps_normal": averaged(crps_normal, sd=not_negative),
    "ts_crps_lognormal": averaged(crps_lognormal, sdlog=not_negative),
    "ts_log_score_normal": averaged(log_score_normal, sd=not_negative),
    "ts_log_score_lognormal": averaged(log_score_lognormal, sdlog=not_negative),
    "ts_log_score_poisson": averaged(log_score_of_a_count, mean=not_negative),
    "ts_log_score_negbin": averaged(log_score_of_a_count, mean=not_negative, size=lambda x: x > 0),
}
