"""A file as the product reads it."""

import math

from duckmetrics.inputs.csv.types import Reading
from duckmetrics.inputs.pieces import Stored, joined
from duckmetrics.inputs.sources import open_source


def read(path, con=None, **reading):
    source = open_source(path, con, Reading(**reading))
    rows = source.fetch(source.schema.names, math.inf, None)
    return joined(rows.schema, rows.pieces) if isinstance(rows, Stored) else rows
