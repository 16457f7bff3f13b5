"""The rendered page says what the numbers support, and copes with any table."""

import html
import re
from unittest import mock

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import duckmetrics
from duckmetrics import make_report
from duckmetrics.backtest.rows import partitions
from duckmetrics.comparison.review import Options, review
from duckmetrics.formula import Series, metric, minimum, total
from duckmetrics.report import charts

Y = np.array([10.0, 20, 30, 40])
TABLE = {"id": list("aabb"), "ds": [3, 4, 3, 4], "y": Y, "naive": Y - 4, "ets": Y + 2}
INTERVAL = {"ets-lo-80": [9, 19, 29, 41], "ets-hi-80": [50] * 4}


def page(table, metric="mae", baseline="naive", **keywords):
    return make_report(table, metric, baseline=baseline, **keywords).html


def words(*arguments, **options):
    """The page's text. Its charts are drawn, but not saved, which is most of their time."""
    with mock.patch.object(charts, "_svg", return_value=""):
        body = page(*arguments, **options).partition("<body>")[2]
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", body)).split())


def without(*names):
    return {name: values for name, values in TABLE.items() if name not in names}


def one_row_each(**errors):
    size = len(errors["naive"])
    return {"id": np.arange(size), "y": np.zeros(size), **errors}


def chart_after(title, made):
    return re.search(r"<svg xmlns.*?</svg>", made.partition(title)[2])[0]


def axis_numbers(chart):
    return [float(text) for text in re.findall(r">(-?[\d.]+)</text>", chart)]


def test_findings():
    text = words(TABLE | INTERVAL, history={"id": ["a", "b"], "ds": [2, 2], "y": [1, 2]})
    for expected in (
        "ets ranks first and beats naive",
        "The average error of ets is 50% lower than that of naive",
        "one cutoff for each series, so the finding is for these dates",
        "ets forecasts 8.0% too high",
        "80% interval held 75% of the actual values (may be chance)",
        "naive -16%",
        "history actual",
        "How the table was read Layout wide",
    ):
        assert expected in text


def test_the_leaderboard_is_that_of_compare():
    for keywords in ({}, {"by": "horizon"}):
        report = make_report(TABLE, "rmae", baseline="naive", **keywords)
        assert report.leaderboard == duckmetrics.compare(
            TABLE, "rmae", baseline="naive", **keywords
        )


SWINGS = np.tile([1.0, -1], 10)


@pytest.mark.parametrize(
    ("rival", "expected"),
    [
        (np.full(20, 1.4), "a beats b."),
        (1.01 + SWINGS / 4, "b is close behind"),
        (np.append(np.ones(19), 9), "a leads b by more than 5%, but these data cannot rule out"),
        (1 + SWINGS / 4, "a and b are tied first and beat naive"),
    ],
)
def test_words_for_a_difference_follow_the_paired_test(rival, expected):
    text = words(one_row_each(b=rival, a=np.ones(20), naive=np.full(20, 3.0)))
    assert expected in text
    assert ("close behind" in text) == ("close behind" in expected)


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        (without("ets"), "naive is the only model"),
        (without("id", "ds"), "One series at one cutoff cannot show"),
        (TABLE | {"ets": Y + 4}, "The models are tied"),
        (TABLE | {"naive": Y}, "naive makes no error, and ets does"),
        (TABLE | {"ets": [np.inf, 1e300, 1, 2]}, "forecasts are infinite: ets at 1 point."),
        (without("ets") | {"naive": [np.inf] * 4}, "infinite: naive at 4 points"),
        (TABLE | INTERVAL | {"ets-hi-80": [0, 0, 50, 50]}, "upper ones: ets at 2 points"),
        (TABLE | {"ets": [10, 20, 37, 47]}, "not clearly better"),
        (TABLE | {"y": [None, 20, 30, 40]}, "no actual value are left out: 1 of 4"),
        (TABLE | {"ets": [None, 20, 30, 40]}, "left out for all: ets at 1 point"),
        (TABLE | {"ets": [None, None, 30, 40]}, "leaves out 1 of 2 series, for no point that"),
        (TABLE | {"id": ["a", "a", None, None]}, "no name"),
        (without("ds") | {"horizon": ["1 week", "2 weeks"] * 2}, "horizon The horizons are text"),
        (without("ds"), "Score by horizon The table has no time or horizon column."),
        (TABLE, "Interval calibration No model has bounds of a known level."),
        (without("ets") | INTERVAL, "not ranked"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_odd_tables(table, expected):
    assert expected in words(table)


@pytest.mark.parametrize(
    ("table", "title", "expected"),
    [
        (TABLE | {"naive": [np.inf, 1e300, 1, 2], "ets": [np.inf] * 4}, "worst", 'class="beyond"'),
        (TABLE | {"ds": ["31/01/2024", "01/02/2024"] * 2}, "worst", "Feb"),
        (without("ds") | {"horizon": np.array([1, 2, 1, 2], "m8[s]")}, "by horizon", "0:00:02"),
    ],
)
def test_odd_axes(table, title, expected):
    assert expected in chart_after(title, page(table))


def test_a_series_with_no_scale():
    history = {"id": list("aabb"), "ds": [1, 2, 1, 2], "y": [1, 2, 5, 5]}
    assert "1 of 2 series, for a history too short or flat" in words(TABLE, "mase", history=history)


@pytest.mark.parametrize(
    ("size", "misses", "expected"),
    [
        (200, 0, "too wide"),
        (20, 0, "may be chance"),
        (200, 12, "about right"),
        (900, 72, "too narrow"),
    ],
)
def test_calibration_is_judged_by_its_sampling_error(size, misses, expected):
    bounds = {"naive-lo-95": np.where(np.arange(size) < misses, 0.5, -1), "naive-hi-95": [1] * size}
    assert f"of the actual values ({expected})" in words(
        one_row_each(naive=np.ones(size), **bounds)
    )


def test_points_that_miss_together_count_as_one():
    series = np.arange(1000) // 100
    table = {"id": series, "y": 0 * series, "naive": 0 * series, "naive-hi-80": 1 + 0 * series}
    text = words(table | {"naive-lo-80": np.where(series < 3, 0.5, -1)})
    assert "held 70% of the actual values (may be chance)" in text


def test_the_calibration_curve():
    table = one_row_each(naive=np.ones(4), **{f"naive-q-{q}": [q - 50] * 4 for q in (10, 50, 90)})
    assert chart_after("Calibration curve", page(table)).count("<use") == 3


def test_drift():
    cutoffs = np.arange(1, 13)
    table = {
        "ds": cutoffs,
        "fold": [f"run {n}" for n in cutoffs],
        "y": 0 * cutoffs,
        "naive": cutoffs,
    }
    chart = chart_after("Score by cutoff", page(table))
    assert re.findall(r"run \d+", chart) == ["run 1", "run 4", "run 7", "run 10"]


def test_a_gain_is_not_called_an_error():
    @metric(best="highest")
    def sold(actual: Series, predicted: Series):
        return total(minimum(actual, predicted))

    assert "average score of ets is 19% higher than that of naive" in words(TABLE, "sold")
    assert "naive scores 0, so no difference" in words(TABLE | {"naive": 0 * Y}, "sold")


def test_the_worst_series_under_wape_has_the_largest_error():
    table = {"id": ["tiny", "large"], "y": [1, 100], "naive": [4, 150]}
    assert "large WAPE 50.00% tiny WAPE 300.0%" in words(table, "wape")


def test_draws_are_drawn_as_their_median_and_a_band():
    table = {"ds": [1, 2], "y": [3, 4], "naive-samples": [[*range(11)], [None, *range(10, 21)]]}
    [case] = review(table, "crps", "naive", Options.of("naive", "crps")).worst
    assert case.forecasts["naive"][1].tolist() == [5, 15]
    assert np.array(case.band[2:]).tolist() == [[1, 11], [9, 19]]


@pytest.mark.parametrize(("absent", "gap"), [("zero", 0), ("missing", np.nan)])
def test_the_history_is_drawn_with_its_absent_rows(absent, gap):
    sales = {"ds": [1, 2, 4, 7], "y": [5, 6, 8, 9]}
    options = Options.of("naive", "mae", actuals=sales, absent=absent)
    [case] = review({"ds": [7], "naive": [1]}, "mae", "naive", options).worst
    np.testing.assert_equal(case.history, ([1, 2, 3, 4, 5, 6], [5, 6, gap, 8, gap, gap]))


def test_levels():
    text = words(TABLE | INTERVAL | {"ets": [13, 23, 27, 37]}, hierarchy=[[], ["id"]])
    assert "Interval calibration Intervals and quantiles do not add up." in text
    assert "Level ets naive total 0 8.000 id 3.000 4.000 all 1.500 6.000" in text


@pytest.mark.parametrize("form", ["{0}{1}", "{0}{1}{0}"])
def test_long_names_are_told_apart(form):
    first, second = (form.format("gradient boosting " * 5, seed) for seed in ("seed 1", "seed 2"))
    text = words(without("ets") | {first: Y + 1, second: Y + 2, "id": [first] * 2 + [second] * 2})
    assert re.search(r"Leaderboard.*seed 1.*seed 2.*does worst", text)
    assert re.search(r"does worst.*actual.*seed 1.*seed 2.*How the table", text)


def test_a_point_between_two_gaps_is_drawn():
    y = np.ones(30)
    table = {"ds": np.arange(30), "y": y, "naive": y + 1}
    assert 'class="dots"' not in chart_after("does worst", page(table))
    y[[9, 11]] = np.nan
    assert chart_after("does worst", page(table)).count("<use") == 1


@pytest.mark.parametrize("title", ["Score by horizon", "does worst"])
def test_a_wild_forecast_is_marked_and_flattens_nothing(title):
    y = np.arange(20.0)
    chart = chart_after(title, page({"ds": y, "y": y, "naive": np.where(y == 7, 1e9, y + 1)}))
    assert 'class="beyond"' in chart
    assert "M</text>" not in chart
    assert len(axis_numbers(chart)) > 6


def test_lines_differ_without_colour():
    table = TABLE | {f"m{n}": Y + n / 4 for n in range(3)}
    chart = chart_after("Score by horizon", page(table))
    assert len(set(re.findall(r"stroke-dasharray: ([\d.,]+)", chart))) == 4  # the fifth is solid
    assert not re.search(r": #[0-9a-e]", chart)


def test_names_stay_text():
    name = "<script>$\\frac{$ 漢"
    table = without("ets", "id") | {name: Y, "id": [name] * 4, "fold": [name, name, "b", "b"]}
    made = page(table)
    assert "<script" not in made
    assert f"<h1>{html.escape(name)} ranks first" in made


def test_in_a_notebook_and_a_file(tmp_path):
    report = make_report(TABLE, baseline="naive")
    report.save(tmp_path / "page.html")
    framed = re.fullmatch(r'<iframe [^>]*srcdoc="([^"]*)"></iframe>', report._repr_html_())[1]
    assert html.unescape(framed) == (tmp_path / "page.html").read_text("utf-8") == report.html


@pytest.mark.parametrize(
    ("series", "steps", "models"), [(50_000, 2, 2), (1, 50_000, 2), (9, 9, 30)]
)
def test_stays_small(series, steps, models):
    random, rows = np.random.default_rng(0), np.arange(series * steps)
    columns = {name: random.random(len(rows)) for name in ["y", *map("m{}".format, range(models))]}
    table = pa.table({"id": rows // steps, "ds": rows % steps, **columns})
    assert len(page(table, baseline="m0")) < 300_000


def test_the_same_page_from_a_file_read_in_parts(tmp_path, monkeypatch):
    pq.write_table(pa.table(TABLE), file := tmp_path / "data.parquet")
    monkeypatch.setattr(partitions, "PARTITION_BYTES", 1)
    assert words(file) == words(TABLE)
