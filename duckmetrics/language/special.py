"""The special functions of statistics, which neither NumPy nor DuckDB has in full.

The coefficients are least-squares fits of the relative error, made in 90-digit arithmetic.
"""

import math
from collections.abc import Sequence

from .expression import Expr, Operand
from .functions import function, integrate
from .vocabulary import exp, log, log1p, minimum, over, sqrt, tanh, where

LOG_ROOT_TAU = math.log(math.tau) / 2
_DECAY = 32  # a tail is integrated until its density has fallen by e to this power

_MILLS = (
    (
        *(1.2533141373155168, 1.86323390130298, 1.3608151645343227, 0.6242433166776009),
        *(0.19502859308969767, 0.04241421382771302, 0.006292644596082233),
        *(0.0005880347062550144, 2.7071681585705138e-05),
    ),
    (
        *(1.0, 2.284530123819112, 2.4085647243185573, 1.5435271706869964, 0.6654815418610505),
        *(0.2012670921717174, 0.04300224856854694, 0.006319716277380369),
        *(0.0005880347062559339, 2.7071681585704667e-05),
    ),
)
_STIRLING = (
    (
        *(0.08333333333333834, 0.5538269593908316, 1.2257962653604073, 1.5824585589080482),
        *(1.0046633936562215, 0.2990471895431765, 0.0054454020539061706),
    ),
    (
        *(1.0, 6.645923512691442, 14.742888520380886, 19.21103329984498, 12.537871607080445),
        *(4.165568361859681, 0.3506138960012878),
    ),
)
_LOG_T_975 = (
    (
        *(0.6729260978382616, 4.4372804116163165, 15.638969126385074, 30.813940624834355),
        *(39.8690941431108, 37.578826397024244, 24.468258873848704, 9.879680048844632),
    ),
    (
        *(1.0, 4.795349320264204, 13.563543241034616, 16.126462701168848, 15.23921374111749),
        *(10.202601438066765, 3.3320573875218042, 0.0024417818418823577),
    ),
)


def _polynomial(x: Expr, coefficients: Sequence[float]) -> Expr:
    first, *others = coefficients
    return first + x * (_polynomial(x, others) if others[1:] else others[0])


def _rational(x: Expr, coefficients: Sequence[Sequence[float]]) -> Expr:
    above, below = coefficients
    return over(_polynomial(x, above), _polynomial(x, below))


@function
def mills_ratio(z: Expr) -> Expr:
    """The normal distribution's upper tail over its density, for z from 0 up."""
    return where(z > 1e15, 1 / z, _rational(z, _MILLS))


def normal_log_density(z: Expr) -> Expr:
    return -LOG_ROOT_TAU - z**2 / 2


@function
def normal_log_cdf(z: Expr) -> Expr:
    """The logarithm of the standard normal distribution function, exact far into both tails."""
    log_tail = normal_log_density(z) + log(mills_ratio(abs(z)))
    return where(z < 0, log_tail, log1p(-exp(log_tail)))


def normal_cdf(z: Operand) -> Expr:
    return exp(normal_log_cdf(z))


@function
def stirling_error(x: Expr) -> Expr:
    """What Stirling's formula lacks of ln x!, for x above 0."""
    inverse = over(1, where(x < 1, abs(x) + 1, x))
    step_down = where(x < 1, (x + 0.5) * (log(x + 1) - log(x)) - 1, 0)
    return inverse * _rational(inverse, _STIRLING) + step_down


@function
def lgamma(x: Expr) -> Expr:
    """The logarithm of the gamma function, for x from 0 up."""
    stirling = (x - 0.5) * log(x) - x + LOG_ROOT_TAU
    return where((x == 0) | (x == math.inf), math.inf, stirling + stirling_error(x))


@function
def t_tail(t: Expr, df: Expr) -> Expr:
    """The two-sided p-value of Student's t, from 1 degree of freedom up."""

    # In terms of q, where q² = df/2 ln(1 + t²/df), the density is nearly normal for any df.
    def tail(start: Operand) -> Expr:
        return integrate(
            lambda q: q * exp(-(q**2)) * sqrt(1 + 1 / tanh(q**2 / df)),
            start,
            (start**2 + _DECAY) ** 0.5 - start,
        )

    start = sqrt(df / 2 * log1p(t**2 / df))
    return where(start == math.inf, 0, minimum(tail(start) / tail(0), 1))


@function
def t_975(df: Expr) -> Expr:
    """The 97.5% quantile of Student's t, from 1 degree of freedom up."""
    return exp(_rational(where(df < 1, math.nan, 1 / df), _LOG_T_975))


@function
def chi2_tail(x: Expr, df: Expr) -> Expr:
    """The upper tail of the chi-squared distribution, for a whole number of degrees of freedom."""
    # In terms of r = √(x/2), the density is nearly normal. The smaller side is integrated.
    start, is_low = sqrt(x / 2), x < df - 1
    slope = abs(x - (df - 1)) / sqrt(2 * x)
    reach = _DECAY / (sqrt(slope**2 + _DECAY) + slope)
    width = where(is_low, -minimum(reach, start), reach)
    shape = df / 2
    height = sqrt(df / math.pi) * exp(-stirling_error(shape))
    side = height * integrate(
        lambda r: exp(shape * log(r**2 / shape) - (r**2 - shape)) / r, start, width
    )
    return where(x <= 0, 1, where(x == math.inf, 0, where(is_low, 1 + side, side)))
