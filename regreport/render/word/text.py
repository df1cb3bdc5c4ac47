"""What stands within a paragraph: runs of text, links, bookmarks and fields."""

import re
import zlib
from dataclasses import dataclass, replace
from typing import Any

from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.text.paragraph import Paragraph

from regreport.render.word.styles import style_id

Element = Any  # of lxml.html
Inline = str | Element

_SPACE = re.compile(r"[ \t\r\n]+")  # what HTML collapses; a no-break space stays
_STYLES_BY_TAG = {"small": "Small", "code": "Code", "a": "Link"}
_STATUSES = {
    "Status Bad": {"bad", "problem"},
    "Status Unsure": {"unsure", "caution", "minor"},
    "Status Good": {"good", "pass"},
}


@dataclass(frozen=True)
class _Run:
    text: str = ""
    style: str | None = None
    bold: bool = False
    italic: bool = False
    anchor: str | None = None


def contents_of(element: Element) -> list[Inline]:
    """Its text and its children in order, without comments."""
    found = [element.text]
    for child in element:
        found += [child if isinstance(child.tag, str) else None, child.tail]
    return [item for item in found if item is not None]


def whole_number(element: Element, attribute: str) -> int:
    """An attribute such as colspan, which is 1 unless it is given."""
    given = element.get(attribute, "")
    return int(given) if given.isdecimal() else 1


def add_text(paragraph: Paragraph, contents: list[Inline]) -> None:
    at_a_space = True
    for piece in [run for item in contents for run in _runs(item, _Run())]:
        text = piece.text.lstrip(" ") if at_a_space else piece.text
        if not text or (text == "\n" and not paragraph.runs):
            continue
        at_a_space = text.endswith((" ", "\n"))
        run = paragraph.add_run(text)
        if piece.style:
            run._r.style = style_id(piece.style)
        if piece.bold or piece.italic:
            run.bold, run.italic = piece.bold or None, piece.italic or None
        if piece.anchor:
            link = OxmlElement("w:hyperlink", {qn("w:anchor"): _bookmark_name(piece.anchor)})
            paragraph._p.append(link)
            link.append(run._r)


def _runs(item: Inline, outer: _Run) -> list[_Run]:
    if isinstance(item, str):
        return [replace(outer, text=_SPACE.sub(" ", item))]
    classes = set(item.classes)
    if "box" in classes:  # to tick by hand
        return [replace(outer, text="\u2003☐")]
    style = _STYLES_BY_TAG.get(item.tag, outer.style)
    if "size" in classes:
        style = "Small"
    if "status" in classes:
        style = next((name for name, tones in _STATUSES.items() if tones & classes), "Status")
    address = item.get("href", "")
    inner = _Run(
        style=style,
        bold=outer.bold or item.tag in ("b", "strong"),
        italic=outer.italic or item.tag in ("i", "em"),
        anchor=address[1:] if address.startswith("#") else outer.anchor,
    )
    runs = [run for child in contents_of(item) for run in _runs(child, inner)]
    # The page sets small print on a line of its own.
    if item.tag == "br" or (item.tag == "small" and runs):
        return [replace(outer, text="\n"), *runs]
    return runs


def add_bookmark(paragraph: Paragraph, anchor: str) -> None:
    number = {qn("w:id"): str(zlib.crc32(anchor.encode()) // 2)}  # unique, and within Word's signed 32 bits
    paragraph._p.append(OxmlElement("w:bookmarkStart", number | {qn("w:name"): _bookmark_name(anchor)}))
    paragraph._p.append(OxmlElement("w:bookmarkEnd", number))


def _bookmark_name(anchor: str) -> str:
    return re.sub(r"\W", "_", anchor)


def add_field(paragraph: Paragraph, instruction: str) -> None:
    start_field(paragraph, instruction)
    end_field(paragraph)


def start_field(paragraph: Paragraph, instruction: str) -> None:
    """What follows, up to the field's end, is shown until Word computes the field again."""
    code = OxmlElement("w:instrText")
    code.text = instruction
    for part in (_field_mark("begin"), code, _field_mark("separate")):
        paragraph.add_run()._r.append(part)


def end_field(paragraph: Paragraph) -> None:
    paragraph.add_run()._r.append(_field_mark("end"))


def _field_mark(kind: str) -> Any:
    return OxmlElement("w:fldChar", {qn("w:fldCharType"): kind})
