"""What a row's other cells say: whether it is called a total, and whether it has a key like any other row."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from regreport.read.parse import cells, dates, numbers
from regreport.read.reshape.selection import cells_at, searchable
from regreport.read.table import Table
from regreport.schema.predictions import Bools, Ints

_SHORT_LABEL = 4  # words
_MOST_COLUMNS = 20  # labels come first in a wide table
_TOTALS = r"totals?|totaal|totale|totalt|totaux"
_PLAIN = (
    rf"(grand|sub|sous)[- ]?({_TOTALS})|\w*summe|\w*gesamt\w*|\w*ergebnis|razem|celkem|toplam"
    r"|yhteensä|összesen|итог\w*|всего|σύνολο|المجموع|overall"
    r"|average|avg|mean|median|mittelwert|durchschnitt|moyenne|promedio|média|среднее"
)
# Firms, people and places are called so too.
_ALSO_NAMES = rf"{_TOTALS}|sum|suma|summa|soma|somme|all|count|anzahl|min|max|minimum|maximum|std|stdev|sd"
_WITHOUT_SPACES = r"[合总總小]计|[合総總小]計|平均|합계|소계|총계|평균"
_WORD = re.compile(rf"(?<![^\W\d_])({_PLAIN}|{_ALSO_NAMES})(?![^\W\d_])|{_WITHOUT_SPACES}")


def _word_in(label: str) -> str | None:
    """In a longer label, only the first or the last word counts.

    >>> [_word_in(label) for label in ("north east coast total:", "total (eur)", "sale of all other goods")]
    ['total', 'total', None]
    """
    found = _WORD.search(label)
    if found and (len(words := re.findall(r"[^\W\d_]+", label)) <= _SHORT_LABEL or found[0] in (words[0], words[-1])):
        return found[0]
    return None


@dataclass(frozen=True)
class NamedRows:
    """The rows with a word such as "total" in one of their cells. Each array has an item for each of these rows."""

    rows: Ints
    word: Ints  # equal for rows with the same word
    label: Ints  # equal for rows with the same cell
    is_plain: Bools  # the word can hardly be a name, as Max or SD can

    def where(self, chosen: Bools) -> "NamedRows":
        return NamedRows(self.rows[chosen], self.word[chosen], self.label[chosen], self.is_plain[chosen])


class OtherCells:
    """The columns that are not scored."""

    def __init__(self, table: Table, scored: Sequence[str]) -> None:
        self._table = searchable(table)
        self._names = [name for name in dict.fromkeys(table.names) if name not in scored][:_MOST_COLUMNS]

    def named_as_summaries(self, rows: Ints) -> NamedRows:
        found: dict[int, tuple[str, str]] = {}
        for name in self._names:
            kind = self._table.column(name).type
            if not (pa.types.is_dictionary(kind) or kind == cells.MIXED or "string" in str(kind)):
                continue
            distinct, positions = cells.encode(self._cells(name, rows))
            worded = np.flatnonzero(cells.matching(distinct, r"[^-+.,:/ \deE]"))
            labels = dict(zip(worded.tolist(), pc.utf8_lower(distinct.take(worded)).to_pylist(), strict=True))
            hits = {code: (word, label) for code, label in labels.items() if (word := _word_in(label))}
            for row in np.flatnonzero(np.isin(positions, list(hits))):
                found.setdefault(int(rows[row]), hits[positions[row]])
        words, labels_of_rows = ([found[row][part] for row in sorted(found)] for part in (0, 1))
        return NamedRows(
            np.array(sorted(found), dtype=int),
            np.unique(words, return_inverse=True)[1],
            np.unique(labels_of_rows, return_inverse=True)[1],
            np.array([not re.fullmatch(_ALSO_NAMES, word) for word in words], dtype=bool),
        )

    def lack_a_cell(self, rows: Ints, data: Ints) -> Bools:
        """Whether each row is blank in a column that all of the `data` rows fill."""
        lacking = np.zeros(len(rows), dtype=bool)
        for name in self._names:
            blank = cells.flags(pc.is_null(self._cells(name, rows)))
            if blank.any() and not self._cells(name, data).null_count:
                lacking |= blank
        return lacking

    def lacks_labels(self, row: int) -> bool:
        """Whether the row is blank in all of these columns, though every other row fills one of them."""
        is_blank = all(self._cells(name, np.array([row])).null_count for name in self._names)
        return is_blank and bool(self.lack_a_cell(np.array([row]), np.delete(np.arange(self._table.rows), row))[0])

    def have_a_key(self, rows: Ints, data: Ints) -> Bools:
        """Whether each row is filled in like the `data` rows, and has a date, or a neighbour's year or number."""
        after = np.searchsorted(data, rows)
        neighbours = data[np.maximum(after - 1, 0)], data[np.minimum(after, len(data) - 1)]
        dated = np.zeros(len(rows), dtype=bool)
        for name in self._names:
            own = self._cells(name, rows)
            if dates.looks_like_dates(own):
                dated |= cells.flags(pc.is_valid(own))
            elif (numeric := numbers.are_numbers(own) & cells.matching(own, "[1-9]")).any():
                as_neighbour = [cells.flags(pc.equal(own, self._cells(name, each))) for each in neighbours]
                dated |= numeric & np.any(as_neighbour, axis=0)
        return dated & ~self.lack_a_cell(rows, data)

    def _cells(self, name: str, rows: Ints) -> Any:
        """As text, null where blank."""
        return cells.unchunked(cells.without_missing(cells_at(self._table.column(name), rows)))
