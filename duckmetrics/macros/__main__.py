"""Rewrites the NumPy engine's macros, as part of `make generate`."""

from .pack import numpy_engine
from .shipped import NUMPY_ENGINE

NUMPY_ENGINE.write_text(numpy_engine(), encoding="utf-8")
