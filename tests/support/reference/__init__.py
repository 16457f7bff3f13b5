"""Every metric as a plain loop. It shares no code with the package, so the two check each other.

A call is a dict of arguments by name. None is NULL, and an argument that was left out has no key.
An undefined score is NaN.
"""

from . import distributions, functional, point, probabilistic, scaled, scikit_learn, time_order
from .common import Misuse

__all__ = ["REFERENCE", "Misuse", "expected"]

FAMILIES = (point, scaled, time_order, probabilistic, distributions, functional, scikit_learn)
REFERENCE = {name: loop for family in FAMILIES for name, loop in family.REFERENCE.items()}


def expected(name, call):
    return REFERENCE[name](**call)
