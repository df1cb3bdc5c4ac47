"""A file as people save it gives the result of the clean one."""

import bz2
import gzip
import io
import json
import lzma
import unicodedata
import zipfile

import pandas as pd
import pyarrow as pa
import pytest
from helpers import sales_table

import regreport

TABLE = sales_table(60)
OPTIONS = {
    "actual": "actual",
    "predicted": "predicted",
    "features": ["area"],
    "segments": ["region"],
    "time": "day",
    "id": "ref",
}
CSV = TABLE.to_csv(index=False)
MONEY = ["actual", "predicted"]


def outcome(data, **options):
    result = regreport.evaluate(data, **OPTIONS | options).to_dict()
    return result["provenance"]["values_sha256"], result["models"]["predicted"]["metrics"], result["rows"]["used"]


def money(spell, **options):
    return TABLE.assign(**{name: TABLE[name].map(spell) for name in MONEY}).to_csv(index=False, **options)


def dated(layout):
    return TABLE.assign(day=pd.to_datetime(TABLE.day).dt.strftime(layout)).to_csv(index=False)


def zipped(content):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        archive.writestr("inner.csv", content)
    return stream.getvalue()


GERMAN = str.maketrans(",.", ".,")
TEXTS = {
    "semicolons": TABLE.to_csv(index=False, sep=";"),
    "tabs": TABLE.to_csv(index=False, sep="\t"),
    "pipes": TABLE.to_csv(index=False, sep="|"),
    "decimal commas": TABLE.to_csv(index=False, sep=";", decimal=","),
    "quoted decimal commas": TABLE.to_csv(index=False, decimal=","),
    "dollars": money("${:,.2f}".format),
    "euros": money(lambda v: f"{v:,.2f} €".translate(GERMAN), sep=";"),
    "narrow spaces": money(lambda v: f"{v:,.2f}".replace(",", "\u202f")),
    "apostrophes": money(lambda v: f"{v:,.2f}".replace(",", "’")),
    "percent signs": money("{}%".format),
    "CRLF": CSV.replace("\n", "\r\n"),
    "CR": CSV.replace("\n", "\r"),
    "title rows": 'sep=,\nActual, and so on; "draft\n\n' + CSV,
    "empty rows": CSV.replace("\n", "\n\n,,,,,\n   \n", 3),
    "empty columns": CSV.replace("\n", ",,\n"),
    "an unnamed index": TABLE.to_csv(),
    "other headers": TABLE.rename(columns=lambda name: f" {name.upper()} ").to_csv(index=False),
    "padding": CSV.replace(",", ", "),
    "two Unicode forms": CSV.replace("Süd", unicodedata.normalize("NFD", "Süd"), 5),
    "full-width letters": CSV.replace("Nord", "Ｎｏｒｄ", 2),
    "a total row": CSV + f"Total,{TABLE.actual.sum():.2f},{TABLE.predicted.sum():.2f},,,\n",
    "totals and a note": CSV
    + f"TOTAL:,{TABLE.actual.sum():.0f},,,,\n"
    + f"Mean,{TABLE.actual.mean():.0f},{TABLE.predicted.mean():.0f},,,\n,,,,,Source: us\n",
    "quotes after a space": CSV.replace(",Nord,", ', "Nord",'),
    "a total in the date column": CSV + f",{TABLE.actual.sum():.0f},{TABLE.predicted.sum():.0f},,,Grand Total\n",
    **{
        layout: dated(layout)
        for layout in ("%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%d-%b-%y", "%B %d, %Y", "%Y/%m/%d", "%Y%m%d")
    },
    **{layout: dated(layout) for layout in ("%Y-%m-%dT00:00:00Z", "%Y-%m-%d 00:00+05:30", "%m/%d/%Y 12:00 AM")},
}
FILES = {
    **{f"{encoding}.csv": CSV.encode(encoding) for encoding in ("utf-8-sig", "utf-16", "cp1252")},
    "a.csv.gz": gzip.compress(CSV.encode()),
    "a.CSV.BZ2": bz2.compress(CSV.encode()),
    "a.csv.xz": lzma.compress(CSV.encode()),
    "a.csv.zst": pa.compress(CSV.encode(), "zstd", asbytes=True),
    "a.zip": zipped(CSV),
    "records.json": TABLE.to_json(orient="records", indent=2).encode(),
    "columns.json": TABLE.to_json().encode(),
    "wrapped.json": json.dumps({"model": "m", "rows": TABLE.to_dict("records")}).encode(),
    "lines.jsonl": TABLE.to_json(orient="records", lines=True).encode(),
    "lines.jsonl.gz": gzip.compress(TABLE.to_json(orient="records", lines=True).encode()),
    "a.parquet": TABLE.to_parquet(),
}


@pytest.mark.parametrize("name", [*TEXTS, *FILES])
def test_the_same_result_as_the_clean_table(tmp_path, name):
    path = tmp_path / (name if name in FILES else "a.csv")
    path.write_bytes(FILES[name] if name in FILES else TEXTS[name].encode())
    assert outcome(path) == outcome(TABLE)


def test_a_workbook_with_a_title_on_a_later_sheet(tmp_path):
    with pd.ExcelWriter(tmp_path / "a.xlsx", engine="openpyxl") as book:
        pd.DataFrame({"note": ["see next sheet"]}).to_excel(book, sheet_name="About")
        TABLE.assign(day=pd.to_datetime(TABLE.day)).to_excel(book, sheet_name="Data", startrow=3, startcol=1)
        book.sheets["Data"]["A1"] = "Quarterly review"
    assert outcome(tmp_path / "a.xlsx") == outcome(TABLE)


def test_two_fitting_sheets_need_a_choice(tmp_path):
    with pd.ExcelWriter(tmp_path / "a.xlsx") as book:
        TABLE[:30].to_excel(book, sheet_name="old")
        TABLE.to_excel(book, sheet_name="new")
    with pytest.raises(regreport.InputError, match=r"'old' and 'new'.*--sheet"):
        outcome(tmp_path / "a.xlsx")
    assert outcome(tmp_path / "a.xlsx", sheet="new") == outcome(TABLE)


def test_a_partitioned_folder_as_spark_writes_it(tmp_path):
    TABLE.to_parquet(tmp_path / "out", partition_cols=["region"], index=False)
    (tmp_path / "out" / "_SUCCESS").touch()
    (tmp_path / "out" / ".part-0.crc").write_bytes(b"crc")
    assert outcome(tmp_path / "out") == outcome(TABLE.sort_values("region", kind="stable"))


def test_standard_input(cli, tmp_path):
    assert cli("run", "-", "-o", "a.json", input=CSV).exit_code == 0
    assert json.loads((tmp_path / "a.json").read_bytes())["rows"]["used"] == 60


def read(tmp_path, text, **options):
    (tmp_path / "a.csv").write_text(text, encoding="utf-8")
    return regreport.evaluate(tmp_path / "a.csv", **options).result


def bias(result):
    return result.models["predicted"].metrics["bias"].value


def test_labels_and_ids_stay_as_typed(tmp_path):
    model = read(tmp_path, "actual,predicted,c,ref\n1,2,NA,007\n5,2,null,08\n", segments=["c"], id="ref").models[
        "predicted"
    ]
    assert [level.label for level in model.segments["c"]] == ["NA", "null"]
    assert [miss.id for miss in model.largest_misses] == ["08", "007"]


def test_missing_and_infinite_values_are_counted_by_reason(tmp_path):
    rows = ["1,2"] * 7 + ["NA,1", "#N/A,1", " ,1", "1,#DIV/0!", "1,inf", "-Infinity,1"]
    assert read(tmp_path, "\n".join(["actual,predicted", *rows])).rows.excluded == {
        "missing actual": 3,
        "infinite actual": 1,
        "missing prediction": 1,
        "infinite prediction": 1,
    }


def test_a_total_row_is_counted_but_a_company_called_total_is_scored(tmp_path):
    head = "firm,actual,predicted\nShell,10,11\nBP,20,19\nEni,5,6\n"
    assert read(tmp_path, head + "Total,35,36\n").rows.excluded == {"a total or other summary row": 1}
    assert read(tmp_path, head + "Total,17,16\n").rows.used == 4


def test_percent_is_the_unit(tmp_path):
    result = read(tmp_path, "actual,predicted\n12%,10%\n(3%),−5 %\n")
    assert bias(result) == 2 and result.provenance.settings.unit == "%"


@pytest.mark.parametrize(("decimal", "expected"), [("point", 1000), ("comma", 1)])
def test_the_decimal_option_settles_a_doubt(tmp_path, decimal, expected):
    assert bias(read(tmp_path, "actual;predicted\n2,234;1,234\n", decimal=decimal)) == pytest.approx(expected)


def test_another_column_settles_a_doubt(tmp_path):
    result = read(tmp_path, "actual;predicted\n1.234;1.233,5\n")
    assert bias(result) == 0.5 and "Numbers have a decimal comma." in result.provenance.reading


@pytest.mark.parametrize(
    ("spelling", "iso", "options"),
    [
        ("1982Q3", "1982-07-01", {}),
        ("Q4 1982", "1982-10-01", {}),
        ("2024-03", "2024-03-01", {}),
        ("Mar 2024", "2024-03-01", {}),
        ("2024-W05", "2024-01-29", {}),
        ("03/04/2024", "2024-04-03", {"date_order": "dmy"}),
        ("03/04/2024", "2024-03-04", {"date_order": "mdy"}),
    ],
)
def test_periods_and_day_order(tmp_path, spelling, iso, options):
    texts = (f"actual,predicted,t\n1,2,{time}\n3,2,n/a\n" for time in (spelling, iso))
    first, second = (read(tmp_path, text, time="t", **options).provenance.values_sha256 for text in texts)
    assert first == second


def test_another_encoding(tmp_path):
    (tmp_path / "a.csv").write_bytes("actual,predicted,c\n1,2,東京\n".encode("shift_jis"))
    result = regreport.evaluate(tmp_path / "a.csv", segments=["c"], encoding="shift_jis").result
    assert result.models["predicted"].segments["c"][0].label == "東京"


def test_labels_in_another_case_stay_apart_with_a_warning(cli, tmp_path):
    (tmp_path / "a.csv").write_text(CSV.replace("Nord", "NORD", 1), encoding="utf-8")
    assert (
        "“NORD” and “Nord” count as different levels"
        in cli("run", "a.csv", "--segment", "region", "-o", "a.json").stderr
    )


def test_a_total_that_looks_like_any_other_row_of_a_long_file(tmp_path):
    rows = "".join(f"r,{(-1) ** i * i},{(-1) ** i * i}\n" for i in range(1, 3001))
    assert read(tmp_path, f"n,actual,predicted\n{rows}Total,1500,1500\n").rows.used == 3000
