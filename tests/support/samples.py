"""Seeded calls of any metric, made from what the registry says about its arguments."""

import random
from contextlib import suppress
from math import inf, nan

from duckmetrics.language.parameters import AXES, Kind
from support.reference import Misuse, expected

SETTINGS = {
    "delta": [1.5, 0.1, 40],
    "a": [0.2, -1, 1e-7, 300],
    "power": [1.5, 0, 1, 2, 3, -1],
    "train_mean": [4.5, 0, 0.1, -3],
    "n_predictors": [2, 0, 1, 7],
    "seasonal_period": [2, 1, 1, 3, 7],
    "quantile": [0.9, 0.5, 0.25, 0, 1],
    "alpha": [0.9, 0.5, 0.25, 0, 1],
    "level": [0.8, 0.5, 0.7, 0.95],
    "force_finite": [0, 1],
    "fair": [1, 0],
    "lags": [2, 1, 3, 5],
    "horizon": [2, 1, 3, 5],
}
# Far from zero, a difference of any other powers hangs on the last digit of each.
OWN_SETTINGS = {("ts_dm", "power"): [1, 2]}


OF_COUNTS = ("ts_log_score_poisson", "ts_log_score_negbin")


def choices(metric, setting):
    return OWN_SETTINGS.get((metric.name, setting), SETTINGS[setting])


def _now_and_then(odd, chance):
    return lambda rng: rng.choice(odd) if rng.random() < chance else rng.uniform(0.5, 20)


# Each draws one value.
FLAVOURS = {
    "positive": lambda rng: rng.uniform(0.5, 20),
    "signed": lambda rng: rng.gauss(0, 5),
    "gappy": _now_and_then([None, nan], 0.15),
    "all but missing": _now_and_then([None, nan], 0.7),
    "zero-heavy": _now_and_then([0.0], 0.6),
    "nearly zero": _now_and_then([0.0, 1e-17, 1e-12], 0.3),
    "far from zero": lambda rng: 1e9 + rng.randint(0, 9),
    "close": lambda rng: rng.uniform(10, 10.06),
    "tied": lambda rng: float(rng.randint(1, 3)),
    "constant": lambda rng: 0.1,
    "zero": lambda rng: 0.0,
    "diverged": _now_and_then([inf], 0.08),
    "infinite": _now_and_then([inf, -inf, None], 0.3),
    "all infinite": lambda rng: rng.choice([inf, inf, inf, -inf]),
}
WEIGHTS = [
    lambda rng: rng.uniform(0.1, 3),
    lambda rng: float(rng.randint(0, 3)),
    lambda rng: rng.choice([0.1, 0.1, 0.2, 0.0, None, nan]),
    lambda rng: rng.choice([1.0] * 20 + [inf]),
]


def make_call(metric, rng, points, *, options=(), flavours=("positive",), flat=False, cells=None):
    """One series. Each argument takes one of the `flavours`; `flat` leaves out optional nesting."""
    width = rng.choice([1, 2, 3, 4, 5, 6, 9]) if cells is None else cells
    past = rng.choice([points, 3 * points + 2])

    def argument(parameter):
        flavour = FLAVOURS[rng.choice(flavours)]

        def values(count, draw=flavour):
            return [draw(rng) for _ in range(count)]

        match parameter.kind:
            case Kind.NUMBER:
                return float(rng.choice(choices(metric, parameter.name)))
            case Kind.POINTS if parameter is metric.weights:
                return values(points, WEIGHTS[0] if len(flavours) == 1 else rng.choice(WEIGHTS))
            case Kind.POINTS if parameter.name == "actual" and metric.name in OF_COUNTS:
                return [x and round(x, 0) for x in values(points)]
            case Kind.HISTORY:
                return values(past)
            case Kind.TIMES:
                times = range(-3, (past if metric.scale and "history" in options else points) - 3)
                return list(times) if rng.random() < 0.3 else rng.sample(times, len(times))
            case Kind.QUANTILES:
                levels = [level / 20 for level in rng.sample(range(21), width)]
                if metric.takes_median and 0.5 not in levels:
                    levels[rng.randrange(width)] = 0.5
                return levels
            case Kind.GRID:
                spacing = rng.choice([0, 0.3, 5])
                grid = [at + rng.uniform(0, spacing) for at in range(width)]
                return grid if rng.random() < 0.5 else rng.sample(grid, width)
            case Kind.FORECASTS if not flat:
                return [values(points) for _ in range(width)]
            case Kind.DRAWS:
                return [values(cells or rng.randint(1, width)) for _ in range(points)]
            case Kind.CURVES:
                return values(width) if flat else [values(width) for _ in range(points)]
        return values(points)

    return {p.name: argument(p) for p in metric.parameters if p.required or p.name in options}


def optional(metric):
    return tuple(p.name for p in metric.parameters if not p.required)


def settings(metric):
    return [p.name for p in metric.parameters if p.kind in (Kind.NUMBER, *AXES)]


def clean_calls(metric, count, points, seed=0, **shape):
    """Series of positive values, which are in every metric's domain."""
    rng = random.Random(seed)
    return [make_call(metric, rng, points, **shape) for _ in range(count)]


def awkward_calls(metric, lengths=(0, 1, 2, 3, 6, 13), seed=0, **shape):
    """Every flavour at every length, alone and beside ordinary values, and each argument NULL."""
    rng = random.Random(seed)
    calls = [
        make_call(metric, rng, points, flavours=flavours, **shape)
        for flavour in FLAVOURS
        for flavours in ([flavour], [flavour, "positive"])
        for points in lengths
    ]
    for p in (p for p in metric.parameters if p.name in calls[0]):
        whole = make_call(metric, rng, 9, **shape)
        calls.append(whole | {p.name: None})
        if p.kind is Kind.NUMBER:
            calls.append(whole | {p.name: nan})
        if p.kind in (Kind.DRAWS, Kind.CURVES) and not shape.get("flat"):
            calls.append(whole | {p.name: [[], None, *whole[p.name][2:]]})
    rng.shuffle(calls)
    return calls


def alike(metric, calls):
    """The calls with the same settings, levels and grid in all of them."""
    same = {name: calls[0][name] for name in settings(metric) if name in calls[0]}
    same |= {name: float(choices(metric, name)[0]) for name in same if name in SETTINGS}
    return [call | same for call in calls]


def with_answers(metric, calls):
    """The calls that are no misuse, and the reference's score for each."""
    valid, answers = [], []
    for call in calls:
        with suppress(Misuse):
            answers.append(expected(metric.name, call))
            valid.append(call)
    return valid, answers
