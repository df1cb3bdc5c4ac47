import gzip

import pytest
from helpers import sales_table

HEAD = "actual,predicted,x\n"
MANY = "".join(f"{i},{i + 1},{i}.5\n" for i in range(30))
CASES = {
    "text in a number column": (
        "Title\n" + HEAD + "1,2,3\n\n1,abc,3\n",
        [],
        ["a.csv", "'predicted'", "line 5", "'abc'"],
    ),
    "a typo in a feature": (HEAD + MANY + "1,2,3..5\n", ["--feature", "x"], ["'x'", "line 32", "'3..5'"]),
    "a long row": (HEAD + "1,2,3\n1,2,3,4\n", [], ["line 3", "4 values", "header has 3"]),
    "a short last row": (HEAD + "1,2,3\n1,2", [], ["line 3", "cut short"]),
    "an unclosed quote": (HEAD + '1,2,"a\n3,4,b\n5,6,c\n', [], ["line 2", "quote"]),
    "a repeated name": ("actual,predicted,actual\n1,2,3\n", [], ["'actual'", "columns 1 and 3"]),
    "a misspelt column": (HEAD + MANY, ["--actual", "actaul"], ["Did you mean 'actual'?"]),
    "unconventional names": ("price;guess\n1;2\n", [], ["'price' and 'guess'", "--actual", "--predicted"]),
    "two conventional names": ("actual,target,predicted\n1,2,3\n", [], ["'actual' and 'target'", "--actual"]),
    "an empty file": ("", [], ["a.csv is empty"]),
    "only a header": (HEAD, [], ["no rows"]),
    "two roles": (HEAD + MANY, ["--actual", "x", "--predicted", "x"], ["'x'", "both --actual and --predicted"]),
    "most rows unusable": (HEAD + "1,2,3\n1,,3\n1,,3\n", [], ["2 of 3", "'predicted'", "line 3"]),
    "a negative weight": (HEAD + "1,2,2\n1,2,-1\n", ["--weight", "x"], ["'x'", "line 3", "'-1'"]),
    "weights all zero": (HEAD + "1,2,0\n1,2,0\n", ["--weight", "x"], ["every weight is 0"]),
    "a doubtful comma": ('actual,predicted\n"1,234","2,345"\n', [], ["'1,234'", "line 2", "--decimal"]),
    "a doubtful point": ("actual;predicted\n1.234;2.345\n", [], ["'1.234'", "--decimal"]),
    "mixed decimal marks": ("actual;predicted\n1.5;1\n2.5;1\n1,5;1\n", [], ["'1,5'", "line 4"]),
    "mixed currencies": ("actual,predicted\n$1,1\n€2,2\n", [], ["'€2'", "one unit"]),
    "percent on one side": ("actual,predicted\n12%,0.11\n", [], ["'actual'", "percent", "'predicted'"]),
    "a doubtful date": (HEAD + "1,2,03/04/2024\n", ["--time", "x"], ["'03/04/2024'", "--date-order"]),
    "mixed day orders": (HEAD + "1,2,13/04/2024\n1,2,04/14/2024\n", ["--time", "x"], ["'04/14/2024'", "line 3"]),
    "no date": (HEAD + "1,2,2024-01-01\n1,2,soon\n", ["--time", "x"], ["'soon'", "line 3"]),
    "a huge value": (HEAD + "1e200,2,3\n", [], ["'1e200'", "limit"]),
    "too many columns": (",".join(f"c{i}" for i in range(10_001)) + "\n", [], ["10,001 columns", "limit"]),
    "a level beyond 1": (HEAD + MANY, ["--quantile", "90=x"], ["between 0 and 1"]),
    "an unknown metric set": (HEAD + MANY, ["--metric-set", "retail"], ["'valuation', 'insurance'"]),
    "an unknown model": (HEAD + MANY, ["--n-features", "predictd=3"], ["Did you mean 'predicted'?"]),
    "a single option twice": (HEAD + MANY, ["--time", "x", "--time", "y"], ["--time", "more than once"]),
    "a bad date": (HEAD + MANY, ["--date", "31.12.2024"], ["YYYY-MM-DD"]),
    "an unknown encoding": (HEAD + MANY, ["--encoding", "klingon"], ["--encoding klingon"]),
}


def assert_refused(result, folder, *expected):
    assert result.exit_code == 2 and result.stdout == ""
    assert result.stderr.count("\n") == 1 and all(part in result.stderr for part in expected), result.stderr
    assert not list(folder.glob("*.html"))


@pytest.mark.parametrize(("text", "options", "expected"), CASES.values(), ids=CASES)
def test_one_plain_message(cli, tmp_path, text, options, expected):
    (tmp_path / "a.csv").write_text(text, encoding="utf-8")
    assert_refused(cli("run", "a.csv", *options), tmp_path, *expected)


@pytest.mark.parametrize("name", ["a.csv.gz", "a.parquet", "a.xlsx", "a.json"])
def test_a_truncated_file(cli, tmp_path, name):
    path, table = tmp_path / name, sales_table()
    getattr(table, {"gz": "to_csv", "parquet": "to_parquet", "xlsx": "to_excel", "json": "to_json"}[path.suffix[1:]])(
        path
    )
    path.write_bytes(path.read_bytes()[:-200])
    assert_refused(cli("run", name), tmp_path, name, "cut short")


def test_a_missing_file_gets_a_suggestion(cli, sales):
    assert_refused(cli("run", "sale.csv"), sales.parent, "Did you mean 'sales.csv'?")


def test_a_repeated_json_key(cli, tmp_path):
    (tmp_path / "a.jsonl").write_text('{"actual": 1, "predicted": 2}\n{"actual": 1, "predicted": 2, "actual": 3}\n')
    assert_refused(cli("run", "a.jsonl"), tmp_path, "line 2", "'actual'")


def test_the_limit_on_decompressed_size(cli, tmp_path, monkeypatch):
    monkeypatch.setattr("regreport.read.formats.files.MAX_TEXT_BYTES", 10_000)
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress((HEAD + "1,2,3\n" * 9000).encode()))
    assert_refused(cli("run", "a.csv.gz"), tmp_path, "limit of 10,000 bytes")


def test_the_limits_on_models_and_levels(cli, tmp_path):
    names = [f"m{i}" for i in range(51)]
    (tmp_path / "a.csv").write_text(",".join(["actual", *names]) + "\n" + ",".join("1" * 52))
    assert_refused(cli("run", "a.csv", *(f"--predicted={name}" for name in names)), tmp_path, "limit is 50")
    (tmp_path / "a.csv").write_text(HEAD + "".join(f"1,2,{i}\n" for i in range(100_001)))
    assert_refused(cli("run", "a.csv", "--segment", "x"), tmp_path, "100,001 levels", "--cluster")
