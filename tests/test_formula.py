"""A user's own metric works wherever a built-in does."""

import inspect
import math

import duckdb
import numpy as np
import pytest

import duckmetrics
from duckmetrics import formula as f
from duckmetrics.formula import Number, Series, mean, metric, where
from duckmetrics.loader import store
from duckmetrics.macros.pack import script
from duckmetrics.metrics import METRICS
from support.forms import aggregate_form, array_form, assert_scores, list_form
from support.reference import common as loops
from support.samples import awkward_calls

BACKTEST = {
    "unique_id": ["a", "a", "b", "b"],
    "ds": [1, 2, 1, 2],
    "y": [10, 20, 5, 7],
    "high": [12, 21, 8, 9],
    "low": [9, 19, 5, 6],
}


def define_cost(lost_sale=3):
    @metric
    def cost(actual: Series, predicted: Series):
        """It's {what} a lost sale costs; -- and a "spare" unit."""
        miss = actual - predicted
        return mean(where(miss > 0, lost_sale * miss, -miss))

    return cost


def defined(body, name="trial", **options):
    def trial(actual: Series, predicted: Series):
        return body(actual, predicted)

    trial.__name__ = name
    metric(**options)(trial)


def one(con, call):
    return con.execute(f"SELECT {call}").fetchall()[0][0]


def deep(y, p):
    """Spelled out in full, its SQL would double at each step."""
    for _ in range(16):
        y = where(y > p, y - p, f.maximum(y, 1) * 1.5)
    return mean(y)


# Each reaches a place where NumPy and SQL would differ if they were left to themselves.
FORMULAS = {
    "equal": lambda y, p: mean(y == p) + f.total(~(y != 0)),
    "conditions_as_numbers": lambda y, p: f.total((y > p) * 10**8 * 10**8) - f.count(unless=y > p),
    "a_condition_as_the_score": lambda y, p: mean(y) > mean(p),
    "undefined_in_a_comparison": lambda y, p: mean((f.sqrt(y - p) > 0) | (y / p >= p / y)),
    "undefined_in_an_extreme": lambda y, p: f.smallest(f.log(y - p + 9)) + f.largest(1 / y),
    "undefined_at_some_points": lambda y, p: mean(where(y > 15, f.NULL, p)),
    "undefined_for_the_series": lambda y, p: mean(f.maximum(y / f.total(p > 15), 1)),
    "left_out": lambda y, p: (
        f.median(p / y, unless=y == 0) + f.total(p, unless=f.negligible(abs(y)))
    ),
    "in_stages": lambda y, p: f.quantile(abs(y - f.median(p)), 0.9) / f.count() ** 3,
    "a_constant_at_each_point": lambda y, p: f.total(np.float64(2) * f.count()) + f.total(1),
    "special": lambda y, p: mean(f.normal_cdf(y - p)) + f.t_tail(mean(y) / 9, f.count()),
    "lagged": lambda y, p: mean(f.sign(y - f.lag(y, 2)) == f.sign(f.lag(p) - y)),
    "only_a_count": lambda y, p: f.count(),
    "deep": deep,
}


def within(actual: Series, predicted: Series, margin: f.Positive = 1.5, shift: Number = -1):
    return mean(abs(actual - predicted + shift + 1) <= margin)


def worst_scaled(actual: Series, predicted: Series, scale: f.AbsoluteScale):
    return f.largest(abs(actual - predicted) / scale)


@pytest.fixture(scope="module")
def installed(engine):
    define_cost()
    metric(within)
    metric(worst_scaled)
    for name, body in FORMULAS.items():
        defined(body, name)
    with duckmetrics.connect(engine=engine, config={"ieee_floating_point_ops": False}) as con:
        yield con, dict(METRICS)


@pytest.fixture
def con(installed):
    """A connection that has those metrics. Each test starts without them in the registry."""
    connection, metrics = installed
    METRICS.update(metrics)
    return connection


@pytest.mark.parametrize("options", [(), ("weights",)])
def test_every_form_matches_a_plain_loop(con, options):
    loop = loops.on_points(lambda points: loops.mean(points, lambda y, p: max(3 * (y - p), p - y)))
    own = METRICS["ts_cost"]
    calls = awkward_calls(own, options=options)
    answers = [loop(**call) for call in calls]
    assert_scores(list_form(con, own, calls), answers, calls)
    assert_scores(aggregate_form(con, own, calls), answers, calls)
    assert_scores(array_form(own, calls), answers, calls)


@pytest.mark.parametrize("name", FORMULAS)
def test_the_forms_agree_on_any_formula(con, name):
    own = METRICS[f"ts_{name}"]
    calls = awkward_calls(own, lengths=(0, 1, 5), options=("weights", "order_by"))
    answers = array_form(own, calls)
    assert len({score for score in answers.values() if math.isfinite(score)}) > 1
    assert_scores(list_form(con, own, calls), answers, calls)
    assert_scores(aggregate_form(con, own, calls), answers, calls)


def test_numbers_have_defaults_and_rules(con):
    assert one(con, "ts_within([1,2], [2,4])") == duckmetrics.ts_within([1, 2], [2, 4]) == 0.5
    assert one(con, "ts_within_agg(1, 3, margin := 2)") == 1
    with pytest.raises(duckdb.Error, match="ts_within: margin must be above 0, got -2"):
        one(con, "ts_within([1], [1], margin := -2)")


def test_a_scale(con):
    assert one(con, "ts_worst_scaled([1,2], [2,8], 1, history := [1,3,5])") == 3
    assert duckmetrics.ts_worst_scaled([1, 2], [2, 8], 1, history=[1, 3, 5]) == 3


def test_with_no_points_there_is_no_score(con):
    assert one(con, "ts_a_condition_as_the_score([], [])") is None


def test_the_function_scores_arrays():
    cost = define_cost()
    assert cost([10, 20], [12, 18], weights=[3, 1]) == 3
    assert str(inspect.signature(cost)) == "(actual, predicted, weights=None)"


def test_one_formula_calls_another():
    cost = define_cost()
    defined(lambda y, p: cost(y, p) / mean(y))
    assert duckmetrics.ts_trial([10, 20], [12, 18]) == 4 / 15


def test_evaluate():
    define_cost()
    assert duckmetrics.evaluate(BACKTEST, "cost")["cost"].to_pylist() == [1.5, 3, 2.5, 1.5]
    assert duckmetrics.evaluate(BACKTEST, "cost", by=[])["cost"].to_pylist() == [2, 2.25]


@pytest.mark.parametrize(
    ("best", "ranking"),
    [("lowest", ["high", "low"]), ("highest", ["low", "high"]), (0, ["low", "high"])],
)
def test_compare(best, ranking):
    defined(lambda y, p: mean(y - p), best=best)  # -2 for high, and 0.75 for low
    assert duckmetrics.compare(BACKTEST, "trial", baseline="low")["model"].to_pylist() == ranking


def test_a_connection_keeps_the_formula_that_it_was_given(con):
    define_cost(lost_sale=5)
    assert duckmetrics.ts_cost([2], [1]) == 5
    assert one(con, "[ts_cost([2], [1]), ts_cost_agg(2, 1)]") == [3, 3]


def test_a_stored_metric_keeps_its_helpers_when_a_stranger_upgrades_the_file(tmp_path):
    defined(lambda y, p: f.median(f.normal_cdf(y - p)))
    with duckdb.connect(tmp_path / "scores.db") as con:
        store(con)
        del METRICS["ts_trial"]
        store(con)
        assert one(con, "ts_trial([1], [1]) + ts_trial_agg(2, 2)") == pytest.approx(1)


def test_the_script_holds_built_ins_only():
    define_cost()
    assert "ts_cost" not in script()


@pytest.mark.parametrize(
    ("body", "advice"),
    [
        (lambda y, p: mean(y if y > p else p), r"Write where\(condition"),
        (lambda y, p: mean(y if y == p else p), r"Write where\(condition"),
        (lambda y, p: mean(y > 0 and p > 0), r"\(a < x\) & \(x < b\)"),
        (lambda y, p: mean(0 < y < p), r"\(a < x\) & \(x < b\)"),
        (lambda y, p: mean(y > 0 & p > 0), "each side of & and . in brackets"),
        (lambda y, p: mean(where(y, 1, 0)), "needs a condition, such as x != 0"),
        (lambda y, p: mean(max(y, p)), r"maximum\(x, y\)"),
        (lambda y, p: max(y), r"largest\(x\)"),
        (lambda y, p: sum(y - p), r"total\(x\)"),
        (lambda y, p: f.total(y) / len(y), r"count\(\)"),
        (lambda y, p: (y - p).mean(), r"no \.mean .* mean\(x\)"),
        (lambda y, p: mean(y[1:] - y[:-1]), r"lag\(x\)"),
        (lambda y, p: mean(np.abs(y - p)), "NumPy's functions .* from duckmetrics.formula"),
        (lambda y, p: np.sum(y), "NumPy's functions"),
        (lambda y, p: mean(np.where(y > p, y, p)), "NumPy's functions"),
        (lambda y, p: math.sqrt(mean(y)), "math, .* sqrt"),
        (lambda y, p: mean(y ^ 2), r"x \*\* 2"),
        (lambda y, p: mean(y * np.ones(3)), "not ndarray.* `price: Series`"),
        (lambda y, p: abs(y - p), r"one score for the whole series.* mean\(\.\.\.\)"),
        (lambda y, p: y - mean(p), "one score for the whole series"),
        (lambda y, p: None, "must return one score .* not NoneType"),
        (lambda y, p: f.quantile(y, 90), "share from 0 to 1"),
        (lambda y, p: mean(y, unless=mean(p) > 0), "a condition on each point"),
    ],
)
def test_a_mistake_says_what_to_write(body, advice):
    with pytest.raises((TypeError, AttributeError), match=advice):
        defined(body)
    assert "ts_trial" not in METRICS


@pytest.mark.parametrize(
    ("head", "advice"),
    [
        ("own(actual, predicted)", "write `actual: Series`"),
        ("own(actual: Series, cost: float)", "`cost: Number`"),
        ("own(cost: Number, actual: Series)", "first argument is a series"),
        ("own(actual: Series, *others: Series)", "others as a plain argument"),
        ("own(actual: Series, price: Series = 1)", "price cannot default to 1"),
        ("own(actual: Series, cost: Number = None)", "cost cannot default to None"),
        ("own(actual: Series, weights: Series)", "gets weights without asking"),
        ("own(actual: Series, limit: Number)", "limit has a meaning in SQL.* limit_value"),
        ("own(actual: Series, caller: Series)", "caller has a meaning in SQL"),
        ("own(actual: Series, s: AbsoluteScale, cost: Number)", "s must follow cost"),
        ("own(actual: Series, s: AbsoluteScale, t: SquaredScale)", "takes one scale"),
        ("own(y: Series, history: Series)", "history has a meaning in SQL"),
        ("own(actual: Series, Cost: Number)", "Cost cannot name an argument: .* lower-case"),
        ("coût(actual: Series)", "coût cannot name a metric: .* ASCII"),
        ("ts_own(actual: Series)", "call it own"),
        ("mae_agg(actual: Series)", "gets ts_ and _agg by itself"),
        ("mae(actual: Series)", "ts_mae is a built-in"),
        ("evaluate(actual: Series)", "ts_evaluate is a built-in"),
        ("backtest(actual: Series)", "ts_backtest is a built-in"),
    ],
)
def test_a_wrong_signature_says_what_to_write(head, advice):
    before = dict(METRICS)
    with pytest.raises((TypeError, ValueError), match=advice):
        exec(f"@metric\ndef {head}: return mean(actual)", dict(vars(f)))
    assert before == METRICS


def test_a_wrong_goal():
    with pytest.raises(ValueError, match='best must be "lowest", "highest" or a number'):
        defined(lambda y, p: mean(y), best="max")
