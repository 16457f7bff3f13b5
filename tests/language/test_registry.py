"""What a formula declares, and how the registry keeps a user's metrics."""

import pytest

import duckmetrics
from duckmetrics.language import parameters as declare
from duckmetrics.language import registry
from duckmetrics.language.parameters import Part, Quantile, Series, Steps
from duckmetrics.language.registry import LOSS, METRICS, Family
from duckmetrics.language.time_order import lag
from duckmetrics.language.vocabulary import mean

metric = Family("Own", prefix="ts_", weights="weights", aggregates=True, builtin=False)(
    LOSS, "data"
)


@pytest.fixture(autouse=True)
def forget_own_metrics():
    yield
    METRICS.pop("ts_own", None)


def test_each_argument_has_its_part():
    @metric
    def own(
        actual: Series,
        predicted: Series,
        price: Series,
        sd: declare.Spread,
        q90: declare.QuantileForecast,
        level: declare.Level,
        cost: declare.Number,
    ):
        return mean(actual)

    assert [p.part.name for p in METRICS["ts_own"].parameters] == [
        *("ACTUAL", "POINT", "COLUMN", "SPREAD", "QUANTILE_FORECAST", "LEVEL", "SETTING", "WEIGHTS")
    ]
    assert METRICS["ts_own"].parameter(Part.SPREAD).name == "sd"


def test_a_new_definition_replaces_the_old_but_not_under_installed_macros():
    bundles = []
    for factor in (2, 3):

        @metric
        def own(actual: Series):
            return factor * mean(actual)  # noqa: B023 - the value at definition is the point

        assert duckmetrics.ts_own([1, 3]) == 2 * factor
        bundles.append((METRICS["ts_own"].bundle_name, METRICS["ts_own"]))
    assert "ts_own" in dir(duckmetrics)
    assert all(registry.bundle_named(name).metrics == (each,) for name, each in bundles)


def test_a_built_in_keeps_its_name():
    def mae(actual: Series):
        return mean(actual)

    with pytest.raises(ValueError, match="ts_mae is a built-in metric"):
        metric(mae)


def test_a_lag_brings_order_by_and_takes_weights_away():
    @metric
    def own(actual: Series, predicted: Series, steps: Steps):
        return mean(lag(lag(actual - predicted), steps))

    assert [p.name for p in METRICS["ts_own"].parameters][3:] == ["order_by"]
    assert duckmetrics.ts_own([9, 5, 7, 3], [0, 1, 1, 1], 1, order_by=[4, 1, 3, 2]) == (4 + 2) / 2


def clashing(actual: Series, weights: Series):
    return mean(actual * weights)


def lagged_draws(actual: Series, samples: declare.Draws):
    return mean(lag(actual))


def half_a_lag(actual: Series):
    return mean(lag(actual, 0.5))


def outside(actual: Series, share: Quantile):
    return share * mean(actual)


@pytest.mark.parametrize(
    ("formula", "complaint"),
    [
        (clashing, "gets weights without asking"),
        (lagged_draws, "takes only series and numbers"),
        (half_a_lag, "a lag must be a whole number from 1 up"),
        (outside, r"share may differ from point to point, so use it inside mean\(\)"),
    ],
)
def test_a_faulty_formula_is_not_registered(formula, complaint):
    with pytest.raises(TypeError, match=complaint):
        metric(formula)
    assert f"ts_{formula.__name__}" not in METRICS
