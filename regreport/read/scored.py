"""The actual and the first prediction as numbers, past any rows that hold words there."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from regreport.read import missing
from regreport.read.parse import cells, numbers
from regreport.read.parse.numbers import Numbers
from regreport.read.table import Table
from regreport.read.totals.headings import worded_rows
from regreport.schema.predictions import Bools, Floats
from regreport.settings.declared import Settings
from regreport.settings.limits import MAX_MAGNITUDE
from regreport.stats import parallel


@dataclass(frozen=True)
class ScoredPair:
    values: Floats  # the actuals above the predictions; NaN where a cell is no number
    headers: Bools
    notes: Bools
    parsed: dict[str, Numbers]  # the columns that are numbers throughout, and need no second parsing


def parse_pair(table: Table, pair: Sequence[str], settings: Settings) -> ScoredPair:
    """A cell that is no number is no error yet, since a filter may leave its row out."""
    columns = {name: missing.blanked(table, name, settings.missing) for name in pair}
    attempts = parallel.each(lambda column: numbers.parse(column, settings.decimal), columns.values(), table.rows)
    found = dict(zip(columns, attempts, strict=True))
    parsed = {name: each for name, each in found.items() if isinstance(each, Numbers)}
    headers, notes = np.zeros((2, table.rows), dtype=bool) if len(parsed) == 2 else worded_rows(table, pair)
    for name in found.keys() - parsed.keys():
        column = cells.plain(columns[name])
        is_number = numbers.are_numbers(cells.without_missing(cells.as_text(column)))
        found[name] = numbers.parse(pc.if_else(is_number, column, None), settings.decimal)
    has_comma = any(isinstance(each, Numbers) and each.decimal == "comma" for each in found.values())
    values = np.full((2, table.rows), np.nan)
    for row, (name, each) in enumerate(found.items()):
        if isinstance(each, Numbers):
            as_written = each.with_comma if has_comma and each.with_comma is not None else each.values
            values[row] = missing.without_named(as_written, name, settings.missing)
    values[(values > MAX_MAGNITUDE) | (values < -MAX_MAGNITUDE)] = np.nan
    return ScoredPair(values, headers, notes, parsed)
