"""Write duckmetrics/__init__.pyi from the registry, so that editors and mypy see every metric."""

import inspect
import subprocess
import sys
from pathlib import Path

import duckmetrics
from duckmetrics.language.metric import Metric
from duckmetrics.language.parameters import PERIOD, Kind
from duckmetrics.metrics import METRICS

STUB = Path(__file__).parents[1] / "duckmetrics" / "__init__.pyi"
HEAD = """\
# Written by `make generate`. Edit the formulas, not this file.
# ruff: noqa: E501
from collections.abc import Mapping, Sequence
from typing import Any

from numpy.typing import ArrayLike

{imports}

type _Values = ArrayLike | Sequence[Any] | None
type _Number = float | _Values  # one, or one for each series
type _Score = Any  # a float for one series, an array for several
"""


def stubs() -> str:
    homes = {**duckmetrics._HOMES, "__version__": ".version"}
    imports = "\n".join(f"from {home} import {name} as {name}" for name, home in homes.items())
    built_in = (metric for metric in METRICS.values() if metric.builtin)
    text = "\n".join([HEAD.format(imports=imports), *map(stub, built_in)])
    command = [sys.executable, "-m", "ruff", "format", "--stdin-filename", str(STUB)]
    return subprocess.check_output(command, input=text, encoding="utf-8")


def stub(metric: Metric) -> str:
    types = {p.name: "_Number" if p.kind is Kind.NUMBER else "_Values" for p in metric.parameters}
    if metric.scale:
        types[PERIOD.name] += " | Mapping[str, Any]"
    slots = [
        "*, " * (slot.kind is slot.KEYWORD_ONLY)
        + f"{name}: {types.get(name, 'str | _Values')}"
        + f" = {slot.default!r}" * (slot.default is not slot.empty)
        for name, slot in inspect.signature(getattr(duckmetrics, metric.name)).parameters.items()
    ]
    result = "_Score" if metric.name in metric.scores else "dict[str, _Score]"
    return f'def {metric.name}({", ".join(slots)}) -> {result}:\n    """{metric.summary}"""\n'


if __name__ == "__main__":
    STUB.write_text(stubs(), encoding="utf-8")
