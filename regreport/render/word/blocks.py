"""HTML's blocks as Word's: headings, paragraphs, lists, tables and figures. Any other element gives its contents."""

import base64
import io
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.shared import Emu, Pt
from docx.table import _Cell
from docx.text.paragraph import Paragraph

from regreport.render.word import tables, text
from regreport.render.word.styles import DATA_TABLE, style_id
from regreport.render.word.text import Element, Inline

_INLINE = {
    "a", "abbr", "b", "br", "cite", "code", "em", "i", "mark", "small", "span", "strong", "sub", "sup", "time", "u",
}  # fmt: skip
_UNSEEN = {"script", "style", "svg", "template"}
_STYLES_BY_TAG = {
    "h1": "Title",
    "h2": "Heading 1",
    "h3": "Heading 2",
    "h4": "Heading 3",
    "caption": "Caption",
    "figcaption": "Figure Caption",
    "pre": "Preformatted",
    "blockquote": "Response",
    "ul": "List Bullet",
    "ol": "List Number",
}
_STYLES_BY_CLASSES = {
    frozenset({"verdict", "bad"}): "Verdict Bad",
    frozenset({"verdict", "unsure"}): "Verdict Unsure",
    frozenset({"verdict", "good"}): "Verdict Good",
    frozenset({"verdict"}): "Verdict",
    frozenset({"decision"}): "Decision",
    frozenset({"question"}): "Question",
    frozenset({"finding", "unsure"}): "Caution",
    frozenset({"finding"}): "Problem",
    frozenset({"response"}): "Response",
    frozenset({"caution"}): "Warning",
    frozenset({"kicker"}): "Aside",
    frozenset({"aside"}): "Aside",
}
_BARRED = ("Problem", "Caution")  # a finding's bar runs down all of its paragraphs
_BESIDE = (0.63, 0.37)  # a text, and its figure
_TERM_WIDTH = Pt(78)
_LIST_INDENT = Pt(18)
_ROOM_TO_SIGN = Pt(34)
_CELL_MARGINS = Pt(11)  # Word's default, left and right together


@dataclass(frozen=True)
class Place:
    """Where blocks go, a document or a cell, and how their paragraphs look unless they say otherwise."""

    container: Any
    width: int
    pictures: Mapping[str, bytes]
    style: str = "Normal"
    right: bool = False
    list_depth: int = 0
    list_id: int | None = None  # Word numbers the paragraphs that share one


def add_blocks(element: Element, place: Place) -> None:
    for inline, items in groupby(text.contents_of(element), _is_inline):
        if not inline:
            for child in items:
                _add_block(child, place)
        elif contents := _unless_blank(list(items)):
            _add_paragraph(element, contents, place)


def _is_inline(item: Inline) -> bool:
    return isinstance(item, str) or (item.tag in _INLINE and item.find(".//img") is None)


def _unless_blank(contents: list[Inline]) -> list[Inline]:
    texts = (item if isinstance(item, str) else item.text_content() for item in contents)
    return contents if "".join(texts).strip() else []


def _add_block(element: Element, place: Place) -> None:
    if element.tag in _UNSEEN:
        return
    classes = set(element.classes)
    by_class = next((style for needed, style in _STYLES_BY_CLASSES.items() if needed <= classes), None)
    if by_class and place.style not in _BARRED:
        place = replace(place, style=by_class)
    if element.getparent().tag == "li" and element.getprevious() is not None:
        place = replace(place, style="List Continue")  # an item has one bullet or number, however many paragraphs
    place = replace(place, style=_STYLES_BY_TAG.get(element.tag, place.style))
    if classes & {"figures", "beside", "headline"}:
        _add_side_by_side(element, place)
    else:
        _BUILDERS.get(element.tag, add_blocks)(element, place)


def _new_paragraph(place: Place, style: str) -> Paragraph:
    """A cell is made with one empty paragraph, which is used first."""
    container = place.container
    unused = isinstance(container, _Cell) and container.paragraphs[-1]._p.style is None
    paragraph: Paragraph = container.paragraphs[-1] if unused else container.add_paragraph()
    paragraph._p.style = style_id(style)
    if place.right:
        paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT
    if place.list_depth:
        paragraph.paragraph_format.left_indent = Emu(place.list_depth * _LIST_INDENT)
    if style == "List Number":
        paragraph._p.get_or_add_pPr().get_or_add_numPr().get_or_add_numId().val = place.list_id
    return paragraph


def _add_paragraph(element: Element, contents: list[Inline], place: Place) -> None:
    paragraph = _new_paragraph(place, place.style)
    if anchor := element.get("id"):
        text.add_bookmark(paragraph, anchor)
    text.add_text(paragraph, contents)
    if {"lead", "opening"} & set(element.classes):
        paragraph.paragraph_format.keep_with_next = True
        paragraph.paragraph_format.space_before = Pt(6)
    parent = element.getparent()
    if "appendix" in parent.classes and parent[0] is element:
        _start_page(paragraph)


def _start_page(paragraph: Paragraph) -> None:
    """The empty line that ends a table goes, since after a full page it would be alone on the next."""
    paragraph.paragraph_format.page_break_before = True
    for line in paragraph._p.xpath(f"preceding-sibling::*[1][w:pPr/w:pStyle/@w:val = '{style_id('Table End')}']"):
        line.getparent().remove(line)


def _add_contents(nav: Element, place: Place) -> None:
    """A real table of contents. It holds links, and gets its page numbers when Word updates it."""
    heading = _new_paragraph(place, "TOC Heading")
    heading.add_run(nav.findtext("h2"))
    _start_page(heading)
    links = list(nav.iter("a"))
    for link in links:
        entry = _new_paragraph(place, "toc 1")
        if link is links[0]:
            text.start_field(entry, r'TOC \o "1-1" \h')
        text.add_text(entry, [link])
        if link is links[-1]:
            text.end_field(entry)


def _add_preformatted(element: Element, place: Place) -> None:
    _new_paragraph(place, place.style).add_run(element.text_content().rstrip("\n"))


def _add_list(element: Element, place: Place) -> None:
    add_blocks(element, replace(place, list_depth=place.list_depth + 1))


def _add_numbered_list(element: Element, place: Place) -> None:
    """Word numbers all paragraphs of a style as one list, unless each list starts afresh."""
    part = place.container.part
    numbering = part.numbering_part.element
    shared = numbering.num_having_numId(part.styles["List Number"].element.pPr.numPr.numId.val)
    own = numbering.add_num(shared.abstractNumId.val)
    own.add_lvlOverride(0).add_startOverride(text.whole_number(element, "start"))
    _add_list(element, replace(place, list_id=own.numId))


def _add_picture(image: Element, place: Place) -> None:
    """One of the report's figures, as wide as its place, or a house style's own PNG or JPEG, such as a logo."""
    source, figure = image.get("src", ""), place.pictures.get(image.get("data-figure"))
    if figure is None and not source.startswith(("data:image/png;base64,", "data:image/jpeg;base64,")):
        _add_paragraph(image, [image.get("alt", "")], place)
        return
    content = figure or base64.b64decode(source.partition(",")[2])
    shape = _new_paragraph(place, "Picture").add_run().add_picture(io.BytesIO(content))
    width = place.width if figure else min(place.width, shape.width)
    shape.width, shape.height = Emu(width), Emu(shape.height * width // shape.width)
    shape._inline.docPr.set("descr", image.get("alt", ""))


def _add_side_by_side(element: Element, place: Place) -> None:
    children = element.findall("*")
    if "wide" in element.classes or not children:
        add_blocks(element, place)
        return
    count = max(2, len(children))  # a lone figure keeps to its half
    shares = _BESIDE if "beside" in element.classes and count == 2 else [1 / count] * count
    widths = [round(share * place.width) for share in shares]
    cells = tables.add_row(tables.add_grid(place.container, widths))
    for child, cell, width in zip(children, cells, widths, strict=False):
        _add_block(child, replace(place, container=cell, width=width - _CELL_MARGINS))
    _end_table(place)


def _add_definitions(element: Element, place: Place) -> None:
    widths = [int(_TERM_WIDTH), place.width - _TERM_WIDTH]
    table = tables.add_grid(place.container, widths)
    cells: list[_Cell] = []
    for child in element.iter("dt", "dd"):
        if child.tag == "dt" or not cells:
            cells = tables.add_row(table)
        column = 0 if child.tag == "dt" else 1
        style = "Term" if child.tag == "dt" else "Compact"
        add_blocks(child, replace(place, container=cells[column], width=widths[column], style=style))
    _end_table(place)


def _add_table(element: Element, place: Place) -> None:
    for caption in element.findall("caption"):
        _add_block(caption, place)
    rows = [cells for row in element.xpath("tr | */tr") if (cells := row.xpath("th | td"))]
    if not rows:
        return
    widths = tables.column_widths(rows, place.width)
    table = tables.add_grid(place.container, widths, DATA_TABLE)
    for row in rows:
        heading = row[0].getparent().getparent().tag == "thead"
        cells, column = tables.add_row(table, heading=heading), 0
        for source in row:
            cell, span = cells[column], tables.span_of(source)
            if span > 1:
                cell = cell.merge(cells[column + span - 1])
            style = "Table Heading" if heading else "Table Text"
            inner = Place(cell, widths[column], place.pictures, style, right="number" in source.classes)
            add_blocks(source, inner)
            column += span
    if "short" in element.classes:
        tables.keep_on_one_page(table)
    if "signoff" in element.getparent().classes:
        for line in table.rows[1:]:
            line.height = _ROOM_TO_SIGN
    _end_table(place)


def _end_table(place: Place) -> None:
    """Word joins two tables that touch."""
    _new_paragraph(place, "Table End")


_BUILDERS: dict[str, Callable[[Element, Place], None]] = {
    "nav": _add_contents,
    "ul": _add_list,
    "ol": _add_numbered_list,
    "img": _add_picture,
    "dl": _add_definitions,
    "table": _add_table,
    "pre": _add_preformatted,
}
