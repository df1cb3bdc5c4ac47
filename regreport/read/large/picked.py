"""Rows picked from many batches, with their cells as the source has them."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa

from regreport.errors import InputError
from regreport.read.parse import cells
from regreport.read.reshape.selection import cells_at
from regreport.read.table import Table, row_position
from regreport.schema.predictions import Ints


@dataclass(frozen=True)
class Picked:
    """Only the first `most` are kept."""

    rows: Ints  # positions in the source, in order
    cells: Any  # a pyarrow table
    most: int

    @staticmethod
    def of(table: Table, chosen: Ints, rows: Ints, most: int) -> "Picked":
        """`rows` has the position in the source of each row of the table."""
        chosen = chosen[:most]
        columns = [_compact(cells_at(table.column(name), chosen)) for name in table.names]
        return Picked(rows[chosen], pa.table(columns, table.names), most)

    def __add__(self, later: "Picked") -> "Picked":
        if len(self.rows) >= self.most:
            return self
        rows = np.concatenate([self.rows, later.rows])[: self.most]
        return Picked(rows, stacked([self.cells, later.cells]).slice(0, self.most), self.most)

    def as_table(self, header: Table) -> Table:
        """A column that was not picked is left to the header, which says why it cannot be read."""

        def column(name: str) -> Any:
            return self.cells.column(name) if name in self.cells.column_names else header.column(name)

        return replace(header, rows=len(self.rows), column=column, locate=lambda row: row_position(int(self.rows[row])))


def union(picks: list[Picked]) -> Picked:
    rows, firsts = np.unique(np.concatenate([picked.rows for picked in picks]), return_index=True)
    together = stacked([picked.cells for picked in picks])
    columns = [cells_at(column, firsts) for column in together.columns]
    return Picked(rows, pa.table(columns, together.column_names), len(rows))


def stacked(tables: list[Any]) -> Any:
    try:
        return pa.concat_tables(tables, promote_options="permissive")
    except pa.ArrowException as error:
        raise InputError(
            f"The parts of the data store a column in different types. Write them alike. {error}"
        ) from error


def _compact(column: Any) -> Any:
    """Categories without those that no cell has, of which there may be millions."""
    if pa.types.is_dictionary(column.type):
        return cells.unchunked(cells.plain(column)).dictionary_encode()
    return column
