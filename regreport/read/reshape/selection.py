"""Looking at some of a table's cells."""

from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from regreport.errors import InputError
from regreport.read.parse import cells, numbers
from regreport.read.table import Table
from regreport.schema.predictions import Ints
from regreport.settings.declared import Settings

_SAMPLE_ROWS = 1000  # enough to tell words and dates from numbers


def cells_at(column: Any, rows: Ints) -> Any:
    """The cells of these rows; null for row -1."""
    return cells.selectable(column).take(pa.array(rows, mask=rows < 0))


def searchable(table: Table) -> Table:
    """The table with unreadable columns empty, for searches: such a column is an error only where it is used."""

    def column(name: str) -> Any:
        try:
            return table.column(name)
        except InputError:
            return pa.nulls(table.rows, pa.string())

    return replace(table, column=column)


def holds_numbers(table: Table, name: str, settings: Settings) -> bool:
    """Most cells decide, so that a typo is reported rather than a column passed over."""
    parsed = numbers.parse(sample_of(table.column(name)), settings.decimal)
    return isinstance(parsed, numbers.Numbers) or parsed.share_numeric > 0.5


def sample_of(column: Any) -> Any:
    """Cells from all over a column, since the first ones of a sorted table are not like the rest."""
    chosen = np.zeros(len(column), dtype=bool)
    chosen[np.linspace(0, len(column) - 1, min(len(column), _SAMPLE_ROWS), dtype=int)] = True
    return cells.plain(cells.selectable(column).filter(chosen))  # to take them, Arrow would first copy the whole column
