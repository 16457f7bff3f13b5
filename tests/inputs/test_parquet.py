"""Parquet files, alone and in sets, give the rows that were written."""

import datetime as dt

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from duckmetrics import evaluate
from duckmetrics.inputs import parquet, pieces
from support.files import read


@pytest.fixture(autouse=True)
def in_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(path, **columns):
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        pq.write_table(pa.table(columns), path)

    return write


@pytest.mark.parametrize("use_dictionary", [True, False])
def test_many_row_groups_with_nulls(monkeypatch, use_dictionary):
    for module in (parquet, pieces):
        monkeypatch.setattr(module, "PIECE_ROWS", 20)
    rng = np.random.default_rng(0)
    values, holes = rng.integers(9, size=200), (rng.random(200) < 0.2) | (np.arange(200) < 30)
    numbers = pa.array(values, mask=holes)
    kinds = [pa.string(), pa.int8(), pa.float32(), pa.bool_(), pa.timestamp("ns", "Asia/Tokyo")]
    table = pa.table({str(kind): numbers.cast(kind) for kind in kinds})
    table = table.append_column("a.b", pa.array([[n] * n for n in values.tolist()]))
    pq.write_table(table, "t.parquet", row_group_size=7, use_dictionary=use_dictionary)
    found = read("t.parquet")
    assert found.cast(table.schema).equals(table)
    assert len(found["string"].chunk(0).dictionary) == 9


@pytest.mark.parametrize(
    ("second", "ids"),
    [({"id": [8]}, [7, 8]), ({"id": ["b"]}, ["7", "b"]), ({"ID": [8]}, [7, 8]), ({}, [7, None])],
)
def test_files_whose_schemas_differ(in_folder, second, ids):
    in_folder("1.parquet", id=pa.array([7], pa.int8()), y=[1], note=[None])
    in_folder("2.parquet", note=["x"], y=[2.5], m=[3], **second)
    expected = {"id": ids, "y": [1, 2.5], "note": [None, "x"], "m": [None, 3]}
    assert read("*.parquet").to_pydict() == expected


@pytest.mark.parametrize("path", ["sales", "sales/**/*.parquet"])
def test_columns_in_folder_names(in_folder, path):
    in_folder("sales/store=01/n=1/ds=2024-01-02/a.parquet", y=[1])
    in_folder("sales/store=a%2Fb/n=__HIVE_DEFAULT_PARTITION__/ds=2024-01-03/a.parquet", y=[2])
    open("sales/_SUCCESS", "w").close()
    assert read(path).to_pylist() == [
        {"y": 1, "store": "01", "n": 1, "ds": dt.date(2024, 1, 2)},
        {"y": 2, "store": "a/b", "n": None, "ds": dt.date(2024, 1, 3)},
    ]


def test_a_folder_that_keeps_old_versions(in_folder):
    in_folder("sales/a.parquet", y=[1])
    in_folder("sales/_delta_log/0.checkpoint.parquet", y=[1])
    with pytest.raises(ValueError, match="also keeps the files of older versions"):
        read("sales")


def test_types_that_only_duckdb_reads():
    id_ = "00000000-0000-0000-0000-000000000001"
    duckdb.sql(f"SELECT UUID '{id_}' AS id, INTERVAL 2 DAY AS lead").write_parquet("t.parquet")
    assert read("t.parquet").to_pylist() == [{"id": id_, "lead": dt.timedelta(2)}]


def test_a_far_date_as_spark_writes_it():
    table = pa.table({"ds": [dt.datetime(9999, 12, 31)]})
    pq.write_table(table, "t.parquet", use_deprecated_int96_timestamps=True, store_schema=False)
    assert read("t.parquet").equals(table)


def test_no_rows(in_folder):
    in_folder("t.parquet", id=pa.array([], pa.string()), y=np.empty(0), m=np.empty(0))
    assert len(evaluate("t.parquet")) == 0


def test_a_file_that_was_cut_off(in_folder, tmp_path):
    in_folder("t.parquet", y=[1], m=[2])
    (file := tmp_path / "t.parquet").write_bytes(file.read_bytes()[:-20])
    with pytest.raises(ValueError, match=r"t\.parquet"):
        evaluate("t.parquet")


def test_a_connection_with_no_access_to_files(in_folder):
    in_folder("t.parquet", y=[1], m=[2])
    con = duckdb.connect(config={"enable_external_access": False})
    with pytest.raises(ValueError, match="disabled"):
        evaluate("t.parquet", con=con)
