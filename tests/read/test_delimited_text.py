"""Where the header, the rows and the notes of a text file are, whether it is read whole or in blocks."""

import csv
import hashlib
import io

import pytest

from regreport import InputError
from regreport.read.formats import blocks, lines, text
from regreport.read.formats.delimited import read_delimited
from regreport.settings.declared import Settings

HEAD = "name,actual,predicted\n"
ROWS = "a,1,2\nb,3,5\nc,4,4\n"


def read(content, **settings):
    return read_delimited(content if isinstance(content, bytes) else content.encode(), "a.csv", Settings(**settings))


def cells_of(table, name):
    return table.column(name).to_pylist()


@pytest.mark.parametrize(
    ("content", "separator", "line"),
    [
        ("Review; first draft\n\nactual;predicted\n1;2\n", "semicolons", 3),
        ("a,b,c,d,e\nactual\tpredicted\n1\t2\n", "tabs", 2),
        ('"long\nname"|actual|predicted\nx|1|2\n', "pipes", 2),
        ("Sales, north\n actual   predicted\n ------   ---------\n 1 2\n", "spaces", 2),
        ("actual,predicted\n---,---\n1,2\n", "commas", 1),
        ("# actual,predicted\n1,2\n", "commas", 1),
    ],
)
def test_the_header_is_the_first_line_that_names_both_columns(content, separator, line):
    table = read(content)
    assert table.reading == [f"Text in UTF-8, separated by {separator}, with the header on line {line}."]
    assert (cells_of(table, "actual"), cells_of(table, "predicted")) == (["1"], ["2"])


@pytest.mark.parametrize(
    ("content", "names"),
    [
        ("Sales\nprice;guess\n1;2\n", ["price", "guess"]),
        ("2023,2024\nprice,guess\n1,2\n", ["price", "guess"]),
        ("price guess\n1 2\n", ["price", "guess"]),
        (
            "sale price in euros,our best guess\nnot known to us,none yet made\n",
            ["sale price in euros", "our best guess"],
        ),
        ("x" * 200_000 + "\nprice,guess\n1,2\n", ["price", "guess"]),
    ],
    ids=["a title", "years", "spaces", "words", "a very long title"],
)
def test_without_usual_names_it_is_the_line_with_most_cells_and_words(content, names):
    assert read(content).names == names


@pytest.mark.parametrize(
    ("first", "name"),
    [("# ref", "ref"), ("#", "#"), ("#rooms", "#rooms"), ("# of rooms", "# of rooms"), ("# floors", "# floors")],
)
def test_a_hash_is_taken_off_a_name_only_if_it_marks_a_comment(first, name):
    assert read(f"{first},floors,actual,predicted\n7,8,1,2\n").names[0] == name


def test_a_hash_that_hides_a_usual_name_is_taken_off():
    assert read("#actual,predicted\n1,2\n").names == ["actual", "predicted"]


@pytest.mark.parametrize(
    ("footer", "notes"),
    [("(3 rows)", "1 line"), ("Source: our books\n", "1 line"), ("\nSource", "1 line"), ("```\n", "1 line"),
     ("------\n", "1 line"), ("\nSource, page two\n\nPrinted today\n\n", "2 lines")],
)  # fmt: skip
def test_a_closing_remark_is_skipped_and_counted(footer, notes):
    table = read(HEAD + ROWS + footer)
    assert cells_of(table, "name") == ["a", "b", "c"]
    assert table.reading[1:] == [f"Notes below the table were skipped: {notes}."]


@pytest.mark.parametrize(
    "last", ["New York", "Boston\n", "Source, page two\n", "\nBoston,12\n", "\n??\n", '\nSource "ours\n']
)
def test_what_could_be_a_row_cut_short_is_no_remark(last):
    with pytest.raises(InputError, match="where the header has 3"):
        read(HEAD + ROWS + last)


@pytest.mark.parametrize(
    ("separator", "last", "rows"), [(",", "no,data,here", 4), (" ", "no data here", 4), (" ", "that is the end", 3)]
)
def test_words_that_fill_every_column_are_a_row(separator, last, rows):
    assert read((HEAD + ROWS).replace(",", separator) + f"\n{last}\n").rows == rows


@pytest.mark.parametrize(
    ("rows", "are_names"),
    [("7;1;2\n8;3;4\n", True), ('"x";1;2\n"y";3;4\n', True), ('"7",1,2\n"8",3,4\n', True), ("7,1,2\n8,3,4\n", False),
     ("7;1;2\n7;3;4\n", False), ("7;1;2\ny;3;4\n", False), ('"x";1;2\ny;3;4\n', False), ("7;0;1;2\n8;0;3;4\n", False)],
)  # fmt: skip
def test_a_surplus_first_cell_names_its_row_only_as_r_writes_it(rows, are_names):
    content = ("actual;predicted\n" if ";" in rows else "actual,predicted\n") + rows
    if are_names:
        assert cells_of(read(content), "actual") == ["1", "3"]
    else:
        with pytest.raises(InputError, match=r"line 2: \d values where the header has 2.*Put quotes"):
            read(content)


def test_a_header_may_be_longer_than_its_rows_by_blank_names_only():
    assert read("actual,predicted,,\n1,2\n3,4,,\n").names == ["actual", "predicted"]
    with pytest.raises(InputError, match=r"line 2: 2 values where the header has 4.*Complete or remove"):
        read("actual,predicted,,x\n1,2\n")


def test_a_value_beyond_the_header_is_refused_in_whichever_surplus_column():
    with pytest.raises(InputError, match="line 62: 4 values"):
        read("actual,predicted\n" + "1,2,,\n" * 60 + "1,2,,9\n")


def test_rows_of_blank_cells_are_counted_and_rows_with_some_are_kept():
    table = read(HEAD + "a,1,2\n , ,\n,\n   \n,3,\nb,,5\n")
    assert (cells_of(table, "actual"), table.empty_rows) == (["1", "3", ""], 3)
    assert [table.locate(row) for row in range(3)] == ["line 2", "line 6", "line 7"]


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_a_rows_line_allows_for_titles_and_for_quoted_line_breaks(end):
    table = read(("Title\n" + HEAD + '"a\nb",1,2\n\n5" pipe,3,4\n"say ""c""",5,6').replace("\n", end))
    assert cells_of(table, "name") == [f"a{end}b", '5" pipe', 'say "c"']
    assert [table.locate(row) for row in range(3)] == ["line 3", "line 6", "line 7"]


@pytest.mark.parametrize(
    ("rows", "line"),
    [('1,2,a\n3,4,"b', 3), ('1,2,"a\n3,4,"b"\n5,6,c\n', 2), ('1,2,"a\n3,4,"b"', 2), ('1,2,"a"\n"3,4,b\n5,6,c\n', 3)],
)
def test_an_unclosed_quote_swallows_no_row(rows, line):
    with pytest.raises(InputError, match=f"line {line}: a quoted value is not closed"):
        read("actual,predicted,name\n" + rows)


def test_a_line_beyond_the_limit_is_an_input_error(monkeypatch):
    monkeypatch.setattr(lines, "BLOCK_BYTES", 64)
    with pytest.raises(InputError, match="cannot be read as a table"):
        read(HEAD + ROWS + "x" * 500 + ",1,2\n" + ROWS)


@pytest.mark.parametrize(
    ("content", "message"),
    [(b" \n\n", "is empty"), (HEAD.encode("utf-16-le"), "does not look like a text table"),
     (HEAD.encode() + b"\x81\x8d,1,2\n", "is not text in UTF-8")],
)  # fmt: skip
def test_what_is_no_text_is_refused(content, message):
    with pytest.raises(InputError, match=message):
        read(content)


@pytest.mark.parametrize(
    ("saved_as", "given", "named"),
    [
        ("utf-8-sig", None, "UTF-8"),
        ("utf-16", None, "UTF-16"),
        ("utf-8-sig", "utf-8", "utf-8"),
        ("cp850", "cp850", "cp850"),
    ],
)
@pytest.mark.parametrize("label", ["Sud", "Süd"])
def test_a_certain_encoding_is_named_without_a_warning(saved_as, given, named, label):
    found = text.decode(label.encode(saved_as), "a.csv", Settings(encoding=given))
    assert (found.utf8, found.encoding, found.warnings) == (label.encode(), named, [])


def test_windows_1252_is_refused_once_half_of_the_labels_are_garbled(monkeypatch):
    monkeypatch.setattr(text, "SAMPLE_CHARACTERS", 200)  # counted from the first label that is not ASCII
    start = (HEAD + ROWS * 50).encode() + "Омск,1,2\n".encode("cp1251")
    with pytest.raises(InputError, match="labels read like “Îìñê”"):
        read(start + "Süd,1,2\n€,1,2\n".encode("cp1252"))
    assert "Windows-1252" in read(start + "Süd,1,2\nKöln,1,2\n".encode("cp1252")).warnings[0]


class TestBlocks:
    @pytest.fixture
    def path(self, tmp_path, monkeypatch):
        for name in ("BLOCK_BYTES", "_COUNTED_AT_ONCE", "_LEAST_BLOCK_BYTES"):
            monkeypatch.setattr(blocks, name, 101)
        return tmp_path / "a.csv"

    @pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
    @pytest.mark.parametrize("first_row", ["a,1,2\n", "abcdef,1,2\n"])
    @pytest.mark.parametrize("rows", [99, 100, 101])
    def test_a_file_is_large_beyond_the_rows_that_memory_may_hold(self, path, end, first_row, rows):
        path.write_bytes((HEAD + first_row * 8 + "b,1,2\n" * (rows - 8)).replace("\n", end).encode())
        assert blocks.is_large(path, Settings(memory_rows=100)) == (rows > 100)

    @pytest.mark.parametrize(("encoding", "is_large"), [("utf-8", True), ("utf-16", False)])
    def test_too_many_bytes_are_large_too_if_they_can_be_cut(self, path, monkeypatch, encoding, is_large):
        monkeypatch.setattr(blocks, "MAX_TEXT_BYTES", 30)
        path.write_text(HEAD + ROWS, encoding)
        assert blocks.is_large(path, Settings()) == is_large

    @pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
    @pytest.mark.parametrize(("encoding", "named"), [("utf-8-sig", "UTF-8"), ("cp1252", "Windows-1252")])
    def test_blocks_hold_each_row_once_with_its_line(self, path, end, encoding, named):
        labels = [f"shop{end}no. {i}" if i % 3 else "Süd" if i == 30 else f"shop {i}" for i in range(60)]
        rows = io.StringIO()
        csv.writer(rows, lineterminator=end).writerows([label, i, 2] for i, label in enumerate(labels))
        above, below = f"Title\n{HEAD}".replace("\n", end), f",,{end}(60 rows){end}"
        path.write_bytes((above + rows.getvalue() + below).encode(encoding))

        parted = blocks.open_blocks(path, Settings(memory_rows=20))
        batches = [batch for part in parted.parts for batch in part(["actual", "name"], 1)]
        assert 5 < len(batches) < 20
        assert [row for batch in batches for row in batch.cells.to_pylist()] == [
            {"actual": str(i), "name": label} for i, label in enumerate(labels)
        ]
        assert [batch.locate(row) for batch in batches for row in range(len(batch.cells))] == [
            f"line {3 + i + ''.join(labels[:i]).count(end)}" for i in range(60)
        ]
        assert sum(batch.empty_rows for batch in batches) == 1
        assert parted.sha256 == hashlib.sha256(path.read_bytes()).hexdigest()
        assert parted.header.reading == [
            f"Text in {named}, separated by commas, with the header on line 2.",
            "Notes below the table were skipped: 1 line.",
        ]
