"""The parts of a formula that are worth a name. SQL works out anew whatever it spells out again."""

from collections import Counter
from collections.abc import Collection

from ..language import operations as ops
from ..language.expression import Expr, Per, walk
from ..language.undefined import can_be_nan

STEP = 20  # the cost of giving a name, in operations
INNER_VALUES = 4  # what to expect of the points in a series, or of the cells in a point


def worth_naming(roots: Collection[Expr], per: Per) -> set[Expr]:
    """The values at this level that are long, and used often or for each value of a finer level."""
    nodes = list(walk(roots, stop_at=reductions_above(per)))
    uses = Counter(roots)
    for expr in nodes:
        for at, arg in enumerate(expr.args):
            uses[arg] += _mentions(expr, at) * (INNER_VALUES if expr.per > arg.per else 1)
    costs: dict[Expr, int] = {}
    found = set()
    for expr in nodes:
        if not expr.args or isinstance(expr.op, ops.Reduction | ops.CellReduction):
            costs[expr] = 1
            continue
        own = 1 if isinstance(expr.op, ops.Arithmetic) else STEP
        cost = own + sum(costs[arg] * _mentions(expr, at) for at, arg in enumerate(expr.args))
        if expr.per == per and (uses[expr] - 1) * (cost - 1) > STEP:
            found.add(expr)
        costs[expr] = 1 if expr in found else cost
    return found


def reductions_above(per: Per) -> set[ops.Operation]:
    """Those whose results are known by the time that a value at this level is worked out."""
    found: set[ops.Operation] = set()
    return found.union(*[ops.REDUCTIONS, ops.CELL_REDUCTIONS][:per])


def _mentions(expr: Expr, at: int) -> int:
    """How often the SQL of an operation works out this operand. A guard does so once more."""
    if not isinstance(expr.op, ops.Arithmetic):
        return 1
    is_divisor = expr.op is ops.DIVIDE and at == 1
    is_guarded = expr.op is ops.NONZERO or (
        f"{{{at}:null" in expr.op.sql and can_be_nan(expr.args[at])
    )
    return expr.op.sql.count(f"{{{at}") + (is_divisor or is_guarded)
