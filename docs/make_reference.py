"""Write reference.md from the registry of metrics."""

from pathlib import Path

import duckdb

import duckmetrics
from duckmetrics.language.examples import example_call
from duckmetrics.language.registry import Metric
from duckmetrics.macros.functions import AGGREGATE, signature
from duckmetrics.macros.pack import ANOFOX_METRICS, ANOFOX_PREFIX
from duckmetrics.metrics import METRICS

INTRODUCTION = f"""\
# Reference

<!-- Written by `make generate`. Edit the formulas' docstrings, not this page. -->

- `e` is actual minus predicted. `d` is the difference at lag `seasonal_period` of `history`, or
  of `actual` when no history is passed.
- Every score is NULL when no point is left to score, or when its formula has no value. Other cases
  are given with each metric, and [Rules](rules.md) has the details.
- Each name is a list function in SQL and an array function in Python. An aggregate takes columns
  in place of lists. One that *streams* needs constant memory for a group; the others gather its
  values first. See [the four forms](loading.md#the-four-forms).
- These also answer to the prefix `{ANOFOX_PREFIX}`: {", ".join(f"`{n}`" for n in ANOFOX_METRICS)}.
- In SQL, `FROM ts_functions()` lists the metrics.
"""
UNITS = {
    "data": "the data's",
    "squared": "the data's, squared",
    "percent": "percent",
    "ratio": "none",
    "other": "depends on the data's",
}


def page() -> str:
    families: dict[str, list[Metric]] = {}
    for metric in METRICS.values():
        families.setdefault(metric.family.title, []).append(metric)
    parts = [INTRODUCTION, "| Family | Functions |\n|---|---|"]
    for title, metrics in families.items():
        parts.append(f"| {title} | {', '.join(f'[{m.name}](#{m.name})' for m in metrics)} |")
    with duckmetrics.connect() as con:
        for title, metrics in families.items():
            parts += [f"\n## {title}", *(entry(metric, con) for metric in metrics)]
    return "\n".join(parts) + "\n"


def entry(metric: Metric, con: duckdb.DuckDBPyConnection) -> str:
    summary, formula, *remarks = metric.paragraphs
    if metric.scale:
        remarks.append("NULL when the scale is zero, or its series is no longer than the period.")
    facts = [f"Call: `{metric.name}({', '.join(signature(metric))})`", f"Formula: `{formula}`"]
    if metric.goal:
        best = "the nominal level" if metric.goal.best is None else f"{metric.goal.best:g}"
        facts.append(f"Unit: {UNITS[metric.dimension]}. Best: {best}.")
    if metric.family.aggregates:
        arguments = ", ".join(signature(metric, aggregate=True)) if metric.scale else "…"
        memory = "streams" if metric.streams else "gathers"
        facts.append(f"Aggregate: `{metric.name}{AGGREGATE}({arguments})`, which {memory}.")
    query = f"SELECT {metric.name}({', '.join(map(repr, example_call(metric).values()))})"
    [(result,)] = con.execute(query).fetchall()
    return "\n\n".join(
        [
            f"\n### {metric.name}",
            " ".join([summary, *remarks]),
            "\n".join(f"- {fact}" for fact in facts),
            f"```sql\n{query};\n-- {shown(result)}\n```",
        ]
    )


def shown(result: float | dict[str, float | None] | None) -> str:
    if isinstance(result, dict):
        return ", ".join(f"{name}: {shown(value)}" for name, value in result.items())
    return "NULL" if result is None else f"{result:.5g}"


if __name__ == "__main__":
    Path(__file__).with_name("reference.md").write_text(page(), encoding="utf-8")
