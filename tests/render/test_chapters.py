"""The reviewer's own chapters."""

import base64
import io
import re

import docx
import pypdf
import pytest
from helpers import needs_pango, sales_table, visible_text
from PIL import Image

import regreport
from regreport.render.chapters import as_html
from regreport.settings.reviewer import Chapter

TEXT = """# Inputs

It uses **three** columns; see [the policy](https://example.org/policy).

| Column | Rows |
|---|--:|
| area | 240 |

![A plan](pictures/the%20plan.jpg)
"""


@pytest.fixture
def report(tmp_path):
    (tmp_path / "text/pictures").mkdir(parents=True)
    (tmp_path / "text/scope.md").write_text(TEXT)
    noted = Image.Exif()
    noted[270] = "TAKEN AT HOME"
    Image.new("RGB", (3200, 800), "teal").save(tmp_path / "text/pictures/the plan.jpg", exif=noted)
    (tmp_path / "review.toml").write_text('[[sections]]\ntitle = "Scope"\nfile = "text/scope.md"\n')
    return regreport.evaluate(sales_table(30), config=tmp_path / "review.toml")


def test_a_chapter_is_numbered_sealed_and_in_word(report, tmp_path):
    report.save(tmp_path / "r.html", tmp_path / "r.docx", tmp_path / "r.xlsx")
    page = report.to_html()
    assert "1. Scope 1.1 Inputs It uses three columns; see the policy (https://example.org/policy)." in visible_text(
        page
    )
    picture = base64.b64decode(re.search(r'<img src="data:image/jpeg;base64,([^"]+)" alt="A plan">', page)[1])
    assert Image.open(io.BytesIO(picture)).size == (1600, 400) and b"HOME" not in picture
    document = docx.Document(tmp_path / "r.docx")
    assert ["area", "240"] in [[cell.text for cell in row.cells] for table in document.tables for row in table.rows]
    assert "A plan" in document.element.xpath("//@descr")
    (tmp_path / "text").rename(tmp_path / "gone")
    assert regreport.verify(tmp_path / "r.html", sales_table(30)).ok
    (tmp_path / "r.html").write_bytes(page.replace("<strong>three", "<strong>four").encode())
    assert regreport.verify(tmp_path / "r.html").exit_code == 1


@needs_pango
def test_a_chapter_reaches_the_pdf(report, tmp_path):
    report.save(tmp_path / "r.pdf")
    page = pypdf.PdfReader(tmp_path / "r.pdf").pages[1]
    assert "area 240" in page.extract_text() and (1600, 400) in [picture.image.size for picture in page.images]


def test_no_output_replaces_a_chapters_file(report, tmp_path):
    with pytest.raises(regreport.InputError, match="input"):
        report.save(tmp_path / "text/scope.md")


@pytest.mark.parametrize(
    "text",
    [
        "<script>alert(1)</script> <img src=x onerror=y>",
        "![](https://example.org/a.png) ![](//example.org/a.png) <https://example.org>",
        "[x](javascript:alert(1)) [y](file:///a)",
        '![" onerror="y](a.png)',
        "```<script>\n</script>\n```",
    ],
)
def test_nothing_in_a_stored_chapter_runs_or_is_fetched(text):
    page = as_html(Chapter("", text, {"a.png": 'https://example.org/a.png" onerror="y'}))
    assert set(re.findall(r"</?(\w+)", page)) <= {"p", "pre", "code"} and page.strip()


@pytest.mark.parametrize(
    ("section", "cause"),
    [
        ({"title": "A"}, "either a text or a file"),
        ({"title": "A", "file": "absent.md"}, "Cannot read absent.md"),
        ({"title": "A", "file": "notes.cfg"}, "ends in .md"),
        ({"title": "A", "text": "![](absent.png)"}, "picture absent.png"),
        ({"title": "A", "text": "![](notes.cfg)"}, "no PNG or JPEG"),
        ({"title": "A", "text": "x" * 5_000_001}, "over 5 MB"),
    ],
)
def test_a_bad_chapter_is_named(tmp_path, monkeypatch, section, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "notes.cfg").write_text("private")
    with pytest.raises(regreport.InputError, match=cause):
        regreport.evaluate(sales_table(30), sections=[section])
