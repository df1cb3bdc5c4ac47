"""A batch through the parsers and row rules of a whole table.

The parsers decide much by what a column holds: the decimal mark, the order of dates, the zone. So each batch is parsed
below the same reference rows, which must read as they did alone. Then no decision depends on where the parts were cut.
"""

from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np
import pyarrow.compute as pc

from regreport.domains.interface import Domain
from regreport.errors import InputError
from regreport.read import roles
from regreport.read import rows as row_rules
from regreport.read.columns import parse_columns
from regreport.read.conversions import convert
from regreport.read.large.picked import stacked
from regreport.read.model_columns import ModelColumns, scored_columns
from regreport.read.parse import cells, labels
from regreport.read.parsed import Columns
from regreport.read.parted import Batch
from regreport.read.reshape import filters
from regreport.read.reshape.selection import cells_at
from regreport.read.samples import NOT_HELD_OUT
from regreport.read.scored import parse_pair
from regreport.read.table import Table, row_position
from regreport.read.totals import find
from regreport.schema.predictions import Bools, Floats, Ints
from regreport.settings.declared import Settings

REFERENCE = -1  # in place of a position in the source


@dataclass(frozen=True)
class Parsed:
    """The reference rows, and then those of a batch that pass the filters."""

    table: Table
    columns: Columns  # as they are given: logarithms are not yet undone, nor totals divided
    rows: Ints  # positions in the source
    in_scope: Bools  # the batch's own rows; of a split, perhaps only those that are held out
    used: Bools  # those of them that can be scored
    excluded: dict[str, int]
    # The actuals above the first predictions, for every row of the batch, filtered or not.
    pair: Floats

    def labels(self, name: str, rows: Bools) -> Any:
        """The cells as text. Which of them are one level can be told only from all parts."""
        return labels.spelled(cells_at(self.table.column(name), np.flatnonzero(rows)))


@dataclass(frozen=True)
class Reader:
    source: str
    usual_decimal: Literal["point"] | None
    settings: Settings
    models: list[ModelColumns]
    stored_as: dict[str, str]  # each column's name in the source, by its name in the settings
    reference: Any  # a pyarrow table of the columns in use
    header_rows: Ints  # below the header, such as a row of units
    single_precision: list[str]
    in_formulas: dict[str, str]  # the column for each word
    in_filters: list[str]
    dates: bool  # the times are dates
    domains: list[Domain]  # those that apply
    expected: dict[str, Floats] = field(default_factory=dict)  # how the reference reads
    held_out: Any = None  # the cells of the --split column that mark the rows to score; without them, all are scored

    def calibrated(self) -> "Reader":
        columns = self._columns(self._table(self.reference), {}, features=True)
        return replace(self, expected=_values(columns))

    def of_every_sample(self) -> "Reader":
        """For the rows of all samples, with the split as their one segment. Nothing else is examined in them."""
        settings = replace(self.settings, segments=[str(self.settings.split)], features=[], fold=None, id=None)
        return replace(self, settings=settings)

    def converted(self, table: Table, columns: Columns) -> Columns:
        """A copy with the values that are scored."""
        columns = replace(columns, numbers=dict(columns.numbers))
        convert(table, columns, self.models)
        return columns

    def names(self, *, features: bool) -> list[str]:
        """The columns to read, as the source calls them."""
        return [self.stored_as[name] for name in self._in_use(features=features)]

    def parse(self, batch: Batch, first: int, *, features: bool = False) -> Parsed:
        settings, above = self.settings, self.reference.num_rows
        names = self._in_use(features=features)
        own = batch.cells.select(self.names(features=features)).rename_columns(names)
        rows = np.concatenate([np.full(above, REFERENCE), first + np.arange(own.num_rows)])

        def locate(index: int) -> str:
            if index < above:
                return "an earlier or a later row"
            return batch.locate(index - above) if batch.locate else row_position(first + index - above)

        table = replace(self._table(stacked([self.reference.select(names), own])), locate=locate)
        pair = parse_pair(table, scored_columns(settings, self.models)[:2], settings)
        known, kept = pair.parsed, ~np.isin(rows, self.header_rows) & ~pair.headers
        removed = {find.HEADER: int((~kept).sum())}
        for condition in filters.conditions(settings.where):
            kept &= condition.holds(filters.rows_with_each_value(table, condition, settings))
        removed[filters.LEFT_OUT] = int((~kept).sum()) - removed[find.HEADER]
        if not kept.all():
            table, rows, known = table.take(np.flatnonzero(kept)), rows[kept], {}

        columns = self._columns(table, known, features=features)
        self._check_reference(columns, rows == REFERENCE, features=features)
        faults = row_rules.find_faults(table, columns, self.models, {})
        in_scope = rows != REFERENCE
        usable, excluded = row_rules.without_faults(faults, in_scope)
        if self.held_out is not None:
            in_scope &= cells.flags(pc.is_in(labels.spelled(table.column(str(settings.split))), self.held_out))
            removed[NOT_HELD_OUT] = int((usable & ~in_scope).sum())
        return Parsed(table, columns, rows, in_scope, usable & in_scope, excluded | removed, pair.values[:, above:])

    def _in_use(self, *, features: bool) -> list[str]:
        named = roles.named_columns(self.settings if features else replace(self.settings, features=[]))
        needed = {*(name for _, name in named), *self.in_formulas.values(), *self.in_filters}
        return [name for name in self.reference.column_names if name in needed]

    def _table(self, own: Any) -> Table:
        return Table(self.source, own.column_names, own.num_rows, own.column, usual_decimal=self.usual_decimal)

    def _columns(self, table: Table, known: dict[str, Any], *, features: bool) -> Columns:
        """The numbers and the time. Labels are left as they are."""
        settings = replace(self.settings, all_features=False, segments=[], cluster=None, id=None, fold=None)
        if not features:
            settings = replace(settings, features=[])
        columns = parse_columns(table, settings, self.models, {}, known, seek_codes=False)
        columns.narrow(self.single_precision)
        return columns

    def _check_reference(self, columns: Columns, reference: Bools, *, features: bool) -> None:
        values = _values(columns)
        for name, expected in self.expected.items():
            if name not in values and not (features and name in self.settings.features):
                continue
            if name not in values or not np.array_equal(values[name][reference], expected, equal_nan=True):
                raise InputError(
                    f"{self.source}: the column {name!r} is written one way in some parts and another way in others. "
                    "Write it alike throughout, or say how it reads with --decimal, --date-order or --segment."
                )


def _values(columns: Columns) -> dict[str, Floats]:
    return columns.numbers | ({columns.time.name: columns.time.values} if columns.time else {})
