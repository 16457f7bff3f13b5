"""The package's generic tests: one `dbt build` runs every case."""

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
ODD = 'it\'s "odd" x'
BY_SHOP = {"group_by": ["shop"]}
QUANTILES = {"metric": "mqloss", "options": {"quantiles": [0.1, 0.9]}}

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
}
BEATS = {
    "loses_one_group": ({"baseline": "naive", **BY_SHOP}, 1),
    "tie": ({"baseline": ODD}, 1),
    "higher_is_better": ({"metric": "r2", "baseline": "shaky"}, 0),
    "nearer_zero_is_better": ({"metric": "me", "baseline": "shaky"}, 0),
    "skips_hard_points": ({"predicted": "lazy", "baseline": "shaky"}, 1),
    "undefined_baseline": ({"baseline": "nothing", **BY_SHOP}, 2),
    "by_quantiles": ({**QUANTILES, "predicted": ["good"] * 2, "baseline": ["shaky"] * 2}, 0),
}


def write_tests(project, cases):
    def entry(test, name, arguments):
        arguments = DEFAULTS | arguments
        config = {"where": arguments.pop("where", None)}
        return {f"duckmetrics.{test}": {"name": name, "arguments": arguments, "config": config}}

    schema = {"models": [{"name": "cases", "data_tests": [entry(*case) for case in cases]}]}
    (project.folder / "models/cases.sql").write_text(MODEL)
    (project.folder / "models/cases.yml").write_text(json.dumps(schema))


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("dbt"))
    tests = {"score_within": WITHIN, "beats_baseline": BEATS}
    write_tests(project, [(t, name, case[0]) for t in tests for name, case in tests[t].items()])
    return project.dbt("build", "--select", "cases", status=1)


@pytest.mark.parametrize("name", WITHIN | BEATS)
def test_failing_groups(results, name):
    _, failing = (WITHIN | BEATS)[name]
    assert results[name] == ("fail" if failing else "pass", failing)


def test_a_threshold_needs_a_bound(tmp_path):
    project = Project(tmp_path)
    write_tests(project, [("score_within", "unbounded", {})])
    assert "needs min_value, max_value or both" in project.run("build", status=2).stdout
