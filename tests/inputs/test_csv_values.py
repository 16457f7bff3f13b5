"""Each cell of a CSV file is read as the value that was meant."""

from datetime import date, datetime

import pytest

import duckmetrics
from duckmetrics.inputs.csv.samples import SAMPLE_ROWS
from support import files

DAYS = [date(2024, 2, 1), date(2024, 1, 13)]


@pytest.fixture
def read(tmp_path):
    def first_column(cells, name="f", beside="1", separator=";", **reading):
        lines = [f"{name}{separator}other", *(f'"{cell}"{separator}"{beside}"' for cell in cells)]
        (file := tmp_path / "data.csv").write_text("\n".join(lines), encoding="utf-8")
        return files.read(file, **reading).column(0).to_pylist()

    return first_column


@pytest.mark.parametrize(
    "cell",
    [
        "-1,234.5",
        "-1.234,5",
        "-1\u00a0234,5",
        "-1'234.5",
        "\u22121234.5",
        "-1,2345E+03",
        "-$1,234.50",
    ],
)
def test_numbers(read, cell):
    assert read([cell, "7", "n/a"]) == [-1234.5, 7, None]


def test_a_mark_that_could_be_either(read):
    with pytest.raises(Exception, match="'1,234', which has a decimal mark or a thousands"):
        read(["1,234", "7"])
    assert read(["1,234"], decimal=".") == read(["1,234"], beside="0.5") == [1234]
    assert read(["1,234"], decimal=",") == read(["1,234"], beside="0,5") == [1.234]
    assert read(["1.234"], separator=",") == [1.234]


@pytest.mark.parametrize("cell", ["#DIV/0!", "about 3", "12%", "1,5"])
def test_an_odd_cell_is_named(read, cell):
    with pytest.raises(Exception, match=f"column 'f' has '{cell}', which is not a number"):
        read(["1.5", "2.5", cell])


@pytest.mark.parametrize("ids", [["007", "7"], ["1.1", "1.10"], ["NA", "DE"], ["1" * 20, "1e5"]])
def test_ids_stay_as_written(read, ids):
    assert read(ids, name="SKU") == read(ids, name="shop", ids=["Shop"]) == ids


@pytest.mark.parametrize(
    ("early", "late", "value"),
    [
        ("", "2.5", 2.5),
        ("1", "2.5", 2.5),
        ("1", "007", "007"),
        ("1", "A7", "A7"),
        ("1", "NA", None),
    ],
)
def test_values_that_first_appear_late(read, early, late, value):
    assert read([early] * (SAMPLE_ROWS + 5) + [late])[-1] == value


@pytest.mark.parametrize(
    "spelling",
    [
        "%d/%m/%Y",
        "%m/%d/%Y",
        "%d/%m/%y",
        "%d.%m.%Y",
        "%Y/%m/%d",
        "%d %b %Y",
        "%d-%b-%y",
        "%B %d, %Y",
    ],
)
def test_dates(read, spelling):
    assert read([day.strftime(spelling) for day in DAYS]) == DAYS


def test_times_of_day(read):
    expected = [datetime(2024, 1, 13), datetime(2024, 1, 13, 15, 30)]
    assert read(["2024-01-13", "2024-01-13T15:30"]) == expected
    assert read(["1/13/2024", "1/13/2024 3:30 PM"]) == expected


def test_a_late_time_of_day_is_not_cut_off(read):
    with pytest.raises(Exception, match="'2024-01-13 15:30', which is not a date like"):
        read(["2024-01-13"] * SAMPLE_ROWS + ["2024-01-13 15:30"])


def test_day_or_month_first(read):
    assert read(["01/02/2024"]) == ["01/02/2024"]
    assert (
        read(["01/02/2024"], beside="13/01/2024") == read(["01/02/2024"], dates="dmy") == DAYS[:1]
    )
    assert (
        read(["02/01/2024"], beside="01/13/2024") == read(["02/01/2024"], dates="mdy") == DAYS[:1]
    )


def test_a_model_with_a_word_in_it_is_not_left_out(tmp_path):
    (file := tmp_path / "data.csv").write_text("y,naive,ets\n1,2,3\n2,3,4\n3,4,failed\n")
    with pytest.raises(ValueError, match=r"'ets'.*'failed'"):
        duckmetrics.evaluate(file)


@pytest.mark.parametrize(
    "keywords", [{"series": "code"}, {"by": "code"}, {"model_column": "code", "predicted": "m"}]
)
def test_keys_that_would_be_one_number(tmp_path, keywords):
    (file := tmp_path / "data.csv").write_text("code,y,m\n1.1,1,2\n1.10,1,4\n")
    assert duckmetrics.evaluate(file, "mae", **keywords)["mae"].to_pylist() == [1, 3]


def test_labels_are_numbers_if_none_merge(read):
    assert read(["0.50", "10.5"], labels=["f"]) == [0.5, 10.5]


@pytest.mark.parametrize("spelling", ["%d/%m/%y", "%d-%b-%y", "%m/%d/%y 00:55"])
def test_years_of_two_digits(read, spelling):
    years = [1949, 1968, 1969, 1999, 2000, 2039]
    found = read([date(year, 1, 13).strftime(spelling) for year in years])
    assert [each.year for each in found] == years


@pytest.mark.parametrize("above", [0, SAMPLE_ROWS])
def test_a_year_of_either_century(tmp_path, above):
    rows = "".join(f"{n},13/01/39,1,2\n" for n in range(above + 1))
    (file := tmp_path / "data.csv").write_text(f"id,ds,y,m\n{rows}0,13/01/40,1,2\n")
    with pytest.raises(ValueError, match=r"'13/01/40'.* needs its century"):
        duckmetrics.evaluate(file, "mae", by="horizon")


def test_a_forecast_hub(tmp_path):
    (file := tmp_path / "hub.csv").write_text(
        "location,target,horizon,output_type,output_type_id,value,observation\n"
        + "".join(
            f"01,wk cases,1,{row},10\n"
            for row in ("quantile,0.1,2", "quantile,0.5,4", "quantile,0.90,12", "mean,NA,7")
        )
        + "01,wk trend,NA,pmf,large_increase,0.2,NA\n"
    )
    (found,) = duckmetrics.evaluate(file, "mae, wis", series="location").to_pylist()
    assert (found["location"], found["mae"], found["wis"]) == ("01", 3, pytest.approx(8 / 3))
