"""The package's generic tests: one `dbt test` runs every case."""

import json

import pytest

from support.dbt_project import Project

pytestmark = pytest.mark.integration

# `good` is off by 1 in shop a and by 3 in shop b; `naive` by 2. `lazy` skips b's hard point.
MODEL = """
select *, good as "it's ""odd"" x", shop as "Shop name",
    null::double as nothing, 'inf'::double as wild
from (values
    ('a', 10, 11, 12, 11, 11), ('a', 20, 21, 22, 21, 21),
    ('b', 10, 13, 12, 13, 12), ('b', 30, 33, 32, null, 90)
) t(shop, y, good, naive, lazy, shaky)
"""
# The same as a row per model. `lazy` has no row for that point, and `late` none for shop a.
LONG = """
select shop, y, model, forecast from (
    select *, if(shop = 'b', good, null) as late from {{ ref("cases") }}
) unpivot (forecast for model in (good, naive, lazy, late))
"""
# In each of 12 shops, `steady` is a little better than `naive`, and `lucky` only on the whole.
SHOPS = """
select i as shop, i // 6 as area, 0 as y, 10 + i % 3 as naive, 9 + i % 2 as steady,
    if(i % 6 = 0, 0, naive + 1) as lucky, if(i = 0, null, 1) as nearly
from range(12) t(i)
"""
ODD = 'it\'s "odd" x'
BY_SHOP = {"group_by": ["shop"]}
QUANTILES = {"metric": "mqloss", "options": {"quantiles": [0.1, 0.9]}}
BOUNDS = {"options": {"lower": "y", "upper": "lazy"}}
ROWS = {"table": "long", "predicted": "forecast", "model_column": "model"}
KEYS = {"series": "shop", "time": "y"}
SIGNIFICANT = {"table": "shops", "baseline": "naive", "series": "shop", "max_p_value": 0.05}

# Each case: the arguments that differ from DEFAULTS, and how many groups must fail.
DEFAULTS = {"metric": "mae", "actual": "y", "predicted": "good"}
WITHIN = {
    "pooled": ({"max_value": 2}, 0),
    "one_group_over": ({"max_value": 2, **BY_SHOP}, 1),
    "one_group_under": ({"min_value": 2, "max_value": 9, **BY_SHOP}, 1),
    "zero_is_a_bound": ({"metric": "me", "min_value": 0, "max_value": 9, **BY_SHOP}, 2),
    "undefined": ({"predicted": "nothing", "max_value": 9, **BY_SHOP}, 2),
    "infinite": ({"predicted": "wild", "max_value": 9}, 1),
    "no_rows": ({"max_value": 9, "where": "false", **BY_SHOP}, 1),
    "odd_names": ({"predicted": ODD, "max_value": 2, "group_by": "Shop name"}, 1),
    "weights": ({"options": {"weights": "y"}, "min_value": 2.14, "max_value": 2.15}, 0),
    "quantiles": ({**QUANTILES, "predicted": ["good", "naive"], "max_value": 0.99}, 1),
    "interval": ({"metric": "coverage", "predicted": None, **BOUNDS, "min_value": 0}, 1),
    "misses_a_quarter": ({"predicted": "lazy", "max_value": 9}, 1),
    "may_miss_a_quarter": ({"predicted": "lazy", "max_value": 9, "max_missing": 0.25}, 0),
    "misses_a_twelfth": ({"table": "shops", "predicted": "nearly", "max_value": 9}, 0),
    "column_is_the_forecast": ({"column": "good", "predicted": None, "max_value": 2}, 0),
    "column_is_the_actual": ({"column": "y", "actual": None, "max_value": 1.9}, 1),
    "long_absent_rows": ({**ROWS, "max_value": 9}, 2),
    "long_absent_from_a_group": ({**ROWS, **KEYS, **BY_SHOP, "max_value": 9}, 2),
    "long_chosen": ({**ROWS, **BY_SHOP, "models": ["good", "unknown"], "max_value": 2}, 3),
}
BEATS = {
    "loses_one_group": ({"baseline": "naive", **BY_SHOP}, 1),
    "tie": ({"baseline": ODD}, 1),
    "higher_is_better": ({"metric": "r2", "baseline": "shaky"}, 0),
    "nearer_zero_is_better": ({"metric": "me", "baseline": "shaky"}, 0),
    "skips_hard_points": ({"predicted": "lazy", "baseline": "shaky", "max_missing": 1}, 1),
    "too_few_common_points": ({"predicted": "lazy", "baseline": "naive"}, 1),
    "enough_common_points": ({"predicted": "lazy", "baseline": "naive", "max_missing": 0.3}, 0),
    "under_a_column": ({"column": "good", "predicted": None, "baseline": "shaky"}, 0),
    "long_each_model": ({**ROWS, **KEYS, "baseline": "naive", "max_missing": 1}, 2),
    "long_by_shop": ({**ROWS, **KEYS, **BY_SHOP, "baseline": "naive", "models": "good"}, 1),
    "by_luck": ({**SIGNIFICANT, "predicted": "lucky", "max_p_value": None}, 0),
    "not_significant": ({**SIGNIFICANT, "predicted": "lucky", "group_by": "area"}, 2),
    "significant": ({**SIGNIFICANT, "predicted": "steady", "options": {"weights": "naive"}}, 0),
    "undefined_baseline": ({"baseline": "nothing", **BY_SHOP}, 2),
    "by_quantiles": ({**QUANTILES, "predicted": ["good"] * 2, "baseline": ["shaky"] * 2}, 0),
}


def write_tests(project, cases):
    tables = {"cases": MODEL, "long": LONG, "shops": SHOPS}
    schema = {name: {"name": name, "data_tests": [], "columns": []} for name in tables}
    for test, name, given in cases:
        arguments = DEFAULTS | given
        table, column = schema[arguments.pop("table", "cases")], arguments.pop("column", None)
        config = {"where": arguments.pop("where", None)}
        entry = {f"duckmetrics.{test}": {"name": name, "arguments": arguments, "config": config}}
        if column:
            table["columns"].append({"name": column, "quote": True, "data_tests": [entry]})
        else:
            table["data_tests"].append(entry)
    for name, sql in tables.items():
        (project.folder / f"models/{name}.sql").write_text(sql)
    (project.folder / "models/cases.yml").write_text(json.dumps({"models": list(schema.values())}))


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("dbt"))
    tests = {"score_within": WITHIN, "beats_baseline": BEATS}
    write_tests(project, [(t, name, case[0]) for t in tests for name, case in tests[t].items()])
    project.dbt("run", "--select", "cases", "long", "shops")
    return project.dbt("test", "--select", "cases", "long", "shops", status=1)


@pytest.mark.parametrize("name", WITHIN | BEATS)
def test_failing_groups(results, name):
    _, failing = (WITHIN | BEATS)[name]
    assert results[name] == ("fail" if failing else "pass", failing)


def test_a_threshold_needs_a_bound(tmp_path):
    project = Project(tmp_path)
    write_tests(project, [("score_within", "unbounded", {})])
    assert "needs min_value, max_value or both" in project.run("parse", status=2).stdout
