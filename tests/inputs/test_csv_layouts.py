"""A CSV file as people save it gives the clean file's rows, or a message that names the cause."""

import gzip

import pytest

from duckmetrics.inputs.csv import samples
from support.files import read

CLEAN = "id,ds,y,ets\nZürich,1,1.5,2.5\nB,2,3.5,\n"
ROWS = [
    {"id": "Zürich", "ds": 1, "y": 1.5, "ets": 2.5},
    {"id": "B", "ds": 2, "y": 3.5, "ets": None},
]
SAME = {
    "semicolons, decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "byte order mark": "\ufeff" + CLEAN,
    "windows line ends": CLEAN.replace("\n", "\r\n"),
    "old mac line ends": CLEAN.replace("\n", "\r"),
    "mixed line ends": CLEAN.replace("\n", "\r\n", 2),
    "title": "Sales, by store, for the north, in units\n\n" + CLEAN,
    "padded title": '\ufeff"Sales",,,\r\n,,,\r\nRows:,2,,\r\n' + CLEAN.replace("\n", "\r\n"),
    "title of two lines": '"Sales\nin units",,,\n' + CLEAN,
    "blank lines first": "\n\n" + CLEAN,
    "blank windows lines first": ("\n\n" + CLEAN).replace("\n", "\r\n"),
    "separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "group names above": "Key,Key,Actual,Forecast\n" + CLEAN,
    "empty rows": CLEAN.replace("\nB", "\n\n  \n,,,\nB") + ",,,\n\n",
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "trailing separator in one row": CLEAN.replace("2.5", "2.5,"),
    "empty column first": "".join(f",{line}\n" for line in CLEAN.splitlines()),
    "spaces": CLEAN.replace(",", " , "),
    "separate accents": CLEAN.replace("ü", "u\u0308"),
    **{word: CLEAN.replace("3.5,", f"3.5,{word}") for word in ("NA", "#N/A", "null", '""', "\\N")},
}


def rows(path, **reading):
    found = read(path, **reading).to_pylist()
    return [row for row in found if any(value is not None for value in row.values())]


@pytest.fixture
def file(tmp_path):
    return tmp_path / "data [1].CSV"


@pytest.mark.parametrize("text", SAME.values(), ids=SAME)
def test_same_rows(file, text):
    file.write_bytes(text.encode())
    assert rows(file) == ROWS


@pytest.mark.parametrize("encoding", ["utf-16", "latin-1"])
def test_other_encodings_must_be_named(file, encoding):
    file.write_bytes(CLEAN.encode(encoding))
    assert rows(file, encoding=encoding) == ROWS
    with pytest.raises(ValueError, match="the text is not UTF-8"):
        rows(file)


def test_gzip(tmp_path):
    (file := tmp_path / "data.csv.gz").write_bytes(gzip.compress(SAME["title"].encode()))
    assert rows(file) == ROWS


def test_gzip_that_was_cut_off(tmp_path):
    text = "y,f\n" + "".join(f"{n},{n * n}\n" for n in range(1000))
    (file := tmp_path / "data.csv.gz").write_bytes(gzip.compress(text.encode())[:-500])
    with pytest.raises(ValueError, match="GZIP stream"):
        rows(file)


def test_glob_of_files_saved_in_different_ways(tmp_path):
    (tmp_path / "1.csv").write_text("id,ds,y,ets\nZürich,1,1.5,2.5\n", encoding="utf-8")
    (tmp_path / "2.csv").write_text("Part two\nY;ds;id\n3.5;2;B\n")
    assert rows(tmp_path / "*.csv") == ROWS


def test_columns_in_folder_names(tmp_path):
    (tmp_path / "id=a").mkdir()
    (tmp_path / "id=a/part.csv").write_text("y,ets\n1,2\n")
    assert rows(tmp_path / "*/*.csv") == [{"y": 1, "ets": 2, "id": "a"}]


@pytest.mark.parametrize("above", [0, 30_000])
def test_line_break_in_a_cell(file, above):
    file.write_text("id,y\n" + "c,2\n" * above + '"a\nb",1\n')
    assert rows(file)[above:] == [{"id": "a\nb", "y": 1}]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,y,f\na,1,2\nb,1\nc,1,2\n", 'fewer than the header\'s 3 cells: "b,1"'),
        ("id,y,f\na,1,2\nb,1,2,5\n", 'more than the header\'s 3 cells: "b,1,2,5"'),
        ('y,f,id\n1,2,a\n1,2,"b\n3,4,c\n', "a quote is never closed"),
        ("id,y,Y\na,1,2\n", "two columns are named 'Y'"),
        ("a,1,2\nid,y,f\nz,1,2\n", "has data above its header, row 2"),
        ("", "is empty"),
        ("y f\n1 2\n", "has no columns separated by"),
        ("PAR1", "is a Parquet file"),
        ("PK\x03\x04", "is a workbook"),
    ],
)
def test_refused(file, text, message):
    file.write_text(text)
    with pytest.raises(ValueError, match=message):
        rows(file)


def test_a_short_row_far_down_is_refused(file, monkeypatch):
    monkeypatch.setattr(samples, "SAMPLE_ROWS", 10)
    file.write_text("y,f\n" + "1.5,2.5\n" * 5000 + "1.5\n")
    with pytest.raises(Exception, match="fewer than the header's 2 cells"):
        rows(file)


@pytest.mark.parametrize(
    ("name", "message"),
    [("", "is a directory"), ("no.csv", "there is no file"), ("*.csv", "no file matches")],
)
def test_no_file(tmp_path, name, message):
    with pytest.raises(ValueError, match=message):
        rows(tmp_path / name)
