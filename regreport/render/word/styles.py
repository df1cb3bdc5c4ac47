"""An empty Word document with a named style for each kind of text, in the page's colours and on its paper."""

import re
from dataclasses import dataclass
from typing import Any

import docx
from docx.document import Document
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_TAB_ALIGNMENT
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Inches, Length, Mm, Pt, RGBColor

TEXT_MARGIN = Mm(17)
DATA_TABLE = "Report Table"
_PAPERS = {"a4": (Mm(210), Mm(297)), "letter": (Inches(8.5), Inches(11))}
_TEXT_FONT, _HEADING_FONT, _CODE_FONT = "Arial", "Georgia", "Consolas"  # Word has these everywhere


@dataclass(frozen=True)
class Look:
    """Sizes and spaces are in points. A colour is the name of one of the page's CSS variables."""

    size: float | None = None
    colour: str | None = "ink"
    before: float = 0
    after: float = 4
    font: str = _TEXT_FONT
    bold: bool | None = None
    italic: bool | None = None
    with_next: bool | None = None
    bar: str | None = None  # the colour of a line down its left side
    wash: str | None = None  # the colour behind it


_PARAGRAPHS = {
    "Normal": Look(9),
    "Title": Look(19, after=6, font=_HEADING_FONT, bold=True),
    "Heading 1": Look(14, "accent", 16, 5, _HEADING_FONT, bold=True, with_next=True),
    "Heading 2": Look(11.5, "accent", 12, 4, _HEADING_FONT, bold=True, with_next=True),
    "Heading 3": Look(10, "accent", 8, 3, _HEADING_FONT, bold=True, with_next=True),
    "TOC Heading": Look(14, "accent", 0, 5, _HEADING_FONT, bold=True, with_next=True),
    "toc 1": Look(after=1),
    "Caption": Look(8.5, before=8, after=3, bold=False, italic=True, with_next=True),
    "Figure Caption": Look(7.5, "quiet", after=4),
    "Picture": Look(before=4, after=1, with_next=True),
    "Aside": Look(8.5, "quiet", before=3),
    "Term": Look(9, "quiet", after=2),
    "Compact": Look(9, after=2),
    "List Bullet": Look(9, after=2),
    "List Number": Look(9, after=2),
    "List Continue": Look(9, after=2),
    "Table Text": Look(8.5, before=1.5, after=1.5),
    "Table Heading": Look(8, before=2, after=2, bold=True, with_next=True),
    "Table End": Look(2, after=2),
    "Footer": Look(8, "quiet"),
    "Problem": Look(after=3, bar="bad"),
    "Caution": Look(after=3, bar="amber"),
    "Response": Look(9, before=2, wash="wash"),
    "Warning": Look(9, before=3, wash="warn-wash"),
    "Preformatted": Look(8, font=_CODE_FONT),
    "Question": Look(11.5, "accent", 10, 3, _HEADING_FONT, bold=True, with_next=True),
    "Decision": Look(11, font=_HEADING_FONT, bar="ink"),
    "Verdict": Look(11, font=_HEADING_FONT, bar="quiet", wash="wash"),
    "Verdict Bad": Look(11, font=_HEADING_FONT, bar="bad", wash="bad-wash"),
    "Verdict Unsure": Look(11, font=_HEADING_FONT, bar="amber", wash="warn-wash"),
    "Verdict Good": Look(11, font=_HEADING_FONT, bar="good", wash="good-wash"),
}
_CHARACTERS = {
    "Small": Look(7.5, "quiet"),
    "Code": Look(8, None, font=_CODE_FONT),
    "Link": Look(colour="accent"),
    "Status": Look(8.5, "quiet", bold=True),
    "Status Bad": Look(8.5, "bad", bold=True),
    "Status Unsure": Look(8.5, "warn", bold=True),
    "Status Good": Look(8.5, "good", bold=True),
}


def blank_document(css: str) -> Document:
    # A house style comes last in the page, so its colours and its paper replace the built-in ones.
    colours = dict(re.findall(r"--([\w-]+):\s*#([0-9a-fA-F]{6})\b", css))
    paper = ["a4", *re.findall(r"(?<![\w-])size:\s*(a4|letter)\b", css.lower())][-1]
    document = docx.Document()
    section = document.sections[0]
    section.page_width, section.page_height = _PAPERS[paper]
    section.left_margin = section.right_margin = TEXT_MARGIN
    section.top_margin, section.bottom_margin = Mm(13), Mm(16)
    section.footer_distance = Mm(8)
    for name, look in _PARAGRAPHS.items():
        _set_paragraph(_fresh_style(document, name, WD_STYLE_TYPE.PARAGRAPH), look, colours)
    for name, look in _CHARACTERS.items():
        _set_font(_fresh_style(document, name, WD_STYLE_TYPE.CHARACTER), look, colours)
    right_edge = Length(_PAPERS[paper][0] - 2 * TEXT_MARGIN)
    document.styles["Footer"].paragraph_format.tab_stops.add_tab_stop(right_edge, WD_TAB_ALIGNMENT.RIGHT)
    _add_table_style(document, colours)
    return document


def style_id(name: str) -> str:
    """As Word derives it. To look a style up by its name takes a search, too slow for every cell."""
    return name.replace(" ", "")


def _fresh_style(document: Document, name: str, kind: WD_STYLE_TYPE) -> Any:
    """Word's own styles keep their roles, as a heading's level and a list's bullet, but not their looks."""
    if name not in document.styles:
        style = document.styles.add_style(name, kind)
        if kind == WD_STYLE_TYPE.PARAGRAPH:
            style.base_style = document.styles["Normal"]
        return style
    style = document.styles[name]
    for look in style.element.xpath("w:rPr | w:pPr/w:pBdr | w:pPr/w:tabs | w:pPr/w:contextualSpacing"):
        look.getparent().remove(look)
    return style


def _set_font(style: Any, look: Look, colours: dict[str, str]) -> None:
    font = style.font
    font.name, font.bold, font.italic = look.font, look.bold, look.italic
    if look.size:
        font.size = Pt(look.size)
    if look.colour in colours:
        font.color.rgb = RGBColor.from_string(colours[look.colour].upper())


def _set_paragraph(style: Any, look: Look, colours: dict[str, str]) -> None:
    _set_font(style, look, colours)
    layout = style.paragraph_format
    layout.space_before, layout.space_after, layout.line_spacing = Pt(look.before), Pt(look.after), 1.0
    layout.keep_with_next = look.with_next
    spacing = style.element.pPr.spacing  # Word wants borders and shading just before it
    if look.bar in colours:
        layout.left_indent, layout.keep_together = Pt(9), True
        side = f'<w:left w:val="single" w:sz="18" w:space="6" w:color="{colours[look.bar]}"/>'
        spacing.addprevious(parse_xml(f"<w:pBdr {nsdecls('w')}>{side}</w:pBdr>"))
    if look.wash in colours:
        spacing.addprevious(parse_xml(f'<w:shd {nsdecls("w")} w:val="clear" w:fill="{colours[look.wash]}"/>'))


def _add_table_style(document: Document, colours: dict[str, str]) -> None:
    style = document.styles.add_style(DATA_TABLE, WD_STYLE_TYPE.TABLE)
    style.base_style = document.styles["Normal Table"]
    rule = f'w:val="single" w:sz="4" w:color="{colours.get("rule", "auto")}"'
    borders = f"<w:tblBorders><w:bottom {rule}/><w:insideH {rule}/></w:tblBorders>"
    margins = '<w:tblCellMar><w:left w:w="60" w:type="dxa"/><w:right w:w="60" w:type="dxa"/></w:tblCellMar>'
    style.element.append(parse_xml(f"<w:tblPr {nsdecls('w')}>{borders}{margins}</w:tblPr>"))
