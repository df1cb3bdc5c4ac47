"""The report for Word, and its tables for Excel."""

import base64
import io
import re
import zipfile
from dataclasses import replace

import docx
import lxml.html
import numpy as np
import openpyxl
import pandas as pd
import pytest
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.shared import Inches, Pt
from helpers import AWKWARD_LABELS, ROOT, figures_of, sales_table
from made_up import a_check, a_model, a_result
from PIL import Image

import regreport
from regreport.render import excel
from regreport.render.chapters import as_html
from regreport.render.excel.tables import tables_of
from regreport.render.page import Page
from regreport.render.word import to_docx
from regreport.render.word.tables import column_widths
from regreport.schema.checks import Metric, Place, Side
from regreport.schema.results import Fan, Profile
from regreport.settings.reviewer import Chapter

FORMULAS = ["=1+1", "+1", "@SUM(A1)", "{=A1}", "https://example.com", "007", "<r><t>x</t></r>", "_x000D_"]


@pytest.fixture(scope="module")
def table():
    table = sales_table(400).assign(odd=np.resize(AWKWARD_LABELS + FORMULAS, 400))
    return table.assign(low=table.predicted * 0.9, high=table.predicted * 1.1, rival=table.predicted * 1.1)


@pytest.fixture(scope="module")
def report(table):
    return regreport.evaluate(
        table,
        predicted=["predicted", "rival"],
        quantiles={"predicted": {0.1: "low", 0.9: "high"}},
        features="area",
        segments=["region", "odd"],
        time="day",
        metric_sets=["valuation", "insurance"],
        require="mae <= 10",
        limitations=["Flats only"],
        previous=ROOT / "tests/stored/report-1.html",
        templates=ROOT / "examples/house_style",
    )


def letters(text):
    return re.sub(r"[\s☐]", "", text)


def test_word_has_all_of_the_page_as_real_headings_tables_and_figures(report, tmp_path):
    report.save(tmp_path / "a.docx")
    document, body = docx.Document(tmp_path / "a.docx"), lxml.html.document_fromstring(report.to_html()).body
    body.find("script").drop_tree()
    assert letters("".join(document.element.xpath("//w:t/text()"))) == letters(body.text_content())
    headings = [p.text.strip() for p in document.paragraphs if p.style.name == "Heading 1"]
    assert headings == [" ".join(heading.text_content().split()) for heading in body.xpath(".//h2[@id]")]
    assert sum(table.style.name == "Report Table" for table in document.tables) == len(body.findall(".//table"))
    assert len(document.inline_shapes) == len(figures_of(report.to_html())) > 4
    assert set(document.element.xpath("//w:hyperlink/@w:anchor")) <= set(document.element.xpath("//@w:name"))
    used = set(document.element.xpath("//w:pStyle/@w:val | //w:rStyle/@w:val"))
    assert used <= {style.style_id for style in document.styles}
    # The house style's paper and colour.
    assert document.sections[0].page_width == Inches(8.5)
    assert str(document.styles["Heading 1"].font.color.rgb) == "0B5C55"


def test_word_takes_a_house_style_s_own_markup(report):
    logo = io.BytesIO()
    Image.new("RGB", (40, 10)).save(logo, "PNG")
    encoded = base64.b64encode(logo.getvalue()).decode()
    html = f"""<title>T</title><body><header><img src="data:image/png;base64,{encoded}">
    Bare <!-- unseen --> text<br>and more</header><ol><li>One</li></ol><ol><li>Again</li></ol>
    <table><tr><td colspan="2">Wide</td></tr><tr><td>a</td><td><ul><li>b</li></ul></td></tr></table>"""
    content = to_docx(Page(html, report.result, {}), {})
    document = docx.Document(io.BytesIO(content))
    assert [p.text for p in document.paragraphs if p.text] == ["Bare text\nand more", "One", "Again"]
    assert len(set(document.element.xpath("//w:numId/@w:val"))) == 2 and len(document.inline_shapes) == 1
    assert [[cell.text for cell in row.cells] for row in document.tables[0].rows] == [["Wide", "Wide"], ["a", "b"]]
    assert {part.date_time[0] for part in zipfile.ZipFile(io.BytesIO(content)).infolist()} == {1980}


def leaves(value):
    if isinstance(value, dict | list):
        return [leaf for item in (value.values() if isinstance(value, dict) else value) for leaf in leaves(item)]
    return [value]


def test_excel_has_every_value_and_no_formula(table, report, tmp_path):
    report.save(tmp_path / "a.xlsx")
    cells = [cell for sheet in openpyxl.load_workbook(tmp_path / "a.xlsx") for row in sheet.rows for cell in row]
    assert not any(cell.data_type == "f" or cell.hyperlink for cell in cells)
    numbers = {cell.value for cell in cells if cell.data_type == "n"}
    stored = leaves(report.to_dict() | {"provenance": None})
    assert {float(f"{value:.16g}") for value in stored if isinstance(value, float)} <= numbers
    sheets = pd.read_excel(tmp_path / "a.xlsx", None, engine="openpyxl", keep_default_na=False)
    levels = sheets["segments"].query("model == 'rival' and segment == 'odd'").set_index("label")
    assert levels.mae.to_dict() == pytest.approx((table.actual - table.rival).abs().groupby(table.odd).mean().to_dict())
    assert len(sheets["checks"]) == len(report.checks) and len(sheets["metrics"]) == len(report.metrics)
    assert ["provenance.settings.limitations", "Flats only"] in sheets["summary"].to_numpy().tolist()


def test_a_table_too_long_for_a_sheet_goes_on_in_the_next(report, monkeypatch):
    monkeypatch.setattr(excel, "MOST_ROWS", 30)
    result = replace(report.result, models={n: replace(m, profiles=[]) for n, m in report.result.models.items()})
    content = excel.to_xlsx(result)
    sheets = pd.read_excel(io.BytesIO(content), None, engine="openpyxl")
    assert [len(sheets[name]) for name in ("segments", "segments 2")] == [30, len(report.segments) - 30]
    assert excel.to_xlsx(result) == content


def test_neither_gives_a_row_away_under_aggregate_only(tmp_path):
    table = sales_table(120).assign(ref=[f"PERSON{i}" for i in range(120)])
    table.loc[0, ["actual", "region"]] = [987654.0, "HAMLET"]
    regreport.evaluate(table, id="ref", segments="region", aggregate_only=True).save(
        tmp_path / "a.docx", tmp_path / "a.xlsx"
    )
    for name in ("a.docx", "a.xlsx"):
        with zipfile.ZipFile(tmp_path / name) as parts:
            text = b"".join(parts.read(part) for part in parts.namelist() if part.endswith(".xml")).decode()
        assert "Nord" in text and not re.search(r"PERSON|HAMLET|(?<![\d.])987,?654", text)


def in_word(body, css=""):
    page = Page(f"<title>T</title><style>{css}</style><body>{body}", a_result(a_model()), {})
    return docx.Document(io.BytesIO(to_docx(page, {})))


def test_a_chapters_lists_keep_their_numbers_and_their_levels_in_word():
    document = in_word(as_html(Chapter("", "3. a\n\n   more\n\n   1. b\n      - c\n\n4. d")))
    a, _, b, _, d = paragraphs = document.paragraphs
    assert [(p.text.strip(), p.style.name, p.paragraph_format.left_indent.pt) for p in paragraphs] == [
        ("a", "List Number", 18),
        ("more", "List Continue", 18),
        ("b", "List Number", 36),
        ("c", "List Bullet", 54),
        ("d", "List Number", 18),
    ]
    lists = [document.part.numbering_part.element.num_having_numId(p._p.pPr.numPr.numId.val) for p in (a, b, d)]
    assert lists[0] is lists[2] and [own.xpath(".//w:startOverride/@w:val") for own in lists[:2]] == [["3"], ["1"]]


def test_word_keeps_emphasis_statuses_and_single_spaces():
    body = '<p> a <b> b<i>c</i></b><em>d<b>e</b></em><span class="status pass">f</span><small>g</small></p>'
    runs = [(run.text, run.style.name, bool(run.bold), bool(run.italic)) for run in in_word(body).paragraphs[0].runs]
    plain = "Default Paragraph Font"
    assert runs == [
        ("a ", plain, False, False),
        ("b", plain, True, False),
        ("c", plain, True, True),
        ("d", plain, False, True),
        ("e", plain, True, True),
        ("f", "Status Good", False, False),
        ("\n", plain, False, False),
        ("g", "Small", False, False),
    ]


def test_a_verdict_keeps_its_colour_in_word_and_a_finding_its_bar():
    body = """<p class="verdict bad">a</p><p class="verdict good">b</p><p class="response">c</p>
    <div class="finding unsure"><p class="response">d</p></div><div class="appendix"><h2>e</h2><h2>f</h2></div>"""
    document = in_word(body, "--bad: #AA0000; --bad-wash: #FFEEEE; --bad: #BB0000")
    assert [p.style.name for p in document.paragraphs[:4]] == ["Verdict Bad", "Verdict Good", "Response", "Caution"]
    assert document.styles["Verdict Bad"].element.xpath(".//w:left/@w:color | .//w:shd/@w:fill") == ["BB0000", "FFEEEE"]
    assert [p.text for p in document.paragraphs if p.paragraph_format.page_break_before] == ["e"]


def test_words_tables_fill_the_width_repeat_their_heading_and_align_numbers():
    body = """<table class="short"><thead><tr><th>a<th class="number">b</thead><tr><td>c<td class="number">1</table>
    <div class="beside"><p>d</p><p>e</p></div><div class="figures"><p>f</p></div><dl><dt>g<dd>h</dl>"""
    table, *others = in_word(body).tables
    assert [len(row._tr.xpath(".//w:tblHeader")) for row in table.rows] == [1, 0]
    cells = [cell.paragraphs[0].paragraph_format for row in table.rows for cell in row.cells]
    assert [cell.alignment == WD_ALIGN_PARAGRAPH.RIGHT for cell in cells] == [False, True, False, True]
    assert [bool(cell.keep_with_next) for cell in cells] == [True, True, False, False]
    widths = [column.width.mm for each in (table, *others) for column in each.columns]
    text, term = 210 - 2 * 17, 78 / 72 * 25.4
    assert widths == pytest.approx([88, 88, 0.63 * text, 0.37 * text, 88, 88, term, text - term], abs=0.1)
    assert [cell.text for cell in others[-1].rows[0].cells] == ["g", "h"]


@pytest.mark.parametrize(("pixels", "inches"), [(144, 2), (1440, (210 - 2 * 17) / 25.4)])
def test_a_picture_keeps_its_shape_and_is_no_wider_than_the_text(pixels, inches):
    picture = io.BytesIO()
    Image.new("RGB", (pixels, pixels // 4)).save(picture, "PNG")
    (shape,) = in_word(
        f'<img src="data:image/png;base64,{base64.b64encode(picture.getvalue()).decode()}">'
    ).inline_shapes
    assert (shape.width.inches, shape.height.inches) == pytest.approx((inches, inches / 4), abs=0.01)


@pytest.mark.parametrize(
    ("whole", "widths"),
    [(43.25, [27.5, 15.75]), (126.5, [55, 71.5]), (8 + 4.7 * 39 + 55 + 20, [65, 8 + 4.7 * 39 + 10])],
)
def test_a_column_gets_room_for_its_longest_word_and_then_for_its_longest_line(whole, widths):
    """A letter takes 4.7 points and the padding 8. With a space, the words need 55 and 31.5."""
    row = lxml.html.fromstring(f"<table><tr><td>ninechars<td>{'four ' * 8}</table>").xpath("//td")
    assert [width / 12_700 for width in column_widths([row], Pt(whole))] == pytest.approx(widths, abs=0.01)


def test_a_row_in_excel_starts_with_what_it_belongs_to():
    places = [Place([Side("x", low=edge)], 9, Metric(1), "under", Metric(1)) for edge in (1.5, 2.5)]
    fan = Profile("x", "feature", False, [], None, Fan(0.05, [1, 2], [[3, 4], [5]]))
    tables = tables_of(a_result(a_model(a_check("pocket", places=places), profiles=[fan], tally={"pass": 2})))
    assert tables["models.checks.places.where"] == [
        {"model": "m", "kind": "pocket", "on": None, "place number": number, "column": "x", "low": number + 0.5}
        for number in (1, 2)
    ]
    assert tables["models.profiles.fan.values"] == [
        {"model": "m", "on": "x", "x": 1, "quantiles 1": 3, "quantiles 2": 5},
        {"model": "m", "on": "x", "x": 2, "quantiles 1": 4},
    ]
    assert tables["models.tally"] == [{"model": "m", "name": "pass", "value": 2}]


def test_excel_tells_a_lone_upper_bound_from_a_lower_one():
    summary = tables_of(a_result({}, {"bounds": [None, 1.0]}))["summary"]
    assert [row["value"] for row in summary if row["field"].endswith(".bounds")] == [None, 1]


def test_sheets_have_names_of_their_own_and_no_empty_column():
    rows = [{"empty": None, "metrics.mae.value": 0, "judged": False}]
    paths = ["models.metrics", "metrics", "a" + "x" * 31, "b" + "x" * 31]
    book = openpyxl.load_workbook(io.BytesIO(excel.workbook(dict.fromkeys(paths, rows), "2025-01-31")))
    assert book.sheetnames == ["metrics", "metric_descriptions", "x" * 31, "x" * 29 + " 2"]
    sheet = book["metrics"]
    assert list(sheet.values) == [("mae", "judged"), (0, False)] and sheet["B2"].data_type == "b"
    assert sheet.auto_filter.ref == "A1:B2"


@pytest.mark.parametrize("spread", [{"predicted": "calibrated", "sd": "calibrated_sd"}, {"draws": "member_*"}])
def test_excel_has_the_calibration_of_a_distribution(spread):
    result = regreport.evaluate(ROOT / "examples/temperatures.csv", actual="observed", **spread).result
    sheets = pd.read_excel(io.BytesIO(excel.to_xlsx(result)), None, engine="openpyxl")
    assert sheets["calibration.pit"].share.sum() == pytest.approx(1) and sheets["calibration.bands"].rows.sum() == 1500
    assert "calibration.factor" in sheets["models"] and {"crps", "coverage_90"} <= set(sheets["metrics"].metric)
