"""Rows with words in place of numbers: a header that comes again, units below it, or a remark at the end."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow.compute as pc

from regreport.errors import InputError
from regreport.read.names import fold, is_unnamed
from regreport.read.parse import cells, numbers
from regreport.read.table import Table
from regreport.read.totals.find import EDGE_ROWS
from regreport.schema.predictions import Bools, Ints

MOST_HEADER_ROWS = 3


def worded_rows(table: Table, pair: Sequence[str]) -> tuple[Bools, Bools]:
    """Among the rows with words and no number in the two scored columns: the headers, and the notes at the end.

    Any other such row is left for the number parser to refuse.
    """
    texts = [cells.unchunked(cells.without_missing(table.column(name))) for name in pair]
    is_number = np.array([numbers.are_numbers(text) for text in texts])
    is_word = ~is_number & np.array([cells.flags(pc.is_valid(text)) for text in texts])
    bare = ~is_number[0] & ~is_number[1]
    headers, notes = np.zeros((2, table.rows), dtype=bool)
    if bare.all():
        return headers, notes
    top, bottom = int(np.argmin(bare)), int(np.argmin(bare[::-1]))
    if top <= MOST_HEADER_ROWS and is_word[:, :top].any():
        headers[:top] = True
    if 0 < bottom <= EDGE_ROWS and is_word[:, -bottom:].sum(axis=0).max() == 1:
        notes[-bottom:] = True
    rows = np.flatnonzero(bare & is_word.any(axis=0))
    repeats = rows[_names_its_column(texts[0], pair[0], rows) & _names_its_column(texts[1], pair[1], rows)]
    _check_same_order(table, repeats)
    headers[repeats] = True
    for row in np.flatnonzero(headers[:top]):  # the rows below the header come again with it
        alike = [cells.flags(pc.is_in(text.take(rows), text.slice(row, 1))) for text in texts]
        headers[rows[alike[0] & alike[1]]] = True
    return headers, notes & ~headers


def _names_its_column(column: Any, name: str, rows: Ints) -> Bools:
    values, positions = cells.distinct(cells.as_text(column.take(rows)))
    named = [fold(str(value).strip('\ufeff"# ')) == fold(name.strip("# ")) for value in values]
    return np.asarray(np.array(named, dtype=bool)[positions])


def _check_same_order(table: Table, repeats: Ints) -> None:
    if not len(repeats):
        return
    for name in filter(None, table.names):
        same = _names_its_column(table.column(name), name, repeats)
        if not same.all() and not is_unnamed(name):
            raise InputError(
                f"{table.source}, {table.locate(int(repeats[same.argmin()]))}: the header comes again, but with "
                f"another column in the place of {name!r}. Join files by column name."
            )
