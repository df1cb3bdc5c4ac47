"""What a first page is made of. Each output knows these few shapes, and nothing of what they say."""

import re
from dataclasses import dataclass
from typing import Literal

from regreport.render.outcome import Signal

MOST_QUOTED_WORDS = 15


@dataclass(frozen=True)
class Line:
    """A paragraph: a signal, a `lead` in bold, the text, and then small type. `quoted` is the reviewer's part of it."""

    text: str = ""
    lead: str = ""
    signal: Signal | None = None
    small: str = ""
    style: Literal["plain", "decision", "verdict", "finding", "aside"] = "plain"
    quoted: str = ""

    @property
    def words(self) -> int:
        """A long text of the reviewer's counts as a short one, so that it pushes no finding off the page."""
        own = count_words(self.lead, self.text, self.small, self.signal.label if self.signal else "")
        return own - max(0, count_words(self.quoted) - MOST_QUOTED_WORDS)


@dataclass(frozen=True)
class Cell:
    text: str
    small: str = ""


@dataclass(frozen=True)
class Row:
    name: Cell
    signal: Signal
    cells: list[Cell]


@dataclass(frozen=True)
class ScoreTable:
    """The headline metrics, with a row for each model."""

    heads: list[Cell]
    rows: list[Row]

    @property
    def words(self) -> int:
        cells = [*self.heads, *(cell for row in self.rows for cell in (row.name, *row.cells))]
        return count_words(*(f"{cell.text} {cell.small}" for cell in cells), *(row.signal.label for row in self.rows))


@dataclass(frozen=True)
class Part:
    heading: str
    blocks: list[Line | ScoreTable]
    with_figure: bool = False


def as_sentence(text: str) -> str:
    return text if not text or text.rstrip().endswith((".", "!", "?")) else f"{text}."


def count_words(*texts: str) -> int:
    """Numbers and single letters are no words."""
    return sum(len(re.findall(r"[^\W\d_]{2,}", text)) for text in texts)
