"""Write reference.md from the registry of metrics."""

import math
from collections.abc import Iterable
from pathlib import Path

import duckdb

import duckmetrics
from duckmetrics.language.examples import example_call
from duckmetrics.language.parameters import Kind
from duckmetrics.language.registry import Goal, Metric
from duckmetrics.macros.functions import signature
from duckmetrics.macros.marks import AGGREGATE, ANOFOX_PREFIX
from duckmetrics.macros.pack import ANOFOX_METRICS, pack
from duckmetrics.macros.text import Macro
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
- In SQL, `FROM ts_functions()` lists the metrics. You can [add your own](own-metric.md).

| Argument | In a list function | In an aggregate |
|---|---|---|
| `actual`, `predicted`, `baseline`, `lower`, `upper`, `weights`, and a distribution's `mean`, \
`sd`, `meanlog`, `sdlog` and `size` | a list with a number for each point | a column |
| `predicted` beside `quantiles` | a list for each level: `[LIST(q10), LIST(q90)]` | `[q10, q90]` |
| `quantiles` | the levels, from 0 to 1, in any order | the same |
| `samples` | a list of draws for each point | a column of lists |
| `history` | a list of the series' past values | the same |
| `order_by` | a list of numbers, dates or timestamps | a column |
| `seasonal_period` | a whole number from 1 up | the same, or a scale from `ts_scale` |
| `quantile` | one number | a number that may differ from row to row |
| any other | one number | the same |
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
    for metric in (metric for metric in METRICS.values() if metric.builtin):
        families.setdefault(metric.family.title, []).append(metric)
    parts = [INTRODUCTION, "| Family | Functions |\n|---|---|"]
    for title, metrics in families.items():
        parts.append(f"| {title} | {links(metric.name for metric in metrics)} |")
    tables = [macro for macro in pack("sql") if macro.table and macro.comment]
    parts.append(f"| Tables | {links(macro.name for macro in tables)} |")
    with duckmetrics.connect() as con:
        for title, metrics in families.items():
            parts += [f"\n## {title}", *(entry(metric, con) for metric in metrics)]
    parts += ["\n## Tables", *map(table_entry, tables)]
    return "\n".join(parts) + "\n"


def links(names: Iterable[str]) -> str:
    return ", ".join(f"[{name}](#{name})" for name in names)


def table_entry(macro: Macro) -> str:
    call = f"FROM {macro.name}({', '.join(macro.parameters)})"
    return f"\n### {macro.name}\n\n{macro.comment}\n\n- Call: `{call}`"


def entry(metric: Metric, con: duckdb.DuckDBPyConnection) -> str:
    summary, formula, *remarks = metric.paragraphs
    if metric.scale:
        remarks.append("NULL when the scale is zero, or its series is no longer than the period.")
    facts = [f"Call: `{metric.name}({', '.join(signature(metric))})`", f"Formula: `{formula}`"]
    if rules := [
        f"`{p.name}` is {p.rule}" for p in metric.parameters if p.rule and p.kind is Kind.NUMBER
    ]:
        facts.append(f"Limits: {'; '.join(rules)}.")
    if metric.goal:
        facts.append(f"Unit: {UNITS[metric.dimension]}. Best: {best(metric.goal)}.")
    if metric.family.aggregates:
        own = signature(metric, aggregate=True)
        arguments = "…" if own == signature(metric) else ", ".join(own)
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


def best(goal: Goal) -> str:
    if goal.best is None:
        return "the nominal level"
    return "the lowest" if goal.best == -math.inf else f"{goal.best:g}"


def shown(result: float | dict[str, float | None] | None) -> str:
    if isinstance(result, dict):
        return ", ".join(f"{name}: {shown(value)}" for name, value in result.items())
    return "NULL" if result is None else f"{result:.5g}"


if __name__ == "__main__":
    Path(__file__).with_name("reference.md").write_text(page(), encoding="utf-8")
