"""Every metric as a Python function of arrays, with no database."""

import inspect
from collections.abc import Callable
from functools import cache
from typing import Any

from ..language.metric import Metric
from ..language.misuse import MisuseError
from ..metrics import scikit_learn
from .helptext import help_text
from .labels import check_labels
from .outputs import by_output
from .reading import check_sizes
from .rows import by_row


@cache
def array_function(metric: Metric) -> Callable[..., Any]:
    name, has_outputs = metric.name, metric.family is scikit_learn.metric
    signature = _signature(metric, has_outputs)

    def function(*args: Any, **keywords: Any) -> Any:
        try:
            bound = signature.bind(*args, **keywords)
        except TypeError as error:
            raise TypeError(f"{name}: {error}") from None
        bound.apply_defaults()
        try:
            check_sizes(metric.parameters, bound.arguments, has_outputs)
            check_labels(bound.arguments)
            return (by_output if has_outputs else by_row)(metric, bound.arguments)
        except MisuseError as error:
            raise ValueError(f"{name}: {error}") from None

    function.__name__ = function.__qualname__ = name
    function.__module__, function.__doc__ = "duckmetrics", help_text(metric, function, has_outputs)
    function.__signature__ = signature  # type: ignore[attr-defined]
    return function


def _signature(metric: Metric, has_outputs: bool) -> inspect.Signature:
    slot = inspect.Parameter
    slots = [
        slot(p.name, slot.POSITIONAL_OR_KEYWORD, default=slot.empty if p.required else p.default)
        for p in metric.parameters
    ]
    if has_outputs:
        slots.append(slot("multioutput", slot.KEYWORD_ONLY, default="uniform_average"))
    return inspect.Signature(slots)
