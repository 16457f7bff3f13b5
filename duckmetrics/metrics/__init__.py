"""The formulas. Importing this package fills the registry, in the manual's order."""

from ..language.registry import METRICS

# isort: off
from . import point, fit, scaled, time_order, probabilistic, distributions, functional, scikit_learn  # noqa: F401

__all__ = ["METRICS"]
