"""The mean and variance of a curve along its grid."""

import numpy as np

from .expression import Expr, node
from .operations import Arithmetic
from .vocabulary import cell_largest, cell_smallest, integral, nth

# Its value is its operand's, which NumPy can often do without, from the curve and grid.
VARIANCE_ALONG = Arithmetic("variance_along", np.positive, "{0}")


def mean_along(curve: Expr, grid: Expr) -> Expr:
    return integral(curve, grid, signed=True) / _span(grid)


def variance_along(curve: Expr, grid: Expr) -> Expr:
    rise = curve - nth(curve, 1)  # so that an offset costs no digits
    centre = mean_along(rise, grid)
    # The last term leaves an infinite curve without a variance, whatever the signs of the weights.
    exactly = integral((rise - centre) ** 2, grid) / _span(grid) + 0 * centre
    return node(VARIANCE_ALONG, exactly, detail=(curve, grid))


def _span(grid: Expr) -> Expr:
    return cell_largest(grid) - cell_smallest(grid)
