"""What Python says when a formula treats an expression as if it already had a value."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NoReturn

_REDUCTIONS = "total(x), mean(x), median(x), largest(x), smallest(x) or count()"
_FUNCTIONS = "abs(x), or sqrt, exp, log, floor, where, mean and the like from duckmetrics.formula"

NOT_A_CONDITION = (
    "this needs a condition, such as x != 0."
    " Put each side of & and | in brackets: (x > 0) & (y > 0)"
)


def _refuse(advice: str) -> Callable[..., NoReturn]:
    def refuse(*_: object, **__: object) -> NoReturn:
        raise TypeError(advice)

    return refuse


class HasNoValue:
    __slots__ = ()
    __array_priority__ = 1  # so that NumPy's scalars leave arithmetic to the expression

    if not TYPE_CHECKING:  # a type checker should go on flagging these
        __bool__ = _refuse(
            "Python's if, and, or, not, min and max need a value, and a formula has none yet."
            " Write where(condition, then, otherwise), (a < x) & (x < b), (x < a) | (x > b),"
            " ~(x < a), minimum(x, y) or maximum(x, y)"
        )
        __iter__ = __len__ = _refuse(
            f"Python's sum, min, max, len and for cannot go through a series. Write {_REDUCTIONS}"
        )
        __getitem__ = _refuse(
            "a series cannot be indexed. Write lag(x) for the value before,"
            " or mean(x, unless=condition) to leave points out"
        )
        __float__ = __int__ = __round__ = _refuse(
            f"math, float, int and round do not work in a formula. Write {_FUNCTIONS}"
        )
        __array__ = _refuse(f"NumPy's functions do not work in a formula. Write {_FUNCTIONS}")
        __floordiv__ = __rfloordiv__ = __mod__ = __rmod__ = _refuse(
            "write floor(x / y) for x // y, and x - y * floor(x / y) for x % y"
        )
        __xor__ = __rxor__ = _refuse("write a power as x ** 2")
        __rand__ = __ror__ = _refuse(NOT_A_CONDITION)

        def __getattr__(self, name: str) -> NoReturn:
            raise AttributeError(f"a series has no .{name} in a formula. Write {_REDUCTIONS}")
