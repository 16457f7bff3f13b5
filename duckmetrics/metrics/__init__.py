"""The formulas. Importing this package fills the registry, in the manual's order."""

from ..language.registry import METRICS

# isort: off
from . import point, percentage, losses, fit, scaled, time_order  # noqa: F401
from . import quantiles, intervals, distributions, functional, scikit_learn  # noqa: F401

__all__ = ["METRICS"]
