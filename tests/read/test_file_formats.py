"""How a file finds its reader, and what Parquet and workbooks hold beside their values."""

import gzip
import hashlib
import io
import sys
import zipfile
from pathlib import Path

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter

from regreport import InputError
from regreport.read.formats import files, workbook
from regreport.settings.declared import Settings

CSV, RECORD = b"actual,predicted\n1,2\n", b'{"actual": 1, "predicted": 2}'
HEADER = ["actual", "predicted"]


def read(path, **settings):
    return files.read_file(path, Settings(**settings))[0]


def cells_of(table, name="actual"):
    return table.column(name).to_pylist()


def sha256(data):
    return hashlib.sha256(data).hexdigest()


def zipped(members):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return stream.getvalue()


@pytest.mark.parametrize(
    ("name", "content", "reading"),
    [
        ("a.json", b"[%b]" % RECORD, ["JSON in UTF-8."]),
        ("a.JSONL", b"%b\n%b" % (RECORD, RECORD), ["JSON Lines in UTF-8."]),
        ("a.json.gz", gzip.compress(RECORD), ["Decompressed (.gz).", "JSON in UTF-8."]),
        ("a.zip", zipped({"d/": "", "d/a.json": RECORD, "__MACOSX/a": ""}), ["Decompressed (.zip).", "JSON in UTF-8."]),
        ("a.sav", CSV, ["Text in UTF-8, separated by commas, with the header on line 1."]),
        ("a.parquet.gzip", pd.DataFrame([[1, 2]], columns=HEADER).to_parquet(compression="gzip"), ["Parquet."]),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_says_how_it_was_read_and_is_hashed_as_it_is_stored(tmp_path, name, content, reading):
    (tmp_path / name).write_bytes(content)
    table, digest = files.read_file(tmp_path / name, Settings())
    assert (table.names, table.reading) == (HEADER, reading)
    assert digest == files.stored_sha256(tmp_path / name) == sha256(content)


@pytest.mark.parametrize("content", [CSV, RECORD, b" [\n%b]" % RECORD])
def test_standard_input_may_be_text_or_json(monkeypatch, content):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
    table, digest = files.read_file(Path("-"), Settings())
    assert (table.names, table.rows, digest) == (HEADER, 1, sha256(content))


@pytest.mark.parametrize(
    ("name", "content", "settings", "message"),
    [
        ("a.zip", zipped({"a.csv": CSV, "b.csv": CSV}), {}, "holds 2: 'a.csv' and 'b.csv'"),
        ("a.zip", zipped({"a.csv": CSV * 50}), {}, "limit of 1,000 bytes"),
        ("a.csv", CSV * 50, {}, "limit of 1,000 bytes"),
        ("a.xlsx", zipped({"a": CSV * 25, "b": CSV * 25}), {}, "unpacks to more than"),
        ("a.csv", CSV, {"sheet": "data"}, "--sheet is for workbooks"),
        ("a.parquet", b"", {"sheet": "data"}, "--sheet is for workbooks"),
        ("a.json", b" \n", {}, "is empty"),
        ("a.rds", b"X\n\x00", {}, r"format of R.*or Parquet\.$"),
        ("a.feather", b"ARROW1\x00", {}, r"pandas\.read_feather"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_read_says_why(tmp_path, monkeypatch, name, content, settings, message):
    for module in (files, workbook):
        monkeypatch.setattr(module, "MAX_TEXT_BYTES", 1000)
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=message):
        read(tmp_path / name, **settings)


@pytest.mark.parametrize(
    ("name", "settings", "in_parts"),
    [("a.csv", {}, True), ("a.csv", {"memory_rows": 30}, False), ("a.csv", {"sheet": "data"}, False),
     ("a.jsonl", {}, False), ("a.csv.gz", {}, False), ("a.xlsx", {}, False)],
)  # fmt: skip
def test_only_long_plain_text_is_read_in_parts(tmp_path, name, settings, in_parts):
    (tmp_path / name).write_bytes(CSV + b"3,4\n" * 29)
    assert bool(files.open_in_parts(tmp_path / name, Settings(**{"memory_rows": 20} | settings))) == in_parts


class TestParquet:
    def save(self, path, **columns):
        path.parent.mkdir(parents=True, exist_ok=True)
        pq.write_table(pa.table(columns), path)
        return sha256(path.read_bytes())

    def test_a_folder_is_its_data_files_in_order_with_their_partitions_as_text(self, tmp_path):
        second = self.save(tmp_path / "_code=08/a.parquet", actual=[2.5], note=["x"])
        first = self.save(tmp_path / "_code=007/b.parquet", actual=[1])
        self.save(tmp_path / "_temporary/c.parquet", actual=[9])
        table, digest = files.read_file(tmp_path, Settings())
        assert [cells_of(table, name) for name in ("actual", "note", "_code")] == [[1, 2.5], [None, "x"], ["007", "08"]]
        assert digest == sha256(f"{first}  _code=007/b.parquet\n{second}  _code=08/a.parquet\n".encode())
        assert table.reading == ["A folder of 2 Parquet files."]

    def test_a_folder_without_files_is_refused(self, tmp_path):
        (tmp_path / "_SUCCESS").touch()
        with pytest.raises(InputError, match="no Parquet files"):
            read(tmp_path)

    def test_categories_in_every_part_stay_categories(self, tmp_path):
        for name in "ab":
            self.save(tmp_path / f"{name}.parquet", grade=pa.array([name]).dictionary_encode())
        assert pa.types.is_dictionary(read(tmp_path).column("grade").type)

    @pytest.mark.parametrize(
        ("index", "kept", "names"),
        [(pd.RangeIndex(3, name="t"), 3, ["t", "actual"]), (pd.RangeIndex(3, name="t"), 2, ["actual"]),
         (pd.RangeIndex(3), 3, ["actual"]), (pd.Index([4, 1, 7]), 3, ["", "actual"]),
         (pd.RangeIndex(3, name="actual"), 3, ["actual"])],
    )  # fmt: skip
    def test_an_index_comes_first_and_a_range_only_if_it_is_named_and_fits(self, tmp_path, index, kept, names):
        pq.write_table(pa.table(pd.DataFrame({"actual": [5, 6, 8]}, index)).slice(0, kept), tmp_path / "a.parquet")
        table = read(tmp_path / "a.parquet")
        assert (table.names, cells_of(table)) == (names, [5, 6, 8][:kept])

    def test_row_groups_are_gathered_into_parts_and_batches(self, tmp_path):
        path = tmp_path / "a.parquet"
        pd.DataFrame({"actual": range(205)}, pd.RangeIndex(1, 411, 2, name="t")).to_parquet(path, row_group_size=4)
        assert files.open_in_parts(path, Settings(memory_rows=205)) is None
        parted = files.open_in_parts(path, Settings(memory_rows=200))  # a part has a twentieth of that, or just more
        assert parted.sizes == [12] * 17 + [1]
        batches = [batch.cells for batch in parted.parts[1](["t", "actual"], 8)]
        assert list(map(len, batches)) == [8, 4]
        assert pa.concat_tables(batches).to_pydict() == {"t": [*range(25, 49, 2)], "actual": [*range(12, 24)]}

    def test_a_column_whose_types_clash_is_unreadable_in_parts(self, tmp_path):
        self.save(tmp_path / "a.parquet", actual=[1] * 20, note=[1] * 20)
        self.save(tmp_path / "b.parquet", actual=[1.5], note=["x"])
        assert files.open_in_parts(tmp_path, Settings(memory_rows=20)).unreadable == ["note"]


class TestWorkbooks:
    @pytest.fixture
    def sheets(self, tmp_path):
        def save(merged=(), **rows_by_sheet):
            book = openpyxl.Workbook()
            book.remove(book.active)
            for name, rows in rows_by_sheet.items():
                sheet = book.create_sheet(name)
                for row in rows:
                    sheet.append(row)
                for cells in merged:
                    sheet.merge_cells(cells)
            book.save(tmp_path / "a.xlsx")
            return tmp_path / "a.xlsx"

        return save

    def test_rows_keep_their_numbers_past_a_title_and_empty_rows(self, sheets):
        table = read(sheets(data=[["Review"], [], [*HEADER, 2024, 0.5], [1, 2], [" ", None], [], [0], ["n/a"]]))
        assert (table.names, table.empty_rows) == ([*HEADER, "2024", "0.5"], 2)
        assert [table.locate(row) for row in range(table.rows)] == ["row 4", "row 7", "row 8"]
        assert (table.reading, table.warnings) == (["Workbook, sheet data, with the header on row 3."], [])

    def test_without_usual_names_the_sheet_with_the_fullest_header_is_read(self, sheets):
        path = sheets(blank=[], about=[["Notes"]], prices=[["Review"], ["price", "guess"], [1, 2]], end=[[1, 2]])
        assert read(path).names == ["price", "guess"]
        assert read(path, sheet="ABOUT").names == ["Notes"]
        with pytest.raises(InputError, match="no sheet 'costs'"):
            read(path, sheet="costs")
        with pytest.raises(InputError, match="is empty"):
            read(path, sheet="blank")

    @pytest.mark.parametrize(
        ("merged", "shops"),
        [(["C4:C5"], ["a", "a", None]), (["C4:C6"], ["a"] * 3), (["C4:D4", "A1:A2"], ["a", None, None])],
    )
    def test_a_cell_merged_down_the_data_fills_its_own_rows_only(self, sheets, merged, shops):
        table = read(sheets(merged, data=[["Review"], [], [*HEADER, "shop", "town"], [1, 2, "a"], [3, 4], [5, 6]]))
        assert cells_of(table, "shop") == shops
        assert ("merged cell" in table.reading[-1]) == (shops[1] == "a")

    @pytest.mark.parametrize(
        ("formula", "is_total"), [("=SUM(A3:A4)", True), ("=SUBTOTAL(9,$A$3:$A$4)", True), ("=SUM(B3:B4)", False)]
    )
    def test_only_a_total_of_its_own_column_may_lack_its_result(self, sheets, formula, is_total):
        table = read(sheets(data=[["=TODAY()"], HEADER, [1, 2], [3, 4], [formula, 6]]))
        if is_total:
            assert cells_of(table) == [1, 3, None]
        else:
            with pytest.raises(InputError, match="row 5: the formula was never calculated"):
                cells_of(table)

    def test_a_zero_that_stands_in_for_a_total_is_blank(self, tmp_path):
        with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
            sheet = book.add_worksheet()
            for row, cells in enumerate([HEADER, [1, 2], [3, 4], ["=SUM(A2:A3)", 6]]):
                sheet.write_row(row, 0, cells)
        assert cells_of(read(tmp_path / "a.xlsx")) == [1, 3, None]

    @pytest.mark.parametrize(
        ("cell", "value"), [(b'"B2"><f>A2-1</f><v>0</v>', 0), (b'"B2" t="str"><f>""</f><v></v>', "")]
    )
    def test_zero_and_empty_text_are_results_once_a_spreadsheet_has_saved_them(self, sheets, cell, value):
        path = sheets(data=[HEADER, [1, 77]])
        with zipfile.ZipFile(path) as old:
            members = {name: old.read(name).replace(b'fullCalcOnLoad="1"', b"") for name in old.namelist()}
        path.write_bytes(zipped({name: xml.replace(b'"B2" t="n"><v>77</v>', cell) for name, xml in members.items()}))
        assert cells_of(read(path), "predicted") == [value]

    def test_only_hidden_rows_of_data_are_counted(self, sheets):
        book = openpyxl.load_workbook(path := sheets(data=[HEADER, [1, 2], [], [3, 4]]))
        for row in (1, 3, 4):
            book.active.row_dimensions[row].hidden = True
        book.save(path)
        assert "has 1 hidden row," in read(path).warnings[0]
