"""Write a metric of your own as one formula, and use it as you would a built-in.

    @metric
    def stockout_cost(actual: Series, predicted: Series):
        return mean(where(actual > predicted, 3 * (actual - predicted), predicted - actual))

A formula never mentions missing values or weights: every reduction sees the counted points only.
"""

import inspect
import math
from collections.abc import Callable
from functools import partial, wraps
from numbers import Real
from typing import Any, Literal, overload

from .arrays import array_function
from .language import operations as ops
from .language.expression import Expr, Per, outermost
from .language.metric import Goal, Metric
from .language.parameters import (
    Actual,
    Baseline,
    Flag,
    Kind,
    Level,
    Lower,
    Number,
    Parameter,
    Point,
    Positive,
    Quantile,
    QuantileForecast,
    Scale,
    Series,
    Spread,
    Steps,
    Upper,
    declared_by,
)
from .language.registry import Family, register
from .language.special import chi2_tail, lgamma, normal_cdf, normal_log_cdf, t_tail
from .language.time_order import lag, over_lags, periods_left
from .language.vocabulary import (
    NULL,
    arctan2,
    count,
    covariance,
    exp,
    floor,
    largest,
    log,
    log1p,
    maximum,
    mean,
    median,
    minimum,
    negligible,
    quantile,
    sign,
    smallest,
    sqrt,
    tanh,
    total,
    variance,
    where,
)
from .macros.names import check_names
from .metrics.scaled import AbsoluteScale, SquaredScale

__all__ = ["metric"]
__all__ += ["Actual", "Baseline", "Lower", "Point", "QuantileForecast", "Series", "Spread", "Upper"]
__all__ += ["Flag", "Level", "Number", "Positive", "Quantile", "Steps"]
__all__ += ["AbsoluteScale", "SquaredScale"]
__all__ += ["NULL", "floor", "maximum", "minimum", "negligible", "sign", "where"]
__all__ += ["arctan2", "exp", "log", "log1p", "sqrt", "tanh"]
__all__ += ["chi2_tail", "lgamma", "normal_cdf", "normal_log_cdf", "t_tail"]
__all__ += ["count", "largest", "mean", "median", "quantile", "smallest", "total"]
__all__ += ["covariance", "variance"]
__all__ += ["lag", "over_lags", "periods_left"]

type Formula = Callable[..., Any]
type Best = Literal["lowest", "highest"] | float

_OWN = Family("Your own", prefix="ts_", weights="weights", aggregates=True, builtin=False)
_EXTREMES = {"lowest": -math.inf, "highest": math.inf}


@overload
def metric(formula: Formula, /) -> Formula: ...
@overload
def metric(*, best: Best = "lowest") -> Callable[[Formula], Formula]: ...
def metric(formula: Formula | None = None, /, *, best: Best = "lowest") -> Formula:
    """Make a formula the metric `ts_<its name>`, in SQL, on arrays and in `evaluate`.

    `best` says which score wins: the `"lowest"`, the `"highest"`, or the nearest to a number.
    What comes back scores arrays, and can be a part of another formula.
    """
    if formula is None:
        return partial(metric, best=best)
    if not inspect.isfunction(formula):
        raise TypeError("write @metric, or @metric(best=...), above the def of a formula")
    goal = Goal(-math.inf, math.inf, _best_score(best))
    _check_arguments(formula)
    drafted = Metric(_OWN, _giving_one_score(formula), goal, "other", defaults=_defaults(formula))
    check_names(drafted)
    on_arrays = array_function(register(drafted))

    @wraps(formula)
    def call(*arguments: Any, **keywords: Any) -> Any:
        in_a_formula = any(isinstance(each, Expr) for each in (*arguments, *keywords.values()))
        return (formula if in_a_formula else on_arrays)(*arguments, **keywords)

    call.__dict__["__signature__"] = inspect.signature(on_arrays)  # for `help`
    return call


def _best_score(best: Best) -> float:
    score = _EXTREMES.get(best) if isinstance(best, str) else best
    if not isinstance(score, Real) or math.isnan(score):
        raise ValueError(f'best must be "lowest", "highest" or a number, got {best!r}')
    return float(score)


def _defaults(formula: Formula) -> dict[str, float | None]:
    slots = inspect.signature(formula).parameters.values()
    return {slot.name: slot.default for slot in slots if slot.default is not slot.empty}


def _check_arguments(formula: Formula) -> None:
    signature = inspect.signature(formula, eval_str=True)
    declared = declared_by(signature, {})
    is_series = [isinstance(each, Parameter) and each.kind is Kind.POINTS for each in declared]
    if is_series[:1] != [True]:
        raise TypeError("a formula's first argument is a series: write `actual: Series`")
    scale = None
    for slot, each in zip(signature.parameters.values(), declared, strict=True):
        has_default = slot.default is not slot.empty
        is_option = slot.kind is slot.KEYWORD_ONLY and has_default
        if slot.kind is not slot.POSITIONAL_OR_KEYWORD and not is_option:
            raise TypeError(f"write {slot.name} as a plain argument, with no * or /")
        if scale and not has_default:
            raise TypeError(f"a formula takes one scale, and {scale} must follow {slot.name}")
        scale = slot.name if isinstance(each, Scale) else scale
        is_number = isinstance(each, Parameter) and each.kind is Kind.NUMBER
        is_finite = isinstance(slot.default, Real) and math.isfinite(slot.default)
        if has_default and not (is_number and is_finite):
            raise TypeError(
                f"{slot.name} cannot default to {slot.default!r}: only a number has a default,"
                f" and a finite one, as in `{slot.name}: Number = 1`"
            )


def _giving_one_score(formula: Formula) -> Formula:
    @wraps(formula)
    def checked(**arguments: Expr) -> Expr:
        score = formula(**arguments)
        if not isinstance(score, Expr):
            raise TypeError(
                f"{formula.__name__} must return one score made from its arguments,"
                f" such as mean(actual - predicted), not {type(score).__name__}"
            )
        if not outermost([score], ops.REDUCTIONS) or score.per != Per.SERIES:
            raise TypeError(
                f"{formula.__name__} must return one score for the whole series: put what has a"
                " value for each point inside mean(...), total(...), median(...) or largest(...)"
            )
        return where(count() > 0, score, NULL)

    checked.__doc__ = (formula.__doc__ or "").strip() or "A metric of your own."
    return checked
