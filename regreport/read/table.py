"""What every source is read into: named columns that can say where a cell came from."""

import datetime
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from numbers import Integral
from typing import Any, Literal

import numpy as np
import pandas as pd
import pyarrow as pa

from regreport.errors import InputError
from regreport.read.parse.cells import MIXED, as_text, selectable
from regreport.schema.predictions import Ints
from regreport.settings.limits import MAX_COLUMNS, MAX_ROWS
from regreport.wording import words

EXACT_INTEGERS = 2**53  # a float holds every whole number below this
_DURATIONS = (datetime.timedelta, np.timedelta64)


def row_position(index: int) -> str:
    return f"row {index + 1:,}"


@dataclass(frozen=True)
class Table:
    source: str  # for messages
    names: list[str]  # "" for a column without a name
    rows: int
    column: Callable[[str], Any]  # a pyarrow array, fetched only when asked for
    locate: Callable[[int], str] = row_position
    reading: list[str] = field(default_factory=list)
    # What "1.234" means where nothing else in the file says; None where either is likely.
    usual_decimal: Literal["point"] | None = "point"
    empty_rows: int = 0
    laid_out: bool = False  # text or a workbook, which may have totals and notes below the data
    warnings: list[str] = field(default_factory=list)  # for the terminal, too

    def take(self, rows: Ints) -> "Table":
        """The given rows, which are distinct and in order. Errors still cite their places in the source."""
        if len(rows) == self.rows:
            return self
        return replace(
            self,
            rows=len(rows),
            column=lambda name: _take(self.column(name), rows),
            locate=lambda index: self.locate(int(rows[index])),
        )

    def with_columns(self, columns: Mapping[str, Any]) -> "Table":
        """With these Arrow arrays added, or in place of the columns of their names."""
        return replace(
            self,
            names=[*self.names, *(name for name in columns if name not in self.names)],
            column=lambda name: columns[name] if name in columns else self.column(name),
        )

    def noting(self, *sentences: str) -> "Table":
        """With more to tell the report's reader about how it was read."""
        return replace(self, reading=[*self.reading, *sentences])

    def error(self, name: str, index: int, complaint: str) -> InputError:
        """An error that names the file, the column, the line and the value."""
        cell = self.column(name).slice(index, 1)
        value = (as_text(cell) if cell.type == MIXED else cell)[0].as_py()
        shown = repr(words.shorten(value, 60)) if isinstance(value, str) else str(value)
        return InputError(f"{self.source}, column {name!r}, {self.locate(index)}: {shown} {complaint}")


def _take(column: Any, rows: Ints) -> Any:
    if len(rows) and rows[-1] - rows[0] == len(rows) - 1:
        return column.slice(int(rows[0]), len(rows))  # copies nothing
    return selectable(column).take(rows)


def check_shape(source: str, names: Sequence[str], rows: int = 0) -> None:
    if len(names) > MAX_COLUMNS:
        raise InputError(f"{source} has {len(names):,} columns; the limit is {MAX_COLUMNS:,}. Keep the ones you need.")
    if rows > MAX_ROWS:
        raise InputError(f"{source} has {rows:,} rows; the limit is {MAX_ROWS:,}. Review it in parts.")
    for name, times in Counter(filter(None, names)).items():
        if times > 1:
            places = words.listing([str(i + 1) for i, other in enumerate(names) if other == name])
            raise InputError(f"{source} has the column name {name!r} more than once (columns {places}). Rename one.")


def from_cells(cells: Sequence[Any]) -> Any:
    """Python values as an Arrow array. Numbers, durations and periods stay what they are; the rest becomes text."""
    kinds = set(map(type, cells)) - {type(None)}
    numeric = {kind for kind in kinds if _is_number(kind)}
    try:
        if all(issubclass(kind, float) for kind in kinds):
            return pa.array(cells, pa.float64())
        if kinds <= {int, float} or kinds == {str} or all(issubclass(kind, _DURATIONS) for kind in kinds):
            return pa.array(cells)
        if kinds == {pd.Period}:
            return pa.array(pd.PeriodIndex(list(cells)).array)
    except (pa.ArrowException, OverflowError, TypeError, ValueError):
        pass  # too many digits, half a surrogate pair or periods of several lengths, all of which text can hold
    text = pa.array([_text(cell) for cell in cells], pa.large_string())
    if not numeric:
        return text
    # By way of text, so that a whole number beyond any float becomes infinite.
    numbers = [float(str(cell)) if type(cell) in numeric else None for cell in cells]
    return pa.StructArray.from_arrays([text, pa.array(numbers, pa.float64())], fields=list(MIXED))


def _is_number(kind: type) -> bool:
    return issubclass(kind, float | np.floating | Integral | Decimal) and not issubclass(kind, (bool, *_DURATIONS))


def _text(cell: object) -> str | None:
    if cell is None or (isinstance(cell, float) and cell != cell):
        return None
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < EXACT_INTEGERS:
        cell = int(cell)
    elif isinstance(cell, _DURATIONS):
        cell = pd.Timedelta(cell)
    return str(cell).encode(errors="replace").decode()  # Arrow refuses half a surrogate pair
