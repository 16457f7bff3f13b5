"""A sheet is read under the rules for CSV."""

import sys
from datetime import date, datetime

import openpyxl
import pytest

from duckmetrics import evaluate
from support.files import read


@pytest.fixture
def book(tmp_path):
    def save(**sheets):
        workbook = openpyxl.Workbook()  # whose first sheet stays empty
        for name, rows in sheets.items():
            sheet = workbook.create_sheet(name)
            sheet.sheet_state = "hidden" if name == "hidden" else "visible"
            for row in rows:
                sheet.append(row)
        workbook.save(path := tmp_path / "plan.xlsx")
        return str(path)

    return save


def test_cells_keep_their_values(book):
    rows = [
        ["Plan for March"],
        [],
        ["id", "ds", "at", "y", "ets", 0.9],
        ["01", date(2024, 3, 1), datetime(2024, 3, 1), 1.23456789012e-7, "NA", 1.234],
        [1, date(2024, 3, 2), datetime(2024, 3, 1, 6), "#N/A", "1,234.5", 2],
    ]
    assert read(book(plan=rows, hidden=[["a", 1]], notes=[["By", "Ann"]])).to_pydict() == {
        "id": ["01", "1"],
        "ds": [date(2024, 3, 1), date(2024, 3, 2)],
        "at": [datetime(2024, 3, 1), datetime(2024, 3, 1, 6)],
        "y": [1.23456789012e-7, None],
        "ets": [None, 1234.5],
        "0.9": [1.234, 2],
    }


def test_sheets_by_name(book):
    path = book(plan=[["ds", "y", "m"], [3, 5, 9]], Past=[["ds", "y"], [1, 0], [2, 2]])
    assert evaluate(f"{path}:plan", "mase", history=f"{path}:past")["mase"].to_pylist() == [2]
    with pytest.raises(ValueError, match=r"needs a sheet, as in .*:SHEET; it has 'plan', 'Past'"):
        evaluate(path)
    with pytest.raises(ValueError, match="there is no sheet 'March'"):
        evaluate(f"{path}:March")


@pytest.mark.parametrize("cell", ["#DIV/0!", "#REF!", "about 3"])
def test_an_odd_cell_is_named(book, cell):
    with pytest.raises(ValueError, match=f"column 'm' has '{cell}', which is not a number"):
        evaluate(book(plan=[["y", "m"], [1, 1.5], [1, 2.5], [1, cell]]))


def test_a_number_is_not_read_with_the_mark_of_typed_text(book):
    with pytest.raises(ValueError, match="column 'm' has"):
        evaluate(book(plan=[["y", "m"], [1, 1.234], [1, "2,5"]]))


def test_what_is_no_workbook(book, tmp_path):
    with pytest.raises(ValueError, match="is empty"):
        evaluate(book())
    (path := tmp_path / "text.xlsx").write_text("y,m\n1,2\n")
    with pytest.raises(ValueError, match="is not a workbook"):
        evaluate(path)


def test_without_the_extra(book, monkeypatch):
    monkeypatch.setitem(sys.modules, "fastexcel", None)
    with pytest.raises(ImportError, match=r"duckmetrics\[excel\]"):
        evaluate(book())
