"""What the other columns say about a row: whether it stands apart from the data, or has a key like any other."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow.compute as pc

from regreport.errors import InputError
from regreport.read.parse import cells
from regreport.read.table import Table
from regreport.read.totals.arithmetic import Fits
from regreport.schema.predictions import Bools, Ints

MOST_COLUMNS = 20  # labels come first in a wide table
# A word never drops a row. It lets a weaker match in the numbers suffice, which matters in a table of a few rows.
_SUMMARY_WORD = (
    r"(?i)(^|[^\pL])((grand|sub|sous)?[- ]?(totals?|totaal|totale|totalt|totaux)|sum|suma|summa|soma|somme|all|overall"
    r"|\pL*summe|\pL*gesamt\pL*|\pL*ergebnis|razem|celkem|toplam|yhteensä|összesen|итог\pL*|всего|σύνολο|المجموع"
    r"|average|avg|mean|mittelwert|durchschnitt|moyenne|promedio|média|среднее|count|anzahl"
    r"|min|max|minimum|maximum|median|std|stdev|sd)($|[^\pL])|[合总總小]计|[合総總小]計|平均|합계|소계|총계|평균"
)
_STARTS_WITH_A_NUMBER = r"^[-+$€£(]?\.?\d"
_NO_PART_OF_A_NUMBER = r"[^-+.,\de]"


@dataclass(frozen=True)
class Key:
    """One column. Each array has a value for each row."""

    codes: Ints
    blank: Bools
    zero: Bools
    worded: Bools  # says "total" or the like
    copies: Ints  # how many rows have this value
    is_label: bool  # rather than a number or a date


def read_keys(table: Table, scored: Sequence[str], rows: Ints | None = None) -> list[Key]:
    """The columns that are not scored, for the given rows or for all. Empty columns say nothing."""
    keys = []
    for name in [name for name in dict.fromkeys(table.names) if name not in scored][:MOST_COLUMNS]:
        try:
            column = cells.plain(table.column(name))
        except InputError:  # a column that cannot be read matters only if it is asked for
            continue
        keys.append(_key(column if rows is None else column.take(rows)))
    return [key for key in keys if not key.blank.all()]


def _key(column: Any) -> Key:
    values, codes = cells.encode(column if cells.is_number(column) else cells.as_text(column))
    text = cells.without_missing(cells.as_text(values))
    blank, numeric = cells.flags(pc.is_null(text)), cells.flags(pc.match_substring_regex(text, _STARTS_WITH_A_NUMBER))
    zero = cells.flags(pc.match_substring_regex(text, r"^0([.,]0*)?$"))
    worded = np.zeros_like(blank)
    if cells.flags(pc.match_substring_regex(text, _NO_PART_OF_A_NUMBER)).any():  # the words take long to compile
        worded = cells.flags(pc.match_substring_regex(text, _SUMMARY_WORD))
    counts = np.bincount(codes, minlength=len(values))
    is_label = counts[numeric].sum() < counts[~blank].sum() / 2
    return Key(codes, blank[codes], zero[codes], worded[codes], counts[codes], bool(is_label))


def marks(keys: list[Key]) -> Iterator[tuple[Bools, bool]]:
    """Sets of rows that look unlike the rest, and whether a word says what they are."""
    for key in keys:
        yield key.worded, True
        yield key.blank, False
        if key.is_label:
            changes = np.diff(key.codes, prepend=-1, append=-1) != 0
            yield changes[:-1] & changes[1:], False  # between blocks of one label
            yield key.copies == 1, False  # the only label that does not repeat
            yield key.copies > 1, False  # the only label that does


def has_full_key(keys: list[Key], fits: Fits) -> Bools:
    """Whether each row is filled in, shares a date or the like with the rows that it sums, and has a name of its own.

    So it is with a nation among its states. "East, Total" is no such row: a word, and a group that is no time.
    """
    rows = fits.rows
    blank, shared, shared_time, own, worded, worded_once = np.zeros((6, len(rows)), dtype=bool)
    for key in keys:
        same = (key.codes[rows] == key.codes[fits.first]) & (key.codes[rows] == key.codes[fits.last])
        blank |= key.blank[rows] & ~key.blank[fits.first] & ~key.blank[fits.last]
        shares = same & ~key.blank[rows] & ~key.zero[rows]
        shared |= shares
        if not key.is_label:
            shared_time |= shares & (key.copies[rows] < len(key.codes))
        own |= ~same
        worded |= key.worded[rows] & ~same
        worded_once |= key.worded[rows] & (key.copies[rows] == 1)
    return np.asarray(~blank & shared & own & (~worded | (shared_time & ~worded_once)))


def has_known_labels(keys: list[Key], row: int, data: Bools) -> bool:
    """Whether the row's labels are those of data rows, in each column whose labels repeat."""
    repeating = [key for key in keys if key.is_label and np.median(key.copies) > 1]
    known = (not key.blank[row] and (key.codes[data] == key.codes[row]).any() for key in repeating)
    return bool(repeating) and all(known)


def lacks_key(keys: list[Key], row: int, data: Bools) -> bool:
    """Whether the row is blank in a column that every data row fills."""
    return any(key.blank[row] and not key.blank[data].any() for key in keys)
