"""What is particular to each kind of file."""

import csv
import datetime
import json
import re
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
import xlsxwriter
from helpers import loaded, sales_table

import regreport

TABLE = sales_table(60)[["region", "actual", "predicted"]]
HEADER, *LINES = TABLE.to_csv(index=False).splitlines()


def assert_whole(found):
    assert found.data.actual.tolist() == TABLE.actual.tolist()
    assert found.data.forecasts[0].centre.tolist() == TABLE.predicted.tolist()


def labels_of(found, name="region"):
    segment = found.data.segments[name]
    return [segment.names[code] for code in segment.codes]


@pytest.fixture
def text(tmp_path):
    def read(lines, name="a.csv", saved_as="utf-8", **options):
        (tmp_path / name).write_text("\n".join(lines) + "\n", saved_as)
        return loaded(tmp_path / name, **options)

    return read


class TestText:
    R_HEADER = '"region" "actual" "predicted"'
    R_LINES = tuple(f'"{i + 1}" "{r}" {a} {p}' for i, r, a, p in TABLE.itertuples())
    SHAPES = (
        ("single spaces", [line.replace(",", " ") for line in (HEADER, *LINES)]),
        ("a title, spaces", ["Actual and predicted prices", *(line.replace(",", " ") for line in (HEADER, *LINES))]),
        ("aligned, with an index", TABLE.to_string().splitlines()),
        ("R's write.table", [R_HEADER, *R_LINES]),
        ("R's write.table with commas", [line.replace(" ", ",") for line in (R_HEADER, *R_LINES)]),
        ("a commented header", ["# " + HEADER, *LINES, "# the end"]),
        ("a repeated header", [HEADER, *LINES[:30], HEADER, *LINES[30:]]),
        ("a separator ends each row", [HEADER, *(line + "," for line in LINES)]),
        ("a separator ends some rows", [HEADER, *LINES[:55], *(line + ",," for line in LINES[55:])]),
        ("a separator ends the first rows", [HEADER, *(line + "," for line in LINES[:55]), *LINES[55:]]),
        ("a separator ends the header", [HEADER + ",", *LINES]),
        ("SQL Server", [HEADER, "------,---,---", *LINES, "", "(60 rows affected)", "", "Completion time: 2024-01-01"]),
        ("psql", [HEADER.replace(",", " | "), "---+---", *(line.replace(",", " | ") for line in LINES), "(60 rows)"]),
    )  # fmt: skip

    @pytest.mark.parametrize("shape", dict(SHAPES))
    def test_shapes(self, text, shape):
        found = text(dict(self.SHAPES)[shape], segments=["region"])
        assert_whole(found)
        assert labels_of(found) == TABLE.region.tolist()

    @pytest.mark.parametrize(
        ("header", "separator"), [("actual predicted", " "), ("actual,predicted", ","), ("actual,predicted", " ")]
    )
    def test_numpy(self, tmp_path, header, separator):
        np.savetxt(tmp_path / "a.txt", TABLE[["actual", "predicted"]], header=header, delimiter=separator)
        assert_whole(loaded(tmp_path / "a.txt"))

    def test_words_in_a_cell_are_not_taken_for_a_header(self, text):
        with pytest.raises(regreport.InputError, match="could be in 'a' and 'b'"):
            text(["town\ta\tb", *["New York City\t1\t2"] * 3])

    def test_a_name_may_start_with_a_hash(self, text):
        found = text(["# rooms,actual,predicted", "3,1,2", "4,2,2"], features=["# rooms"])
        assert found.data.features["# rooms"].tolist() == [3, 4]

    def test_spaces_within_quotes_stay(self, text):
        assert labels_of(text(["region  actual predicted", '"New  York"   1 2 '], segments=["region"])) == ["New  York"]

    def test_a_long_quoted_cell(self, text):
        limit = csv.field_size_limit()
        lines = [HEADER + ",note", LINES[0] + ',"' + "a line\n" * 30_000 + '"', *(line + "," for line in LINES[1:])]
        assert_whole(text(lines))
        with pytest.raises(regreport.InputError, match="line 30062: 'x'"):
            text([*lines, "Nord,1,x,"])
        assert csv.field_size_limit() == limit

    @pytest.mark.parametrize(
        ("lines", "complaint"),
        [
            (["actual,predicted", "1,5,2", "2,5,3"], "line 2: 3 values"),
            ([HEADER, *(line + "," for line in LINES), "Nord,1,2,5"], "line 62: 4 values"),
            ([HEADER, *LINES, "Nord"], "line 62: 1 value"),
            ([HEADER, *LINES, "", "Nord,12"], "line 63: 2 values"),
            (["region actual predicted", "Nord 1 2", "New York 1 2"], "line 3: 4 values"),
        ],
    )
    def test_no_column_is_shifted_and_no_row_lost(self, text, lines, complaint):
        with pytest.raises(regreport.InputError, match=complaint):
            text(lines)

    @pytest.mark.parametrize("module", ["table", "formats.lines"])
    def test_the_limit_on_rows(self, text, monkeypatch, module):
        for name in {"table", module}:
            monkeypatch.setattr(f"regreport.read.{name}.MAX_ROWS", 59)
        with pytest.raises(regreport.InputError, match="60 rows; the limit is 59"):
            text([HEADER, *LINES])


class TestEncodings:
    @pytest.mark.parametrize(
        ("encoding", "labels"),
        [("cp1251", ["Москва", "Тверь"]), ("koi8_r", ["Омск"]),
         ("cp932", ["東京", "テスト"]), ("gb18030", ["男", "女"]),
         ("big5", ["台北", "高雄"]), ("cp949", ["서울"]), ("cp1253", ["Αθήνα"])],
    )  # fmt: skip
    def test_another_script_needs_its_name(self, text, encoding, labels):
        lines = [HEADER, *(f"{label},1,2" for label in labels)]
        with pytest.raises(regreport.InputError, match="--encoding"):
            text(lines, saved_as=encoding)
        assert labels_of(text(lines, saved_as=encoding, encoding=encoding, segments=["region"])) == labels

    @pytest.mark.parametrize("label", ["Größe", "été", "Åre", "°C", "€€", "Coração", "µg/m³", "“Nord”"])
    def test_windows_1252_is_announced_with_a_label(self, text, label):
        found = text([HEADER, f"{label},1,2"], saved_as="cp1252", segments=["region"])
        assert labels_of(found) == [label]
        assert "Windows-1252" in found.warnings[0] and label.split("/")[0] in found.warnings[0]

    def test_the_notice_is_only_for_a_guess_and_keeps_private_labels_out(self, text):
        lines = [HEADER, *LINES]
        assert text(lines).warnings == text(lines, saved_as="cp1252", encoding="cp1252").warnings == []
        assert "Süd" not in text(lines, saved_as="cp1252", aggregate_only=True).warnings[0]


class TestJson:
    @pytest.mark.parametrize("orient", ["split", "index", "columns", "records", "table"])
    def test_pandas_layouts(self, text, orient):
        found = text([TABLE.to_json(orient=orient)], "a.json", segments=["region"])
        assert_whole(found)
        assert labels_of(found) == TABLE.region.tolist()

    def test_values_stay_as_written(self, text):
        records = [
            {"actual": 1.234, "predicted": 1, "t": "2024-01-01T12:00:00+09:00", "ref": 2**63 + 1},
            {"actual": 2, "predicted": 2, "t": "2024-01-02T12:00:00+09:00", "ref": 2**63 + 2},
        ]
        for lines in (map(json.dumps, records), [json.dumps(records)], (json.dumps(r | {"ref": 1}) for r in records)):
            assert text(lines, "a.json", time="t").data.time.values.tolist() == [19723.5, 19724.5]
        assert text(map(json.dumps, records), "a.json", id="ref").data.ids.names == [str(2**63 + 1), str(2**63 + 2)]
        records[1]["actual"] = "3,5"
        assert text(map(json.dumps, records), "a.json").data.actual.tolist() == [1.234, 3.5]

    def test_an_error_names_its_line(self, text):
        lines = ['{"actual": "1", "predicted": 2}', "", '{"actual": "x", "predicted": 2}']
        with pytest.raises(regreport.InputError, match="line 3: 'x'"):
            text(lines, "a.jsonl")


@pytest.mark.parametrize("ending", ["csv", "xlsx", "parquet", "json"])
def test_an_unnamed_index_can_be_the_time(tmp_path, ending):
    table = TABLE.set_axis(pd.date_range("1970-01-01", periods=60))
    options = {"orient": "split", "date_format": "iso"} if ending == "json" else {}
    getattr(table, f"to_{ending.replace('xlsx', 'excel')}")(tmp_path / f"a.{ending}", **options)
    assert loaded(tmp_path / f"a.{ending}", time="Unnamed: 0").data.time.values.tolist() == list(range(60))


class TestWorkbooks:
    ROWS = (list(TABLE), *TABLE.to_numpy().tolist())

    @pytest.fixture
    def book(self):
        return openpyxl.Workbook()

    @pytest.fixture
    def read(self, tmp_path, book):
        def read(rows=(), **options):
            for row in rows:
                book.active.append(row)
            book.save(tmp_path / "a.xlsx")
            return loaded(tmp_path / "a.xlsx", **options)

        return read

    @pytest.mark.parametrize("options", [{}, {"decimal": "comma"}, {"missing": ["-9999"]}])
    def test_a_number_is_never_parsed_again(self, read, options):
        found = read([["actual", "predicted"], [1.234, 1], [2.345, 2.125], ["3,5", "3"], ["n/a", 1]], **options)
        assert found.data.actual.tolist() == [1.234, 2.345, 3.5]
        assert found.data.forecasts[0].centre.tolist() == [1, 2.125, 3]

    def test_a_typed_percentage_is_not_mixed_with_a_written_one(self, read):
        with pytest.raises(regreport.InputError, match="row 3: '15%'"):
            read([["actual", "predicted"], [0.12, 0.1], ["15%", 0.1]])

    def test_durations(self, read):
        hours = [
            [datetime.timedelta(hours=30), datetime.timedelta(hours=28)],
            [datetime.time(6), datetime.timedelta(hours=5)],
        ]
        assert read([["actual", "predicted"], *hours], unit="h").data.actual.tolist() == [30, 6]

    def test_text_whose_point_may_part_thousands_needs_the_decimal_mark(self, read):
        with pytest.raises(regreport.InputError, match="reads two ways"):
            read([["actual", "predicted"], ["189.900", "175.250"], ["95.000", 99_500]])
        assert read(decimal="comma").data.actual.tolist() == [189_900, 95_000]

    def test_merged_labels(self, tmp_path):
        table = TABLE.sort_values("region").assign(year=[2023] * 30 + [2024] * 30, n=range(60))
        table.set_index(["region", "year", "n"]).to_excel(tmp_path / "a.xlsx")
        found = loaded(tmp_path / "a.xlsx", segments=["region"], time="year")
        assert labels_of(found) == table.region.tolist() and found.data.time.values.tolist() == table.year.tolist()

    def test_a_formula_without_a_result_matters_only_where_it_is_used(self, read):
        rows = [[*row, f"=B{i}-C{i}" if i > 1 else "miss"] for i, row in enumerate(self.ROWS, 1)]
        assert_whole(read([*rows, ["Total", "=SUM(B2:B61)", "=SUM(C2:C61)"]]))
        with pytest.raises(regreport.InputError, match="'miss', row 2: the formula was never calculated"):
            read(features=["miss"])

    @pytest.mark.parametrize("stored", [0, 7])
    def test_a_writers_stand_in_of_zero_is_no_result(self, read, tmp_path, stored):
        with pytest.raises(regreport.InputError, match="never calculated"):
            read([["actual", "predicted"], [1, "=A2+6"]])
        with zipfile.ZipFile(tmp_path / "a.xlsx") as old, zipfile.ZipFile(tmp_path / "b.xlsx", "w") as new:
            for name in old.namelist():
                new.writestr(name, re.sub(rb"<v ?/>|<v></v>", b"<v>%d</v>" % stored, old.read(name)))
        if stored:
            assert loaded(tmp_path / "b.xlsx").data.forecasts[0].centre.tolist() == [7]
        else:
            with pytest.raises(regreport.InputError, match="never calculated"):
                loaded(tmp_path / "b.xlsx")

    def test_a_hidden_sheet_is_read_only_by_name(self, book, read):
        old = book.create_sheet("old")
        old.sheet_state = "hidden"
        for row in self.ROWS[:11]:
            old.append(row)
        with pytest.raises(regreport.InputError, match=r"hidden sheets: 'old'.*--sheet"):
            read()
        assert_whole(read(self.ROWS))
        assert read(sheet="old").rows.used == 10

    def test_hidden_rows_are_read_and_mentioned(self, book, read):
        for row in (3, 4, 500):
            book.active.row_dimensions[row].hidden = True
        found = read(self.ROWS)
        assert_whole(found)
        assert "2 hidden rows" in found.warnings[0]


def test_merged_cells_of_an_open_document_get_a_warning(tmp_path):
    def row(*texts, more=""):
        cell = '<table:table-cell office:value-type="string"{}><text:p>{}</text:p></table:table-cell>'
        return f"<table:table-row>{''.join(cell.format(more, text) for text in texts)}</table:table-row>"

    rows = row("actual", "predicted") + row(1, 2, more=' table:number-rows-spanned="2"')
    with zipfile.ZipFile(tmp_path / "a.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr("content.xml", f'<document><table:table table:name="S">{rows}</table:table></document>')
    found = loaded(tmp_path / "a.ods")
    assert found.data.actual.tolist() == [1] and "merged" in found.warnings[0]


class TestParquetFolders:
    @pytest.mark.parametrize(
        ("log", "named", "kind"),
        [
            ("t/_delta_log/0.json", "t", "Delta"),
            ("t/_delta_log/0.json", "", "Delta"),
            ("t/_delta_log/0.json", "t/data/year=1", "Delta"),
            ("t/metadata/v1.metadata.json", "t", "Iceberg"),
            ("t/metadata/v1.metadata.json", "t/data", "Iceberg"),
        ],
    )
    def test_a_table_with_a_log_is_not_the_sum_of_its_files(self, tmp_path, log, named, kind):
        for file in (tmp_path / log, tmp_path / "t/data/year=1/a.parquet"):
            file.parent.mkdir(parents=True)
            file.write_bytes(TABLE.to_parquet())
        with pytest.raises(regreport.InputError, match=f"t is a table in the {kind} format"):
            loaded(tmp_path / named)

    def test_parts_may_clash_in_a_column_that_is_not_used(self, tmp_path):
        TABLE[:30].assign(note=1).astype({"region": "category"}).to_parquet(tmp_path / "a.parquet")
        TABLE[30:].assign(note="x").to_parquet(tmp_path / "b.parquet")
        found = loaded(tmp_path, segments=["region"], id="region")
        assert_whole(found)
        assert labels_of(found) == TABLE.region.tolist()
        with pytest.raises(regreport.InputError, match=r"'note'.*int64 in a\.parquet"):
            loaded(tmp_path, segments=["note"])


def test_a_long_text_is_read_again_to_name_a_line(tmp_path, monkeypatch):
    monkeypatch.setattr("regreport.read.formats.files._KEPT_BYTES", 0)
    path = tmp_path / "long.csv"
    path.write_text("Export\nactual,predicted\n1,2\n\n3,4\n5,six\n7,8\n")
    with pytest.raises(regreport.InputError, match="line 6: 'six'"):
        loaded(path)


@pytest.mark.parametrize("cells", [1, 100, 10**6])
def test_parquet_columns_are_the_same_however_many_are_read_at_once(tmp_path, monkeypatch, rng, cells):
    monkeypatch.setattr("regreport.read.formats.parquet._CELLS_IN_A_READ", cells)
    features = [f"x.{i}" for i in range(9)]
    table = pd.DataFrame(rng.normal(size=(30, 11)), columns=["actual", *features, "predicted"])
    table.to_parquet(tmp_path / "wide.parquet")
    data = loaded(tmp_path / "wide.parquet", all_features=True).data
    assert pd.DataFrame(data.features).equals(table[features])


@pytest.mark.parametrize("note", [(2, "=1+1"), (1, "=A2*1.1")], ids=["another column", "the same column"])
def test_one_calculated_formula_excuses_no_other(tmp_path, note):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["actual", "predicted", "note"])
        sheet.write_column(1, 0, [3, 1, 4, 1, 5])
        sheet.write_column(1, 1, [f"=A{row}*1.1" for row in range(2, 7)])
        sheet.write_formula(1, *note, None, 3.3)
    with pytest.raises(regreport.InputError, match="never calculated"):
        loaded(tmp_path / "a.xlsx")


@pytest.mark.parametrize("rows", [50, 12_000])
@pytest.mark.parametrize("index", [lambda n: pd.RangeIndex(5, 5 + 2 * n, 2), lambda n: pd.Index(np.arange(n) ** 2)])
def test_a_named_index_in_parquet_is_a_column(tmp_path, rng, rows, index):
    table = pd.DataFrame(rng.normal(size=(rows, 2)), index(rows).rename("step"), ["actual", "predicted"])
    table.to_parquet(tmp_path / "a.parquet", row_group_size=700)
    found = loaded(tmp_path / "a.parquet", time="step", memory_rows=10_000).data
    assert found.time.values.tolist() == table.index[found.row_numbers - 1].tolist()


@pytest.mark.parametrize(
    ("name", "content", "program"),
    [
        ("a.sav", b"$FL2@(#) SPSS DATA FILE\x02\x00\x00\x00", "SPSS"),
        ("a.sas7bdat", bytes(12) + b"\xc2\xea\x81\x60", "SAS"),
        ("a.csv", b"HEADER RECORD*******LIBRARY HEADER RECORD!!!!!!!", "SAS"),
        ("a.dta", 114, "Stata"),
        ("a.dat", 118, "Stata"),
    ],
)
def test_a_statistics_packages_file_is_named_as_such(tmp_path, name, content, program):
    if isinstance(content, int):
        pd.DataFrame({"actual": [1.0], "predicted": [2.0]}).to_stata(tmp_path / name, version=content)
    else:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(regreport.InputError, match=f"in the format of {program}.*CSV or Parquet"):
        loaded(tmp_path / name)
