"""Word tables with fixed columns, since Word and LibreOffice fit them to their contents in different ways."""

from typing import Any

from docx.oxml import OxmlElement
from docx.shared import Emu, Pt
from docx.table import Table

from regreport.render.word.styles import style_id
from regreport.render.word.text import Element, whole_number

_LETTER, _PADDING = Pt(4.7), Pt(8)  # of table text
_CAPITAL = 1.3  # letters
_LONGEST_WORD = 22  # letters; a longer one may break
_LONGEST_LINE = 90  # a longer text asks for no more room, since it wraps anyway


def add_grid(container: Any, widths: list[int], style: str | None = None) -> Table:
    """A table with no rows yet, in a document or a cell."""
    table: Table = container.add_table(0, len(widths))
    table.autofit = False
    if style:
        table._tbl.tblStyle_val = style_id(style)
    for column, width in zip(table.columns, widths, strict=True):
        column.width = Emu(width)
    return table


def add_row(table: Any, *, heading: bool = False) -> list[Any]:
    """Its cells. A row stays on one page, and a heading is repeated on each."""
    row = table.add_row()
    properties = row._tr.get_or_add_trPr()
    properties.append(OxmlElement("w:cantSplit"))
    if heading:
        properties.append(OxmlElement("w:tblHeader"))
    return list(row.cells)


def keep_on_one_page(table: Table) -> None:
    for row in table.rows[:-1]:
        for cell in row.cells:
            for paragraph in cell.paragraphs:
                paragraph.paragraph_format.keep_with_next = True


def span_of(cell: Element) -> int:
    return max(1, whole_number(cell, "colspan"))


def column_widths(rows: list[list[Element]], whole: int) -> list[int]:
    """Each column gets room for its longest word, and what is left goes to those with the longest lines."""
    count = max(sum(map(span_of, row)) for row in rows)
    words, lines = [1.0] * count, [1.0] * count
    for row in rows:
        column = 0
        for cell in row:
            for text in cell.itertext():
                longest = max(map(_letters, text.replace("\n", " ").split(" ")))
                words[column] = max(words[column], min(longest + 1, _LONGEST_WORD))
                lines[column] = max(lines[column], words[column], min(len(text.strip()), _LONGEST_LINE))
            column += span_of(cell)
    least = [_PADDING + _LETTER * letters for letters in words]
    wanted = [_PADDING + _LETTER * letters for letters in lines]
    if sum(least) >= whole:
        widths = least
    elif sum(wanted) <= whole:
        widths = [width + (whole - sum(wanted)) / count for width in wanted]
    else:
        share = (whole - sum(least)) / (sum(wanted) - sum(least))
        widths = [low + share * (high - low) for low, high in zip(least, wanted, strict=True)]
    return [round(whole * width / sum(widths)) for width in widths]


def _letters(word: str) -> float:
    return sum(_CAPITAL if letter.isupper() else 1 for letter in word)
